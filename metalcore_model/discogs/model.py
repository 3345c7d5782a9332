"""A model that needs no training: it reads the Discogs styles as they are."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.discogs import LICENCE, NAME
from metalcore_model.discogs.styles import ANY_METAL, ANY_OTHER
from metalcore_model.features.encoder import SHIPPED
from metalcore_model.model import Model
from metalcore_model.model.calibration import Calibration
from metalcore_model.model.card import Card
from metalcore_model.model.gate import PASS, STOP, Gate
from metalcore_model.model.linear import LinearClassifier
from metalcore_model.model.stage import DEFAULT_KIND, Stage

if TYPE_CHECKING:
    from metalcore_model.features.encoder import Encoder

# Neither is measured: they say "likelier than everything else together".
MIN_CONFIDENCE = 0.5
MIN_METAL = 0.5


def untrained_model(encoder: Encoder, shipped: Model) -> Model:
    """Discogs has no style for noise or test tones, so `shipped` still stops those."""
    subgenres = [name for name in encoder.styles if name not in (ANY_METAL, ANY_OTHER)]
    return Model(
        name=NAME,
        features=f"{SHIPPED.name}+{NAME}",
        feature_keys=(SHIPPED.key, encoder.key),
        width=len(SHIPPED.columns) + len(encoder.columns),
        subgenres=_contest(encoder, {name: name for name in subgenres}),
        calibration=Calibration(),
        gate=Gate(
            _contest(encoder, {STOP: ANY_OTHER, PASS: ANY_METAL}), shipped.gate.music
        ),
        min_confidence=MIN_CONFIDENCE,
        min_metal=MIN_METAL,
        card=Card(
            description="Essentia's Discogs-EffNet styles, without any training",
            recipe={"features": NAME},
            notes=(
                "Its accuracy is unmeasured, and the artists it heard are unknown.",
                LICENCE,
            ),
        ),
    )


def _contest(encoder: Encoder, style_of: dict[str, str]) -> Stage:
    """Each label's probability, supposing that exactly one of them applies.

    The styles are independent sigmoids, so that is each one's share of the odds.
    """
    first_style = len(SHIPPED.columns) + len(encoder.columns) - len(encoder.styles)
    columns = [first_style + encoder.styles.index(s) for s in style_of.values()]
    count = len(columns)
    odds = LinearClassifier(np.array([*style_of]), np.eye(count), np.zeros(count))
    return Stage(DEFAULT_KIND, odds, np.array(columns))

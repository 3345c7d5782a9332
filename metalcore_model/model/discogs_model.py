"""A model that tags by the Discogs encoder's styles, without any training."""

import numpy as np

from metalcore_model.features import SHIPPED_ENCODER, Encoder, discogs
from metalcore_model.model.fitted import (
    DEFAULT_CLASSIFIER,
    PASS,
    STOP,
    Card,
    Gate,
    LinearClassifier,
    Model,
    Stage,
)

# Neither has been measured. At 0.5, an answer is likelier than all others together.
MIN_CONFIDENCE = 0.5
MIN_METAL = 0.5


def untrained_model(encoder: Encoder, shipped: Model) -> Model:
    """Make the model. Discogs has no style for noise, so `shipped` still stops it."""
    sides = {STOP: discogs.ANY_OTHER, PASS: discogs.ANY_METAL}
    subgenres = [name for name in encoder.styles if name not in sides.values()]
    return Model(
        name=discogs.NAME,
        features=f"{SHIPPED_ENCODER.name}+{discogs.NAME}",
        feature_keys=(SHIPPED_ENCODER.key, encoder.key),
        width=len(SHIPPED_ENCODER.columns) + len(encoder.columns),
        subgenres=_one_of(encoder, {name: name for name in subgenres}),
        temperature=1.0,
        gate=Gate(_one_of(encoder, sides), shipped.gate.music),
        min_confidence=MIN_CONFIDENCE,
        min_metal=MIN_METAL,
        card=Card(
            description="Essentia's Discogs-EffNet styles, without any training",
            recipe={"features": discogs.NAME},
            notes=(
                "Its accuracy is unmeasured, and the artists that it was trained on "
                "are unknown.",
                discogs.LICENCE,
            ),
        ),
    )


def _one_of(encoder: Encoder, style_of: dict[str, str]) -> Stage:
    """Each label's probability, supposing that exactly one of them applies.

    The styles are independent sigmoids, so it is each one's share of the odds.
    """
    width = len(SHIPPED_ENCODER.columns) + len(encoder.columns)
    first_style = width - len(encoder.styles)
    columns = [first_style + encoder.styles.index(s) for s in style_of.values()]
    count = len(columns)
    odds = LinearClassifier(np.array([*style_of]), np.eye(count), np.zeros(count))
    return Stage(DEFAULT_CLASSIFIER, odds, np.array(columns))

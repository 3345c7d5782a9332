"""Discogs' styles in the terms of our taxonomy."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.features import LICENCE, NAME, SHIPPED
from metalcore_model.model.card import Card
from metalcore_model.model.fitted import (
    DEFAULT_KIND,
    PASS,
    STOP,
    Calibration,
    Gate,
    Model,
    Stage,
)
from metalcore_model.model.linear import LinearClassifier
from metalcore_model.vocabulary import Taxonomy, read_genres

if TYPE_CHECKING:
    from metalcore_model.features import Encoder

ANY_METAL = "any metal"
ANY_OTHER = "any other"

# Discogs files all metal under this genre. Its "Electronic---Doomcore" is not metal.
_ROCK = "Rock---"


def group_styles(
    styles: Sequence[str], subgenres: Collection[str], taxonomy: Taxonomy
) -> dict[str, list[int]]:
    """The positions of each subgenre's styles, then of the gate's two sides.

    A metal style counts as its nearest ancestor among `subgenres`, so "Technical
    Death Metal" speaks for death metal. With no such ancestor it is a class itself.
    """
    groups: dict[str, list[int]] = {}
    gate: dict[str, list[int]] = {ANY_METAL: [], ANY_OTHER: []}
    for position, style in enumerate(styles):
        name = _subgenre(style, taxonomy)
        gate[ANY_METAL if name else ANY_OTHER].append(position)
        if name:
            name = next((n for n in taxonomy.lineage(name) if n in subgenres), name)
            groups.setdefault(name, []).append(position)
    return dict(sorted(groups.items())) | gate


def _subgenre(style: str, taxonomy: Taxonomy) -> str | None:
    if not style.startswith(_ROCK):
        return None
    names = read_genres([style.removeprefix(_ROCK)], taxonomy).subgenres
    return names[0] if names else None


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

"""What a new model knows before it has seen any of the user's labels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from metalcore_model import features
from metalcore_model.evaluation import Examples
from metalcore_model.features import NAME as DISCOGS
from metalcore_model.features import SHIPPED, Encoder
from metalcore_model.learn.recipe import Recipe
from metalcore_model.model import (
    DEFAULT_KIND,
    Gate,
    LinearClassifier,
    Model,
    Stage,
    load_shipped,
    untrained_model,
)

# Each subgenre's logit is the mean of these styles' logits.
_STYLES_OF = {
    "black metal": ("black metal",),
    "death metal": ("death metal",),
    "deathcore": ("deathcore",),
    "doom metal": ("doom metal",),
    "folk metal": ("folk metal",),
    "grindcore": ("grindcore",),
    "heavy metal": ("hard rock", "glam metal"),
    "industrial metal": ("industrial metal",),
    "melodic death metal": ("melodic death metal",),
    "metalcore": ("metalcore",),
    "nu metal": ("nu metal",),
    "power metal": ("power metal",),
    "progressive metal": ("progressive metal",),
    "stoner metal": ("stoner rock",),
    "symphonic metal": ("symphonic metal",),
    "thrash metal": ("thrash metal",),
}

_shipped = cache(load_shipped)


@dataclass(frozen=True)
class StartingPoint:
    """A base model's parts, laid out for some examples' columns."""

    name: str
    subgenres: Stage | None  # None if the recipe cannot build on it
    blind: Stage | None  # the same as it was before it saw any artist's label
    gate: Gate
    min_metal: float
    artist_hashes: frozenset[str]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.subgenres.labels if self.subgenres else ()


def starting_point(examples: Examples, recipe: Recipe) -> StartingPoint:
    """The Discogs styles for a recipe that uses them, and else the shipped model."""
    names = features.names_in(recipe.features)
    base, blind = _discogs_base(examples) if DISCOGS in names else _shipped_base()
    positions = examples.positions(base.features)
    builds_on_it = (
        recipe.classifier == DEFAULT_KIND
        and recipe.select is None
        and not {features.DEFAULT, DISCOGS}.isdisjoint(names)
    )
    return StartingPoint(
        base.name,
        base.subgenres.moved(positions) if builds_on_it else None,
        blind.moved(positions) if builds_on_it else None,
        base.gate.moved(positions),
        base.min_metal,
        base.card.artist_hashes,
    )


def style_prior(encoder: Encoder) -> LinearClassifier:
    """A classifier of the shipped encoder's vector that reads only its styles."""
    first_style = len(encoder.columns) - len(encoder.styles)
    weights = np.zeros((len(encoder.columns), len(_STYLES_OF)))
    for column, styles in enumerate(_STYLES_OF.values()):
        rows = [first_style + encoder.styles.index(style) for style in styles]
        weights[rows, column] = 1 / len(rows)
    return LinearClassifier(np.array([*_STYLES_OF]), weights, np.zeros(len(_STYLES_OF)))


def _shipped_base() -> tuple[Model, Stage]:
    columns = np.arange(len(SHIPPED.columns))
    return _shipped(), Stage(DEFAULT_KIND, style_prior(SHIPPED), columns)


def _discogs_base(examples: Examples) -> tuple[Model, Stage]:
    (encoder,) = examples.only(DISCOGS).sets
    assert isinstance(encoder, Encoder)
    model = untrained_model(encoder, _shipped())
    return model, model.subgenres

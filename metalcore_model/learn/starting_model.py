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
from metalcore_model.learn.style_prior import style_prior
from metalcore_model.model import (
    DEFAULT_KIND,
    Gate,
    Model,
    Stage,
    load_shipped,
    untrained_model,
)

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


def _shipped_base() -> tuple[Model, Stage]:
    columns = np.arange(len(SHIPPED.columns))
    return _shipped(), Stage(DEFAULT_KIND, style_prior(SHIPPED), columns)


def _discogs_base(examples: Examples) -> tuple[Model, Stage]:
    (encoder,) = examples.only(DISCOGS).sets
    assert isinstance(encoder, Encoder)
    model = untrained_model(encoder, _shipped())
    return model, model.subgenres

"""Scoring an existing model without crediting it for artists that it has learnt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.evaluation import judged_only_on
from metalcore_model.learn import (
    Recipe,
    Tick,
    cross_validate,
    fold_thin_classes,
    no_tick,
    starting_point,
)

if TYPE_CHECKING:
    from metalcore_model.arrays import Bools
    from metalcore_model.evaluation import Examples, Fold
    from metalcore_model.model import Model, Scores
    from metalcore_model.vocabulary import Taxonomy


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores for every row, and the rows on which they may be judged."""

    scores: Scores
    fair: Bools  # for the subgenres
    gate_fair: Bools  # fewer after a refit, whose gate starts from the shipped one
    refitted: bool


def held_out(
    model: Model,
    examples: Examples,
    wanted: Bools,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    library: str | None,
    tick: Tick = no_tick,
) -> HeldOut:
    """Refit a model of this `library` that has learnt some of the `wanted` rows.

    The refits learn only from the model's own artists: with more, they would be a
    better model than the one that was asked about. Any other is taken as it is.
    """
    learnt = examples.by_artists(model.card.artist_hashes)
    taught = judged_only_on(examples, learnt)
    own_folds = [(train[learnt[train]], test) for train, test in folds]
    if (
        trained_in(model, library)
        and (wanted & learnt).any()
        and all(taught.labelled[train].any() for train, _ in own_folds)
    ):
        return refitted(Recipe.of(model), taught, own_folds, taxonomy, tick)
    return as_it_is(model, examples)


def as_it_is(model: Model, examples: Examples) -> HeldOut:
    unheard = ~examples.by_artists(model.card.artist_hashes)
    scores = model.predict(examples.vectors(model.features))
    return HeldOut(scores, unheard, unheard, refitted=False)


def trained_in(model: Model, library: str | None) -> bool:
    return library is not None and model.card.library == library


def refitted(
    recipe: Recipe,
    examples: Examples,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    tick: Tick = no_tick,
) -> HeldOut:
    """Follow a recipe once for each fold, as `train` would."""
    start = starting_point(examples, recipe)
    teachable, _ = fold_thin_classes(examples, start.labels, taxonomy)
    return HeldOut(
        cross_validate(teachable, recipe, folds, taxonomy, tick),
        fair=np.ones(len(examples), bool),
        gate_fair=~examples.by_artists(start.artist_hashes),
        refitted=True,
    )

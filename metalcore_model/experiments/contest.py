"""A newly trained model beside the one it would replace, on the same tracks."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.evaluation import (
    ancestors_to_count,
    difference,
    evaluate,
    judged_only_on,
)
from metalcore_model.experiments.held_out import as_it_is, refitted, trained_in
from metalcore_model.learn import Recipe, Tick, no_tick
from metalcore_model.model import Model

if TYPE_CHECKING:
    from metalcore_model.arrays import Bools
    from metalcore_model.evaluation import Evaluation, McNemar
    from metalcore_model.learn import Training
    from metalcore_model.vocabulary import Taxonomy

# With fewer artists left than this, or than half of them, chance would decide.
_ENOUGH_ARTISTS = 20


class Footing(Enum):
    """How the rival was kept from being scored on artists that it has learnt."""

    UNHEARD_ARTISTS = auto()
    REFITTED = auto()  # it was trained in this library
    REFITTED_FOR_WANT_OF_ARTISTS = auto()  # it has learnt nearly all of them


@dataclass(frozen=True)
class Contest:
    new: Evaluation
    rival: Evaluation
    footing: Footing
    left_out_artists: int
    test: McNemar

    @property
    def new_is_worse(self) -> bool:
        return round(self.test.difference, 9) < 0


def hold_contest(
    training: Training, rival: Model, taxonomy: Taxonomy, tick: Tick = no_tick
) -> Contest:
    """Score both against the new model's labels. The examples must suit both."""
    examples, new = training.examples, training.model
    untouched = as_it_is(rival, examples)
    footing = _footing(training, rival, untouched.fair)
    rows = np.ones(len(examples), bool)
    if footing is Footing.UNHEARD_ARTISTS:
        rows, scores = untouched.fair, untouched.scores
    elif Recipe.of(rival) == Recipe.of(new):
        scores = training.scores
    else:
        recipe = Recipe.of(rival)
        scores = refitted(recipe, examples, training.folds, taxonomy, tick).scores

    judged = judged_only_on(examples, rows)
    counted_as = ancestors_to_count(examples, [new.labels], taxonomy)
    first = evaluate(new.name, training.scores, judged, taxonomy, counted_as=counted_as)
    second = evaluate(rival.name, scores, judged, taxonomy, counted_as=counted_as)
    left_out = training.evaluation.artists - first.artists
    return Contest(first, second, footing, left_out, difference(first, second))


def _footing(training: Training, rival: Model, unheard: Bools) -> Footing:
    if trained_in(rival, training.model.card.library):
        return Footing.REFITTED
    examples = training.examples
    left = len(set(examples.artists[unheard & examples.labelled].tolist()))
    if left < min(_ENOUGH_ARTISTS, training.evaluation.artists / 2):
        return Footing.REFITTED_FOR_WANT_OF_ARTISTS
    return Footing.UNHEARD_ARTISTS

"""Rank methods and saved models on the same tracks and the same folds."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.errors import LabelError
from metalcore_model.evaluation import (
    Comparison,
    Failure,
    MethodResult,
    ancestors_to_count,
    caveats,
    difference,
    evaluate,
    judged_only_on,
)
from metalcore_model.experiments.held_out import as_it_is
from metalcore_model.experiments.trials import Trial, run_trials
from metalcore_model.learn import (
    Recipe,
    Tick,
    fold_thin_classes,
    join_folds,
    no_tick,
    starting_point,
)
from metalcore_model.model import Model, Scores

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from metalcore_model.arrays import Bools
    from metalcore_model.evaluation import Examples, Fold
    from metalcore_model.vocabulary import Taxonomy


@dataclass(frozen=True, eq=False)
class _Entry:
    scores: Scores
    features_used: float
    features: tuple[str, ...]
    seconds: float


def compare(
    methods: Mapping[str, Recipe | Model],
    examples: Examples,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    *,
    jobs: int = 1,
    tick: Tick = no_tick,
) -> Comparison:
    """Score each named recipe or model on the folds' test rows.

    A recipe is fitted on each fold, and `tick` is called after each fit. A model is
    taken as it is, and the artists that it has learnt are left out for all.
    """
    scored = np.zeros(len(examples), bool)
    scored[np.concatenate([test for _, test in folds])] = True
    scored &= examples.labelled
    entries: dict[str, _Entry] = {}
    failures: list[Failure] = []
    notes: list[str] = []

    recipes = {
        name: (method, _teachable(examples, method, taxonomy))
        for name, method in methods.items()
        if isinstance(method, Recipe)
    }
    for name, trials in run_trials(recipes, folds, taxonomy, jobs, tick).items():
        if errors := [trial.error for trial in trials if trial.prediction is None]:
            failures.append(Failure(name, errors[0]))
        else:
            entries[name] = _fitted(recipes[name][0], trials, folds, len(examples))

    for name, method in methods.items():
        if isinstance(method, Model):
            entry, unheard = _saved(method, examples)
            if (scored & unheard).any():
                notes += caveats.left_out(name, examples, scored & ~unheard)
                entries[name], scored = entry, scored & unheard
            else:
                reason = caveats.nothing_left("it", examples, scored)
                failures.append(Failure(name, reason))

    if not entries:
        raise LabelError(f"{failures[0].name} could not run: {failures[0].reason}")
    ranking = _rank(entries, judged_only_on(examples, scored), taxonomy)
    notes += caveats.too_little(ranking[0].evaluation)
    for result in ranking:
        # Recipes all learn the same labels, so the best can speak for them.
        if result is ranking[0] or result.name not in recipes:
            notes += caveats.unknown_labels(result.evaluation)
    return Comparison(_describe(folds), ranking, tuple(failures), tuple(notes))


def _teachable(examples: Examples, recipe: Recipe, taxonomy: Taxonomy) -> Examples:
    """The examples as `train` would give them to this recipe."""
    known = starting_point(examples, recipe).labels
    return fold_thin_classes(examples, known, taxonomy)[0]


def _fitted(
    recipe: Recipe, trials: list[Trial], folds: Sequence[Fold], rows: int
) -> _Entry:
    predictions = [trial.prediction for trial in trials if trial.prediction]
    chosen = Counter(name for each in predictions for name in each.features)
    no_gate = np.ones(rows)
    return _Entry(
        Scores(*join_folds(predictions, folds, rows), no_gate, no_gate),
        features_used=fmean(len(each.features) for each in predictions),
        features=tuple(name for name, _ in chosen.most_common() if recipe.select),
        seconds=sum(trial.seconds for trial in trials),
    )


def _saved(model: Model, examples: Examples) -> tuple[_Entry, Bools]:
    start = time.process_time()
    held = as_it_is(model, examples)
    seconds = time.process_time() - start
    return _Entry(held.scores, len(model.subgenres.columns), (), seconds), held.fair


def _rank(
    entries: Mapping[str, _Entry], judged: Examples, taxonomy: Taxonomy
) -> tuple[MethodResult, ...]:
    vocabularies = [entry.scores.labels for entry in entries.values()]
    counted_as = ancestors_to_count(judged, vocabularies, taxonomy)
    evaluations = [
        evaluate(name, entry.scores, judged, taxonomy, counted_as=counted_as)
        for name, entry in entries.items()
    ]
    # Rounded, so that equals stay in the order that they were asked for.
    evaluations.sort(key=lambda each: -round(each.accuracy, 9))
    best = evaluations[0]
    return tuple(
        MethodResult(
            name=each.model,
            evaluation=each,
            features_used=entries[each.model].features_used,
            features=entries[each.model].features,
            seconds=entries[each.model].seconds,
            against_best=None if each is best else difference(each, best),
        )
        for each in evaluations
    )


def _describe(folds: Sequence[Fold]) -> str:
    if len(folds) == 1:
        return "trained on half the artists, tested on the rest"
    return f"{len(folds)} folds by artist"

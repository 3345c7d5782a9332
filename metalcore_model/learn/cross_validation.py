"""Scoring every track with a model that was fitted without its artist."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.evaluation import line_up
from metalcore_model.learn.calibration import fit_calibration
from metalcore_model.learn.fitting import fit_gate, fit_subgenres
from metalcore_model.learn.starting_model import starting_point
from metalcore_model.model import Calibration, Scores

if TYPE_CHECKING:
    from metalcore_model.arrays import Bools, Floats
    from metalcore_model.evaluation import Examples, Fold
    from metalcore_model.learn.recipe import Recipe
    from metalcore_model.vocabulary import Taxonomy

Tick = Callable[[], object]  # called after each fit, for a progress bar


def no_tick() -> None:
    pass


@dataclass(frozen=True, eq=False)
class FoldPrediction:
    labels: tuple[str, ...]
    probabilities: Floats  # [test rows, labels], uncalibrated
    features: tuple[str, ...]  # those that the classifier was given


def predict_fold(
    examples: Examples, recipe: Recipe, fold: Fold, taxonomy: Taxonomy
) -> FoldPrediction:
    """Fit on a fold's training rows, and predict the subgenres of its test rows.

    The base model has learnt some artists' labels already, so those artists are
    predicted by a second fit, in which it has forgotten them.
    """
    train, test = fold
    start = starting_point(examples, recipe)
    learnt = start.knows(examples)[test]
    fit = partial(fit_subgenres, examples, train, recipe, taxonomy, start)
    fits = [
        (rows, fit(forget_all=forget_all))
        for rows, forget_all in ((~learnt, False), (learnt, True))
        if rows.any()
    ]
    labels = sorted({label for _, stage in fits for label in stage.labels})
    probabilities = np.zeros((len(test), len(labels)))
    for rows, stage in fits:
        cells = np.ix_(np.flatnonzero(rows), np.searchsorted(labels, stage.labels))
        probabilities[cells] = stage.predict_proba(examples.features[test[rows]])
    names = examples.columns
    used = tuple(names[column] for column in fits[0][1].columns)
    return FoldPrediction(tuple(labels), probabilities, used)


def cross_validate(
    examples: Examples,
    recipe: Recipe,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    tick: Tick = no_tick,
) -> tuple[Scores, Calibration]:
    """Out-of-fold scores, and the calibration for a model fitted on all the rows.

    Each row must be among one fold's test rows. Each fold's scores are calibrated on
    the other folds' alone.
    """
    start = starting_point(examples, recipe)
    metal, music = np.zeros((2, len(examples)))
    predictions = []
    for train, test in folds:
        predictions.append(predict_fold(examples, recipe, (train, test), taxonomy))
        gate = fit_gate(examples, train, start)
        metal[test], music[test] = gate.predict(examples.features[test])
        tick()
    raw = Scores(*join_folds(predictions, folds, len(examples)), metal, music)

    outcomes = line_up(raw, examples, taxonomy, counted_as={})

    def calibration_on(tracks: Bools) -> Calibration:
        cells = np.ix_(tracks, outcomes.known)
        fitted = fit_calibration(
            outcomes.probabilities[cells],
            outcomes.accepted[cells],
            outcomes.weights[tracks],
        )
        # A few easy bands are no reason to be surer than the base about all others.
        return Calibration(max(fitted.temperature, start.temperature))

    calibrated = raw.subgenres.copy()
    for train, test in folds:
        calibration = calibration_on(np.isin(outcomes.rows, train))
        calibrated[test] = calibration.apply(raw.subgenres[test])
    # The encoder was trained on the base's artists too, which flatters their scores.
    # So the more cautious calibration counts: the one with them, or the one without.
    new = ~start.knows(examples)[outcomes.rows]
    overall = max(
        map(calibration_on, (new, np.ones_like(new))), key=lambda c: c.temperature
    )
    return replace(raw, subgenres=calibrated), overall


def join_folds(
    predictions: Sequence[FoldPrediction], folds: Sequence[Fold], rows: int
) -> tuple[tuple[str, ...], Floats]:
    """The labels of all folds, and probabilities [rows, labels]; 0 where untested."""
    labels = sorted({label for each in predictions for label in each.labels})
    probabilities = np.zeros((rows, len(labels)))
    for prediction, (_, test) in zip(predictions, folds, strict=True):
        cells = np.ix_(test, np.searchsorted(labels, prediction.labels))
        probabilities[cells] = prediction.probabilities
    return tuple(labels), probabilities

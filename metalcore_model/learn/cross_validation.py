"""Scoring every track with a model that was fitted without its artist."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.evaluation import line_up
from metalcore_model.learn.calibration import fit_calibration
from metalcore_model.learn.fit import FoldPrediction, fit_gate, predict_fold
from metalcore_model.learn.starting_model import starting_point
from metalcore_model.model import Scores

if TYPE_CHECKING:
    from metalcore_model.arrays import Bools, Floats
    from metalcore_model.evaluation import Examples, Fold
    from metalcore_model.learn.recipe import Recipe
    from metalcore_model.model import Calibration
    from metalcore_model.vocabulary import Taxonomy

Tick = Callable[[], object]  # called after each fit, for a progress bar


def no_tick() -> None:
    pass


def cross_validate(
    examples: Examples,
    recipe: Recipe,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    tick: Tick = no_tick,
) -> Scores:
    """Out-of-fold scores for every row. Each row must be in one fold's test rows."""
    return cross_validate_and_calibrate(examples, recipe, folds, taxonomy, tick)[0]


def cross_validate_and_calibrate(
    examples: Examples,
    recipe: Recipe,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    tick: Tick = no_tick,
) -> tuple[Scores, Calibration]:
    """Out-of-fold scores, and the calibration for a model fitted on all the rows.

    Each fold's scores are calibrated on the other folds' alone.
    """
    base_gate = starting_point(examples, recipe).gate
    metal, music = np.zeros((2, len(examples)))
    predictions = []
    for train, test in folds:
        predictions.append(predict_fold(examples, recipe, (train, test), taxonomy))
        gate = fit_gate(examples, train, base_gate)
        metal[test], music[test] = gate.predict(examples.features[test])
        tick()
    raw = Scores(*join_folds(predictions, folds, len(examples)), metal, music)

    answers = line_up(raw, examples, taxonomy, counted_as={})

    def calibration_on(tracks: Bools) -> Calibration:
        cells = np.ix_(tracks, answers.known)
        return fit_calibration(
            answers.probabilities[cells],
            answers.accepted[cells],
            answers.weights[tracks],
        )

    calibrated = raw.subgenres.copy()
    for train, test in folds:
        calibration = calibration_on(np.isin(answers.rows, train))
        calibrated[test] = calibration.apply(raw.subgenres[test])
    overall = calibration_on(np.ones(len(answers.rows), bool))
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

"""Scoring every track with a model that was fitted without its artist."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.evaluation import Examples, Fold, line_up
from metalcore_model.learn.calibration import fit_temperature
from metalcore_model.learn.fitting import fit_gate, fit_subgenres
from metalcore_model.learn.recipe import Recipe
from metalcore_model.learn.starting_model import starting_point
from metalcore_model.model import Scores, calibrate
from metalcore_model.vocabulary import Taxonomy

Tick = Callable[[], object]  # called after each fit, for a progress bar


def no_tick() -> None:
    pass


@dataclass(frozen=True, eq=False)
class Prediction:
    """What one fit makes of the examples that it is tested on."""

    rows: Ints
    labels: tuple[str, ...]
    probabilities: Floats  # [rows, labels], uncalibrated
    columns: Ints  # those that the classifier was given


def predict_fold(
    examples: Examples, recipe: Recipe, fold: Fold, taxonomy: Taxonomy
) -> list[Prediction]:
    """Fit on a fold's training rows, and predict the subgenres of its test rows.

    The base model has learnt some artists' labels already, so those artists are
    predicted by a second fit, in which it has forgotten them.
    """
    train, test = fold
    start = starting_point(examples, recipe)
    learnt = start.knows(examples)[test]
    predictions = []
    for rows, forget_all in (test[~learnt], False), (test[learnt], True):
        if len(rows):
            stage = fit_subgenres(examples, train, recipe, taxonomy, start, forget_all)
            guesses = stage.predict_proba(examples.features[rows])
            predictions.append(Prediction(rows, stage.labels, guesses, stage.columns))
    return predictions


def cross_validate(
    examples: Examples,
    recipe: Recipe,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    tick: Tick = no_tick,
) -> tuple[Scores, float]:
    """Score each row out of fold, and find the temperature for a fit on all rows."""
    predictions = []
    for fold in folds:
        predictions += predict_fold(examples, recipe, fold, taxonomy)
        tick()
    return calibrated_scores(predictions, examples, recipe, folds, taxonomy)


def calibrated_scores(
    predictions: Sequence[Prediction],
    examples: Examples,
    recipe: Recipe,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
) -> tuple[Scores, float]:
    """Add each fold's gate, and calibrate its scores on the other folds' alone."""
    start = starting_point(examples, recipe)
    metal, music = np.zeros((2, len(examples)))
    is_tested = np.zeros(len(examples), bool)
    for train, test in folds:
        gate = fit_gate(examples, train, start)
        metal[test], music[test] = gate.predict(examples.features[test])
        is_tested[test] = True
    raw = Scores(*_join_folds(predictions, len(examples)), metal, music)

    outcomes = line_up(
        raw, examples.labelled_only_on(is_tested), taxonomy, counted_as={}
    )

    def temperature_on(tracks: Bools) -> float:
        cells = np.ix_(tracks, outcomes.known)
        fitted = fit_temperature(
            outcomes.probabilities[cells],
            outcomes.accepted[cells],
            outcomes.weights[tracks],
        )
        # A few easy bands are no reason to be surer than the base about all others.
        return max(fitted, start.temperature)

    calibrated = raw.subgenres.copy()
    for train, test in folds:
        temperature = temperature_on(np.isin(outcomes.rows, train))
        calibrated[test] = calibrate(raw.subgenres[test], temperature)
    # The encoder was trained on the base's artists too, which flatters their scores.
    # So the more cautious calibration counts: the one with them, or the one without.
    new = ~start.knows(examples)[outcomes.rows]
    overall = max(temperature_on(new), temperature_on(np.ones_like(new)))
    return replace(raw, subgenres=calibrated), overall


def _join_folds(
    predictions: Sequence[Prediction], rows: int
) -> tuple[tuple[str, ...], Floats]:
    """Join all fits' labels, and their probabilities [rows, labels]; 0 if untested."""
    labels = sorted({label for each in predictions for label in each.labels})
    probabilities = np.zeros((rows, len(labels)))
    for each in predictions:
        cells = np.ix_(each.rows, np.searchsorted(labels, each.labels))
        probabilities[cells] = each.probabilities
    return tuple(labels), probabilities

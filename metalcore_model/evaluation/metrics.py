"""Weighted measures of a classifier, as free functions.

A confusion matrix is [classes, classes], with the truth in rows and the guess in
columns. A figure with nothing to measure, such as the precision of a class that
was never guessed, is NaN.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import sklearn.metrics

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from metalcore_model.arrays import Bools, Floats, Ints

_BINS = 10  # of confidence, for calibration


def weighted_mean(values: ArrayLike, weights: Floats) -> float:
    """The weighted mean; of booleans, the weighted share that is true."""
    return float(_ratio(np.sum(weights * np.asarray(values)), weights.sum()))


def confusion_matrix(
    truth: Ints, guess: Ints, classes: int, weights: Floats | None = None
) -> Floats:
    """Add up the weight (or the number) of tracks for each pair of class indices."""
    return sklearn.metrics.confusion_matrix(
        truth, guess, labels=np.arange(classes), sample_weight=weights
    ).astype(float)


def accuracy(confusion: Floats) -> float:
    return float(_ratio(np.trace(confusion), confusion.sum()))


def recall(confusion: Floats) -> Floats:
    """For each class, the share of it that was recognised."""
    return _ratio(np.diag(confusion), confusion.sum(axis=1))


def precision(confusion: Floats) -> Floats:
    """For each class, the share of its guesses that was right."""
    return _ratio(np.diag(confusion), confusion.sum(axis=0))


def f_measure(confusion: Floats) -> Floats:
    """For each class, the harmonic mean of recall and precision."""
    return _ratio(2 * np.diag(confusion), confusion.sum(axis=0) + confusion.sum(axis=1))


def classification_quality(confusion: Floats, acceptable: Bools) -> float:
    """The share of errors that are acceptable (Tsatsishvili 2011, section 5.4)."""
    errors = _errors(confusion)
    return float(_ratio(errors[acceptable].sum(), errors.sum()))


def class_quality(confusion: Floats, acceptable: Bools) -> Floats:
    """For each true class, the share of its errors that are acceptable."""
    errors = _errors(confusion)
    return _ratio((errors * acceptable).sum(axis=1), errors.sum(axis=1))


def in_top(probabilities: Floats, right: Bools, count: int) -> Bools:
    """Whether each track's `count` most probable classes include a right one.

    Both arrays are [tracks, classes]. A class with no probability at all is not
    a guess, wherever it sorts.
    """
    top = np.argsort(-probabilities, axis=1, kind="stable")[:, :count]
    hits = np.take_along_axis(right & (probabilities > 0), top, axis=1)
    return np.asarray(hits.any(axis=1))


def reliability(
    confidence: Floats, right: Bools, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """Share of the weight, mean confidence and accuracy in equal confidence bins."""
    bin_of = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    weight = np.bincount(bin_of, weights, _BINS)
    return (
        _ratio(weight, weight.sum()),
        _ratio(np.bincount(bin_of, weights * confidence, _BINS), weight),
        _ratio(np.bincount(bin_of, weights * right, _BINS), weight),
    )


def calibration_error(confidence: Floats, right: Bools, weights: Floats) -> float:
    """The expected calibration error: the mean gap of confidence and accuracy."""
    share, claimed, reached = reliability(confidence, right, weights)
    return float(np.nansum(share * np.abs(claimed - reached)))


def coverage(
    confidence: Floats, right: Bools, weights: Floats, threshold: float
) -> tuple[float, float]:
    """The share of tracks at or above a confidence, and the accuracy on those."""
    sure = confidence >= threshold
    return weighted_mean(sure, weights), weighted_mean(right[sure], weights[sure])


def _errors(confusion: Floats) -> Floats:
    return confusion - np.diag(np.diag(confusion))


def _ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.true_divide(part, whole))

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


def in_top(probabilities: Floats, right: Bools, count: int) -> Bools:
    """Whether each track's `count` most probable classes include a right one.

    Both arrays are [tracks, classes]. A class with no probability at all is not
    a guess, wherever it sorts.
    """
    top = np.argsort(-probabilities, axis=1, kind="stable")[:, :count]
    hits = np.take_along_axis(right & (probabilities > 0), top, axis=1)
    return np.asarray(hits.any(axis=1))


def reliability(confidence: Floats, right: Bools, weights: Floats) -> Floats:
    """Sort the guesses into bins of confidence, and describe those that hold any.

    Returns [bins, 5]: both bounds, the share of guesses, mean confidence and accuracy.
    """
    bin_of = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    weight = np.bincount(bin_of, weights)
    share = _ratio(weight, weight.sum())
    means = [
        _ratio(np.bincount(bin_of, weights * x), weight) for x in (confidence, right)
    ]
    edges = np.arange(len(weight) + 1) / _BINS
    return np.column_stack([edges[:-1], edges[1:], share, *means])[share > 0]


def calibration_error(confidence: Floats, right: Bools, weights: Floats) -> float:
    """The expected calibration error: the mean gap of confidence and accuracy."""
    *_, share, claimed, reached = reliability(confidence, right, weights).T
    return float(share @ np.abs(claimed - reached))


def coverage(
    confidence: Floats, right: Bools, weights: Floats, threshold: float
) -> tuple[float, float]:
    """The share of tracks at or above a confidence, and the accuracy on those."""
    sure = confidence >= threshold
    return weighted_mean(sure, weights), weighted_mean(right[sure], weights[sure])


def _ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.true_divide(part, whole))

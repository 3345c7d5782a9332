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
    from collections.abc import Iterator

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


def reliability(
    confidence: Floats, right: Bools, weights: Floats
) -> Iterator[dict[str, float]]:
    """Sort the guesses into equal bins of confidence, and describe those in use."""
    bin_of = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    for index in np.unique(bin_of).tolist():
        own = bin_of == index
        yield {
            "low": index / _BINS,
            "high": (index + 1) / _BINS,
            "share": weighted_mean(own, weights),
            "confidence": weighted_mean(confidence, weights * own),
            "accuracy": weighted_mean(right, weights * own),
        }


def calibration_error(confidence: Floats, right: Bools, weights: Floats) -> float:
    """The expected calibration error: the mean gap of confidence and accuracy."""
    bins = reliability(confidence, right, weights)
    return sum(b["share"] * abs(b["confidence"] - b["accuracy"]) for b in bins)


def coverage(
    confidence: Floats, right: Bools, weights: Floats, threshold: float
) -> tuple[float, float]:
    """The share of tracks at or above a confidence, and the accuracy on those."""
    sure = confidence >= threshold
    return weighted_mean(sure, weights), weighted_mean(right[sure], weights[sure])


def _ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.true_divide(part, whole))

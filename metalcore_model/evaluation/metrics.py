"""Weighted measures of guesses. A figure with nothing to measure is NaN."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from metalcore_model.arrays import Bools, Floats

_BINS = 10  # of confidence, for calibration


def weighted_mean(values: ArrayLike, weights: Floats) -> float:
    """Take the weighted mean; of booleans, the weighted share that is true."""
    with np.errstate(invalid="ignore"):
        return float(np.sum(weights * np.asarray(values)) / weights.sum())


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
    """Measure the mean gap of confidence and accuracy: the calibration error."""
    bins = reliability(confidence, right, weights)
    return sum(b["share"] * abs(b["confidence"] - b["accuracy"]) for b in bins)

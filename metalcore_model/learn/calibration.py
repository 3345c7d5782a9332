"""How sure a model may be, judged by its guesses for artists that it never learnt."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_expit, logit

from metalcore_model.arrays import Bools, Floats
from metalcore_model.evaluation import AlbumResult, Guesses, artist_weights
from metalcore_model.model import TEMPERATURES, calibrate

NEVER_SURE = 1.0

# The lowest is the shipped model's, so that no trained one guesses more freely.
_THRESHOLDS = [percent / 100 for percent in range(40, 100, 5)]
# The lead to aim for, as a share of the rival's wrong answers; other albums differ.
_ROOM = 0.2
# Guesses this far below a threshold may pass it once the offset is added.
_NEARLY = 0.1


def fit_temperature(probabilities: Floats, right: Bools, weights: Floats) -> float:
    """Find the temperature under which the right answers are most probable.

    `probabilities` [n, k] are out of fold, and `right` [n, k] marks each row's
    true class. Rows that mark none are ignored. `weights` sum to one per artist.
    """
    rows = right.any(axis=1)
    if not rows.any():
        return 1.0
    probabilities, right, weights = probabilities[rows], right[rows], weights[rows]

    def surprise(log_temperature: float) -> float:
        given = (calibrate(probabilities, np.exp(log_temperature)) * right).sum(axis=1)
        # The second term keeps a few lucky answers from making the model certain.
        return float(-weights @ np.log(given) + log_temperature**2)

    best = minimize_scalar(surprise, bounds=np.log(TEMPERATURES), method="bounded")
    return float(np.exp(best.x))


def fit_confidence(guesses: Guesses, rival: AlbumResult) -> tuple[float, float]:
    """Find the offset that makes confidence equal accuracy, and a threshold.

    That is the lowest at which the guesses beat the rival's with some room to spare,
    in right and in wrong answers, or else the one at which they come nearest to it.
    """
    offsets = {threshold: _fit_offset(guesses, threshold) for threshold in _THRESHOLDS}

    def lead(threshold: float) -> float:
        own = guesses.offset_by(offsets[threshold]).at(threshold)
        gains = own.right - rival.right, rival.wrong - own.wrong
        return round(min(_ROOM * rival.wrong, *gains), 9) if own.right else -1

    threshold = max(_THRESHOLDS, key=lead)
    return offsets[threshold], threshold


def _fit_offset(guesses: Guesses, threshold: float) -> float:
    """Fit on the best names that the threshold lets through, or nearly does."""
    best, is_right = guesses.confidence[:, 0], guesses.is_right[:, 0]
    weights = artist_weights(guesses.artists) * (best >= threshold - _NEARLY)

    def surprise(offset: float) -> float:
        log_odds = logit(best.clip(0.01, 0.99)) + offset
        # The second term keeps a few lucky answers from making the model certain.
        return float(
            -weights @ log_expit(np.where(is_right, 1, -1) * log_odds) + offset**2
        )

    return float(minimize_scalar(surprise, bounds=(-3, 3), method="bounded").x)

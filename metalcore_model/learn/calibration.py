"""How sure a model may be, judged by its guesses for artists that it never learnt."""

import numpy as np
from scipy.optimize import minimize_scalar

from metalcore_model.arrays import Bools, Floats
from metalcore_model.evaluation import Outcomes
from metalcore_model.model import TEMPERATURES, calibrate

NEVER_SURE = 1.0
WANTED_ACCURACY = 0.6

_THRESHOLDS = [percent / 100 for percent in range(30, 100, 5)]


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


def choose_min_confidence(outcomes: Outcomes) -> float:
    """Find the lowest confidence from which the answers reach `WANTED_ACCURACY`."""
    if not outcomes.beats_chance:
        return NEVER_SURE
    enough = (t for t in _THRESHOLDS if outcomes.kept_at(t).accuracy >= WANTED_ACCURACY)
    return next(enough, NEVER_SURE)

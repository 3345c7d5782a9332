"""Fitting a calibration to predictions for artists that the classifier never saw."""

import numpy as np
from scipy.optimize import minimize_scalar

from metalcore_model.arrays import Bools, Floats
from metalcore_model.model import TEMPERATURES, Calibration


def fit_calibration(
    probabilities: Floats, right: Bools, weights: Floats
) -> Calibration:
    """The temperature under which the right answers are most probable.

    `probabilities` [n, k] are out of fold, and `right` [n, k] marks each row's
    true class. Rows that mark none are ignored. `weights` sum to one per artist.
    """
    rows = right.any(axis=1)
    if not rows.any():
        return Calibration()
    probabilities, right, weights = probabilities[rows], right[rows], weights[rows]

    def surprise(log_temperature: float) -> float:
        calibrated = Calibration(np.exp(log_temperature)).apply(probabilities)
        given = (calibrated * right).sum(axis=1)
        # The second term stops a few lucky answers from buying certainty.
        return float(-weights @ np.log(given) + log_temperature**2)

    best = minimize_scalar(surprise, bounds=np.log(TEMPERATURES), method="bounded")
    return Calibration(float(np.exp(best.x)))

"""Multinomial logistic regression under a Gaussian prior on every parameter."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from metalcore_model.arrays import Floats, Ints

# Standard deviations of the prior: how far data may cheaply move each part.
_SCALE_SPREAD = 0.25
_BIAS_SPREAD = 0.5
_MAX_ITERATIONS = 200
# The loss bends by p(1 - p) for each example; this is a typical value.
_CURVATURE = 0.05


@dataclass(frozen=True)
class Correction:
    """The logits are `scale * start + Z @ weights + bias`."""

    scale: float
    weights: Floats
    bias: Floats


def fit_correction(
    Z: Floats,
    start: Floats,
    offset: Floats,
    truth: Ints,
    weights: Floats,
    spread: float,
) -> Correction:
    """The most probable correction to the logits `start` [n, k].

    `Z` [n, d] is standardised. `offset` [k] is added to the logits, but is not
    fitted. `spread` is the prior standard deviation of a logit's correction.
    """
    (count, width), classes = Z.shape, len(offset)
    precision = width / spread**2
    # Along the principal axes, with a step to suit each, the search takes a few
    # dozen iterations however many the examples.
    variances, axes = np.linalg.eigh(((Z.T * weights) @ Z).astype(np.float64))
    step = (precision + _CURVATURE * variances.clip(0)) ** -0.5
    bias_step = (_BIAS_SPREAD**-2 + _CURVATURE * weights.sum()) ** -0.5
    scale_step = (_SCALE_SPREAD**-2 + weights @ start.var(axis=1) * _CURVATURE) ** -0.5
    # Classes run down the rows, which makes the sums over them several times faster.
    design = np.vstack([(axes * step).T.astype(Z.dtype) @ Z.T, np.ones(count, Z.dtype)])
    design[-1] *= bias_step
    start = np.ascontiguousarray(start.T, Z.dtype)
    penalties = np.append(precision * step**2, (bias_step / _BIAS_SPREAD) ** 2)
    penalties = np.append(
        np.tile(penalties, classes), (scale_step / _SCALE_SPREAD) ** 2
    )
    examples = np.arange(count)

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        logits = parameters[:-1].reshape(classes, -1).astype(Z.dtype) @ design
        logits += float(1 + scale_step * parameters[-1]) * start
        logits += offset[:, None]
        logits -= logits.max(axis=0)
        right = logits[truth, examples]
        residual = np.exp(logits.clip(-60))  # denormal numbers are slow
        total = residual.sum(axis=0)
        residual *= weights / total
        residual[truth, examples] -= weights
        loss = np.sum(weights * (np.log(total) - right), dtype=np.float64)
        gradient = np.append(residual @ design.T, scale_step * np.vdot(residual, start))
        return loss + penalties @ parameters**2 / 2, gradient + penalties * parameters

    best = minimize(
        loss_and_gradient,
        np.zeros(len(penalties)),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _MAX_ITERATIONS, "ftol": np.finfo(Z.dtype).eps * 10},
    ).x
    table = best[:-1].reshape(classes, -1).T
    return Correction(
        scale=1 + scale_step * best[-1],
        weights=(axes * step) @ table[:-1],
        bias=bias_step * table[-1],
    )

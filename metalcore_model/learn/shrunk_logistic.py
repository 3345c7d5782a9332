"""Multinomial logistic regression under a Gaussian prior on every parameter."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from metalcore_model.arrays import Floats, Ints

# Standard deviations of the prior: how far data may cheaply move each part.
_SCALE_SPREAD = 0.25
_BIAS_SPREAD = 0.5
_MAX_ITERATIONS = 200
# The loss bends by p(1 - p) for each example; this is a typical value.
_CURVATURE = 0.05
# Anything lower would make denormal numbers, which are slow.
_NEGLIGIBLE_LOGIT = -40


@dataclass(frozen=True)
class Correction:
    """The logits are `scale * start + Z @ weights + bias`."""

    scale: float
    weights: Floats
    bias: Floats


# numpy and SciPy each bring a BLAS, whose threads would fight at every iteration.
@ThreadpoolController().wrap(limits=1)
def fit_correction(
    Z: Floats,
    start: Floats,
    offset: Floats,
    truth: Ints,
    weights: Floats,
    spreads: Floats,
) -> Correction:
    """The most probable correction to the logits `start` [n, k].

    `Z` [n, d] is standardised. `offset` [k] is added to the logits, but is not
    fitted. `spreads` [k] are the prior standard deviations of the corrections.
    """
    (count, width), classes = Z.shape, len(offset)
    # Along the principal axes, with a step to suit each, the search takes a few
    # dozen iterations however many the examples.
    variances, axes = np.linalg.eigh(((Z.T * weights) @ Z).astype(np.float64))
    # Classes run down the rows, which makes the sums over them several times faster.
    design = np.vstack([axes.T.astype(Z.dtype) @ Z.T, np.ones(count, Z.dtype)])
    start = np.ascontiguousarray(start.T, Z.dtype)
    # The parameters are each class's weights and bias, then the change of scale.
    precisions = np.full((classes, width + 1), _BIAS_SPREAD**-2)
    precisions[:, :-1] = width / spreads[:, None] ** 2
    precisions = np.append(precisions, _SCALE_SPREAD**-2)
    leverage = np.tile([*variances.clip(0), weights.sum()], classes)
    leverage = np.append(leverage, weights @ start.var(axis=0))
    steps = (precisions + _CURVATURE * leverage) ** -0.5
    examples = np.arange(count)

    def loss_and_gradient(position: Floats) -> tuple[float, Floats]:
        parameters = position * steps
        logits = parameters[:-1].reshape(classes, -1).astype(Z.dtype) @ design
        logits += float(1 + parameters[-1]) * start
        logits += offset[:, None].astype(Z.dtype)
        logits -= logits.max(axis=0)
        residual = np.exp(logits.clip(_NEGLIGIBLE_LOGIT))
        total = residual.sum(axis=0)
        surprise = np.log(total) - logits[truth, examples]
        residual *= weights / total
        residual[truth, examples] -= weights
        gradient = np.append(residual @ design.T, np.vdot(residual, start))
        pull = precisions * parameters
        loss = np.sum(weights * surprise, dtype=np.float64) + pull @ parameters / 2
        return loss, (gradient + pull) * steps

    search = minimize(
        loss_and_gradient,
        np.zeros(len(steps)),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _MAX_ITERATIONS, "ftol": np.finfo(Z.dtype).eps * 10},
    )
    best = search.x * steps
    table = best[:-1].reshape(classes, -1).T
    return Correction(scale=1 + best[-1], weights=axes @ table[:-1], bias=table[-1])

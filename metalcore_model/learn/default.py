"""The default classifier: a linear correction to what is already known."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from sklearn.preprocessing import StandardScaler
from sklearn.utils import gen_batches
from threadpoolctl import ThreadpoolController

from metalcore_model.arrays import Floats, Ints, Strings
from metalcore_model.learn.base import Classifier, checked, sample_weights
from metalcore_model.model import POPULARITY, LinearClassifier

# Every class counts as seen this often, so that one without examples stays possible.
_IMAGINED_EXAMPLES = 0.5
# A class that the examples never touch may be unlabelled rather than rare, so it
# counts as often as a typical class, up to this many.
_UNLABELLED_EXAMPLES = 5
# A new class may move this much further from its starting point than a known one.
# With more room, it would also claim sounds that are nothing like its examples.
_NEW_CLASS_ROOM = 3
# Working copies are made of this many rows at a time, which bounds their memory.
_BATCH_ROWS = 16_384

# The prior's standard deviations say how far the data may easily move each part.
_LOGIT_SPREAD = 1.0
_SCALE_SPREAD = 0.25
_BIAS_SPREAD = 0.5
_MAX_ITERATIONS = 200
# The loss's second derivative is p(1 - p) for each example, and this is a typical
# value.
_CURVATURE = 0.05
# Anything lower would make denormal numbers, which are slow.
_NEGLIGIBLE_LOGIT = -40


class DefaultClassifier(Classifier):
    """Logistic regression that shrinks towards `base` rather than towards nothing.

    Sample weights are evidence: the greater their sum, the further the fit moves
    from `base`. Give each artist a total of one.

    Parameters
    ----------
    base : a classifier of the same columns to start from. A class that it lacks
        starts as a twin of the class that its examples resemble most.
    keep_base_classes : whether the classes of `base` that have no example remain.
    new_spread : how far a logit is expected to move if there is no base.
    popularity : how much common classes are favoured, from 0 (not at all) to 1
        (as often as in the examples).
    """

    def __init__(
        self,
        base: LinearClassifier | None = None,
        keep_base_classes: bool = True,
        new_spread: float = 3.0,
        popularity: float = POPULARITY,
    ) -> None:
        self.base = base
        self.keep_base_classes = keep_base_classes
        self.new_spread = new_spread
        self.popularity = popularity

    # numpy and SciPy each bring a BLAS, and their threads would compete at every
    # iteration.
    @ThreadpoolController().wrap(limits=1)
    def fit(
        self, X: Floats, y: Strings, sample_weight: Floats | None = None
    ) -> DefaultClassifier:
        X, y = checked(self, X, y)
        weights = sample_weights(sample_weight, len(X)).astype(X.dtype)
        self.classes_ = np.unique(y)
        if self.base is not None and self.keep_base_classes:
            self.classes_ = np.union1d(self.classes_, self.base.classes_)
        truth = np.searchsorted(self.classes_, y)
        start = self._starting_point(X, truth, weights)
        # The fit is told how common each class is, so that it need not learn that
        # by pushing thin classes down everywhere.
        seen = np.bincount(truth, weights, len(self.classes_)).astype(float)
        commonness = np.log(seen + _IMAGINED_EXAMPLES)
        scaler = StandardScaler()
        for rows in _batches(X):
            scaler.partial_fit(X[rows], sample_weight=weights[rows])
        spreads = np.full(len(self.classes_), self.new_spread)
        if self.base is not None:
            # A column that hardly varies among a few like bands varies a lot among all
            # others, where its correction would be magnified.
            scaler.scale_ = np.maximum(scaler.scale_, np.median(scaler.scale_))
            known = np.isin(self.classes_, self.base.classes_)
            spreads = _LOGIT_SPREAD * np.where(known, 1, _NEW_CLASS_ROOM)
        logits = np.concatenate([start.logits(X[rows]) for rows in _batches(X)])
        variances, axes, design = _principal_axes(X, scaler, weights)
        scale, correction = _fit_correction(
            design, variances, logits, commonness, truth, weights, spreads
        )
        slopes = axes @ correction[:-1] / scaler.scale_[:, None]
        bias = correction[-1] - scaler.mean_ @ slopes + self._favour(seen)
        self.fitted_ = LinearClassifier(
            self.classes_, scale * start.weights + slopes, scale * start.bias + bias
        )
        return self

    def _favour(self, seen: Floats) -> Floats:
        """What is added to each class's logit for being common."""
        if self.base is None:
            return self.popularity * np.log(seen + _IMAGINED_EXAMPLES)
        absent = seen == 0
        # The more classes are absent, the likelier that the labelling is partial.
        typical = min(np.median(seen[~absent]), _UNLABELLED_EXAMPLES) * absent.mean()
        commonness = np.log(np.where(absent, typical, seen) + _IMAGINED_EXAMPLES)
        return self.popularity * commonness

    def _starting_point(
        self, X: Floats, truth: Ints, weights: Floats
    ) -> LinearClassifier:
        count = len(self.classes_)
        if self.base is None:
            slopes = np.zeros((X.shape[1], count))
            return LinearClassifier(self.classes_, slopes, np.zeros(count))
        source = (self.base.classes_[:, None] == self.classes_).astype(float)
        for new in np.flatnonzero(~source.any(axis=0)):
            rows = truth == new
            resemblance = weights[rows] @ self.base.predict_proba(X[rows])
            source[resemblance.argmax(), new] = 1
        return LinearClassifier(
            self.classes_, self.base.weights @ source, self.base.bias @ source
        )


def _batches(X: Floats) -> Iterator[slice]:
    return gen_batches(len(X), _BATCH_ROWS)


def _principal_axes(
    X: Floats, scaler: StandardScaler, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """The variances [d] and axes [d, d] of the standardised X, and X along them.

    The last is [d + 1, n], with ones for the bias in its last row. Classes can then
    run down the rows too, which makes the sums over them several times faster.
    """
    width = X.shape[1]
    scatter = np.zeros((width, width))
    for rows in _batches(X):
        Z = scaler.transform(X[rows])
        scatter += (Z.T * weights[rows]) @ Z
    variances, axes = np.linalg.eigh(scatter)
    matrix = np.ones((width + 1, len(X)), X.dtype)
    for rows in _batches(X):
        matrix[:-1, rows] = axes.T.astype(X.dtype) @ scaler.transform(X[rows]).T
    return variances, axes, matrix


def _fit_correction(
    design: Floats,
    variances: Floats,
    start: Floats,
    offset: Floats,
    truth: Ints,
    weights: Floats,
    spreads: Floats,
) -> tuple[float, Floats]:
    """The most probable correction to the logits `start` [n, k], by multinomial
    logistic regression under a Gaussian prior on every parameter.

    `offset` [k] is added to the logits, but is not fitted. `spreads` [k] are the
    prior standard deviations of the corrections. Returns the factor for `start`, and
    the weights [d + 1, k] of the rows of `design`.
    """
    # Along the principal axes, with a step to suit each, the search takes a few
    # dozen iterations however many the examples.
    width, classes = len(variances), len(offset)
    start = np.ascontiguousarray(start.T, design.dtype)
    # The parameters are each class's weights and bias, then the change of scale.
    by_class = np.full((classes, width + 1), _BIAS_SPREAD**-2)
    by_class[:, :-1] = width / spreads[:, None] ** 2
    precisions = np.append(by_class, _SCALE_SPREAD**-2)
    leverage = np.tile([*variances.clip(0), weights.sum()], classes)
    leverage = np.append(leverage, weights @ start.var(axis=0))
    steps = (precisions + _CURVATURE * leverage) ** -0.5
    rows = np.arange(len(truth))

    def loss_and_gradient(position: Floats) -> tuple[float, Floats]:
        parameters = position * steps
        logits = parameters[:-1].reshape(classes, -1).astype(design.dtype) @ design
        logits += float(1 + parameters[-1]) * start
        logits += offset[:, None].astype(design.dtype)
        logits -= logits.max(axis=0)
        residual = np.exp(logits.clip(_NEGLIGIBLE_LOGIT))
        total = residual.sum(axis=0)
        surprise = np.log(total) - logits[truth, rows]
        residual *= weights / total
        residual[truth, rows] -= weights
        gradient = np.append(residual @ design.T, np.vdot(residual, start))
        pull = precisions * parameters
        loss = np.sum(weights * surprise, dtype=np.float64) + pull @ parameters / 2
        return loss, (gradient + pull) * steps

    search = minimize(
        loss_and_gradient,
        np.zeros(len(steps)),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _MAX_ITERATIONS, "ftol": np.finfo(design.dtype).eps * 10},
    )
    best = search.x * steps
    return 1 + best[-1], best[:-1].reshape(classes, -1).T

"""Growing a C4.5 tree (Quinlan 1993; 1996 for the MDL cost), and pruning it."""

from __future__ import annotations

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metalcore_model.arrays import Floats, Ints
from metalcore_model.learn.base import EPSILON, compiled
from metalcore_model.learn.papers.intervals import Targets, best_cut, tally, xlogx
from metalcore_model.model import LEAF, Tree

# C4.5's defaults, which both papers kept.
MIN_LEAF = 2.0
CONFIDENCE = 0.25

# Closer values count as one, as they do to Weka, unless that would hide nearly all
# of a feature's thresholds: its units may just be small.
_GAP = 1e-5
_LEAST_VISIBLE_SHARE = 0.1
_MAX_SIDE_MINIMUM = 25.0
_GAIN_SLACK = 1e-3
_DEVIATIONS = NormalDist().inv_cdf(1 - CONFIDENCE)
_PRUNING_SLACK = 0.1 + EPSILON  # errors that a simpler tree may add
_COLLAPSE_SLACK = 1e-3

Nodes = tuple[Ints, Floats, Ints, Floats]  # the arrays of a `Tree`


class Columns(NamedTuple):
    """A training set sorted once, for all the trees that are grown on it."""

    values: Floats  # [features, rows]
    order: Ints  # [features, rows]: each feature's rows, from its lowest value up
    ascending: Floats  # [features, rows]: the values in that order
    gaps: Floats  # [features]

    @classmethod
    def of(cls, X: Floats) -> Columns:
        values = np.array(X.T, np.float64, order="C")
        order = np.argsort(values, axis=1).astype(np.int32)
        ascending = np.sort(values, axis=1)
        steps = np.diff(ascending, axis=1)
        visible, distinct = (steps > _GAP).sum(axis=1), (steps > 0).sum(axis=1)
        gaps = np.where(visible >= _LEAST_VISIBLE_SHARE * distinct, _GAP, 0.0)
        return cls(values, order, ascending, gaps)

    def take(self, features: list[int]) -> Columns:
        parts: tuple[Any, ...] = self
        return Columns(*(np.take(part, features, axis=0) for part in parts))


def build_tree(
    columns: Columns, targets: Targets, classes: NDArray[Any], pruned: bool = True
) -> Tree:
    """Grow a tree, and cut off the branches that do not pay."""
    nodes = _grow(columns, targets)
    _collapse(nodes)
    if pruned:
        _prune(nodes, columns.values, targets)
    return Tree(classes, len(columns.values), *_reachable(nodes))


@compiled
def _grow(columns: Columns, targets: Targets) -> Nodes:
    """Return the nodes of a full-grown tree."""
    width, count = columns.order.shape
    feature, threshold = np.full(2 * count, LEAF), np.zeros(2 * count)
    left, weights = np.zeros(2 * count, np.intp), np.zeros((2 * count, targets.classes))
    # Each node comes with its own rows, still in the order of every feature.
    size, pending = 1, [(0, columns.order)]
    while pending:
        node, order = pending.pop()
        weights[node] = tally(order[0], targets)
        best, cut = _best_test(columns, targets, order, weights[node])
        if best == LEAF:
            continue
        feature[node], left[node] = best, size
        threshold[node] = _threshold(
            columns, best, order[best, cut - 1], order[best, cut]
        )
        low, high = _split(order.ravel(), columns.values[best], threshold[node])
        pending.append((size + 1, high.reshape(width, -1)))
        pending.append((size, low.reshape(width, -1)))
        size += 2
    return feature[:size], threshold[:size], left[:size], weights[:size]


@compiled
def _best_test(
    columns: Columns, targets: Targets, order: Ints, weights: Floats
) -> tuple[int, int]:
    """The feature with the best gain ratio among those of at least average gain.

    It comes with the number of rows below its cut, and is LEAF if no test pays.
    """
    total, cases = weights.sum(), targets.cases[order[0]].sum()
    least = max(MIN_LEAF, min(0.1 * total / len(weights), _MAX_SIDE_MINIMUM))
    if total - weights.max() < EPSILON or min(total, cases) < 2 * least - EPSILON:
        return LEAF, 0
    gains, ratios = np.zeros(len(order)), np.zeros(len(order))
    cuts, tie = np.zeros(len(order), np.intp), EPSILON * total
    for f, rows in enumerate(order):
        cuts[f], lower, saved = best_cut(
            columns.values[f], rows, targets, weights, least, columns.gaps[f], tie
        )
        if saved >= tie:
            gains[f] = saved / total
            ratios[f] = saved / (xlogx(total) - (xlogx(lower) + xlogx(total - lower)))
    average = gains.sum() / max(np.count_nonzero(gains), 1)
    best, best_ratio = LEAF, 0.0
    for f in range(len(order)):
        if gains[f] >= average - _GAIN_SLACK and ratios[f] > best_ratio + EPSILON:
            best, best_ratio = f, ratios[f]
    return best, cuts[best]


@compiled
def _threshold(columns: Columns, feature: int, low_row: int, high_row: int) -> float:
    """The largest value in the whole training set that does not pass the midpoint."""
    low, high = columns.values[feature, low_row], columns.values[feature, high_row]
    middle = low / 2 + high / 2 + columns.gaps[feature] / 10
    ascending = columns.ascending[feature]
    found = ascending[np.searchsorted(ascending, middle, side="right") - 1]
    return found if low <= found < high else low


@compiled
def _split(rows: Ints, values: Floats, threshold: float) -> tuple[Ints, Ints]:
    """The rows whose values reach up to `threshold`, and the others, both in order."""
    low, high = np.empty_like(rows), np.empty_like(rows)
    lows = 0
    for position, row in enumerate(rows):
        # Writing to both sides avoids a branch that no processor could predict.
        low[lows] = high[position - lows] = row
        lows += values[row] <= threshold
    return low[:lows], high[: len(rows) - lows].copy()


@compiled
def _collapse(nodes: Nodes) -> None:
    """Make a leaf of every subtree that does no better on the training set."""
    feature, _, left, weights = nodes
    errors = np.zeros(len(feature))
    for node in range(len(feature) - 1, -1, -1):
        errors[node] = as_leaf = weights[node].sum() - weights[node].max()
        if feature[node] != LEAF:
            errors[node] = errors[left[node]] + errors[left[node] + 1]
            if errors[node] >= as_leaf - _COLLAPSE_SLACK:
                feature[node] = LEAF


@compiled
def _prune(nodes: Nodes, values: Floats, targets: Targets) -> None:
    """Bottom up, put a leaf or the larger branch wherever that should err less."""
    feature, threshold, left, weights = nodes
    errors = np.zeros(len(feature))
    pending: list[tuple[int, Ints, bool]] = [(0, np.arange(values.shape[1]), False)]
    while pending:
        node, rows, children_done = pending.pop()
        low, high = left[node], left[node] + 1
        if not children_done:
            # A raised branch receives more rows than it was grown on.
            weights[node] = tally(rows, targets)
            errors[node] = _expected_errors(weights[node])
            if feature[node] != LEAF:
                below, above = _split(rows, values[feature[node]], threshold[node])
                pending += [
                    (node, rows, True),
                    (low, below, False),
                    (high, above, False),
                ]
            continue
        larger = low if weights[low].sum() > weights[high].sum() + EPSILON else high
        as_branch = _branch_errors(nodes, larger, rows, values, targets)
        as_tree = errors[low] + errors[high]
        if errors[node] < min(as_tree, as_branch) + _PRUNING_SLACK:
            feature[node] = LEAF
        elif as_branch < as_tree + _PRUNING_SLACK:
            feature[node], threshold[node] = feature[larger], threshold[larger]
            left[node] = left[larger]
            pending.append((node, rows, False))
        else:
            errors[node] = as_tree


@compiled
def _branch_errors(
    nodes: Nodes, top: int, rows: Ints, values: Floats, targets: Targets
) -> float:
    """The expected errors if all `rows` took the branch `top`."""
    feature, threshold, left, _ = nodes
    errors, pending = 0.0, [(top, rows)]
    while pending:
        node, rows = pending.pop()
        if feature[node] == LEAF:
            errors += _expected_errors(tally(rows, targets))
        else:
            below, above = _split(rows, values[feature[node]], threshold[node])
            pending += [(left[node], below), (left[node] + 1, above)]
    return errors


@compiled
def _expected_errors(weights: Floats) -> float:
    """A leaf's errors at the upper confidence limit of its binomial error rate."""
    total = weights.sum()
    if total < EPSILON:
        return 0.0
    errors = total - weights.max()
    if errors >= 1:
        return _normal_limit(total, errors)
    # The normal approximation fails near zero, where the limit is known exactly.
    faultless = total * (1 - CONFIDENCE ** (1 / total))
    return faultless + errors * (_normal_limit(total, 1.0) - faultless)


@compiled
def _normal_limit(total: float, errors: float) -> float:
    """Wilson's upper limit, with a continuity correction, as a number of errors."""
    corrected = errors + 0.5
    if corrected >= total:
        return max(total, errors)
    square = _DEVIATIONS**2
    margin = _DEVIATIONS * np.sqrt(corrected * (1 - corrected / total) + square / 4)
    return total * (corrected + square / 2 + margin) / (total + square)


@compiled
def _reachable(nodes: Nodes) -> Nodes:
    """Renumber breadth first, without the nodes that were cut off."""
    feature, threshold, left, weights = nodes
    queue = [0]
    for node in queue:  # which grows on the way
        if feature[node] != LEAF:
            queue += [left[node], left[node] + 1]
    kept = np.array(queue)
    is_test = feature[kept] != LEAF
    new_left = (2 * is_test.cumsum() - 1) * is_test
    return feature[kept], threshold[kept], new_left, weights[kept]

"""Growing a C4.5 tree on numeric features (Quinlan 1993; 1996 for the MDL cost)."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.learn.papers.compiled import EPSILON, compiled, xlogx
from metalcore_model.learn.papers.tree import LEAF

# Closer values count as one, as they do to Weka, unless that would hide nearly all
# of a feature's thresholds: its units may just be small.
_GAP = 1e-5
_LEAST_VISIBLE_SHARE = 0.1
_MAX_SIDE_MINIMUM = 25.0
_GAIN_SLACK = 1e-3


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


class Targets(NamedTuple):
    labels: Ints
    weights: Floats
    cases: Floats  # how many tracks a row stands for; boosting changes only weights
    classes: int


@compiled
def grow(
    columns: Columns, targets: Targets, min_leaf: float
) -> tuple[Ints, Floats, Ints, Floats]:
    """Return the arrays of a full-grown `Tree`.

    A node's rows lie in `order[f, start:stop]` for every feature f, still sorted.
    """
    order = columns.order.copy()
    count = order.shape[1]
    feature = np.full(2 * count, LEAF)
    threshold = np.zeros(2 * count)
    left = np.zeros(2 * count, np.intp)
    weights = np.zeros((2 * count, targets.classes))
    goes_left = np.zeros(count, np.bool_)
    size = 1
    pending = [(0, 0, count)]
    while pending:
        node, start, stop = pending.pop()
        cases = 0.0
        for row in order[0, start:stop]:
            weights[node, targets.labels[row]] += targets.weights[row]
            cases += targets.cases[row]
        least = _side_minimum(weights[node], cases, min_leaf)
        if least == np.inf:
            continue
        best, cut = _best_test(
            columns, targets, order, start, stop, weights[node], least
        )
        if best == LEAF:
            continue
        feature[node], left[node] = best, size
        threshold[node] = _threshold(
            columns, best, order[best, cut - 1], order[best, cut]
        )
        for position in range(start, stop):
            goes_left[order[best, position]] = position < cut
        _partition(order, start, stop, goes_left)
        pending.append((size + 1, cut, stop))
        pending.append((size, start, cut))
        size += 2
    return feature[:size], threshold[:size], left[:size], weights[:size]


@compiled
def _side_minimum(weights: Floats, cases: float, min_leaf: float) -> float:
    """The weight that each side of a test must get; infinite if the node is a leaf."""
    total = weights.sum()
    least = max(min_leaf, min(0.1 * total / len(weights), _MAX_SIDE_MINIMUM))
    pure = total - weights.max() < EPSILON
    return np.inf if pure or min(total, cases) < 2 * least - EPSILON else least


@compiled
def _best_test(
    columns: Columns,
    targets: Targets,
    order: Ints,
    start: int,
    stop: int,
    weights: Floats,
    least: float,
) -> tuple[int, int]:
    """The feature with the best gain ratio among those of at least average gain."""
    gains, ratios = np.zeros(len(order)), np.zeros(len(order))
    cuts = np.zeros(len(order), np.intp)
    scratch = np.empty((4, len(weights)))
    useful = 0
    for f in range(len(order)):
        rows = order[f, start:stop]
        gains[f], ratios[f], cuts[f] = _best_cut(
            columns.values[f], columns.gaps[f], rows, targets, weights, least, scratch
        )
        useful += gains[f] > 0
    average = gains.sum() / max(useful, 1)
    best, best_ratio = LEAF, 0.0
    for f in range(len(order)):
        if gains[f] >= average - _GAIN_SLACK and ratios[f] > best_ratio + EPSILON:
            best, best_ratio = f, ratios[f]
    return best, start + cuts[best]


@compiled
def _best_cut(
    values: Floats,
    gap: float,
    rows: Ints,
    targets: Targets,
    weights: Floats,
    least: float,
    scratch: Floats,
) -> tuple[float, float, int]:
    """Gain, gain ratio and size of the lower side for one feature; zeros if useless."""
    below, above, below_terms, above_terms = (
        scratch[0],
        scratch[1],
        scratch[2],
        scratch[3],
    )
    total = terms = 0.0
    for label in range(len(weights)):
        below[label], below_terms[label] = 0.0, 0.0
        above[label], above_terms[label] = weights[label], xlogx(weights[label])
        total += weights[label]
        terms += above_terms[label]
    bits_before = xlogx(total) - terms
    lower = saved = sides_at_best = 0.0
    cut = candidates = 0
    for position in range(1, len(rows)):
        row = rows[position - 1]
        label, weight = targets.labels[row], targets.weights[row]
        lower += weight
        if total - lower < least - EPSILON:
            break
        below[label] += weight
        above[label] -= weight
        below_term, above_term = xlogx(below[label]), xlogx(above[label])
        terms += below_term + above_term - (below_terms[label] + above_terms[label])
        below_terms[label], above_terms[label] = below_term, above_term
        if lower < least - EPSILON or values[row] + gap >= values[rows[position]]:
            continue
        candidates += 1
        sides = xlogx(lower) + xlogx(total - lower)
        if bits_before - (sides - terms) > saved + EPSILON * total:
            saved, cut, sides_at_best = bits_before - (sides - terms), position, sides
    # Naming one threshold among the candidates has a cost of its own.
    saved -= np.log2(max(candidates, 1))
    if saved < EPSILON * total:
        return 0.0, 0.0, 0
    return saved / total, saved / (xlogx(total) - sides_at_best), cut


@compiled
def _threshold(columns: Columns, feature: int, low_row: int, high_row: int) -> float:
    """The largest value in the whole training set that does not pass the midpoint."""
    low, high = columns.values[feature, low_row], columns.values[feature, high_row]
    middle = low / 2 + high / 2 + columns.gaps[feature] / 10
    ascending = columns.ascending[feature]
    found = ascending[np.searchsorted(ascending, middle, side="right") - 1]
    return found if low <= found < high else low


@compiled
def _partition(order: Ints, start: int, stop: int, goes_left: Bools) -> None:
    """Move the left child's rows to the front of the span, keeping both sorted."""
    right = np.empty(stop - start, order.dtype)
    for feature in range(len(order)):
        rows = order[feature, start:stop]
        lefts = rights = 0
        for position in range(len(rows)):
            # Writing to both sides avoids a branch that no processor could predict.
            row = rows[position]
            rows[lefts] = right[rights] = row
            lefts += goes_left[row]
            rights += 1 - goes_left[row]
        for position in range(rights):
            rows[lefts + position] = right[position]

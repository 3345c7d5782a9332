"""Growing a C4.5 tree (Quinlan 1993; 1996 for the MDL cost), and pruning it."""

from __future__ import annotations

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.learn.papers.base import EPSILON, compiled, xlogx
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


class Targets(NamedTuple):
    labels: Ints
    weights: Floats
    cases: Floats  # how many tracks a row stands for; boosting changes only weights


def build_tree(
    columns: Columns, targets: Targets, classes: NDArray[Any], pruned: bool = True
) -> Tree:
    """Grow a tree, and cut off the branches that do not pay."""
    nodes = _grow(columns, targets, len(classes))
    _collapse(nodes)
    if pruned:
        _prune(nodes, columns.values, targets)
    return Tree(classes, len(columns.values), *_reachable(nodes))


@compiled
def _grow(columns: Columns, targets: Targets, classes: int) -> Nodes:
    """Return the nodes of a full-grown tree.

    A node's rows lie in `order[f, start:stop]` for every feature f, still sorted.
    """
    order = columns.order.copy()
    count = order.shape[1]
    feature = np.full(2 * count, LEAF)
    threshold = np.zeros(2 * count)
    left = np.zeros(2 * count, np.intp)
    weights = np.zeros((2 * count, classes))
    goes_left = np.zeros(count, np.bool_)
    size = 1
    pending = [(0, 0, count)]
    while pending:
        node, start, stop = pending.pop()
        cases = 0.0
        for row in order[0, start:stop]:
            weights[node, targets.labels[row]] += targets.weights[row]
            cases += targets.cases[row]
        least = _side_minimum(weights[node], cases)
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
def _side_minimum(weights: Floats, cases: float) -> float:
    """The weight that each side of a test must get; infinite if the node is a leaf."""
    total = weights.sum()
    least = max(MIN_LEAF, min(0.1 * total / len(weights), _MAX_SIDE_MINIMUM))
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
    below, above = scratch[0], scratch[1]
    below_terms, above_terms = scratch[2], scratch[3]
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
    rows = np.arange(values.shape[1])
    errors = np.zeros(len(feature))
    scratch = np.zeros(weights.shape)
    pending = [(0, 0, len(rows), False)]
    while pending:
        node, start, stop, children_done = pending.pop()
        own = rows[start:stop]
        if not children_done:
            # A raised branch receives more rows than it was grown on.
            weights[node] = 0.0
            for row in own:
                weights[node, targets.labels[row]] += targets.weights[row]
            errors[node] = _expected_errors(weights[node])
            if feature[node] != LEAF:
                cut = start + _split(own, values[feature[node]], threshold[node])
                pending.append((node, start, stop, True))
                pending.append((left[node], start, cut, False))
                pending.append((left[node] + 1, cut, stop, False))
            continue
        low, high = left[node], left[node] + 1
        larger = low if weights[low].sum() > weights[high].sum() + EPSILON else high
        as_branch = _branch_errors(nodes, larger, own, values, targets, scratch)
        as_tree = errors[low] + errors[high]
        if errors[node] < min(as_tree, as_branch) + _PRUNING_SLACK:
            feature[node] = LEAF
        elif as_branch < as_tree + _PRUNING_SLACK:
            feature[node], threshold[node] = feature[larger], threshold[larger]
            left[node] = left[larger]
            pending.append((node, start, stop, False))
        else:
            errors[node] = as_tree


@compiled
def _split(rows: Ints, values: Floats, threshold: float) -> int:
    """Move the rows up to `threshold` to the front, and count them."""
    low = 0
    for position in range(len(rows)):
        if values[rows[position]] <= threshold:
            rows[low], rows[position] = rows[position], rows[low]
            low += 1
    return low


@compiled
def _branch_errors(
    nodes: Nodes, top: int, rows: Ints, values: Floats, targets: Targets, tally: Floats
) -> float:
    """The expected errors if all `rows` took the branch `top`. `tally` stays zero."""
    feature, threshold, left, _ = nodes
    leaves = np.empty(len(rows), np.intp)
    for position, row in enumerate(rows):
        node = top
        while feature[node] != LEAF:
            node = left[node] + (values[feature[node], row] > threshold[node])
        leaves[position] = node
        tally[node, targets.labels[row]] += targets.weights[row]
    errors = 0.0
    for leaf in leaves:
        errors += _expected_errors(tally[leaf])
        tally[leaf] = 0.0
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
    kept = np.zeros(len(feature), np.intp)
    new_left = np.zeros(len(feature), np.intp)
    position, size = 0, 1
    while position < size:
        node = kept[position]
        if feature[node] != LEAF:
            new_left[position] = size
            kept[size], kept[size + 1] = left[node], left[node] + 1
            size += 2
        position += 1
    kept = kept[:size]
    return feature[kept], threshold[kept], new_left[:size], weights[kept]

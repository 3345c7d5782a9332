"""From a full-grown C4.5 tree to a finished one: collapsing, then pruning."""

from __future__ import annotations

from statistics import NormalDist

import numpy as np

from metalcore_model.arrays import Floats, Ints
from metalcore_model.learn.papers.compiled import EPSILON, compiled
from metalcore_model.learn.papers.tree import LEAF, Tree
from metalcore_model.learn.papers.tree_growing import Columns, Targets, grow

# C4.5's defaults, which both papers kept.
MIN_LEAF = 2.0
CONFIDENCE = 0.25

_DEVIATIONS = NormalDist().inv_cdf(1 - CONFIDENCE)
_PRUNING_SLACK = 0.1 + EPSILON  # errors that a simpler tree may add
_COLLAPSE_SLACK = 1e-3

Nodes = tuple[Ints, Floats, Ints, Floats]


def build_tree(columns: Columns, targets: Targets, pruned: bool = True) -> Tree:
    nodes = grow(columns, targets, MIN_LEAF)
    _collapse(nodes)
    if pruned:
        _prune(nodes, columns.values, targets)
    return Tree(*_reachable(nodes))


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
            errors[node] = expected_errors(weights[node])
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
        errors += expected_errors(tally[leaf])
        tally[leaf] = 0.0
    return errors


@compiled
def expected_errors(weights: Floats) -> float:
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

"""Two ways to cut a feature into intervals by class: OneR's and CFS's."""

import numpy as np

from metalcore_model.arrays import Floats, Ints
from metalcore_model.learn.papers.base import EPSILON, compiled, xlogx

MIN_BUCKET = 6.0  # Holte's choice, and Weka's default


def best_rule(X: Floats, labels: Ints, weights: Floats) -> tuple[int, Floats, Floats]:
    """Find OneR's feature, its intervals' starts, and their weights [n, classes]."""
    most_correct = -1.0
    for feature, values in enumerate(X.T):
        rows = np.argsort(values)
        buckets = _fill(values[rows].astype(float), labels[rows], weights[rows])
        correct = buckets[1].max(axis=1).sum()
        if correct > most_correct + EPSILON:
            best, most_correct, (starts, tallies) = feature, correct, buckets
    # Neighbouring buckets of the same class are joined.
    firsts = np.flatnonzero(np.diff(tallies.argmax(axis=1), prepend=-1))
    return best, starts[firsts], np.add.reduceat(tallies, firsts)


@compiled
def _fill(values: Floats, labels: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """Fill buckets from ascending values, and return their starts and weights.

    A bucket closes once its leading class is heavy enough and the rows of the next
    value lean to another class.
    """
    tied = np.zeros(labels.max() + 1)
    starts, tallies = np.empty(len(values)), np.zeros((len(values), len(tied)))
    starts[0] = previous = values[0]
    bucket = 0
    for row, value in enumerate(values):
        tied[labels[row]] += weights[row]
        if row + 1 < len(values) and values[row + 1] == value:
            continue
        leader = tallies[bucket].argmax()
        if tallies[bucket, leader] >= MIN_BUCKET - EPSILON and tied.argmax() != leader:
            bucket += 1
            middle = previous / 2 + value / 2
            starts[bucket] = middle if middle > previous else value
        for label in range(len(tied)):
            tallies[bucket, label] += tied[label]
            tied[label] = 0.0
        previous = value
    return starts[: bucket + 1], tallies[: bucket + 1]


def discretise(values: Floats, labels: Ints) -> Ints:
    """Number each value's interval, by Fayyad and Irani's method."""
    starts, pending = [], [np.argsort(values)]
    while pending:
        rows = pending.pop()
        if cut := _worthwhile_cut(values[rows].astype(float), labels[rows]):
            starts.append(values[rows[cut]])
            pending += [rows[:cut], rows[cut:]]
    return np.searchsorted(sorted(starts), values, side="right")


@compiled
def _worthwhile_cut(values: Floats, labels: Ints) -> int:
    """The rows below the most informative cut; 0 if it does not repay describing it."""
    below, above = np.zeros(labels.max() + 1), np.bincount(labels).astype(np.float64)
    present, entropy = _variety(labels)
    size = len(labels)
    fewest_bits = entropy * size
    terms = xlogx(float(size)) - fewest_bits
    cut = candidates = 0
    for position in range(1, size):
        label = labels[position - 1]
        terms -= xlogx(below[label]) + xlogx(above[label])
        below[label] += 1
        above[label] -= 1
        terms += xlogx(below[label]) + xlogx(above[label])
        if values[position - 1] < values[position]:
            candidates += 1
            bits = xlogx(float(position)) + xlogx(float(size - position)) - terms
            if bits < fewest_bits - EPSILON:
                fewest_bits, cut = bits, position
    if not cut:
        return 0
    cost = np.log2(candidates) + present * np.log2(3) + np.log2(1 - 2 / 3.0**present)
    cost -= present * entropy
    for side in (labels[:cut], labels[cut:]):
        side_present, side_entropy = _variety(side)
        cost += side_present * side_entropy
    return cut if entropy * size - fewest_bits > cost else 0


@compiled
def _variety(labels: Ints) -> tuple[int, float]:
    """The number of classes present, and their entropy in bits."""
    counts = np.bincount(labels)
    shares = counts[counts > 0] / len(labels)
    return len(shares), -np.sum(shares * np.log2(shares))

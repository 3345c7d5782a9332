"""Cutting a feature into intervals by class, for OneR, C4.5 and CFS."""

from typing import NamedTuple

import numpy as np

from metalcore_model.arrays import Floats, Ints
from metalcore_model.learn.base import EPSILON, compiled

MIN_BUCKET = 6.0  # Holte's choice, and Weka's default

# xlogx of the whole numbers, which are all that unweighted rows need.
_WHOLE_TERMS = np.arange(4096) * np.log2(np.arange(4096).clip(min=1))


class Targets(NamedTuple):
    classes: int
    labels: Ints
    weights: Floats
    cases: Floats  # how many tracks a row stands for; boosting changes only weights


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


def discretise(values: Floats, targets: Targets) -> Ints:
    """Number each value's interval, by Fayyad and Irani's method."""
    starts, pending = [], [np.argsort(values)]
    while pending:
        rows = pending.pop()
        counts = tally(rows, targets)
        cut, _, saved = best_cut(values, rows, targets, counts, 1.0, 0.0, EPSILON)
        if cut and saved > _cost_of_cut(counts, tally(rows[:cut], targets)):
            starts.append(values[rows[cut]])
            pending += [rows[:cut], rows[cut:]]
    return np.searchsorted(sorted(starts), values, side="right")


@compiled
def _cost_of_cut(counts: Floats, below: Floats) -> float:
    """The bits that it takes to describe the classes on both sides of a cut."""
    present = np.count_nonzero(counts)
    cost = present * np.log2(3) + np.log2(1 - 2 / 3.0**present)
    for sign, part in ((-1, counts), (1, below), (1, counts - below)):
        shares = part[part > 0] / part.sum()
        cost -= sign * len(shares) * np.sum(shares * np.log2(shares))
    return cost


@compiled
def best_cut(
    values: Floats,
    rows: Ints,
    targets: Targets,
    weights: Floats,
    least: float,
    gap: float,
    tie: float,
) -> tuple[int, float, float]:
    """Find the most informative cut of ascending `rows`, whose `tally` is `weights`.

    Each side must weigh `least`, the two must lie over `gap` apart, and a later cut
    must be better by `tie` bits. Returns the number and the weight of the rows below
    it, or zeros, and the bits that it saves.
    """
    below, class_terms = np.zeros(len(weights)), np.empty(len(weights))
    total = terms = 0.0
    for label in range(len(weights)):
        class_terms[label] = xlogx(weights[label])
        total, terms = total + weights[label], terms + class_terms[label]
    bits_before = xlogx(total) - terms
    lower = saved = lower_at_cut = 0.0
    cut = candidates = 0
    for position in range(1, len(rows)):
        row = rows[position - 1]
        label, weight = targets.labels[row], targets.weights[row]
        lower += weight
        if total - lower < least - EPSILON:
            break
        below[label] += weight
        term = xlogx(below[label]) + xlogx(weights[label] - below[label])
        terms += term - class_terms[label]
        class_terms[label] = term
        if lower >= least - EPSILON and values[row] + gap < values[rows[position]]:
            candidates += 1
            bits = xlogx(lower) + xlogx(total - lower) - terms
            if bits_before - bits > saved + tie:
                saved, cut, lower_at_cut = bits_before - bits, position, lower
    # Naming one cut among the candidates has a cost of its own.
    return cut, lower_at_cut, saved - np.log2(max(candidates, 1))


@compiled
def tally(rows: Ints, targets: Targets) -> Floats:
    """Add up the weight [classes] of some rows."""
    weights = np.zeros(targets.classes)
    for row in rows:
        weights[targets.labels[row]] += targets.weights[row]
    return weights


@compiled
def xlogx(weight: float) -> float:
    """Give x log2 x. A group holds xlogx(total) - sum(xlogx(class weight)) bits."""
    whole = int(weight)
    if whole == weight and 0 <= whole < len(_WHOLE_TERMS):
        return _WHOLE_TERMS[whole]
    return weight * np.log2(weight) if weight > EPSILON else 0.0

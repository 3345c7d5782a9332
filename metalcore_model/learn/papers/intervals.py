"""Two ways to cut a feature into intervals by class: OneR's and CFS's.

`values` is [features, rows], and `order` lists each feature's rows from its lowest
value up.
"""

import numpy as np

from metalcore_model.arrays import Floats, Ints
from metalcore_model.learn.papers.base import EPSILON, compiled, xlogx


@compiled
def best_rule(
    values: Floats, order: Ints, labels: Ints, weights: Floats, min_bucket: float
) -> tuple[int, Floats, Floats]:
    """OneR's feature, where its intervals start, and their weights [n, classes]."""
    starts = np.empty(len(labels))
    tallies = np.empty((len(labels), labels.max() + 1))
    best, most_correct = 0, -1.0
    for f in range(len(values)):
        size = _fill(values[f], order[f], labels, weights, min_bucket, starts, tallies)
        correct = 0.0
        for bucket in range(size):
            correct += tallies[bucket].max()
        if correct > most_correct + EPSILON:
            best, most_correct = f, correct
    size = _fill(
        values[best], order[best], labels, weights, min_bucket, starts, tallies
    )
    size = _join_alike(starts[:size], tallies[:size])
    return best, starts[:size].copy(), tallies[:size].copy()


@compiled
def _fill(
    values: Floats,
    rows: Ints,
    labels: Ints,
    weights: Floats,
    min_bucket: float,
    starts: Floats,
    tallies: Floats,
) -> int:
    """Fill buckets from the lowest value up, and count them.

    A bucket closes once its leading class is heavy enough and the rows of the next
    value lean to another class.
    """
    bucket = leader = position = 0
    starts[0], tallies[0] = values[rows[0]], 0.0
    tied = np.zeros(tallies.shape[1])
    while position < len(rows):
        value, stop, leaning = values[rows[position]], position, labels[rows[position]]
        while stop < len(rows) and values[rows[stop]] == value:
            label = labels[rows[stop]]
            tied[label] += weights[rows[stop]]
            if _leads(tied[label], label, tied[leaning], leaning):
                leaning = label
            stop += 1
        if leaning != leader and tallies[bucket, leader] >= min_bucket - EPSILON:
            bucket += 1
            previous = values[rows[position - 1]]
            middle = previous / 2 + value / 2
            starts[bucket], tallies[bucket] = (
                middle if middle > previous else value,
                0.0,
            )
        for member in range(position, stop):
            label = labels[rows[member]]
            tallies[bucket, label] += tied[label]
            tied[label] = 0.0
            if _leads(tallies[bucket, label], label, tallies[bucket, leader], leader):
                leader = label
        position = stop
    return bucket + 1


@compiled
def _leads(weight: float, label: int, leading_weight: float, leader: int) -> bool:
    return weight > leading_weight or (weight == leading_weight and label < leader)


@compiled
def _join_alike(starts: Floats, tallies: Floats) -> int:
    """Join neighbouring buckets of the same class in place, and count what is left."""
    last = 0
    for bucket in range(1, len(starts)):
        alike = tallies[bucket].argmax() == tallies[last].argmax()
        if not alike:
            last += 1
            starts[last] = starts[bucket]
        for label in range(tallies.shape[1]):
            tallies[last, label] = tallies[bucket, label] + alike * tallies[last, label]
    return last + 1


@compiled
def discretise(values: Floats, order: Ints, labels: Ints) -> Ints:
    """Number each value's interval [features, rows], by Fayyad and Irani's method."""
    codes = np.zeros(values.shape, np.intp)
    classes = labels.max() + 1
    for f in range(len(values)):
        code = 0
        pending = [(0, len(labels))]
        while pending:
            start, stop = pending.pop()
            rows = order[f, start:stop]
            cut = _worthwhile_cut(values[f], rows, labels, classes)
            if cut:
                pending.append((start + cut, stop))
                pending.append((start, start + cut))
            else:
                for row in rows:
                    codes[f, row] = code
                code += 1
    return codes


@compiled
def _worthwhile_cut(values: Floats, rows: Ints, labels: Ints, classes: int) -> int:
    """The rows below the most informative cut; 0 if it does not repay describing it."""
    below, above = np.zeros(classes), _tally(rows, labels, classes)
    present, entropy = _variety(above)
    size = len(rows)
    fewest_bits = entropy * size
    terms = xlogx(float(size)) - fewest_bits
    cut = candidates = 0
    for position in range(1, size):
        label = labels[rows[position - 1]]
        terms -= xlogx(below[label]) + xlogx(above[label])
        below[label] += 1
        above[label] -= 1
        terms += xlogx(below[label]) + xlogx(above[label])
        if values[rows[position - 1]] < values[rows[position]]:
            candidates += 1
            bits = xlogx(float(position)) + xlogx(float(size - position)) - terms
            if bits < fewest_bits - EPSILON:
                fewest_bits, cut = bits, position
    if not cut:
        return 0
    cost = np.log2(candidates) + present * np.log2(3) + np.log2(1 - 2 / 3.0**present)
    cost -= present * entropy
    for side in (rows[:cut], rows[cut:]):
        side_present, side_entropy = _variety(_tally(side, labels, classes))
        cost += side_present * side_entropy
    return cut if entropy * size - fewest_bits > cost else 0


@compiled
def _tally(rows: Ints, labels: Ints, classes: int) -> Floats:
    tally = np.zeros(classes)
    for row in rows:
        tally[labels[row]] += 1
    return tally


@compiled
def _variety(tally: Floats) -> tuple[int, float]:
    """The number of classes present, and their entropy in bits."""
    present, terms = 0, 0.0
    for count in tally:
        present += count > 0
        terms += xlogx(count)
    return present, (xlogx(tally.sum()) - terms) / tally.sum()

"""Finding the six reference vectors that best separate each pair of classes."""

from collections.abc import Callable
from functools import cache
from itertools import combinations
from math import comb

import numpy as np
from scipy.spatial.distance import cdist

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.learn.papers.compiled import compiled
from metalcore_model.learn.papers.reference import REFERENCES

MAX_CANDIDATES = comb(35, REFERENCES)  # the thesis's largest search
MAX_VECTORS = 256  # of one class


def choose_references(
    vectors: Floats,
    labels: Ints,
    standardise: Callable[[Floats], Floats],
    random: np.random.Generator,
) -> Ints:
    """Rows [a, b, 3] of `vectors` that stand for class a against class b."""
    classes = int(labels.max()) + 1
    members = [_members(labels == label, random) for label in range(classes)]
    points = [standardise(vectors[rows]) for rows in members]
    triples = [_triples(len(rows), random) for rows in members]
    chosen = np.array([np.full((classes, REFERENCES), rows[0]) for rows in members])
    for a, b in combinations(range(classes), 2):
        both = np.vstack([points[a], points[b]])
        distances = cdist(both, both, "sqeuclidean").astype(np.float32)
        ours, theirs = _best_candidate(
            distances, len(points[a]), triples[a], triples[b]
        )
        chosen[a, b], chosen[b, a] = members[a][ours], members[b][theirs]
        # No class duels itself, so the diagonal just repeats references of its own.
        chosen[a, a], chosen[b, b] = chosen[a, b], chosen[b, a]
    return chosen


def _members(is_member: Bools, random: np.random.Generator) -> Ints:
    rows = np.flatnonzero(is_member)
    if len(rows) > MAX_VECTORS:
        return random.choice(rows, MAX_VECTORS, replace=False)
    return rows


def _triples(size: int, random: np.random.Generator) -> Ints:
    """Every three of `size` vectors in order, or a sample if they are too many."""
    if comb(size, REFERENCES) > MAX_CANDIDATES:
        return random.integers(size, size=(MAX_CANDIDATES, REFERENCES))
    return _all_triples(size)


@cache
def _all_triples(size: int) -> Ints:
    enough = np.arange(max(size, REFERENCES)) % size
    return np.array(list(combinations(enough, REFERENCES)))


@compiled
def _best_candidate(
    distances: Floats, size: int, ours: Ints, theirs: Ints
) -> tuple[Ints, Ints]:
    """Try the n-th triple of one class with the n-th of the other; keep the best.

    `distances` is among both classes' vectors, the first `size` being ours. The
    shorter list of triples starts again. Each class counts equally in the score.
    """
    count = len(distances)
    vote = np.full(count, -size, np.int32)
    vote[:size] = count - size
    best, best_score = 0, -count * count
    for n in range(max(len(ours), len(theirs))):
        i, j = n % len(ours), n % len(theirs)
        a, b, c = ours[i, 0], ours[i, 1], ours[i, 2]
        d, e, f = size + theirs[j, 0], size + theirs[j, 1], size + theirs[j, 2]
        score = 0
        for row in range(count):
            to_ours = min(distances[a, row], distances[b, row], distances[c, row])
            to_theirs = min(distances[d, row], distances[e, row], distances[f, row])
            score += vote[row] * (to_ours < to_theirs)
        if score > best_score:
            best, best_score = n, score
    return ours[best % len(ours)], theirs[best % len(theirs)]

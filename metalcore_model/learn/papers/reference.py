"""Barbedo and Lopes's pairwise reference vectors, after section 4.5.1 of the thesis."""

from __future__ import annotations

from functools import cache
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.learn.base import Classifier, compiled
from metalcore_model.model import REFERENCES, Duels
from metalcore_model.vocabulary import Taxonomy

MAX_CANDIDATES = comb(35, REFERENCES)  # the thesis's largest search
MAX_VECTORS = 256  # of one class


class ReferenceVectors(Classifier):
    """For each pair of classes, the six training vectors that best tell them apart.

    A segment votes for the class that wins most duels. Features are standardised.

    Parameters
    ----------
    segments : the number of equal blocks in a row, one for each stretch of time.
    taxonomy : if given, votes are added up its hierarchy, and a row gets a class of
        the branch that gathers most.
    """

    def __init__(self, segments: int = 1, taxonomy: Taxonomy | None = None) -> None:
        self.segments = segments
        self.taxonomy = taxonomy

    def fit(self, X: ArrayLike, y: ArrayLike) -> ReferenceVectors:
        features, labels, _ = self._training_set(X, y)
        if self.segments < 1 or self.n_features_in_ % self.segments:
            raise ValueError(
                f"{self.n_features_in_} features do not divide into "
                f"{self.segments} equal segments"
            )
        vectors = features.reshape(-1, self.n_features_in_ // self.segments)
        mean = vectors.mean(axis=0, dtype=np.float64)
        varies = vectors.max(axis=0) > vectors.min(axis=0)
        factor = 1 / np.where(varies, vectors.std(axis=0, dtype=float), np.inf)
        vectors = (vectors - mean) * factor
        chosen = _choose_references(vectors, labels.repeat(self.segments))
        rows, references = np.unique(chosen, return_inverse=True)
        self.fitted_ = Duels(
            self.classes_,
            self.n_features_in_,
            self.segments,
            mean,
            factor,
            vectors[rows],
            references.reshape(chosen.shape),
            _branches(self.classes_.tolist(), self.taxonomy),
        )
        return self


def _branches(classes: list[str], taxonomy: Taxonomy | None) -> Ints:
    """Number each class's branch [layers, classes], from the broadest layer down.

    Below its own depth a class is a branch by itself, so the lowest layer tells all
    classes apart, even one that is the parent of another.
    """
    paths = [taxonomy.lineage(name)[::-1] if taxonomy else [name] for name in classes]
    layers = [
        [path[min(depth, len(path) - 1)] for path in paths]
        for depth in range(max(map(len, paths)))
    ]
    return np.array([[layer.index(branch) for branch in layer] for layer in layers])


def _choose_references(vectors: Floats, labels: Ints) -> Ints:
    """The rows [a, b, 3] that stand for class a against class b."""
    classes, random = int(labels.max()) + 1, np.random.default_rng(0)
    members = [_members(labels == label, random) for label in range(classes)]
    triples = [_triples(len(rows), random) for rows in members]
    chosen = np.array([np.full((classes, REFERENCES), rows[0]) for rows in members])
    for a, b in combinations(range(classes), 2):
        both = vectors[np.concatenate([members[a], members[b]])]
        distances = cdist(both, both, "sqeuclidean").astype(np.float32)
        ours, theirs = _best_candidate(
            distances, len(members[a]), triples[a], triples[b]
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

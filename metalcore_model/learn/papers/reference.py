"""Barbedo and Lopes's pairwise reference vectors, after section 4.5.1 of the thesis."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.utils import check_scalar

from metalcore_model.arrays import Arrays, Floats, Ints
from metalcore_model.learn.papers.base import (
    Classifier,
    batches,
    stored,
    stored_count,
    stored_indices,
)

REFERENCES = 3  # of each class, against each other class
MAX_LAYERS = 32


class ReferenceVectors(Classifier):
    """Every pair of classes holds a duel, won by the nearest of its six references.

    A segment votes for the class that wins most duels. Features are standardised.

    Parameters
    ----------
    segments : the number of equal blocks in a row, one for each stretch of time.
    parents : each class's broader class, if any. Votes are then added up the
        hierarchy, and a row gets a class of the branch that gathers most.
    random_state : the seed for sampling a class too large to search in full.
    """

    def __init__(
        self,
        segments: int = 1,
        parents: Mapping[str, str] | None = None,
        random_state: int = 0,
    ) -> None:
        self.segments = segments
        self.parents = parents
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> ReferenceVectors:
        from metalcore_model.learn.papers.reference_search import choose_references

        features, labels, _ = self._training_set(X, y)
        vectors = features.reshape(-1, self._segment_width())
        self.mean_ = vectors.mean(axis=0, dtype=np.float64)
        varies = vectors.max(axis=0) > vectors.min(axis=0)
        self.factor_ = 1 / np.where(varies, vectors.std(axis=0, dtype=float), np.inf)
        random = np.random.default_rng(self.random_state)
        chosen = choose_references(
            vectors, np.repeat(labels, self.segments), self._standardise, random
        )
        rows, references = np.unique(chosen, return_inverse=True)
        self.vectors_ = self._standardise(vectors[rows])
        # references_[a, b] are the vectors that stand for class a against class b.
        self.references_: Ints = references.reshape(chosen.shape)
        self.branches_ = _branches(self.classes_.tolist(), self.parents or {})
        return self

    def _segment_width(self) -> int:
        check_scalar(self.segments, "segments", Integral, min_val=1)
        width, rest = divmod(self.n_features_in_, self.segments)
        if rest:
            raise ValueError(
                f"{self.n_features_in_} features do not divide into "
                f"{self.segments} equal segments"
            )
        return width

    def _standardise(self, vectors: Floats) -> Floats:
        return (vectors - self.mean_) * self.factor_

    def _votes(self, X: Floats) -> Floats:
        cells = self.segments * self.references_.size
        return np.vstack([self._poll(batch) for batch in batches(X, cells)])

    def _poll(self, X: Floats) -> Floats:
        classes = len(self.classes_)
        wins = self._wins(X.reshape(len(X) * self.segments, -1))
        wins = wins.reshape(len(X), self.segments, classes)
        votes = (wins.argmax(axis=2)[..., None] == np.arange(classes)).sum(axis=1)
        # One more vote, shared out by duels won, settles ties and ranks the losers.
        support = votes + wins.sum(axis=1) / wins.sum(axis=(1, 2))[:, None]
        return _favour_strongest_branch(support, self.branches_)

    def _wins(self, vectors: Floats) -> Floats:
        """Duels won [n, classes], plus under half a win for having a near reference."""
        distances = cdist(self._standardise(vectors), self.vectors_)
        nearest = distances[:, self.references_].min(axis=3)
        duels = (nearest < nearest.transpose(0, 2, 1)).sum(axis=2)
        return duels + 1 / (2 + nearest.min(axis=2))

    def _state(self) -> Arrays:
        return {
            "segments": np.array(self.segments),
            "mean": self.mean_,
            "factor": self.factor_,
            "vectors": self.vectors_,
            "references": self.references_,
            "branches": self.branches_,
        }

    def _restore(self, arrays: Arrays) -> None:
        self.segments = stored_count(arrays, "segments")
        width, classes = self._segment_width(), len(self.classes_)
        self.mean_ = stored(arrays, "mean", "f", (width,))
        self.factor_ = stored(arrays, "factor", "f", (width,))
        self.vectors_ = stored(arrays, "vectors", "f", (None, width))
        self.references_ = stored_indices(
            arrays, "references", (classes, classes, REFERENCES), len(self.vectors_)
        )
        self.branches_ = stored_indices(arrays, "branches", (None, classes), classes)
        _check_depth(len(self.branches_))


def _branches(classes: list[str], parents: Mapping[str, str]) -> Ints:
    """Number each class's branch [layers, classes], from the broadest layer down.

    Below its own depth a class is a branch by itself, so the lowest layer tells all
    classes apart, even one that is the parent of another.
    """
    paths = [[name] for name in classes]
    for path in paths:
        while path[0] in parents:
            path.insert(0, parents[path[0]])
            _check_depth(len(path))
    layers = [
        [path[min(depth, len(path) - 1)] for path in paths]
        for depth in range(max(map(len, paths)))
    ]
    return np.array([[layer.index(branch) for branch in layer] for layer in layers])


def _check_depth(layers: int) -> None:
    if layers > MAX_LAYERS:
        raise ValueError(f"the hierarchy is circular, or over {MAX_LAYERS} layers deep")


def _favour_strongest_branch(support: Floats, branches: Ints) -> Floats:
    """Follow the branch with most support at each layer, and put its class on top."""
    inside = np.ones(support.shape, bool)
    for layer in branches:
        gathered = np.where(inside, support @ (layer[:, None] == layer), -1)
        winners = gathered.argmax(axis=1)
        inside &= layer == layer[winners, None]
    rows = np.arange(len(support))
    overruled = winners != support.argmax(axis=1)
    support[rows, winners] += overruled * support.max(axis=1)
    return support

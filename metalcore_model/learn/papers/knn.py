"""k nearest neighbours, with the scaling and the ties of Weka's IBk."""

from __future__ import annotations

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import check_scalar

from metalcore_model.arrays import Arrays, Floats, Ints
from metalcore_model.learn.papers.base import (
    Classifier,
    batches,
    sample_rows,
    stored,
    stored_count,
    stored_indices,
)

MAX_TRACKS = 50_000

# Squared distances this close are equal: a matrix product rounds them unevenly.
TIE = 1e-10


class NearestNeighbours(Classifier):
    """A vote of the nearest among a sample of `MAX_TRACKS` training tracks at most.

    Distance is Euclidean, after scaling each feature's training range to one.

    Parameters
    ----------
    k : the number of voters, to which any track as near as the last is added.
        A tied vote goes to the first class.
    """

    def __init__(self, k: int = 2) -> None:
        self.k = k

    def fit(self, X: ArrayLike, y: ArrayLike) -> NearestNeighbours:
        check_scalar(self.k, "k", Integral, min_val=1)
        features, labels, _ = self._training_set(X, y)
        rows = sample_rows(labels, MAX_TRACKS)
        self._remember(features[rows], labels[rows])
        return self

    def _remember(self, points: Floats, labels: Ints) -> None:
        self.points_, self.labels_ = points, labels
        self.low_, self.factor_ = unit_range(points)
        self.scaled_ = (points - self.low_) * self.factor_
        self.norms_ = np.einsum("ij,ij->i", self.scaled_, self.scaled_)

    def _votes(self, X: Floats) -> Floats:
        return np.vstack([self._poll(batch) for batch in batches(X, len(self.points_))])

    def _poll(self, X: Floats) -> Floats:
        distances = euclidean_distances(
            (X - self.low_) * self.factor_,
            self.scaled_,
            Y_norm_squared=self.norms_,
            squared=True,
        )
        last = min(self.k, len(self.points_)) - 1
        reach = np.partition(distances, last, axis=1)[:, [last]] + TIE
        rows, voters = np.nonzero(distances <= reach)
        votes = np.zeros((len(X), len(self.classes_)))
        np.add.at(votes, (rows, self.labels_[voters]), 1)
        return votes

    def _state(self) -> Arrays:
        return {"k": np.array(self.k), "points": self.points_, "labels": self.labels_}

    def _restore(self, arrays: Arrays) -> None:
        self.k = stored_count(arrays, "k")
        points = stored(arrays, "points", "f", (None, self.n_features_in_))
        labels = stored_indices(arrays, "labels", (len(points),), len(self.classes_))
        self._remember(points, labels)


def unit_range(X: Floats) -> tuple[Floats, Floats]:
    """The offset and factor that map each column to 0..1, and a constant one to 0."""
    low = X.min(axis=0).astype(np.float64)
    span = X.max(axis=0) - low
    return low, 1 / np.where(span > 0, span, np.inf)

"""Hall's correlation-based feature selection."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from metalcore_model.arrays import Floats, Ints
from metalcore_model.learn.papers.base import sample_rows
from metalcore_model.learn.papers.intervals import discretise
from metalcore_model.learn.papers.search import GreedySelector, Search

MAX_TRACKS = 20_000

_NO_CORRELATION = 1e-6


class CFS(GreedySelector):
    """Features that tell much about the class and little about each other.

    Correlation is symmetrical uncertainty after MDL discretisation, measured on a
    sample of `MAX_TRACKS` at most. After the greedy search, features that predict
    the class better than any chosen feature predicts them are added, as Weka does.
    """

    def search(self, X: Floats, labels: Ints, groups: NDArray[Any]) -> Search:
        rows = sample_rows(labels, MAX_TRACKS)
        correlations = _Correlations(X[rows], labels[rows])
        search = Search(_Merit(correlations), X.shape[1]).climb()
        _add_locally_predictive(search, correlations)
        return search


class _Correlations:
    """Symmetrical uncertainties, computed for all features at once when first asked."""

    def __init__(self, X: Floats, labels: Ints) -> None:
        values = np.array(X.T, np.float64, order="C")
        self._codes = discretise(values, np.argsort(values), labels)
        self._levels = int(self._codes.max()) + 1
        # Every feature's intervals get a block of their own, to count them in one go.
        self._cells = self._codes + self._levels * np.arange(len(values))[:, None]
        self._known: dict[int, Floats] = {}
        self.relevance = self._with(labels)

    def redundancy(self, feature: int) -> Floats:
        if feature not in self._known:
            found = self._with(self._codes[feature])
            # Otherwise a feature that fell into a single interval would cost nothing.
            self._known[feature] = np.where(found > 0, found, 1.0)
        return self._known[feature]

    def _with(self, other: Ints) -> Floats:
        shape = (len(self._codes), self._levels, other.max() + 1)
        cells = (self._cells * shape[2] + other).ravel()
        joint = np.bincount(cells, minlength=np.prod(shape)).reshape(shape) / len(other)
        apart = entr(joint.sum(axis=2)).sum(axis=1) + entr(joint[0].sum(axis=0)).sum()
        shared = apart - entr(joint).sum(axis=(1, 2))
        found = 2 * shared / np.maximum(apart, _NO_CORRELATION)
        return np.where(found > _NO_CORRELATION, found, 0.0)


class _Merit:
    """Section 4.4's merit: summed relevance over the root of summed redundancy."""

    def __init__(self, correlations: _Correlations) -> None:
        self._correlations = correlations
        self._relevance = self._redundancy = 0.0
        self._added_redundancy = np.ones(len(correlations.relevance))

    def merits(self) -> Floats:
        relevance = self._relevance + self._correlations.relevance
        return relevance / np.sqrt(self._redundancy + self._added_redundancy)

    def add(self, feature: int) -> None:
        self._relevance += self._correlations.relevance[feature]
        self._redundancy += self._added_redundancy[feature]
        self._added_redundancy += 2 * self._correlations.redundancy(feature)


def _add_locally_predictive(search: Search, correlations: _Correlations) -> None:
    relevance = correlations.relevance
    explained = np.max([correlations.redundancy(f) for f in search.chosen], axis=0)
    for feature in np.argsort(-relevance, kind="stable").tolist():
        if explained[feature] <= relevance[feature] and feature not in search.chosen:
            search.add(feature)
            explained = np.maximum(explained, correlations.redundancy(feature))

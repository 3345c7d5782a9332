"""Feature selection: by correlation, by wrapping a classifier, and by rank."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr
from sklearn.utils import check_scalar

from metalcore_model.arrays import Floats, Ints, Strings
from metalcore_model.evaluation import Fold
from metalcore_model.learn.papers.base import Selector, compiled, sample_rows
from metalcore_model.learn.papers.c45 import Columns, Targets, build_tree
from metalcore_model.learn.papers.intervals import discretise
from metalcore_model.learn.papers.reference import ReferenceVectors
from metalcore_model.learn.papers.search import (
    GreedySelector,
    Scorer,
    Search,
    inner_folds,
)
from metalcore_model.model import TIE, unit_range

MAX_CFS_TRACKS = 20_000
MAX_WRAPPER_TRACKS = 2000
MAX_RANKED_TRACKS = 500
MIN_FEATURES = 2
MAX_ADDED = 5

_NO_CORRELATION = 1e-6


class CFS(GreedySelector):
    """Hall's selection: features that tell much of the class and little of each other.

    Correlation is symmetrical uncertainty after MDL discretisation, measured on a
    sample of `MAX_CFS_TRACKS` at most. After the greedy search, features that predict
    the class better than any chosen feature predicts them are added, as Weka does.
    """

    def search(self, X: Floats, labels: Ints, groups: NDArray[Any]) -> Search:
        rows = sample_rows(labels, MAX_CFS_TRACKS)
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


class Wrapper(GreedySelector):
    """Greedy search on five-fold accuracy, over `MAX_WRAPPER_TRACKS` at most."""

    random_state: int

    def search(self, X: Floats, labels: Ints, groups: NDArray[Any]) -> Search:
        folds = inner_folds(labels, groups, MAX_WRAPPER_TRACKS, self.random_state)
        scorer = _Total([self._scorer(X, labels, fold) for fold in folds])
        return Search(scorer, X.shape[1]).climb()

    @abstractmethod
    def _scorer(self, X: Floats, labels: Ints, fold: Fold) -> Scorer:
        """A scorer whose merit is the number of the fold's test rows got right."""


class NeighbourWrapper(Wrapper):
    """Select for `NearestNeighbours(k)`."""

    def __init__(self, k: int = 2, random_state: int = 0) -> None:
        self.k = k
        self.random_state = random_state

    def _scorer(self, X: Floats, labels: Ints, fold: Fold) -> Scorer:
        check_scalar(self.k, "k", Integral, min_val=1)
        return _NeighbourScorer(X, labels, fold, self.k)


class TreeWrapper(Wrapper):
    """Select for a pruned `C45`."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def _scorer(self, X: Floats, labels: Ints, fold: Fold) -> Scorer:
        return _TreeScorer(X, labels, fold)


class _Total:
    def __init__(self, scorers: list[Scorer]) -> None:
        self._scorers = scorers

    def merits(self) -> Floats:
        return np.sum([scorer.merits() for scorer in self._scorers], axis=0)

    def add(self, feature: int) -> None:
        for scorer in self._scorers:
            scorer.add(feature)


class _TreeScorer:
    def __init__(self, X: Floats, labels: Ints, fold: Fold) -> None:
        train, test = fold
        ones = np.ones(len(train))
        self._columns = Columns.of(X[train])
        self._targets = Targets(labels[train], ones, ones)
        self._classes = np.arange(labels.max() + 1)
        self._test, self._truth = X[test], labels[test]
        self._chosen: list[int] = []

    def merits(self) -> Floats:
        width = self._test.shape[1]
        return np.array([self._hits([*self._chosen, f]) for f in range(width)], float)

    def add(self, feature: int) -> None:
        self._chosen.append(feature)

    def _hits(self, features: list[int]) -> int:
        features = sorted(features)  # column order settles ties between tests
        tree = build_tree(self._columns.take(features), self._targets, self._classes)
        guesses = tree.votes(self._test[:, features]).argmax(axis=1)
        return int(np.count_nonzero(guesses == self._truth))


class _NeighbourScorer:
    """Keeps the subset's squared distances, so a candidate only adds one term."""

    def __init__(self, X: Floats, labels: Ints, fold: Fold, k: int) -> None:
        train, test = fold
        low, factor = unit_range(X[train])
        self._train, self._test = (
            np.ascontiguousarray(((X[rows] - low) * factor).T) for rows in fold
        )
        self._labels, self._truth = labels[train], labels[test]
        self._k = min(k, len(train))
        self._distances = np.zeros((len(test), len(train)))

    def merits(self) -> Floats:
        return _neighbour_hits(
            self._distances,
            np.argsort(self._distances),
            (self._train, self._labels),
            (self._test, self._truth),
            self._k,
        )

    def add(self, feature: int) -> None:
        self._distances += (self._test[feature, :, None] - self._train[feature]) ** 2


@compiled
def _neighbour_hits(
    distances: Floats,
    order: Ints,
    train: tuple[Floats, Ints],
    test: tuple[Floats, Ints],
    k: int,
) -> Floats:
    """How many test rows k-NN gets right [features] with each feature added."""
    (known, labels), (unknown, truth) = train, test
    hits = np.zeros(len(known))
    nearest, found = np.empty(k), np.empty(len(labels))
    votes = np.empty(labels.max() + 1)
    for row in range(len(truth)):
        voters = order[row]
        floors = distances[row][voters]
        for f in range(len(known)):
            nearest[:], votes[:] = np.inf, 0.0
            seen = 0
            # A feature only adds distance, so the rest of the order cannot win.
            while seen < len(voters) and floors[seen] <= nearest[k - 1] + TIE:
                step = unknown[f, row] - known[f, voters[seen]]
                found[seen] = distance = floors[seen] + step * step
                if distance < nearest[k - 1]:
                    _insert(nearest, distance)
                seen += 1
            for position in range(seen):
                if found[position] <= nearest[k - 1] + TIE:
                    votes[labels[voters[position]]] += 1
            hits[f] += votes.argmax() == truth[row]
    return hits


@compiled
def _insert(ascending: Floats, value: float) -> None:
    """Put `value` in its place, pushing out the largest."""
    place = len(ascending) - 1
    while place > 0 and ascending[place - 1] > value:
        ascending[place] = ascending[place - 1]
        place -= 1
    ascending[place] = value


_RANKERS: dict[str, Callable[[], GreedySelector]] = {
    "cfs": CFS,
    "wrapper-knn": NeighbourWrapper,
    "wrapper-c45": TreeWrapper,
}


class RankedSearch(Selector):
    """Drop the lowest-ranked features down to two, or add up to five next best.

    The size with which `ReferenceVectors` does best over five inner folds of at most
    `MAX_RANKED_TRACKS` wins, the smaller on a tie. See section 5.3.1 of the thesis.

    Parameters
    ----------
    start : the selector that gives the subset and the ranking: "cfs", "wrapper-knn"
        or "wrapper-c45".
    """

    def __init__(self, start: str = "cfs", random_state: int = 0) -> None:
        self.start = start
        self.random_state = random_state

    def _select(self, X: Floats, labels: Ints, groups: NDArray[Any]) -> list[int]:
        if self.start not in _RANKERS:
            raise ValueError(f"{self.start!r} gives no ranking to start from")
        search = _RANKERS[self.start]().search(X, labels, groups)
        fewest = min(MIN_FEATURES, len(search.chosen))
        search.extend(MAX_ADDED)
        folds = inner_folds(labels, groups, MAX_RANKED_TRACKS, self.random_state)
        names = labels.astype(str)
        subsets = (search.chosen[:n] for n in range(fewest, len(search.chosen) + 1))
        return max(subsets, key=lambda subset: self._hits(X[:, subset], names, folds))

    def _hits(self, X: Floats, names: Strings, folds: list[Fold]) -> int:
        classifier = ReferenceVectors(random_state=self.random_state)
        hits = 0
        for train, test in folds:
            guesses = classifier.fit(X[train], names[train]).predict(X[test])
            hits += int(np.count_nonzero(guesses == names[test]))
        return hits

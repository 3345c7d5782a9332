"""Wrapper selection: the features with which a classifier cross-validates best."""

from __future__ import annotations

from abc import abstractmethod
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_scalar

from metalcore_model.arrays import Floats, Ints
from metalcore_model.learn.papers.compiled import compiled
from metalcore_model.learn.papers.knn import TIE, unit_range
from metalcore_model.learn.papers.search import (
    GreedySelector,
    Judge,
    Search,
    inner_folds,
)
from metalcore_model.learn.papers.tree_growing import Columns, Targets
from metalcore_model.learn.papers.tree_pruning import build_tree

if TYPE_CHECKING:
    from metalcore_model.evaluation import Fold

MAX_TRACKS = 2000


class Wrapper(GreedySelector):
    """Greedy forward search on five-fold accuracy, over `MAX_TRACKS` at most."""

    random_state: int

    def search(self, X: Floats, labels: Ints, groups: NDArray[Any]) -> Search:
        folds = inner_folds(labels, groups, MAX_TRACKS, self.random_state)
        judge = _Total([self._judge(X, labels, fold) for fold in folds])
        return Search(judge, X.shape[1]).climb()

    @abstractmethod
    def _judge(self, X: Floats, labels: Ints, fold: Fold) -> Judge:
        """A judge whose merit is the number of the fold's test rows got right."""


class NeighbourWrapper(Wrapper):
    """Select for `NearestNeighbours(k)`."""

    def __init__(self, k: int = 2, random_state: int = 0) -> None:
        self.k = k
        self.random_state = random_state

    def _judge(self, X: Floats, labels: Ints, fold: Fold) -> Judge:
        check_scalar(self.k, "k", Integral, min_val=1)
        return _NeighbourJudge(X, labels, fold, self.k)


class TreeWrapper(Wrapper):
    """Select for a pruned `C45`."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def _judge(self, X: Floats, labels: Ints, fold: Fold) -> Judge:
        return _TreeJudge(X, labels, fold)


class _Total:
    def __init__(self, judges: list[Judge]) -> None:
        self._judges = judges

    def merits(self) -> Floats:
        return np.sum([judge.merits() for judge in self._judges], axis=0)

    def add(self, feature: int) -> None:
        for judge in self._judges:
            judge.add(feature)


class _TreeJudge:
    def __init__(self, X: Floats, labels: Ints, fold: Fold) -> None:
        train, test = fold
        ones = np.ones(len(train))
        self._columns = Columns.of(X[train])
        self._targets = Targets(labels[train], ones, ones, int(labels.max()) + 1)
        self._test, self._truth = X[test], labels[test]
        self._chosen: list[int] = []

    def merits(self) -> Floats:
        width = self._test.shape[1]
        return np.array([self._hits([*self._chosen, f]) for f in range(width)], float)

    def add(self, feature: int) -> None:
        self._chosen.append(feature)

    def _hits(self, features: list[int]) -> int:
        features = sorted(features)  # column order settles ties between tests
        tree = build_tree(self._columns.take(features), self._targets)
        guesses = tree.votes(self._test[:, features]).argmax(axis=1)
        return int(np.count_nonzero(guesses == self._truth))


class _NeighbourJudge:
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

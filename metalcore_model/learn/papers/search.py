"""Greedy forward search over features, and the folds that score a subset."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from metalcore_model.evaluation import artist_folds
from metalcore_model.learn.papers.base import Selector, sample_rows

if TYPE_CHECKING:
    from metalcore_model.arrays import Floats, Ints
    from metalcore_model.evaluation import Fold

INNER_FOLDS = 5

_ROUNDING = 1e-12


class Scorer(Protocol):
    """Rates a subset that starts empty and grows one feature at a time."""

    def merits(self) -> Floats:
        """The subset's merit [features] with each feature added in turn."""

    def add(self, feature: int) -> None: ...


class Search:
    """A subset that grows by whichever feature its scorer rates best."""

    def __init__(self, scorer: Scorer, width: int) -> None:
        self.chosen: list[int] = []
        self._scorer = scorer
        self._width = width

    def add(self, feature: int) -> None:
        self.chosen.append(feature)
        self._scorer.add(feature)

    def climb(self) -> Search:
        """Add features for as long as the merit rises."""
        merit = -np.inf
        while len(self.chosen) < self._width:
            feature, new_merit = self._best_step()
            if new_merit <= merit + _ROUNDING:
                break
            self.add(feature)
            merit = new_merit
        return self

    def extend(self, count: int) -> None:
        """Add up to `count` more features, whatever becomes of the merit."""
        for _ in range(min(count, self._width - len(self.chosen))):
            self.add(self._best_step()[0])

    def _best_step(self) -> tuple[int, float]:
        merits = self._scorer.merits()
        merits[self.chosen] = -np.inf
        first_best = int(np.argmax(merits >= merits.max() - _ROUNDING))
        return first_best, merits[first_best]


class GreedySelector(Selector):
    """A selector whose search can be carried on, to rank further features."""

    @abstractmethod
    def search(self, X: Floats, labels: Ints, groups: NDArray[Any]) -> Search: ...

    def _select(self, X: Floats, labels: Ints, groups: NDArray[Any]) -> list[int]:
        return self.search(X, labels, groups).chosen


def inner_folds(
    labels: Ints, groups: NDArray[Any], limit: int, seed: int
) -> list[Fold]:
    """Five folds that part no group, over a sample of at most `limit` rows."""
    rows = sample_rows(labels, limit, seed)
    if len(rows) == 1:
        return [(rows, rows)]
    # A lone artist cannot be held out, so there the tracks are.
    owners = groups[rows] if len(np.unique(groups[rows])) > 1 else rows
    folds = artist_folds(labels[rows], owners, INNER_FOLDS, seed)
    return [(rows[train], rows[test]) for train, test in folds]

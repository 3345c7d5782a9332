"""Section 5.3.1 of the thesis: resizing a ranked subset for the reference vectors."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metalcore_model.arrays import Floats, Ints, Strings
from metalcore_model.evaluation import Fold
from metalcore_model.learn.estimators import make_selector
from metalcore_model.learn.papers.base import Selector
from metalcore_model.learn.papers.reference import ReferenceVectors
from metalcore_model.learn.papers.search import GreedySelector, inner_folds

MAX_TRACKS = 500
FEWEST_FEATURES = 2
MOST_ADDED = 5


class RankedSearch(Selector):
    """Drop the lowest-ranked features down to two, or add up to five next best.

    The size with which `ReferenceVectors` does best over five inner folds of at most
    `MAX_TRACKS` wins, the smaller on a tie.

    Parameters
    ----------
    start : the selector that gives the subset and the ranking: "cfs", "wrapper-knn"
        or "wrapper-c45".
    """

    def __init__(self, start: str = "cfs", random_state: int = 0) -> None:
        self.start = start
        self.random_state = random_state

    def _select(self, X: Floats, labels: Ints, groups: NDArray[Any]) -> list[int]:
        selector = make_selector(self.start)
        if not isinstance(selector, GreedySelector):
            raise ValueError(f"{self.start!r} gives no ranking to start from")
        search = selector.search(X, labels, groups)
        fewest = min(FEWEST_FEATURES, len(search.chosen))
        search.extend(MOST_ADDED)
        folds = inner_folds(labels, groups, MAX_TRACKS, self.random_state)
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

"""Section 5.3.1 of the thesis: resizing a ranked subset for the reference vectors."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metalcore_model.arrays import Floats, Ints
from metalcore_model.learn import make_selector
from metalcore_model.learn.base import Selector
from metalcore_model.learn.reference import ReferenceVectors
from metalcore_model.learn.search import inner_folds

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
        subset, extra = make_selector(self.start).rank(X, labels, groups, MOST_ADDED)
        ranking = subset + extra
        folds = inner_folds(labels, groups, MAX_TRACKS, self.random_state)
        names = labels.astype(str)

        def hits(size: int) -> int:
            features = X[:, ranking[:size]]
            classifier = ReferenceVectors(random_state=self.random_state)
            return sum(
                np.count_nonzero(
                    classifier.fit(features[train], names[train]).predict(
                        features[test]
                    )
                    == names[test]
                )
                for train, test in folds
            )

        sizes = range(min(FEWEST_FEATURES, len(subset)), len(ranking) + 1)
        return ranking[: max(sizes, key=hits)]

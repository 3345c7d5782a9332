"""Greedy forward search over features, and the folds that judge a subset."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from metalcore_model.evaluation.splits import artist_folds
from metalcore_model.learn.base import sample_rows

if TYPE_CHECKING:
    from metalcore_model.arrays import Floats, Ints
    from metalcore_model.evaluation.splits import Fold

INNER_FOLDS = 5

_ROUNDING = 1e-12


class Judge(Protocol):
    """Rates a subset that grows one feature at a time, starting empty."""

    def merits(self) -> Floats:
        """The subset's merit [features] with each feature added in turn."""

    def add(self, feature: int) -> None: ...


def forward_search(
    judge: Judge, width: int, beyond: int = 0
) -> tuple[list[int], list[int]]:
    """Add the best feature for as long as the merit rises.

    Return the subset in the order chosen, and the `beyond` features that the search
    would take next if it went on regardless.
    """
    chosen: list[int] = []
    steps, merit = _steps(judge, width), -np.inf
    for feature, new_merit in steps:
        if new_merit <= merit + _ROUNDING:
            later = (next_feature for next_feature, _ in steps)
            return chosen, list(islice(chain([feature], later), beyond))
        chosen.append(feature)
        merit = new_merit
    return chosen, []


def _steps(judge: Judge, width: int) -> Iterator[tuple[int, float]]:
    free = np.ones(width, bool)
    while free.any():
        merits = np.where(free, judge.merits(), -np.inf)
        best = int(np.argmax(merits >= merits.max() - _ROUNDING))
        yield best, merits[best]
        free[best] = False
        judge.add(best)


def inner_folds(
    labels: Ints, groups: NDArray[Any], limit: int, seed: int
) -> list[Fold]:
    """Five folds that part no group, over a sample of at most `limit` rows."""
    rows = sample_rows(labels, limit, seed)
    # A lone artist cannot be held out, so there the tracks are.
    owners = groups[rows] if len(np.unique(groups[rows])) > 1 else rows
    folds = artist_folds(labels[rows], owners, INNER_FOLDS, seed)
    return [(rows[train], rows[test]) for train, test in folds]

"""Feature selection: by correlation, by wrapping a classifier, and by rank."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from scipy.special import entr
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.evaluation import Fold, artist_folds
from metalcore_model.learn.base import checked, compiled, sample_rows
from metalcore_model.learn.papers.c45 import Columns, build_tree
from metalcore_model.learn.papers.intervals import Targets, discretise
from metalcore_model.learn.papers.reference import ReferenceVectors
from metalcore_model.model import TIE, unit_range

MAX_CFS_TRACKS = 20_000
MAX_WRAPPER_TRACKS = 2000
MAX_RANKED_TRACKS = 500
INNER_FOLDS = 5
MIN_FEATURES = 2
MAX_ADDED = 5

_NO_CORRELATION = 1e-6
_ROUNDING = 1e-12

# Takes a subset, and gives its merit [features] with each feature added in turn.
Merits = Callable[[list[int]], Floats]


class GreedySelector(SelectorMixin, BaseEstimator):
    """Adds the best feature for as long as the subset's merit rises.

    `selected_` lists the columns, best first.

    Parameters
    ----------
    merit : "cfs" for Hall's correlations, or "knn" or "c45" for that classifier's
        accuracy over five folds.
    ranked : whether to go on as section 5.3.1 of the thesis does. It drops the last
        features down to two, or adds up to five more, and keeps the size with which
        `ReferenceVectors` does best, the smaller on a tie.
    """

    def __init__(self, merit: str = "cfs", ranked: bool = False) -> None:
        self.merit = merit
        self.ranked = ranked

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None
    ) -> GreedySelector:
        """Choose at least one column. Inner folds never part a group (an artist)."""
        features, names = checked(self, X, y)
        _, labels = np.unique(names, return_inverse=True)
        owners = np.arange(len(labels)) if groups is None else np.asarray(groups)
        check_consistent_length(labels, owners)
        if self.merit == "cfs":
            chosen, merits = _cfs(features, labels)
        else:
            folds = inner_folds(labels, owners, MAX_WRAPPER_TRACKS)
            hits = {"knn": _knn_hits, "c45": _tree_hits}[self.merit]
            merits = partial(hits, features, labels, folds)
            chosen = _climb(merits, features.shape[1])
        if self.ranked:
            folds = inner_folds(labels, owners, MAX_RANKED_TRACKS)
            chosen = _best_size(chosen, merits, features, labels, folds)
        self.selected_ = np.array(chosen)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)


def inner_folds(labels: Ints, groups: NDArray[Any], limit: int) -> list[Fold]:
    """Make five folds that part no group, over a sample of at most `limit` rows."""
    rows = sample_rows(labels, limit)
    if len(rows) == 1:
        return [(rows, rows)]
    # A lone artist cannot be held out, so there the tracks are.
    owners = groups[rows] if len(np.unique(groups[rows])) > 1 else rows
    folds = artist_folds(labels[rows], owners, INNER_FOLDS, 0)
    return [(rows[train], rows[test]) for train, test in folds]


def _climb(merits: Merits, width: int) -> list[int]:
    chosen: list[int] = []
    merit = -np.inf
    while len(chosen) < width:
        feature, new_merit = _best_step(merits, chosen)
        if new_merit <= merit + _ROUNDING:
            break
        chosen, merit = [*chosen, feature], new_merit
    return chosen


def _best_step(merits: Merits, chosen: list[int]) -> tuple[int, float]:
    found = merits(chosen)
    found[chosen] = -np.inf
    first_best = int(np.argmax(found >= found.max() - _ROUNDING))
    return first_best, found[first_best]


def _best_size(
    chosen: list[int], merits: Merits, X: Floats, labels: Ints, folds: list[Fold]
) -> list[int]:
    ranking, names = list(chosen), labels.astype(str)
    for _ in range(min(MAX_ADDED, X.shape[1] - len(chosen))):
        ranking.append(_best_step(merits, ranking)[0])

    def hits(subset: list[int]) -> int:
        values, classifier, right = X[:, subset], ReferenceVectors(), 0
        for train, test in folds:
            guesses = classifier.fit(values[train], names[train]).predict(values[test])
            right += int(np.count_nonzero(guesses == names[test]))
        return right

    sizes = range(min(MIN_FEATURES, len(chosen)), len(ranking) + 1)
    return max((ranking[:size] for size in sizes), key=hits)


def _cfs(X: Floats, labels: Ints) -> tuple[list[int], Merits]:
    """Hall's selection: features that tell much of the class and little of each other.

    After the greedy search, features that predict the class better than any chosen
    feature predicts them are added, as Weka does.
    """
    rows = sample_rows(labels, MAX_CFS_TRACKS)
    targets = _unweighted(labels, rows)
    codes = np.array(
        [discretise(values.astype(float), targets) for values in X[rows].T]
    )
    relevance = _correlations(codes, labels[rows])

    @cache
    def redundancy(feature: int) -> Floats:
        found = _correlations(codes, codes[feature])
        # Otherwise a feature that fell into a single interval would cost nothing.
        return np.where(found > 0, found, 1.0)

    def merits(subset: list[int]) -> Floats:
        """Section 4.4's merit: summed relevance over the root of summed redundancy."""
        table = np.reshape([redundancy(f) for f in subset], (-1, len(codes)))
        pairs = np.triu(table[:, subset], 1).sum() + table.sum(axis=0)
        summed = relevance[subset].sum() + relevance
        return summed / np.sqrt(len(subset) + 1 + 2 * pairs)

    chosen = _climb(merits, len(codes))
    for feature in np.argsort(-relevance, kind="stable").tolist():
        explained = any(redundancy(f)[feature] > relevance[feature] for f in chosen)
        if not explained and feature not in chosen:
            chosen.append(feature)
    return chosen, merits


def _unweighted(labels: Ints, rows: Ints) -> Targets:
    ones = np.ones(len(rows))
    return Targets(int(labels.max()) + 1, labels[rows], ones, ones)


def _correlations(codes: Ints, other: Ints) -> Floats:
    """The symmetrical uncertainty between each row of `codes` and `other`."""
    shape = (len(codes), codes.max() + 1, other.max() + 1)
    # Every feature's intervals get a block of their own, to count them in one go.
    cells = (np.arange(len(codes))[:, None] * shape[1] + codes) * shape[2] + other
    joint = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
    shares = joint / len(other)
    apart = entr(shares.sum(axis=2)).sum(axis=1) + entr(shares[0].sum(axis=0)).sum()
    shared = apart - entr(shares).sum(axis=(1, 2))
    found = 2 * shared / np.maximum(apart, _NO_CORRELATION)
    return np.where(found > _NO_CORRELATION, found, 0.0)


def _tree_hits(X: Floats, labels: Ints, folds: list[Fold], subset: list[int]) -> Floats:
    """How many test rows C4.5 gets right [features] with each feature added."""
    hits, classes = np.zeros(X.shape[1]), np.arange(labels.max() + 1)
    for train, test in folds:
        columns, targets = Columns.of(X[train]), _unweighted(labels, train)
        unknown, truth = X[test], labels[test]
        for feature in range(len(hits)):
            tried = sorted([*subset, feature])  # column order settles ties
            tree = build_tree(columns.take(tried), targets, classes)
            guesses = tree.votes(unknown[:, tried]).argmax(axis=1)
            hits[feature] += np.count_nonzero(guesses == truth)
    return hits


def _knn_hits(X: Floats, labels: Ints, folds: list[Fold], subset: list[int]) -> Floats:
    """The same for 2-NN. A candidate adds one term to the subset's distances."""
    hits = np.zeros(X.shape[1])
    for train, test in folds:
        low, factor = unit_range(X[train])
        known, unknown = ((X[rows] - low) * factor for rows in (train, test))
        squares = cdist(unknown[:, subset], known[:, subset], "sqeuclidean")
        order, columns = np.argsort(squares), known.T.copy()
        guesses = _guess_with_each(squares, order, columns, unknown, labels[train])
        hits += (guesses == labels[test, None]).sum(axis=0)
    return hits


@compiled
def _guess_with_each(
    distances: Floats, order: Ints, known: Floats, unknown: Floats, labels: Ints
) -> Ints:
    """The class [test rows, features] that 2-NN gives with each feature added."""
    guesses = np.empty(unknown.shape, np.intp)
    found, votes = np.empty(len(labels)), np.empty(labels.max() + 1)
    for row, voters in enumerate(order):
        floors = distances[row][voters]
        for f, value in enumerate(unknown[row]):
            first = second = np.inf
            seen, votes[:] = 0, 0.0
            # A feature only adds distance, so the rest of the order cannot win.
            while seen < len(voters) and floors[seen] <= second + TIE:
                found[seen] = new = floors[seen] + (value - known[f, voters[seen]]) ** 2
                first, second = min(first, new), min(second, max(first, new))
                seen += 1
            for position in range(seen):
                if found[position] <= second + TIE:
                    votes[labels[voters[position]]] += 1
            guesses[row, f] = votes.argmax()
    return guesses

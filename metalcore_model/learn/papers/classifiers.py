"""The classifiers that both papers ran in Weka, with Weka's defaults."""

from __future__ import annotations

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from metalcore_model.learn.base import Classifier
from metalcore_model.learn.papers.c45 import Columns, build_tree
from metalcore_model.learn.papers.intervals import Targets, best_rule
from metalcore_model.model import BoostedTrees, Majority, Neighbours, Rule

MAX_ROUNDS = 1000

_NEGLIGIBLE_ERROR = 1e-6


class C45(Classifier):
    """Quinlan's tree, which Weka calls J48.

    Sample weights are frequencies: each side of a test needs a weight of two.

    Parameters
    ----------
    pruned : whether to prune pessimistically, with subtree raising.
    """

    max_tracks = 50_000

    def __init__(self, pruned: bool = True) -> None:
        self.pruned = pruned

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> C45:
        features, labels, weights = self._training_set(X, y, sample_weight)
        targets = Targets(len(self.classes_), labels, weights, weights)
        self.fitted_ = build_tree(
            Columns.of(features), targets, self.classes_, self.pruned
        )
        return self


class AdaBoostM1(Classifier):
    """Freund and Schapire's vote of pruned trees, as in section 4.5.2 of the thesis.

    Parameters
    ----------
    rounds : the most trees to grow. Boosting ends early at a tree that gets nothing
        wrong, or half; that tree is dropped unless it is the first.
    """

    max_tracks = 10_000

    def __init__(self, rounds: int = 30) -> None:
        self.rounds = rounds

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> AdaBoostM1:
        check_scalar(self.rounds, "rounds", Integral, min_val=1, max_val=MAX_ROUNDS)
        features, labels, cases = self._training_set(X, y, sample_weight)
        columns, weights = Columns.of(features), cases.copy()
        targets = Targets(len(self.classes_), labels, weights, cases)
        trees, says = [], []
        for _ in range(self.rounds):
            tree = build_tree(columns, targets, self.classes_)
            wrong = tree.votes(features).argmax(axis=1) != labels
            error = weights[wrong].sum() / weights.sum()
            if not _NEGLIGIBLE_ERROR < error < 0.5 - _NEGLIGIBLE_ERROR:
                break
            odds = (1 - error) / error
            trees.append(tree)
            says.append(np.log(odds))
            weights[wrong] *= odds
            weights *= cases.sum() / weights.sum()
        self.fitted_ = BoostedTrees(
            self.classes_, tree.width, np.array(says or [1.0]), trees or [tree]
        )
        return self


class NearestNeighbours(Classifier):
    """A vote of the nearest training tracks.

    Distance is Euclidean, after scaling each feature's training range to one.

    Parameters
    ----------
    k : the number of voters, to which any track as near as the last is added.
        A tied vote goes to the first class.
    """

    max_tracks = 50_000

    def __init__(self, k: int = 2) -> None:
        self.k = k

    def fit(self, X: ArrayLike, y: ArrayLike) -> NearestNeighbours:
        check_scalar(self.k, "k", Integral, min_val=1)
        features, labels, _ = self._training_set(X, y)
        self.fitted_ = Neighbours(
            self.classes_, features.shape[1], self.k, features, labels
        )
        return self


class OneR(Classifier):
    """Holte's 1R: cut each feature into intervals of one class, and keep the best.

    Sample weights are frequencies: an interval's class needs a weight of six.
    """

    _is_baseline = True

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> OneR:
        features, labels, weights = self._training_set(X, y, sample_weight)
        rule = best_rule(features, labels, weights)
        self.fitted_ = Rule(self.classes_, self.n_features_in_, *rule)
        return self


class ZeroR(Classifier):
    """Answer with the commonest class, whatever the features."""

    _is_baseline = True

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> ZeroR:
        _, labels, weights = self._training_set(X, y, sample_weight)
        totals = np.bincount(labels, weights).astype(float)
        self.fitted_ = Majority(self.classes_, self.n_features_in_, totals)
        return self

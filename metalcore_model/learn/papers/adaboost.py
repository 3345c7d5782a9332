"""Freund and Schapire's AdaBoost.M1 over C4.5, as in section 4.5.2 of the thesis."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from metalcore_model.arrays import Arrays, Floats
from metalcore_model.learn.papers.base import Classifier, sample_rows, stored_votes
from metalcore_model.learn.papers.tree import Tree

MAX_TRACKS = 10_000
MAX_ROUNDS = 1000

_NEGLIGIBLE_ERROR = 1e-6


class AdaBoostM1(Classifier):
    """A weighted vote of pruned trees, fitted on a sample of `MAX_TRACKS` at most.

    Parameters
    ----------
    rounds : the most trees to grow. Boosting ends early at a tree that gets nothing
        wrong, or half; that tree is dropped unless it is the first.
    """

    def __init__(self, rounds: int = 30) -> None:
        self.rounds = rounds

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> AdaBoostM1:
        from metalcore_model.learn.papers.tree_growing import Columns, Targets
        from metalcore_model.learn.papers.tree_pruning import build_tree

        check_scalar(self.rounds, "rounds", Integral, min_val=1, max_val=MAX_ROUNDS)
        features, labels, cases = self._training_set(X, y, sample_weight)
        rows = sample_rows(labels, MAX_TRACKS)
        features, labels, cases = features[rows], labels[rows], cases[rows]
        columns, weights = Columns.of(features), cases.copy()
        trees, says = [], []
        for _ in range(self.rounds):
            tree = build_tree(
                columns, Targets(labels, weights, cases, len(self.classes_))
            )
            wrong = tree.votes(features).argmax(axis=1) != labels
            error = weights[wrong].sum() / weights.sum()
            if not _NEGLIGIBLE_ERROR < error < 0.5 - _NEGLIGIBLE_ERROR:
                break
            odds = (1 - error) / error
            trees.append(tree)
            says.append(np.log(odds))
            weights[wrong] *= odds
            weights *= cases.sum() / weights.sum()
        self.trees_, self.says_ = trees or [tree], np.array(says or [1.0])
        return self

    def describe(self, columns: Sequence[str]) -> str:
        return "\n\n".join(
            f"tree {index + 1} of {len(self.trees_)}, weight {self.says_[index]:.2f}\n"
            + "\n".join(tree.lines(columns, self.classes_))
            for index, tree in enumerate(self.trees_)
        )

    def _votes(self, X: Floats) -> Floats:
        if len(self.trees_) == 1:
            return self.trees_[0].votes(X)
        votes = np.zeros((len(X), len(self.classes_)))
        for tree, say in zip(self.trees_, self.says_, strict=True):
            votes[np.arange(len(X)), tree.votes(X).argmax(axis=1)] += say
        return votes

    def _state(self) -> Arrays:
        arrays: Arrays = {"says": self.says_}
        for index, tree in enumerate(self.trees_):
            arrays |= tree.to_arrays(f"tree{index}.")
        return arrays

    def _restore(self, arrays: Arrays) -> None:
        self.says_ = stored_votes(arrays, "says", (None,))
        width, classes = self.n_features_in_, len(self.classes_)
        self.trees_ = [
            Tree.from_arrays(arrays, width, classes, f"tree{index}.")
            for index in range(len(self.says_))
        ]

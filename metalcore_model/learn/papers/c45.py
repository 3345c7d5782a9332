"""Quinlan's C4.5 decision tree, which Weka calls J48."""

from __future__ import annotations

from collections.abc import Sequence

from numpy.typing import ArrayLike

from metalcore_model.arrays import Arrays, Floats
from metalcore_model.learn.papers.base import Classifier, sample_rows
from metalcore_model.learn.papers.tree import Tree

MAX_TRACKS = 50_000


class C45(Classifier):
    """A tree that splits on gain ratio, fitted on a sample of `MAX_TRACKS` at most.

    Sample weights are frequencies: each side of a test needs a weight of two.

    Parameters
    ----------
    pruned : whether to prune pessimistically, with subtree raising.
    """

    def __init__(self, pruned: bool = True) -> None:
        self.pruned = pruned

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> C45:
        from metalcore_model.learn.papers.tree_growing import Columns, Targets
        from metalcore_model.learn.papers.tree_pruning import build_tree

        features, labels, weights = self._training_set(X, y, sample_weight)
        rows = sample_rows(labels, MAX_TRACKS)
        targets = Targets(
            labels[rows], weights[rows], weights[rows], len(self.classes_)
        )
        self.tree_ = build_tree(Columns.of(features[rows]), targets, self.pruned)
        return self

    def describe(self, columns: Sequence[str]) -> str:
        return "\n".join(self.tree_.lines(columns, self.classes_))

    def _votes(self, X: Floats) -> Floats:
        return self.tree_.votes(X)

    def _state(self) -> Arrays:
        return self.tree_.to_arrays()

    def _restore(self, arrays: Arrays) -> None:
        self.tree_ = Tree.from_arrays(arrays, self.n_features_in_, len(self.classes_))

"""Holte's 1R: the best rule that looks at a single feature."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from metalcore_model.arrays import Arrays, Floats
from metalcore_model.learn.papers.base import (
    Classifier,
    stored,
    stored_indices,
    stored_votes,
)
from metalcore_model.learn.papers.tree import outcome

MIN_BUCKET = 6.0  # Holte's choice, and Weka's default


class OneR(Classifier):
    """Cut each feature into intervals of one class, and keep the one that errs least.

    Sample weights are frequencies: an interval's class needs a weight of six.
    """

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> OneR:
        from metalcore_model.learn.papers.intervals import best_rule

        features, labels, weights = self._training_set(X, y, sample_weight)
        values = np.array(features.T, np.float64, order="C")
        self.feature_, self.starts_, self.weights_ = best_rule(
            values, np.argsort(values), labels, weights, MIN_BUCKET
        )
        return self

    def describe(self, columns: Sequence[str]) -> str:
        tests = [f"< {start:.6g}" for start in self.starts_[1:]]
        tests.append(f">= {self.starts_[-1]:.6g}" if tests else "at any value")
        return "\n".join(
            f"{columns[self.feature_]} {test}: {outcome(weights, self.classes_)}"
            for test, weights in zip(tests, self.weights_, strict=True)
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _votes(self, X: Floats) -> Floats:
        cuts = self.starts_[1:]
        return self.weights_[np.searchsorted(cuts, X[:, self.feature_], side="right")]

    def _state(self) -> Arrays:
        return {
            "feature": np.array(self.feature_),
            "starts": self.starts_,
            "weights": self.weights_,
        }

    def _restore(self, arrays: Arrays) -> None:
        self.feature_ = int(stored_indices(arrays, "feature", (), self.n_features_in_))
        self.starts_ = stored(arrays, "starts", "f", (None,))
        if (self.starts_[1:] < self.starts_[:-1]).any():
            raise ValueError("the rule's intervals are out of order")
        shape = (len(self.starts_), len(self.classes_))
        self.weights_ = stored_votes(arrays, "weights", shape)

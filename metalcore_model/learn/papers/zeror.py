"""ZeroR, the baseline that any useful classifier beats."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from metalcore_model.arrays import Arrays, Floats
from metalcore_model.learn.papers.base import Classifier, stored_votes
from metalcore_model.learn.papers.tree import outcome


class ZeroR(Classifier):
    """Answer with the commonest class, whatever the features."""

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> ZeroR:
        _, labels, weights = self._training_set(X, y, sample_weight)
        self.weights_: Floats = np.bincount(labels, weights).astype(float)
        return self

    def describe(self, columns: Sequence[str]) -> str:
        return f"always {outcome(self.weights_, self.classes_)}"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _votes(self, X: Floats) -> Floats:
        return np.tile(self.weights_, (len(X), 1))

    def _state(self) -> Arrays:
        return {"weights": self.weights_}

    def _restore(self, arrays: Arrays) -> None:
        self.weights_ = stored_votes(arrays, "weights", (len(self.classes_),))

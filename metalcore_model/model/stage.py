"""A fitted classifier together with the feature columns that it reads."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from metalcore_model.arrays import Arrays, Floats, Ints, Strings
from metalcore_model.model.linear import LinearClassifier

DEFAULT_KIND = "default"


class StoredClassifier(Protocol):
    """What a model file can hold. The class also has `from_arrays(arrays)`."""

    @property
    def classes_(self) -> Strings: ...

    def predict_proba(self, X: Floats) -> Floats: ...

    def to_arrays(self) -> Arrays: ...


@dataclass(frozen=True, eq=False)
class Stage:
    """One decision of a model: the subgenre, or either half of the gate."""

    kind: str  # the classifier's name in `learn.CLASSIFIERS`
    classifier: StoredClassifier
    columns: Ints  # positions in the model's feature vector

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.classifier.classes_.tolist())

    def predict_proba(self, features: Floats) -> Floats:
        """Probabilities [n, labels] for whole feature vectors [n, width]."""
        return self.classifier.predict_proba(features[:, self.columns])

    def moved(self, positions: Ints) -> Stage:
        """This stage for a vector that holds the old column `i` at `positions[i]`."""
        return replace(self, columns=positions[self.columns])

    def knowledge(self, columns: Ints) -> LinearClassifier | None:
        """This stage as a starting point for a classifier of `features[:, columns]`.

        None if it is not linear, or needs a column that is not among them.
        """
        known = self.classifier
        row_of = {column: row for row, column in enumerate(columns.tolist())}
        if not isinstance(known, LinearClassifier) or set(self.columns) - set(row_of):
            return None
        weights = np.zeros((len(columns), len(known.classes_)))
        weights[[row_of[column] for column in self.columns]] = known.weights
        return replace(known, weights=weights)

"""The default classifier once it is fitted: it predicts with numpy alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metalcore_model.arrays import Arrays, Floats, Strings


def softmax(logits: Floats) -> Floats:
    """Turn each row of logits [n, k] into probabilities."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    """Probabilities are `softmax(X @ weights + bias)`, in the order of `classes_`."""

    classes_: Strings
    weights: Floats  # [columns, classes]
    bias: Floats  # [classes]

    def logits(self, X: Floats) -> Floats:
        return X @ self.weights + self.bias

    def predict_proba(self, X: Floats) -> Floats:
        return softmax(self.logits(X))

    def to_arrays(self) -> Arrays:
        return {"classes": self.classes_, "weights": self.weights, "bias": self.bias}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> LinearClassifier:
        classes, weights, bias = arrays["classes"], arrays["weights"], arrays["bias"]
        if classes.ndim != 1 or not classes.shape == bias.shape == weights.shape[1:]:
            raise ValueError("its classes, weights and bias differ in shape")
        for values in (weights, bias):
            if values.dtype.kind != "f" or not np.isfinite(values).all():
                raise ValueError("its weights are not finite numbers")
        return cls(classes, weights, bias)

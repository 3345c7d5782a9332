"""What the papers' classifiers and selectors share: input checks and storage."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_is_fitted,
    validate_data,
)

from metalcore_model.arrays import Arrays, Bools, Floats, Ints
from metalcore_model.learn.estimators import sample_weights

C = TypeVar("C", bound="Classifier")
S = TypeVar("S", bound="Selector")

_FLOATS = [np.float64, np.float32]
_CELLS_PER_BATCH = 2_000_000


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier whose fitted state is plain arrays."""

    classes_: NDArray[Any]
    n_features_in_: int

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's share [n, classes] of the votes for each row."""
        check_is_fitted(self)
        votes = self._votes(validate_data(self, X, dtype=_FLOATS, reset=False))
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def to_arrays(self) -> Arrays:
        check_is_fitted(self)
        return {
            "classes": np.array(self.classes_.tolist()),
            "width": np.array(self.n_features_in_),
            **self._state(),
        }

    @classmethod
    def from_arrays(cls: type[C], arrays: Arrays) -> C:
        """Restore a fitted classifier, or raise ValueError if it is damaged."""
        restored = cls()
        restored.classes_ = stored(arrays, "classes", "biufU", (None,))
        restored.n_features_in_ = stored_count(arrays, "width")
        restored._restore(arrays)
        return restored

    def _training_set(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> tuple[Floats, Ints, Floats]:
        """Return the features, class numbers and weights of the rows that count."""
        features, names = _checked(self, X, y)
        weights = sample_weights(sample_weight, len(features))
        if not weights.all():
            rows = weights > 0
            features, names, weights = features[rows], names[rows], weights[rows]
        self.classes_, labels = np.unique(names, return_inverse=True)
        return features, labels, np.array(weights)

    @abstractmethod
    def _votes(self, X: Floats) -> Floats:
        """Support [n, classes] for each class, with a positive sum in each row."""

    @abstractmethod
    def _state(self) -> Arrays: ...

    @abstractmethod
    def _restore(self, arrays: Arrays) -> None: ...


class Selector(SelectorMixin, BaseEstimator, ABC):
    """A supervised feature selector. `selected_` lists its columns, best first."""

    selected_: Ints
    n_features_in_: int

    def fit(self: S, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> S:
        """Choose at least one column. Inner folds never part a group (an artist)."""
        features, names = _checked(self, X, y)
        _, labels = np.unique(names, return_inverse=True)
        owners = np.arange(len(labels)) if groups is None else np.asarray(groups)
        if owners.shape != labels.shape:
            raise ValueError(f"need one group for each of the {len(labels)} rows")
        self.selected_ = np.array(self._select(features, labels, owners))
        return self

    def to_arrays(self) -> Arrays:
        check_is_fitted(self)
        return {"width": np.array(self.n_features_in_), "selected": self.selected_}

    @classmethod
    def from_arrays(cls: type[S], arrays: Arrays) -> S:
        """Restore a fitted selector, or raise ValueError if it is damaged."""
        restored = cls()
        width = restored.n_features_in_ = stored_count(arrays, "width")
        restored.selected_ = stored_indices(arrays, "selected", (None,), width)
        return restored

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    @abstractmethod
    def _select(self, X: Floats, labels: Ints, groups: NDArray[Any]) -> list[int]: ...


def _checked(
    estimator: BaseEstimator, X: ArrayLike, y: ArrayLike
) -> tuple[Floats, NDArray[Any]]:
    features, names = validate_data(estimator, X, y, dtype=_FLOATS)
    # Text is always a class, and scikit-learn would warn of a library with few
    # tracks to a subgenre that it may be a regression.
    if names.dtype.kind != "U":
        check_classification_targets(names)
    return features, names


def sample_rows(labels: Ints, limit: int, seed: int = 0) -> Ints:
    """Pick at most `limit` rows, keeping every class and the classes' proportions."""
    if len(labels) <= limit:
        return np.arange(len(labels))
    random = np.random.default_rng(seed)
    priority = np.empty(len(labels))
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        priority[members] = random.permutation(len(members)) / len(members)
    return np.sort(np.argsort(priority, kind="stable")[:limit])


def batches(X: Floats, cells_per_row: int) -> Iterator[Floats]:
    """Cut `X` so that work needing `cells_per_row` numbers a row fits in memory."""
    for rows in gen_batches(len(X), max(1, _CELLS_PER_BATCH // cells_per_row)):
        yield X[rows]


def stored(
    arrays: Arrays, name: str, kinds: str, shape: tuple[int | None, ...]
) -> NDArray[Any]:
    """Fetch a finite, non-empty array of the dtype `kinds`; None is any length."""
    array = arrays.get(name)
    if (
        array is None
        or array.dtype.kind not in kinds
        or array.ndim != len(shape)
        or array.size == 0
        or any(
            want not in (None, got)
            for want, got in zip(shape, array.shape, strict=True)
        )
        or (array.dtype.kind == "f" and not np.isfinite(array).all())
    ):
        raise ValueError(f"the array {name!r} is missing or malformed")
    return array


def stored_indices(
    arrays: Arrays, name: str, shape: tuple[int | None, ...], stop: int, start: int = 0
) -> Ints:
    indices = stored(arrays, name, "i", shape)
    if indices.min() < start or indices.max() >= stop:
        raise ValueError(f"the array {name!r} is out of range")
    return indices.astype(np.intp)


def stored_count(arrays: Arrays, name: str) -> int:
    return int(stored_indices(arrays, name, (), start=1, stop=2**31))


def stored_votes(arrays: Arrays, name: str, shape: tuple[int | None, ...]) -> Floats:
    """Fetch weights that can be turned into shares along their last axis."""
    votes = stored(arrays, name, "f", shape).astype(np.float64)
    if not ((votes >= 0) & (votes < 1e100)).all() or not votes.any(axis=-1).all():
        raise ValueError(f"the array {name!r} does not hold votes")
    return votes

"""What the estimators share: input checks, sampling and compiled loops."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from metalcore_model.arrays import Floats, Ints
from metalcore_model.model import LinearClassifier, Voter

F = TypeVar("F", bound=Callable[..., object])

# Weights and gains that differ by less than this are equal, as they are to Weka.
EPSILON = 1e-6

_FLOATS = [np.float64, np.float32]


class Classifier(ClassifierMixin, BaseEstimator):
    """An estimator whose `fit` makes `fitted_`, which is what a model file holds."""

    max_tracks: ClassVar[int | None] = None  # past which it learns from a sample
    _is_baseline: ClassVar[bool] = False

    fitted_: LinearClassifier | Voter
    classes_: NDArray[Any]
    n_features_in_: int

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give each class's share [n, classes] of the votes for each row."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=_FLOATS, reset=False)
        return self.fitted_.predict_proba(features)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Name the class with most votes for each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self._is_baseline
        return tags

    def _training_set(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> tuple[Floats, Ints, Floats]:
        """Return the features, class numbers and weights of the rows that count."""
        features, names = checked(self, X, y)
        weights = sample_weights(sample_weight, len(features))
        rows = np.flatnonzero(weights)
        self.classes_, labels = np.unique(names[rows], return_inverse=True)
        kept = sample_rows(labels, self.max_tracks or len(rows))
        return features[rows[kept]], labels[kept], weights[rows[kept]]


def checked(
    estimator: BaseEstimator, X: ArrayLike, y: ArrayLike
) -> tuple[Floats, NDArray[Any]]:
    """Validate a training set as scikit-learn does."""
    features, names = validate_data(estimator, X, y, dtype=_FLOATS)
    # Text is always a class. Given few tracks of each subgenre, scikit-learn would warn
    # that this may be a regression.
    if names.dtype.kind != "U":
        check_classification_targets(names)
    return features, names


def sample_weights(given: ArrayLike | None, rows: int) -> Floats:
    """Check an estimator's `sample_weight`, and copy it, with one for each row."""
    weights = np.broadcast_to(np.asarray(1 if given is None else given, float), rows)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("sample weights must be finite, not negative, not all zero")
    return weights.copy()


def sample_rows(labels: Ints, limit: int) -> Ints:
    """Pick at most `limit` rows, keeping every class and the classes' proportions."""
    if len(labels) <= limit:
        return np.arange(len(labels))
    random = np.random.default_rng(0)
    priority = np.empty(len(labels))
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        priority[members] = random.permutation(len(members)) / len(members)
    return np.sort(np.argsort(priority, kind="stable")[:limit])


def compiled(function: F) -> F:
    """Compile on first use, and keep the result on disk if there is a place for it."""
    import numba  # the default classifier does without it

    jit = partial(numba.njit, function, nogil=True, error_model="numpy")
    try:
        return cast(F, jit(cache=True))
    except RuntimeError:  # neither the package nor the home folder is writable
        return cast(F, jit())

"""The papers' classifiers once they are fitted: predicting, printing and storing them.

`learn.papers` fits them. A field's name is also the name of its array in a model file.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from metalcore_model.arrays import Arrays, Floats, Ints

V = TypeVar("V", bound="Voter")

LEAF = -1
REFERENCES = 3  # of each class, against each other class
MAX_LAYERS = 32
# Squared distances this close are equal: a matrix product rounds them unevenly.
TIE = 1e-10

_CELLS_PER_BATCH = 2_000_000
_MAX_CELLS_PER_ROW = 20_000_000  # thrice what 250 classes and 32 segments need


@dataclass(frozen=True, eq=False)
class Voter(ABC):
    """A classifier whose probabilities are shares of some votes."""

    classes_: NDArray[Any]
    width: int

    @abstractmethod
    def votes(self, X: Floats) -> Floats:
        """Support [n, classes] for each class, with a positive sum in each row."""

    @property
    def _cells_per_row(self) -> int:
        """How many numbers `votes` holds at once for one row."""
        return len(self.classes_)

    def predict_proba(self, X: Floats) -> Floats:
        if X.shape[1] != self.width:
            raise ValueError(f"it takes {self.width} features, not {X.shape[1]}")
        step = max(1, _CELLS_PER_BATCH // self._cells_per_row)
        votes = np.vstack([self.votes(X[i : i + step]) for i in range(0, len(X), step)])
        return votes / votes.sum(axis=1, keepdims=True)

    def describe(self, columns: Sequence[str]) -> str:
        """Its tree or rule as text, if it has one."""
        return ""

    def to_arrays(self) -> Arrays:
        classes = np.array(self.classes_.tolist())
        return {"classes": classes, "width": np.array(self.width), **self._write()}

    @classmethod
    def from_arrays(cls: type[V], arrays: Arrays) -> V:
        """Restore a classifier, or raise ValueError if it is damaged."""
        classes = _array(arrays, "classes", "biufU", (None,))
        width = _count(arrays, "width")
        restored = cls(classes, width, *cls._read(arrays, classes, width))
        if restored._cells_per_row > _MAX_CELLS_PER_ROW:
            raise ValueError("a classifier needs too much memory for one track")
        return restored

    def _write(self) -> Arrays:
        return {f.name: np.asarray(getattr(self, f.name)) for f in fields(self)[2:]}

    @staticmethod
    @abstractmethod
    def _read(arrays: Arrays, classes: NDArray[Any], width: int) -> tuple[Any, ...]:
        """The subclass's own fields, checked."""

    def _outcome(self, weights: Floats) -> str:
        """The winning class, with (training tracks) or (training tracks/errors)."""
        total, errors = weights.sum(), weights.sum() - weights.max()
        counts = [total, errors] if errors > 1e-6 else [total]
        tally = "/".join(f"{round(count, 2):g}" for count in counts)
        return f"{self.classes_[weights.argmax()]} ({tally})"


@dataclass(frozen=True, eq=False)
class Majority(Voter):
    """ZeroR's answer, which is the same for every track."""

    weights: Floats  # [classes]

    def votes(self, X: Floats) -> Floats:
        return np.tile(self.weights, (len(X), 1))

    def describe(self, columns: Sequence[str]) -> str:
        return f"always {self._outcome(self.weights)}"

    @staticmethod
    def _read(arrays: Arrays, classes: NDArray[Any], width: int) -> tuple[Any, ...]:
        return (_votes(arrays, "weights", classes.shape),)


@dataclass(frozen=True, eq=False)
class Rule(Voter):
    """OneR's intervals of one feature."""

    feature: int
    starts: Floats  # [intervals]
    weights: Floats  # [intervals, classes]

    def votes(self, X: Floats) -> Floats:
        return self.weights[self.starts[1:].searchsorted(X[:, self.feature], "right")]

    def describe(self, columns: Sequence[str]) -> str:
        tests = [f"< {start:.6g}" for start in self.starts[1:]]
        tests.append(f">= {self.starts[-1]:.6g}" if tests else "at any value")
        return "\n".join(
            f"{columns[self.feature]} {test}: {self._outcome(weights)}"
            for test, weights in zip(tests, self.weights, strict=True)
        )

    @staticmethod
    def _read(arrays: Arrays, classes: NDArray[Any], width: int) -> tuple[Any, ...]:
        starts = _array(arrays, "starts", "f", (None,))
        if (starts[1:] < starts[:-1]).any():
            raise ValueError("the rule's intervals are out of order")
        weights = _votes(arrays, "weights", (len(starts), len(classes)))
        return int(_indices(arrays, "feature", (), width)), starts, weights


@dataclass(frozen=True, eq=False)
class Tree(Voter):
    """Parallel arrays over the nodes, the root first and children after parents."""

    feature: Ints  # the column that a node tests, or LEAF
    threshold: Floats
    left: Ints  # the child for values up to the threshold; the other child is next
    weights: Floats  # [nodes, classes] of the training rows that reach a node

    def votes(self, X: Floats) -> Floats:
        nodes = np.zeros(len(X), np.intp)
        rows = np.arange(len(X))
        while len(rows := rows[self.feature[nodes[rows]] != LEAF]):
            at = nodes[rows]
            goes_right = X[rows, self.feature[at]] > self.threshold[at]
            nodes[rows] = self.left[at] + goes_right
        return self.weights[nodes]

    def describe(self, columns: Sequence[str]) -> str:
        """The tree as indented text, in the layout of Quinlan's program."""
        if self.feature[0] == LEAF:
            return self._outcome(self.weights[0])
        lines, pending = [], [(0, 1, 0), (0, 0, 0)]
        while pending:
            node, side, depth = pending.pop()
            child = self.left[node] + side
            name, sign = columns[self.feature[node]], ">" if side else "<="
            lines.append(f"{'|   ' * depth}{name} {sign} {self.threshold[node]:.6g}")
            if self.feature[child] == LEAF:
                lines[-1] += f": {self._outcome(self.weights[child])}"
            else:
                pending += [(child, 1, depth + 1), (child, 0, depth + 1)]
        return "\n".join(lines)

    @staticmethod
    def _read(
        arrays: Arrays, classes: NDArray[Any], width: int, prefix: str = ""
    ) -> tuple[Any, ...]:
        feature = _indices(arrays, f"{prefix}feature", (None,), width, LEAF)
        size = len(feature)
        left = _indices(arrays, f"{prefix}left", (size,), size)
        parents = np.flatnonzero(feature != LEAF)
        one_parent_each = np.array_equal(np.sort(left[parents]), np.arange(1, size, 2))
        if size % 2 == 0 or not one_parent_each or (left[parents] <= parents).any():
            raise ValueError("the nodes do not form a tree")
        threshold = _array(arrays, f"{prefix}threshold", "f", (size,))
        weights = _votes(arrays, f"{prefix}weights", (size, len(classes)))
        return feature, threshold, left, weights


@dataclass(frozen=True, eq=False)
class BoostedTrees(Voter):
    says: Floats  # the weight of each tree's vote
    trees: Sequence[Tree]

    def votes(self, X: Floats) -> Floats:
        if len(self.trees) == 1:
            return self.trees[0].votes(X)
        votes = np.zeros((len(X), len(self.classes_)))
        for tree, say in zip(self.trees, self.says, strict=True):
            votes[np.arange(len(X)), tree.votes(X).argmax(axis=1)] += say
        return votes

    def describe(self, columns: Sequence[str]) -> str:
        return "\n\n".join(
            f"tree {index + 1} of {len(self.trees)}, weight {self.says[index]:.2f}\n"
            + tree.describe(columns)
            for index, tree in enumerate(self.trees)
        )

    def _write(self) -> Arrays:
        return {"says": self.says} | {
            f"tree{index}.{name}": array
            for index, tree in enumerate(self.trees)
            for name, array in tree._write().items()
        }

    @staticmethod
    def _read(arrays: Arrays, classes: NDArray[Any], width: int) -> tuple[Any, ...]:
        says = _votes(arrays, "says", (None,))
        return says, [
            Tree(classes, width, *Tree._read(arrays, classes, width, f"tree{index}."))
            for index in range(len(says))
        ]


@dataclass(frozen=True, eq=False)
class Neighbours(Voter):
    """The training tracks, of which the nearest `k` vote, and any as near."""

    k: int
    points: Floats  # [tracks, width]
    labels: Ints

    @property
    def _cells_per_row(self) -> int:
        return max(len(self.points), len(self.classes_))

    @cached_property
    def _scaled(self) -> tuple[Floats, Floats, Floats, Floats]:
        low, factor = unit_range(self.points)
        points = (self.points - low) * factor
        return low, factor, points, np.vecdot(points, points)

    def votes(self, X: Floats) -> Floats:
        low, factor, points, norms = self._scaled
        X = (X - low) * factor
        distances = -2 * X @ points.T
        distances += np.vecdot(X, X)[:, None]
        distances += norms
        last = min(self.k, len(points)) - 1
        reach = np.partition(distances, last, axis=1)[:, [last]] + TIE
        rows, voters = np.nonzero(distances <= reach)
        votes = np.zeros((len(X), len(self.classes_)))
        np.add.at(votes, (rows, self.labels[voters]), 1)
        return votes

    @staticmethod
    def _read(arrays: Arrays, classes: NDArray[Any], width: int) -> tuple[Any, ...]:
        points = _array(arrays, "points", "f", (None, width))
        labels = _indices(arrays, "labels", (len(points),), len(classes))
        return _count(arrays, "k"), points, labels


def unit_range(X: Floats) -> tuple[Floats, Floats]:
    """The offset and factor that map each column to 0..1, and a constant one to 0."""
    low = X.min(axis=0).astype(np.float64)
    span = X.max(axis=0) - low
    return low, 1 / np.where(span > 0, span, np.inf)


@dataclass(frozen=True, eq=False)
class Duels(Voter):
    """Every pair of classes holds a duel, won by the nearest of its six references."""

    segments: int
    mean: Floats  # with `factor`, it standardises one segment
    factor: Floats
    vectors: Floats  # standardised
    references: Ints  # [a, b, 3]: the vectors that stand for class a against class b
    branches: Ints  # [layers, classes]: each class's branch, the broadest layer first

    @property
    def _cells_per_row(self) -> int:
        return self.segments * max(self.references.size, len(self.vectors))

    def votes(self, X: Floats) -> Floats:
        classes = len(self.classes_)
        wins = self._wins(X.reshape(len(X) * self.segments, -1))
        wins = wins.reshape(len(X), self.segments, classes)
        votes = (wins.argmax(axis=2)[..., None] == np.arange(classes)).sum(axis=1)
        # One more vote, shared out by duels won, settles ties and ranks the losers.
        support = votes + wins.sum(axis=1) / wins.sum(axis=(1, 2))[:, None]
        return self._favour_strongest_branch(support)

    def _wins(self, segments: Floats) -> Floats:
        """Duels won [n, classes], plus under half a win for having a near reference."""
        from scipy.spatial.distance import cdist  # the default model needs no SciPy

        distances = cdist((segments - self.mean) * self.factor, self.vectors)
        nearest = distances[:, self.references].min(axis=3)
        duels = (nearest < nearest.transpose(0, 2, 1)).sum(axis=2)
        return duels + 1 / (2 + nearest.min(axis=2))

    def _favour_strongest_branch(self, support: Floats) -> Floats:
        """Follow the best supported branch at each layer, and put its class on top."""
        inside = np.ones(support.shape, bool)
        for layer in self.branches:
            gathered = np.where(inside, support @ (layer[:, None] == layer), -1)
            winners = gathered.argmax(axis=1)
            inside &= layer == layer[winners, None]
        overruled = winners != support.argmax(axis=1)
        support[np.arange(len(support)), winners] += overruled * support.max(axis=1)
        return support

    @staticmethod
    def _read(arrays: Arrays, classes: NDArray[Any], width: int) -> tuple[Any, ...]:
        segments, count = _count(arrays, "segments"), len(classes)
        mean = _array(arrays, "mean", "f", (width // segments,))
        factor = _array(arrays, "factor", "f", mean.shape)
        vectors = _array(arrays, "vectors", "f", (None, len(mean)))
        pairs = _indices(arrays, "references", (count, count, REFERENCES), len(vectors))
        branches = _indices(arrays, "branches", (None, count), count)
        if width % segments or len(branches) > MAX_LAYERS:
            raise ValueError("its segments are unequal, or its hierarchy is too deep")
        return segments, mean, factor, vectors, pairs, branches


PAPER_CLASSIFIERS: dict[str, type[Voter]] = {
    "reference": Duels,
    "reference-voting": Duels,
    "reference-hierarchy": Duels,
    "c45": Tree,
    "c45-unpruned": Tree,
    "adaboost": BoostedTrees,
    "knn": Neighbours,
    "oner": Rule,
    "zeror": Majority,
}


def _array(
    arrays: Arrays, name: str, kinds: str, shape: tuple[int | None, ...]
) -> NDArray[Any]:
    """Fetch a finite, non-empty array of the dtype `kinds`; None is any length."""
    array = arrays.get(name)
    if (
        array is None
        or array.dtype.kind not in kinds
        or array.ndim != len(shape)
        or array.size == 0
        or any(n not in (None, m) for n, m in zip(shape, array.shape, strict=True))
        or (array.dtype.kind == "f" and not np.isfinite(array).all())
    ):
        raise ValueError(f"the array {name!r} is missing or malformed")
    return array


def _indices(
    arrays: Arrays, name: str, shape: tuple[int | None, ...], stop: int, start: int = 0
) -> Ints:
    indices = _array(arrays, name, "i", shape)
    if indices.min() < start or indices.max() >= stop:
        raise ValueError(f"the array {name!r} is out of range")
    return indices.astype(np.intp)


def _count(arrays: Arrays, name: str) -> int:
    return int(_indices(arrays, name, (), start=1, stop=2**31))


def _votes(arrays: Arrays, name: str, shape: tuple[int | None, ...]) -> Floats:
    """Fetch weights that can be turned into shares along their last axis."""
    votes = _array(arrays, name, "f", shape).astype(np.float64)
    if not ((votes >= 0) & (votes < 1e100)).all() or not votes.any(axis=-1).all():
        raise ValueError(f"the array {name!r} does not hold votes")
    return votes

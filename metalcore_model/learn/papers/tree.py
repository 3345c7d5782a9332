"""A fitted binary decision tree: following, printing and storing it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metalcore_model.arrays import Arrays, Floats, Ints
from metalcore_model.learn.papers.base import stored, stored_indices, stored_votes

LEAF = -1


@dataclass(frozen=True, eq=False)
class Tree:
    """Parallel arrays over the nodes, the root first and children after parents."""

    feature: Ints  # the column that a node tests, or LEAF
    threshold: Floats
    left: Ints  # the child for values up to the threshold; the other child is next
    weights: Floats  # [nodes, classes] of the training rows that reach a node

    def leaves(self, X: Floats) -> Ints:
        """The leaf that each row reaches."""
        nodes = np.zeros(len(X), np.intp)
        rows = np.arange(len(X))
        while len(rows := rows[self.feature[nodes[rows]] != LEAF]):
            at = nodes[rows]
            nodes[rows] = self.left[at] + (
                X[rows, self.feature[at]] > self.threshold[at]
            )
        return nodes

    def votes(self, X: Floats) -> Floats:
        return self.weights[self.leaves(X)]

    def lines(self, columns: Sequence[str], classes: NDArray[Any]) -> Iterator[str]:
        """The tree as indented text, in the layout of Quinlan's program."""
        if self.feature[0] == LEAF:
            yield outcome(self.weights[0], classes)
            return
        pending = [(0, 1, 0), (0, 0, 0)]
        while pending:
            node, side, depth = pending.pop()
            child = self.left[node] + side
            test = (
                f"{'|   ' * depth}{columns[self.feature[node]]} "
                f"{'>' if side else '<='} {self.threshold[node]:.6g}"
            )
            if self.feature[child] == LEAF:
                yield f"{test}: {outcome(self.weights[child], classes)}"
            else:
                yield test
                pending += [(child, 1, depth + 1), (child, 0, depth + 1)]

    def to_arrays(self, prefix: str = "") -> Arrays:
        return {prefix + name: array for name, array in vars(self).items()}

    @classmethod
    def from_arrays(
        cls, arrays: Arrays, width: int, classes: int, prefix: str = ""
    ) -> Tree:
        feature = stored_indices(arrays, f"{prefix}feature", (None,), width, LEAF)
        size = len(feature)
        left = stored_indices(arrays, f"{prefix}left", (size,), size)
        parents = np.flatnonzero(feature != LEAF)
        one_parent_each = np.array_equal(np.sort(left[parents]), np.arange(1, size, 2))
        if size % 2 == 0 or not one_parent_each or (left[parents] <= parents).any():
            raise ValueError("the nodes do not form a tree")
        return cls(
            feature,
            stored(arrays, f"{prefix}threshold", "f", (size,)),
            left,
            stored_votes(arrays, f"{prefix}weights", (size, classes)),
        )


def outcome(weights: Floats, classes: NDArray[Any]) -> str:
    """The winning class, with (training tracks) or (training tracks/errors)."""
    total, errors = weights.sum(), weights.sum() - weights.max()
    tally = [total, errors] if errors > 1e-6 else [total]
    return (
        f"{classes[weights.argmax()]} ({'/'.join(f'{round(n, 2):g}' for n in tally)})"
    )

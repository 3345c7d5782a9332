"""The grid of cells on which a self-organising map is laid out."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metalcore_model.arrays import Bools, Floats, Ints

TOPOLOGIES = ("hexagonal", "rectangular")
MAX_SIDE = 50
# The most that 80 terminal columns can show at four characters a cell.
MAX_DEFAULT_COLUMNS = 19


@dataclass(frozen=True)
class Lattice:
    """Cells numbered row by row. In a hexagonal grid, odd rows are shifted right."""

    columns: int
    rows: int
    topology: str = "hexagonal"

    def __post_init__(self) -> None:
        if self.topology not in TOPOLOGIES:
            raise ValueError(f"topology must be in {TOPOLOGIES}: {self.topology!r}")
        if not (2 <= self.columns <= MAX_SIDE and 2 <= self.rows <= MAX_SIDE):
            raise ValueError(
                f"a map has 2 to {MAX_SIDE} columns and rows, "
                f"not {self.columns}x{self.rows}"
            )

    @property
    def size(self) -> int:
        return self.columns * self.rows

    @property
    def hexagonal(self) -> bool:
        return self.topology == "hexagonal"

    @cached_property
    def centres(self) -> Floats:
        """[cells, 2]: x and y, such that touching cells are 1 apart."""
        row, column = np.divmod(np.arange(self.size, dtype=float), self.columns)
        if self.hexagonal:
            return np.column_stack([column + row % 2 / 2, row * math.sqrt(3) / 2])
        return np.column_stack([column, row])

    @cached_property
    def distances(self) -> Floats:
        """[cells, cells], rounded so that touching cells are exactly 1 apart."""
        x, y = self.centres.T
        return np.hypot(x[:, None] - x, y[:, None] - y).round(9)

    @cached_property
    def touching(self) -> Bools:
        """[cells, cells]: which cells share an edge."""
        return self.distances == 1

    @cached_property
    def edges(self) -> Ints:
        """[edges, 2]: each pair of touching cells, once."""
        return np.argwhere(np.triu(self.touching))


def default_shape(samples: int) -> tuple[int, int]:
    """Columns and rows for that many samples: 5 sqrt(n) cells, up to a screenful."""
    cells = min(5 * math.sqrt(samples), samples / 2)
    columns = min(max(round(math.sqrt(cells / 0.8)), 2), MAX_DEFAULT_COLUMNS)
    return columns, max(round(0.8 * columns), 2)

"""A library laid out on a self-organising map, and the page of `map --html`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.formats import counted
from metalcore_model.report import colours
from metalcore_model.report.rendering import render
from metalcore_model.report.tracks import ShownTrack, label_table, track_table

if TYPE_CHECKING:
    from metalcore_model.arrays import Floats
    from metalcore_model.learn import Lattice, SelfOrganisingMap

# Drawing units between the centres of touching cells.
PITCH = 100


@dataclass(frozen=True)
class LibraryMap:
    """A fitted map, with the tracks that it was fitted on and their labels, in order.

    Labels only colour the map; the layout comes from the audio alone. `laid_out_by`
    and `coloured_by` say in words where the two came from.
    """

    som: SelfOrganisingMap
    tracks: Sequence[ShownTrack]
    labels: Sequence[str]
    laid_out_by: str
    coloured_by: str

    @cached_property
    def totals(self) -> list[tuple[str, int]]:
        """Each label and its number of tracks, commonest first."""
        return Counter(self.labels).most_common()

    @cached_property
    def codes(self) -> dict[str, str]:
        return colours.codes(self.labels)

    @cached_property
    def contents(self) -> list[list[tuple[str, int]]]:
        """For each cell, its labels and their numbers of tracks, commonest first.

        Tracks without a subgenre come last: they say nothing about the cell.
        """
        cells: list[Counter[str]] = [Counter() for _ in range(self.som.lattice_.size)]
        for cell, label in zip(self.som.labels_.tolist(), self.labels, strict=True):
            cells[cell][label] += 1
        return [
            sorted(cell.most_common(), key=lambda it: it[0] == colours.NO_SUBGENRE)
            for cell in cells
        ]

    @property
    def summary(self) -> str:
        lattice = self.som.lattice_
        return (
            f"{counted(len(self.tracks), 'track')} on a {lattice.topology} map of "
            f"{lattice.columns}x{lattice.rows} cells, laid out by {self.laid_out_by} "
            f"and coloured by {self.coloured_by}."
        )

    def shades(self, heights: Floats) -> Floats:
        """U-matrix heights from 0 (most alike) to 1, unswayed by a few extremes."""
        low, high = np.percentile(self.som.edge_heights_, [2, 98])
        return np.clip((heights - low) / (high - low or 1), 0, 1)


@dataclass(frozen=True)
class _Cell:
    """`shade` and `fullness` run from 0 to 1."""

    x: int
    y: int
    shade: float
    tracks: int
    fullness: float
    contents: list[tuple[str, int]]


@dataclass(frozen=True)
class _Edge:
    """The side that two cells share, and the rhombus from it to their centres."""

    side: str
    rhombus: str
    shade: float


def map_page(library: LibraryMap) -> str:
    """The map as a page on which cells can be opened, searched and saved."""
    lattice = library.som.lattice_
    outline = _outline(lattice)
    corner = outline.min(axis=0)
    extent = lattice.centres.max(axis=0) * PITCH - 2 * corner
    numbers = {name: number for number, (name, _) in enumerate(library.totals)}
    return render(
        "map.html",
        styles=["map.css"],
        scripts=["tracks.js", "map.js"],
        library=library,
        lattice=lattice,
        view_box=_points(np.array([corner - 6, extent + 12])),
        outline=_points(outline),
        cells=list(_cells(library)),
        edges=list(_edges(library)),
        data={
            "tracks": track_table(library.tracks),
            "labels": label_table(list(numbers)),
            "labelOf": [numbers[name] for name in library.labels],
            "cellOf": library.som.labels_.tolist(),
            "columns": lattice.columns,
        },
    )


def _cells(library: LibraryMap) -> Iterator[_Cell]:
    som = library.som
    counts = np.bincount(som.labels_, minlength=som.lattice_.size)
    fullness = np.minimum(counts / np.percentile(counts[counts > 0], 95), 1)
    shades = library.shades(som.u_matrix_)
    for cell, (x, y) in enumerate(som.lattice_.centres * PITCH):
        yield _Cell(
            round(x),
            round(y),
            round(float(shades[cell]), 2),
            int(counts[cell]),
            float(fullness[cell]),
            library.contents[cell],
        )


def _edges(library: LibraryMap) -> Iterator[_Edge]:
    lattice = library.som.lattice_
    half_side = math.tan(math.pi / _sides(lattice)) / 2
    shades = library.shades(library.som.edge_heights_)
    pairs = lattice.centres[lattice.edges] * PITCH
    for (one, other), shade in zip(pairs, shades.tolist(), strict=True):
        middle = (one + other) / 2
        along = (other - one)[::-1] * (-half_side, half_side)
        start, end = middle - along, middle + along
        rhombus = np.array([one, start, other, end])
        yield _Edge(_points(rhombus[1::2]), _points(rhombus), round(shade, 2))


def _sides(lattice: Lattice) -> int:
    return 6 if lattice.hexagonal else 4


def _outline(lattice: Lattice) -> Floats:
    """[corners, 2], around a cell's centre."""
    sides = _sides(lattice)
    angles = (2 * np.arange(sides) + 1) * math.pi / sides
    radius = PITCH / 2 / math.cos(math.pi / sides)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _points(points: Floats) -> str:
    return " ".join(f"{round(x)},{round(y)}" for x, y in points.tolist())

"""A library laid out on a self-organising map: what the page and the terminal draw."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.formats import counted
from metalcore_model.learn import SelfOrganisingMap
from metalcore_model.report import colours
from metalcore_model.report.tracks import Track


@dataclass(frozen=True)
class LibraryMap:
    """A fitted map, with the tracks that it was fitted on and their labels, in order.

    Labels only colour the map; the layout comes from the audio alone. `features` and
    `coloured_by` say in words where the two came from.
    """

    som: SelfOrganisingMap
    tracks: Sequence[Track]
    labels: Sequence[str]
    features: str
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
            f"{lattice.columns}x{lattice.rows} cells, laid out by the {self.features} "
            f"features and coloured by {self.coloured_by}."
        )

    def shades(self, heights: Floats) -> Floats:
        """U-matrix heights from 0 (most alike) to 1, unswayed by a few extremes."""
        low, high = np.percentile(self.som.edge_heights_, [2, 98])
        return np.clip((heights - low) / (high - low or 1), 0, 1)

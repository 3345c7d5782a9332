"""A library laid out on a self-organising map, and the page of `map --html`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.formats import counted, listed
from metalcore_model.learn import SelfOrganisingMap
from metalcore_model.report import colours
from metalcore_model.report.rendering import render
from metalcore_model.report.tracks import ShownTrack, page_data

NAMED_IN_SUMMARY = 3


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
            sorted(cell.most_common(), key=lambda it: it[0] in colours.BLANKS)
            for cell in cells
        ]

    @property
    def summary(self) -> str:
        """The collection in a sentence."""
        artists = counted(len({track.artist for track in self.tracks}), "artist")
        known = [(name, n) for name, n in self.totals if name not in colours.BLANKS]
        most = listed([f"{name} ({n:,})" for name, n in known[:NAMED_IN_SUMMARY]])
        commonest = f" The largest groups: {most}." if most else ""
        return f"{counted(len(self.tracks), 'track')} by {artists}.{commonest}"

    @property
    def layout(self) -> str:
        """How the map was made, in a sentence."""
        lattice = self.som.lattice_
        return (
            f"A {lattice.topology} map of {lattice.columns}x{lattice.rows} cells, laid"
            f" out by {self.laid_out_by} and coloured by {self.coloured_by}."
        )

    def shades(self, heights: Floats) -> Floats:
        """U-matrix heights from 0 (most alike) to 1, unswayed by a few extremes."""
        low, high = np.percentile(self.som.edge_heights_, [2, 98])
        return np.clip((heights - low) / (high - low or 1), 0, 1)


def map_page(library: LibraryMap) -> str:
    """Render the map as a page on which cells can be opened, searched and saved."""
    numbers = {name: number for number, name in enumerate(library.codes)}
    data = page_data(library.tracks, library.codes)
    data["labelOf"] = [numbers[name] for name in library.labels]
    data["cellOf"] = library.som.labels_.tolist()
    scripts = ["tracks.js", "map.js"]
    return render(
        "map.html", styles=["map.css"], scripts=scripts, library=library, data=data
    )

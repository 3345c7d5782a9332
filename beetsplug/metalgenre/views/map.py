"""The library map in the terminal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.columns import Columns
from rich.text import Text

from beetsplug.metalgenre.terminal import out, plain
from beetsplug.metalgenre.views.blocks import glyph, painted, subgenre
from metalcore_model.report.formats import percent

if TYPE_CHECKING:
    from metalcore_model.learn.lattice import Lattice
    from metalcore_model.report.library_map import LibraryMap

ROOMY_CELL, TIGHT_CELL = 4, 2
SHADES = (" ░▒▓█", " .:*#")


def show_map(library: LibraryMap) -> None:
    """Draw the subgenres, the U-matrix and the legend, side by side where they fit."""
    lattice = library.som.lattice_
    if _fits(lattice, TIGHT_CELL):
        out.print(Columns([_subgenres(library), _u_matrix(library)], padding=(1, 3)))
    else:
        out.print("The map is too wide for this terminal: use --html or --size.")
    out.print()
    out.print(Columns(_legend(library), padding=(0, 3), column_first=True))
    out.print()


def show_fit(library: LibraryMap) -> None:
    som = library.som
    out.print(plain(library.summary))
    out.print(
        f"Quantisation error {som.quantisation_error_:.2f}, "
        f"topographic error {percent(som.topographic_error_, 1)}."
    )


def _fits(lattice: Lattice, cell_width: int) -> bool:
    return (lattice.columns + 0.5) * cell_width <= out.width


def _subgenres(library: LibraryMap) -> Text:
    lattice = library.som.lattice_
    width = ROOMY_CELL if _fits(lattice, ROOMY_CELL) else TIGHT_CELL
    names = [contents[0][0] if contents else None for contents in library.contents]
    cells = [
        painted(library.codes[name][:width].center(width), name)
        if name
        else Text(".".center(width), "dim")
        for name in names
    ]
    return _grid("Commonest subgenre", cells, lattice)


def _u_matrix(library: LibraryMap) -> Text:
    shades = library.shades(library.som.u_matrix_)
    cells = [Text(glyph(shade, *SHADES) * TIGHT_CELL) for shade in shades]
    title = f"U-matrix ({glyph(1, *SHADES)} unlike)"
    return _grid(title, cells, library.som.lattice_)


def _grid(title: str, cells: Sequence[Text], lattice: Lattice) -> Text:
    grid = Text.assemble((title, "bold"), no_wrap=True)
    for row in range(lattice.rows):
        shift = len(cells[0]) // 2 if lattice.hexagonal and row % 2 else 0
        grid.append("\n" + " " * shift)
        for cell in cells[row * lattice.columns : (row + 1) * lattice.columns]:
            grid.append(cell)
    return grid


def _legend(library: LibraryMap) -> list[Text]:
    return [
        Text.assemble(subgenre(name, library.codes[name]), (f" {count:,}", "dim"))
        for name, count in library.totals
    ]

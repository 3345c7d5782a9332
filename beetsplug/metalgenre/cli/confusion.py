"""The confusion matrix, in as few columns as a terminal has."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from rich.text import Text

from beetsplug.metalgenre.cli.figures import heading, painted, paragraph
from beetsplug.metalgenre.cli.terminal import out, plain

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from metalcore_model.evaluation import Evaluation

MAX_LABELS = 60
CELL = 4
NARROWEST_NAME = 7  # with less room than this, the code stands alone

# A mark and a style for each kind of cell: the mark is enough without colour.
RIGHT = "=", "bold green"
ACCEPTABLE = "~", "yellow"
UNACCEPTABLE = "!", "bold red"


def show_confusion(evaluation: Evaluation, code: Mapping[str, str]) -> None:
    heading("Confusion", "your label in rows, the guess in columns, in % of the row")
    labels = evaluation.labels
    if len(labels) > MAX_LABELS:
        paragraph(f"{len(labels)} subgenres are too many here: see --html or --json.")
        return
    names = _row_names(evaluation, code)
    margin = max(name.cell_len for name in names.values()) + 1
    for panel in _panels(len(labels), (out.width - margin) // CELL):
        header = Text(" " * margin)
        for name in (labels[column] for column in panel):
            header += Text.assemble(" ", painted(code[name].ljust(CELL - 1), name))
        out.print(header, no_wrap=True)
        for row, title in names.items():
            cells = (_cell(evaluation, row, column) for column in panel)
            gap = " " * (margin - title.cell_len)
            out.print(Text.assemble(title, gap, *cells), no_wrap=True)
    out.print(
        Text.assemble(
            RIGHT, " right   ", ACCEPTABLE, " acceptable error   ", UNACCEPTABLE
        ).append(" unacceptable error")
    )


def _row_names(evaluation: Evaluation, code: Mapping[str, str]) -> dict[int, Text]:
    """The rows that hold tracks, with as much of each name as the matrix leaves."""
    room = out.width - CELL * len(evaluation.labels) - 1
    names = {}
    for row, each in enumerate(evaluation.classes):
        if each.tracks:
            chip = painted(code[each.name], each.name)
            short = plain(each.name.removesuffix(" metal"))
            names[row] = Text.assemble(chip, " ", short)
            names[row].truncate(room if room >= NARROWEST_NAME else len(chip))
    return names


def _panels(columns: int, room: int) -> list[Sequence[int]]:
    """The columns in equal runs, each of which fits the terminal."""
    size = math.ceil(columns / math.ceil(columns / max(room, 1)))
    return [range(columns)[start : start + size] for start in range(0, columns, size)]


def _cell(evaluation: Evaluation, row: int, column: int) -> Text:
    weights = evaluation.weighted_confusion[row]
    if not weights[column] and row != column:
        return Text("  . ", "dim")
    if row == column:
        mark, style = RIGHT
    else:
        mark, style = ACCEPTABLE if evaluation.acceptable[row, column] else UNACCEPTABLE
    share = 100 * weights[column] / weights.sum()
    number = "<1" if 0 < share < 1 else f"{share:.0f}"
    return Text(f"{number}{mark}".rjust(CELL), style)

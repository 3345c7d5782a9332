"""An evaluation in the terminal: its figures, tables and confusion matrix."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre.cli.terminal import out, plain
from beetsplug.metalgenre.cli.widgets import (
    bar,
    heading,
    painted,
    paragraph,
    subgenre,
    table,
)
from metalcore_model.formats import percent
from metalcore_model.report import codes
from metalcore_model.report import result_text as text

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from metalcore_model.evaluation import ClassResult, Evaluation

BAR_WIDTH = 8
MAX_LABELS = 60
CELL = 4
NARROWEST_NAME = 7  # with less room than this, the code stands alone

# A mark and a style for each kind of cell: the mark is enough without colour.
RIGHT = "=", "bold green"
ACCEPTABLE = "~", "yellow"
UNACCEPTABLE = "!", "bold red"


def show_evaluation(evaluation: Evaluation) -> None:
    versus = evaluation.versus
    results = [evaluation, versus.evaluation] if versus else [evaluation]
    paragraph(text.summary(evaluation), "bold")
    paragraph(f"{text.SOUND_ALONE} {text.weighting(evaluation)}")
    if evaluation.pooled:
        heading("Each band heard as a whole")
        out.print(_pooled(results))
    heading("Each track heard alone", "its best guess, however unsure")
    out.print(_by_track(results))
    paragraph(text.baselines(evaluation))
    if versus:
        paragraph(text.gap_in_detail(evaluation, versus.evaluation, versus.mcnemar))
    show_notes(evaluation.notes, evaluation)
    names = {name for result in results for name in result.labels}
    names |= {family.name for family in evaluation.families}
    for result in results:
        if versus:
            out.print()
            out.rule(Text(plain(result.model), "bold"), style="dim")
        _show_details(result, codes(names))


def show_notes(notes: Iterable[str], evaluation: Evaluation) -> None:
    if lines := text.notes(notes, evaluation):
        grid = Table.grid(padding=(0, 1))
        grid.add_column(style="yellow")
        grid.add_column(overflow="fold")
        for line in lines:
            grid.add_row("Note:", plain(line))
        out.print()
        out.print(grid)


def _side_by_side(results: list[Evaluation]) -> Table:
    """For rows of a title, each model's figure, and what that means."""
    rows = table("")
    rows.show_header = len(results) > 1
    for result in results:
        model = Text(plain(result.model), "bold not dim")
        rows.add_column(model, justify="right", overflow="fold")
    rows.add_column(style="dim")
    return rows


def _pooled(results: list[Evaluation]) -> Table:
    rows = _side_by_side(results)
    for title, name, meaning in text.POOLED_FIGURES:
        shares = (percent(getattr(each.pooled, name), 1) for each in results)
        rows.add_row(title, *shares, meaning)
    return rows


def _by_track(results: list[Evaluation]) -> Table:
    rows = _side_by_side(results)
    accuracies = (percent(each.accuracy, 1) for each in results)
    rows.add_row("Accuracy", *accuracies, "the guess is right", style="bold")
    spans = (text.span(each.interval) for each in results)
    rows.add_row("95% interval", *spans, "where it may fall with other artists")
    for title, name, meaning in text.figures(*results):
        shares = (percent(getattr(each, name), 1) for each in results)
        rows.add_row(title, *shares, meaning)
    return rows


def _show_details(result: Evaluation, code: Mapping[str, str]) -> None:
    heading("By subgenre")
    out.print(_classes(result, code))
    paragraph(f"{text.COLUMNS} F is the harmonic mean of the first two.", "dim")
    _show_confusion(result, code)
    heading("By family", "a subgenre with all its kinds")
    out.print(_families(result, code))
    heading("Confidence", "of one track's sound, without its band or genre tags")
    pair = Table.grid(padding=(0, 6))
    pair.add_row(_calibration(result), _coverage(result))
    out.print(pair)
    paragraph(
        f"What it claims and how often it is right differ by"
        f" {percent(result.calibration_error, 1)} on average (calibration error)."
        " Coverage is the share of guesses that reach a min_confidence.",
        "dim",
    )
    if result.gate and (result.gate.metal_tracks or result.gate.other_tracks):
        heading("Metal or not")
        paragraph(text.gate(result.gate))


def _classes(result: Evaluation, code: Mapping[str, str]) -> Table:
    headings = "Tracks", "Artists", "Recognised", "Reliable", "F", "Near"
    rows = table("Subgenre", *headings)
    for each in result.classes:
        rest = each.precision, each.f_measure, each.classification_quality
        rows.add_row(
            subgenre(each.name, code[each.name]),
            f"{each.tracks:,}",
            f"{each.artists:,}",
            _recall(each),
            *map(percent, rest),
        )
    return rows


def _recall(each: ClassResult) -> Text:
    if not each.known:
        return Text.assemble(("unknown", "dim"), percent(each.recall).rjust(6))
    return _meter(each.recall, each.name) if each.tracks else Text("n/a")


def _families(result: Evaluation, code: Mapping[str, str]) -> Table:
    rows = table("Family", "Tracks", "In the family", "Exactly right")
    for each in result.families:
        rows.add_row(
            subgenre(each.name, code[each.name]),
            f"{each.tracks:,}",
            _meter(each.family_accuracy, each.name),
            percent(each.accuracy),
        )
    return rows


def _meter(share: float, name: str) -> Text:
    return Text.assemble(bar(share, name, BAR_WIDTH), percent(share).rjust(5))


def _calibration(result: Evaluation) -> Table:
    rows = table("Confidence", "Share", "Claims", "Right")
    for each in result.calibration:
        shares = each.share, each.confidence, each.accuracy
        rows.add_row(f"{each.low:.1f} to {each.high:.1f}", *map(percent, shares))
    return rows


def _coverage(result: Evaluation) -> Table:
    rows = table("min_confidence", "Coverage", "Accuracy")
    for each in result.coverage:
        in_use = each.min_confidence == result.min_confidence
        rows.add_row(
            f"{each.min_confidence:.2f}{' (in use)' if in_use else ''}",
            percent(each.coverage),
            percent(each.accuracy),
            style="bold" if in_use else "",
        )
    return rows


def _show_confusion(evaluation: Evaluation, code: Mapping[str, str]) -> None:
    heading("Taken for what", "your label in rows, guess in columns, in % of the row")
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
    key = RIGHT, " right   ", ACCEPTABLE, " near miss   ", UNACCEPTABLE, " far off"
    out.print(Text.assemble(*key))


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

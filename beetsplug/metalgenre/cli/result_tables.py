"""The results of `evaluate` and `compare` in the terminal."""

from collections.abc import Iterable, Mapping, Sequence

from rich.text import Text

from beetsplug.metalgenre.cli import widgets
from beetsplug.metalgenre.cli.terminal import out, plain
from beetsplug.metalgenre.cli.widgets import heading, painted, paragraph
from metalcore_model.evaluation import Evaluation
from metalcore_model.formats import percent
from metalcore_model.report import result_text as text
from metalcore_model.report import tables

BAR_WIDTH = 8
MAX_LABELS = 60
CELL = 4

# A mark and a style for each kind of cell: the mark is enough without colour.
MARKS = {
    tables.RIGHT: ("=", "bold green"),
    tables.NEAR_MISS: ("~", "yellow"),
    tables.FAR_OFF: ("!", "bold red"),
}


def show_evaluation(results: Sequence[Evaluation], notes: Iterable[str]) -> None:
    paragraph(text.summary(results), "bold")
    paragraph(f"{text.SOUND_ALONE} {text.weighting(results[0])}")
    for table in tables.overview(results):
        show_table(table)
    show_notes(notes)
    codes = tables.subgenre_codes(results)
    for result in results:
        if len(results) > 1:
            out.print()
            out.rule(Text(plain(result.model), "bold"), style="dim")
        show_table(tables.by_subgenre(result), codes)
        show_confusion(result, codes)
        show_table(tables.coverage(result))


def show_notes(notes: Iterable[str]) -> None:
    out.print()
    for note in notes:
        out.print(Text.assemble(("Note: ", "yellow"), plain(note)))


def show_table(table: tables.Table, codes: Mapping[str, str] | None = None) -> None:
    """Print a table and its key. With `codes`, its rows are subgenres."""
    grid = widgets.table(table.heading, *(plain(name) for name, _ in table.columns))
    key = [f"{name}: % {meaning}." for name, meaning in table.columns if meaning]
    if not table.heading:
        grid.add_column(style="dim")
    for name, cells, remark in table.rows:
        title = widgets.subgenre(name, codes[name]) if codes else plain(name)
        texts = [_cell(cell, name if codes else "") for cell in cells]
        if not table.heading:
            texts.append(remark)
        elif remark:
            key.append(f"{name}: {remark}")
        grid.add_row(title, *texts)
    heading(table.title)
    out.print(grid)
    for line in *key, table.note:
        paragraph(line, "dim")


def _cell(cell: str | tables.Bar, subgenre: str) -> str | Text:
    if isinstance(cell, str):
        return cell
    if cell.interval and not subgenre:
        return f"{percent(cell.share, 1)} ({text.span(cell.interval)})"
    bar = widgets.bar(cell.share, subgenre, BAR_WIDTH) if cell.share > 0 else ""
    return Text.assemble(bar, percent(cell.share).rjust(5))


def show_confusion(result: Evaluation, codes: Mapping[str, str]) -> None:
    heading("Taken for what", "your label in rows, guess in columns, in tracks")
    if (size := len(result.labels)) > MAX_LABELS:
        paragraph(f"{size} subgenres are too many here: see --html or --json.")
        return
    chips = [painted(codes[name].ljust(CELL - 1), name) + " " for name in result.labels]
    matrix, across = tables.confusion(result), max(out.width // CELL - 1, 1)
    for start in range(0, size, across):
        out.print(Text.assemble(" " * CELL, *chips[start : start + across]))
        for chip, row, each in zip(chips, matrix, result.classes, strict=True):
            cells = (_mark(*cell) for cell in row[start : start + across])
            if each.tracks:
                out.print(Text.assemble(chip[:-1], *cells))
    out.print(*(Text.assemble(mark, f" {kind}  ") for kind, mark in MARKS.items()))


def _mark(kind: str, share: str) -> Text:
    mark, style = MARKS[kind] if share else (". ", "dim")
    return Text(f"{share}{mark}".rjust(CELL), style)

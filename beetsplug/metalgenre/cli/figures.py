"""Coloured pieces of terminal text that still read without colour."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre.cli.terminal import out, plain
from metalcore_model.formats import counted, listed, percent
from metalcore_model.report import Track, colour, ink

if TYPE_CHECKING:
    from collections.abc import Iterable

    from beets.library import Item

    from beetsplug.metalgenre import database
    from metalcore_model.evaluation import Evaluation


def as_track(item: Item | database.Track) -> Track:
    """A track as pages and playlists list it."""
    path = os.fsdecode(item.path)
    return Track(item.artist, item.album, item.title or Path(path).name, path)


def painted(text: str, name: str) -> Text:
    """Text on the subgenre's colour."""
    return Text(plain(text), f"{ink(name)} on {colour(name)}")


def subgenre(name: str, code: str) -> Text:
    return Text.assemble(painted(code, name), " ", plain(name))


def glyph(level: float, glyphs: str, ascii_glyphs: str) -> str:
    """The glyph for a level from 0 to 1, from whichever scale the output can encode."""
    scale = ascii_glyphs if out.options.ascii_only else glyphs
    return scale[round(min(max(level, 0), 1) * (len(scale) - 1))]


def bar(share: float, name: str, width: int) -> Text:
    cells = (glyph(share * width - at, " ▏▎▍▌▋▊▉█", " #") for at in range(width))
    return Text("".join(cells), colour(name))


def table(first: str, *numbers: str) -> Table:
    """A column of names, which gives way if space is short, then ones of numbers."""
    result = Table(box=None, pad_edge=False, header_style="dim")
    result.add_column(first, overflow="fold")
    for name in numbers:
        result.add_column(name, justify="right", no_wrap=True)
    return result


def heading(title: str, remark: str = "") -> None:
    out.print()
    out.print(Text.assemble((plain(title), "bold"), (remark and f"  {remark}", "dim")))


def paragraph(text: str, style: str = "") -> None:
    out.print(Text(plain(text), style))


def sample(evaluation: Evaluation) -> str:
    tracks = counted(evaluation.tracks, "track")
    return f"{tracks} by {counted(evaluation.artists, 'artist')}"


def interval(evaluation: Evaluation) -> str:
    low, high = evaluation.interval
    return f"{100 * low:.0f}-{percent(high)}"


def baselines(evaluation: Evaluation) -> str:
    return (
        f"Chance scores {percent(evaluation.chance, 1)}, and always saying"
        f" {evaluation.majority_label} {percent(evaluation.majority, 1)}."
    )


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def show_notes(notes: Iterable[str], evaluation: Evaluation) -> None:
    lines = list(notes)
    if pairs := [f"{old} as {new}" for old, new in evaluation.counted_as.items()]:
        lines.append(f"Counted as a broader subgenre: {listed(pairs)}.")
    if lines:
        grid = Table.grid(padding=(0, 1))
        grid.add_column(style="yellow")
        grid.add_column(overflow="fold")
        for line in lines:
            grid.add_row("Note:", plain(line))
        out.print()
        out.print(grid)

"""Coloured pieces of terminal text that still read without colour."""

import os
from contextlib import suppress
from pathlib import Path

from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre.cli.terminal import out, plain
from beetsplug.metalgenre.database import Track
from metalcore_model.report import ShownTrack, colour, ink


def as_shown(track: Track, relative_to: Path | None = None) -> ShownTrack:
    """Describe a track for a page or playlist, with its path from `relative_to` on."""
    path = track.path
    if relative_to:
        with suppress(ValueError):  # no path leads to another of Windows' drives
            path = os.path.relpath(path, relative_to)
    title = track.title or Path(path).name
    return ShownTrack(track.artist, track.album, title, path, track.id)


def painted(text: str, name: str) -> Text:
    """Put text on the subgenre's colour."""
    return Text(plain(text), f"{ink(name)} on {colour(name)}")


def subgenre(name: str, code: str) -> Text:
    return Text.assemble(painted(code, name), " ", plain(name))


def glyph(level: float, glyphs: str, ascii_glyphs: str) -> str:
    """Pick the glyph for a level from 0 to 1, in a scale that the output encodes."""
    scale = ascii_glyphs if out.options.ascii_only else glyphs
    return scale[round(min(max(level, 0), 1) * (len(scale) - 1))]


def bar(share: float, name: str, width: int) -> Text:
    cells = (glyph(share * width - at, " ▏▎▍▌▋▊▉█", " #") for at in range(width))
    return Text("".join(cells), colour(name))


def table(first: str, *numbers: str) -> Table:
    """Start a table of names, which give way if space is short, and then numbers."""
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

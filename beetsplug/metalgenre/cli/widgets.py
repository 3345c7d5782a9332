"""Coloured pieces of terminal text that still read without colour."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre.cli.terminal import out, plain
from metalcore_model.report import ShownTrack, colour, ink

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre import database


def as_shown(item: Item | database.Track) -> ShownTrack:
    """A track as pages and playlists list it."""
    path = os.fsdecode(item.path)
    return ShownTrack(item.artist, item.album, item.title or Path(path).name, path)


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

"""Coloured pieces of terminal text that still read without colour."""

from rich.text import Text

from beetsplug.metalgenre.terminal import out, plain
from metalcore_model.report.colours import colour, ink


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

"""The `beet metalgenre` command, as beets sees it."""

from __future__ import annotations

import optparse
from typing import TYPE_CHECKING

from beets import ui

if TYPE_CHECKING:
    from beets.library import Library


class MetalgenreCommand(ui.Subcommand):
    """Hands every word to the verbs: beets knows no nested commands."""

    def __init__(self) -> None:
        super().__init__("metalgenre", help="tag metal subgenres by their sound")
        self.func = _run

    def parse_args(self, args: list[str]) -> tuple[optparse.Values, list[str]]:
        return optparse.Values(), args

    def print_help(self) -> None:
        from beetsplug.metalgenre.cli import dispatch

        dispatch.overview().print_help()


def _run(lib: Library, _: optparse.Values, words: list[str]) -> None:
    from beetsplug.metalgenre.cli import dispatch

    dispatch.run(lib, words)

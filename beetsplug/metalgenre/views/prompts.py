"""The questions of `review`, in the style of beets' importer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from beets import ui

from beetsplug.metalgenre.terminal import plain, say
from metalcore_model.labels import read_labels

if TYPE_CHECKING:
    from metalcore_model.taxonomy import Taxonomy

TYPE, NOT_METAL, PLAY, SKIP, BACK, QUIT = "tnpsbq"


def ask_key(choices: int, *, can_go_back: bool) -> str | int:
    """A choice's number or an action's letter. Enter alone skips: it stores nothing."""
    back = ["Back"] if can_go_back else []
    actions = ["Type a name", "Not metal", "Play", "Skip", *back, "Quit"]
    with _end_of_input():
        return ui.input_options(actions, numrange=(1, choices), default=SKIP)


def ask_name(taxonomy: Taxonomy) -> str | None:
    """The subgenre that the user types, in any spelling or a word of their own."""
    with _end_of_input():
        typed = ui.input_("Subgenre (Enter to go back):").strip()
        names = read_labels([typed], taxonomy).subgenres
        if not names:
            if typed:
                say(f"  '{plain(typed)}' is not a subgenre of metal")
            return None
        close = None if taxonomy.resolve(names[0]) else taxonomy.suggest(names[0])
        if close and ui.input_yn(f"Did you mean {plain(close)} (Y/n)?"):
            return close
        return names[0]


@contextmanager
def _end_of_input() -> Iterator[None]:
    """beets turns Ctrl-D into an error, but here it is a fair way to stop."""
    try:
        yield
    except ui.UserError as error:
        raise EOFError from error

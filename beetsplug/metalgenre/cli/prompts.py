"""The questions of `review`, in the style of beets' importer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import TYPE_CHECKING

from beets import ui

from beetsplug.metalgenre.cli.terminal import plain, say
from metalcore_model.vocabulary import read_labels

if TYPE_CHECKING:
    from metalcore_model.vocabulary import Taxonomy


class Action(Enum):
    TYPE = "type a name"
    NOT_METAL = "not metal"
    PLAY = "play"
    SKIP = "skip"
    BACK = "back"
    QUIT = "quit"

    @property
    def key(self) -> str:
        return self.value[0]


def ask(names: Sequence[str], taxonomy: Taxonomy, *, can_go_back: bool) -> str | Action:
    """A subgenre, by its number or its name, or an action. Enter alone skips.

    beets' own `input_options` looks only at an answer's first letter, so it would
    take "nu metal" for "not metal".
    """
    actions = [each for each in Action if can_go_back or each is not Action.BACK]
    answers: dict[str, str | Action] = {"": Action.SKIP}
    answers |= {str(number): name for number, name in enumerate(names, start=1)}
    answers |= {word: each for each in actions for word in (each.key, each.value)}
    prompt = _prompt(actions)
    with _end_of_input():
        while True:
            typed = ui.input_(prompt).strip().lower()
            answer = answers.get(typed) or taxonomy.resolve(typed)
            if answer is Action.TYPE:
                answer, prompt = _ask_name(taxonomy), _prompt(actions)
            else:
                keys = ", ".join(each.key.upper() for each in actions)
                prompt = f"Enter one of 1-{len(names)}, {keys}:"
            if answer:
                return answer


def _prompt(actions: list[Action]) -> str:
    choices = [
        ui.colorize("action_default", f"[{each.key.upper()}]{each.value[1:]}")
        if each is Action.SKIP
        else ui.colorize("action", each.key.upper()) + each.value[1:]
        for each in actions
    ]
    return f"{ui.colorize('action', '➜')} # selection, {', '.join(choices)}?"


def _ask_name(taxonomy: Taxonomy) -> str | None:
    """The subgenre that the user types, in any spelling or a word of their own."""
    typed = ui.input_("Subgenre (Enter to cancel):").strip()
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

"""The questions of `review` and `set`, in the style of beets' importer."""

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum

from beets import ui

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli.terminal import plain, say
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.storage.tags import SEPARATOR, SUBGENRE
from metalcore_model.errors import LabelError
from metalcore_model.vocabulary import read_typed

Names = tuple[str, ...]


class Action(Enum):
    KEEP = "keep your tag"
    TYPE = "type a name"
    NOT_METAL = "not metal"
    ALBUMS = "albums one by one"
    PLAY = "play"
    SKIP = "skip"
    BACK = "back"
    QUIT = "quit"

    @property
    def key(self) -> str:
        return self.value[0]


def ask(
    choices: Sequence[Names], actions: Sequence[Action], context: Context
) -> Names | Action:
    """Ask for subgenres, by number or by name, or an action. Enter alone skips.

    beets' own `input_options` looks only at an answer's first letter, so it would
    take "nu metal" for "not metal".
    """
    answers: dict[str, Names | Action] = {"": Action.SKIP}
    answers |= {str(number): names for number, names in enumerate(choices, start=1)}
    answers |= {word: each for each in actions for word in (each.key, each.value)}
    # beets turns Ctrl-D into an error, but here it is a fair way to stop.
    with suppress(ui.UserError):
        while True:
            typed = ui.input_(_prompt(actions)).strip().lower()
            answer = answers.get(typed) or _known_names(typed, context)
            if answer is Action.TYPE:
                answer = _ask_names(context)
            elif answer is None:
                answer = _correct(typed, context)
            if answer is not None:
                return () if answer is Action.NOT_METAL else answer
    return Action.QUIT


def _correct(typed: str, context: Context) -> Names | None:
    close = context.taxonomy.suggest(typed)
    if close and ui.input_yn(f"Did you mean {plain(close)} (Y/n)?"):
        return (close,)
    say("  Enter a subgenre, a number or a letter.")
    return None


def read_names(text: str, context: Context, *, may_ask: bool) -> Names:
    """Read the subgenres that the user typed. There are none for "never tag this".

    An unknown name is the user's own, but only once a likely spelling is declined.
    """
    typed, unknown = _read(text, context)
    names = []
    for name in typed:
        meant = unknown.get(name)
        if meant and not may_ask:
            raise LabelError(
                f"unknown subgenre {name!r}; did you mean {meant!r}? To make it a name"
                " of your own, run this without -y or -p"
            )
        if meant and ui.input_yn(f"Did you mean {plain(meant)} (Y/n)?"):
            name = meant
        elif name in unknown:
            say(f"'{plain(name)}' is not in the taxonomy, so it is a name of your own.")
        names.append(name)
    return tuple(dict.fromkeys(names))


def _read(text: str, context: Context) -> tuple[Names, dict[str, str | None]]:
    """The names, and a likely spelling for each that no taxonomy or track has."""
    names, unknown = read_typed(text, context.taxonomy)
    stored = database.flexible_values(context.lib, [SUBGENRE]) if unknown else ()
    in_use = {name for value in stored for name in str(value).split(SEPARATOR)}
    return names, {name: it for name, it in unknown.items() if name not in in_use}


def _known_names(text: str, context: Context) -> Names | None:
    try:
        typed, unknown = _read(text, context)
    except LabelError:
        return None
    return None if unknown else typed


def _prompt(actions: Sequence[Action]) -> str:
    choices = [
        ui.colorize("action_default", f"[{each.key.upper()}]{each.value[1:]}")
        if each is Action.SKIP
        else ui.colorize("action", each.key.upper()) + each.value[1:]
        for each in actions
    ]
    return f"{ui.colorize('action', '➜')} # selection, {', '.join(choices)}?"


def _ask_names(context: Context) -> Names | None:
    typed = ui.input_("Subgenre (Enter to cancel):").strip()
    try:
        return read_names(typed, context, may_ask=True) if typed else None
    except LabelError as error:
        say(f"  {plain(error)}")
        return None

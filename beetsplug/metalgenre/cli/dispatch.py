"""Choosing a verb, running it, and turning its faults into an exit status."""

import argparse
import importlib
import sqlite3
from difflib import get_close_matches
from itertools import takewhile
from types import ModuleType
from typing import Any

from beets import plugins, ui
from beets.library import Library

from beetsplug.metalgenre.cli import terminal
from beetsplug.metalgenre.cli.terminal import plain, warn
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.settings import read_settings
from metalcore_model.errors import MetalgenreError

COMMAND = "beet metalgenre"
INTERRUPTED = 130

# Each verb has a module of its name in verbs/, with `add_options` and `run`.
GROUPS = {
    "sort a collection": {
        "tag": "give tracks their subgenres (the default)",
        "status": "show where things stand, and what is left to do",
        "undo": "take back what the plugin wrote",
    },
    "correct it": {
        "set": "give tracks a subgenre of your own",
        "unset": "hand tracks back to the model",
        "review": "settle the doubts, one key each",
        "labels": "print your labels as a band table",
        "explain": "show why a track got its verdict",
    },
    "explore it": {
        "similar": "list what sounds most like some tracks",
        "map": "lay the library out by its sound",
        "taxonomy": "list the subgenres and their spellings",
    },
    "teach and measure": {
        "train": "fit a model on your own labels",
        "models": "list, show, use, add and remove models",
        "evaluate": "score a model against your own labels",
        "compare": "rank several methods on the same tracks",
        "agreement": "measure how far label fields agree",
        "features": "export a feature set as CSV or ARFF",
    },
}
VERBS = [verb for group in GROUPS.values() for verb in group]
WITHOUT_QUERY = ("models", "taxonomy")


def run(lib: Library, words: list[str]) -> None:
    """Run the verb that `words` start with, or else `tag`."""
    try:
        with terminal.ending_at_closed_pipe():
            if _run_verb(lib, words):
                raise SystemExit(1)
    except (KeyboardInterrupt, MetalgenreError, SystemExit, sqlite3.Error) as error:
        # beets sends this only after success, and it is when players are told.
        plugins.send("cli_exit", lib=lib)
        raise _as_exit(error) from None


def _as_exit(error: BaseException) -> BaseException:
    if isinstance(error, KeyboardInterrupt):
        # beets would exit with 0, and a script could not tell.
        warn("interrupted; finished work is kept")
        return SystemExit(INTERRUPTED)
    if isinstance(error, sqlite3.Error):
        return ui.UserError(f"cannot use the library database: {error}")
    return error if isinstance(error, SystemExit) else ui.UserError(plain(error))


def _run_verb(lib: Library, words: list[str]) -> int:
    """Run the verb, and count the failures that it reported and went past."""
    if words[:1] == ["help"]:
        words = [*(word for word in words[1:2] if word in VERBS), "--help"]
    if words and words[0] in VERBS:
        verb = words[0]
        args = _parse(_parser(verb), words[1:], takes_query=verb not in WITHOUT_QUERY)
    else:
        _refuse_mistyped_verb(lib, words)  # its flags would be refused first
        verb, args = "tag", _parse(overview(), words, takes_query=True)
        _refuse_mistyped_verb(lib, query := args.query)
        if len(query) == 1 and query[0].isalpha() and not lib.items(query):
            raise MetalgenreError(
                f"no tracks match {query[0]!r}, and it is no verb: see `{COMMAND} help`"
            )

    settings = read_settings()
    if jobs := getattr(args, "jobs", None):
        settings = settings._replace(jobs=jobs)
    with Context(lib, settings, terminal) as context:
        _module(verb).run(context, args)
    return context.failures


def _refuse_mistyped_verb(lib: Library, words: list[str]) -> None:
    """Refuse a first word like a verb: as a query, it would tag whatever it matches."""
    word = words[0] if words and words[0].isalpha() else ""
    close = get_close_matches(word.lower(), [*VERBS, "help"], n=1, cutoff=0.78)
    name = " ".join(takewhile(str.isalpha, words))
    if close and not lib.items([f"artist:=~{name}", ",", f"album:=~{name}"]):
        raise MetalgenreError(
            f"did you mean the verb {close[0]!r}, which must come first? To tag what"
            f" matches the word, run `{COMMAND} tag {word}`"
        )


def overview() -> argparse.ArgumentParser:
    """Make the default verb's parser, with help that lists all the verbs."""
    parser = _parser("tag")
    parser.prog = COMMAND
    parser.usage = f"{COMMAND} [VERB] [OPTIONS] [QUERY]"
    lines = ["Sort a metal collection into subgenres. Each verb has its own --help."]
    for heading, verbs in GROUPS.items():
        lines += ["", f"{heading}:"]
        lines += [f"  {name:<11}{job}" for name, job in verbs.items()]
    parser.description = "\n".join(lines)
    return parser


def flags() -> list[str]:
    """List the flags of all the verbs, for shell completion."""
    names: set[str] = set()

    class Recorder(argparse.ArgumentParser):
        def add_argument(self, *args: Any, **settings: Any) -> Any:
            names.update(args)

        def add_mutually_exclusive_group(self, **settings: Any) -> Any:
            return self

    for verb in VERBS:
        _module(verb).add_options(Recorder())
    return sorted(name for name in names if name.startswith("-"))


def _module(verb: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.verbs.{verb}")


def _parser(verb: str) -> argparse.ArgumentParser:
    module = _module(verb)
    parser = argparse.ArgumentParser(
        prog=f"{COMMAND} {verb}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    module.add_options(parser)
    if verb not in WITHOUT_QUERY:
        parser.add_argument("query", nargs="*", metavar="QUERY", help="a beets query")
    return parser


def _parse(
    parser: argparse.ArgumentParser, words: list[str], *, takes_query: bool
) -> argparse.Namespace:
    if not takes_query:
        return parser.parse_args(words)
    # Words after "--" are the query's, even those such as -title:intro.
    end = words.index("--") if "--" in words else len(words)
    args = parser.parse_intermixed_args(words[:end])
    args.query = [*args.query, *words[end + 1 :]]
    return args

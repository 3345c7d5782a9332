"""Choosing a verb, running it, and turning its faults into an exit status."""

from __future__ import annotations

import argparse
import importlib
import re
import shlex
import sqlite3
from difflib import get_close_matches
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from beets import plugins, ui

from beetsplug.metalgenre.cli import terminal
from beetsplug.metalgenre.cli.terminal import plain, warn
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.settings import read_settings
from metalcore_model.errors import MetalgenreError

if TYPE_CHECKING:
    from types import ModuleType

    from beets.library import Library

COMMAND = "beet metalgenre"
INTERRUPTED = 130


class Verb(NamedTuple):
    module: str  # in verbs/, with `add_options` and `run`
    job: str


GROUPS = {
    "sort a collection": {
        "tag": Verb("tag", "give tracks their subgenres (the default)"),
        "status": Verb("status", "show where things stand, and what is left to do"),
        "undo": Verb("undo", "take back what the plugin wrote"),
    },
    "correct it": {
        "set": Verb("set", "give tracks a subgenre of your own"),
        "unset": Verb("unset", "hand tracks back to the model"),
        "review": Verb("review", "settle the unsure bands, one key each"),
        "explain": Verb("explain", "show why a track got its verdict"),
    },
    "explore it": {
        "similar": Verb("similar", "list what sounds most like some tracks"),
        "map": Verb("map", "lay the library out by its sound"),
        "taxonomy": Verb("taxonomy", "list the subgenres and their spellings"),
    },
    "teach and measure": {
        "train": Verb("train", "fit a model on your own labels"),
        "models": Verb("models", "list, show, use, add and remove models"),
        "evaluate": Verb("evaluate", "score a model against your own labels"),
        "compare": Verb("compare", "rank several methods on the same tracks"),
        "agreement": Verb("agreement", "measure how far label fields agree"),
        "features": Verb("features", "export a feature set as CSV or ARFF"),
    },
}
VERBS = {name: verb for group in GROUPS.values() for name, verb in group.items()}
WITHOUT_QUERY = ("models", "taxonomy")
# What people try before they have read the list of verbs.
SYNONYMS = {
    **dict.fromkeys(("list", "ls", "info", "show", "stats", "check"), "status"),
    **dict.fromkeys(("remove", "rm", "reset", "revert", "clear", "untag"), "undo"),
    **dict.fromkeys(("modify", "label", "fix", "correct"), "set"),
    **dict.fromkeys(("run", "analyse", "analyze", "scan", "update", "write"), "tag"),
    **dict.fromkeys(("genres", "subgenres"), "taxonomy"),
    **dict.fromkeys(("version", "usage"), "help"),
    "pretend": "--pretend",
    "dry-run": "--pretend",
    "eval": "evaluate",
}


def run(lib: Library, words: list[str]) -> None:
    try:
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
    """Returns the number of failures that the verb reported and went past."""
    if words[:1] == ["help"]:
        words = [*(word for word in words[1:2] if word in VERBS), "--help"]
    if words and words[0] in VERBS:
        verb = words[0]
        args = _parse(_parser(verb), words[1:], takes_query=verb not in WITHOUT_QUERY)
    else:
        _refuse_mistyped_verb(lib, words)  # its flags would be refused first
        verb, args = "tag", _parse(overview(), words, takes_query=True)
        _refuse_mistyped_verb(lib, args.query)
        if (
            len(args.query) == 1
            and args.query[0].isalpha()
            and not lib.items(args.query)
        ):
            raise MetalgenreError(
                f"no tracks match {args.query[0]!r}, and it is no verb:"
                f" see `{COMMAND} --help`"
            )

    settings = read_settings()
    if jobs := getattr(args, "jobs", None):
        settings = settings._replace(jobs=jobs)
    with Context(lib, settings, terminal) as context:
        _module(verb).run(context, args)
    return context.failures


def _refuse_mistyped_verb(lib: Library, words: list[str]) -> None:
    """Taken for a query, it would tag whatever it happens to match."""
    bare = list(takewhile(re.compile(r"\w[\w'-]*").fullmatch, words))
    if not bare:
        return
    word, verbs = bare[0].lower(), [*VERBS, "help"]
    search = f"To tag what matches the word, run `{COMMAND} tag {shlex.quote(bare[0])}`"
    if bare[0] in verbs:
        raise MetalgenreError(f"the verb {word!r} must come first. {search}")
    anagrams = [verb for verb in verbs if sorted(verb) == sorted(word)]
    close = [*anagrams, *get_close_matches(word, verbs, n=1, cutoff=0.75)]
    meant = SYNONYMS.get(word) or next(iter(close), None)
    is_verb_like = word in verbs or word in SYNONYMS
    if meant and not _is_name(lib, bare, or_start=not is_verb_like):
        raise MetalgenreError(
            f"there is no verb {bare[0]!r}; did you mean {meant!r}? {search}"
        )


def _is_name(lib: Library, words: list[str], *, or_start: bool) -> bool:
    """Whether the words are the name of an artist or album, as "Delain" may be."""
    typed = " ".join(words).lower()
    names = (
        name.lower().removeprefix("the ")
        for item in lib.items(words)
        for name in (item.artist, item.albumartist, item.album)
    )
    return any(
        name == typed or (or_start and name.startswith(f"{typed} ")) for name in names
    )


def overview() -> argparse.ArgumentParser:
    """The default verb's parser, with help that lists all the verbs."""
    parser = _parser("tag")
    parser.prog = COMMAND
    parser.usage = f"{COMMAND} [VERB] [OPTIONS] [QUERY]"
    lines = ["Sort a metal collection into subgenres. Each verb has its own --help."]
    for heading, verbs in GROUPS.items():
        lines += ["", f"{heading}:"]
        lines += [f"  {name:<11}{verb.job}" for name, verb in verbs.items()]
    parser.description = "\n".join(lines)
    return parser


def flags() -> list[str]:
    """Those of all the verbs, for shell completion."""
    helps = " ".join(_parser(verb).format_help() for verb in VERBS)
    return sorted(set(re.findall(r"(?<= )(-\w|--[\w-]+)(?=[ ,\n])", helps)))


def _module(verb: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.verbs.{VERBS[verb].module}")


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

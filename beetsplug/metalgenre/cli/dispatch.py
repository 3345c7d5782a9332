"""Choosing a verb, running it, and turning its faults into an exit status."""

from __future__ import annotations

import argparse
import importlib
import io
import sqlite3
import sys
from typing import TYPE_CHECKING

from beets import ui

from beetsplug.metalgenre.cli.terminal import plain, warn
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.settings import read_settings
from metalcore_model.errors import MetalgenreError

if TYPE_CHECKING:
    from types import ModuleType

    from beets.library import Library

COMMAND = "beet metalgenre"
INTERRUPTED = 130

# Each is a module in verbs/, with `add_options` and `run`.
VERBS = {
    "tag": "predict subgenres, store them and write them (the default)",
    "undo": "take back what the plugin wrote",
    "explain": "show why a track got its verdict",
    "review": "label the most informative albums, one key each",
    "train": "fit a model on your own labels",
    "evaluate": "score a model against your own labels",
    "compare": "cross-validate several methods on the same folds",
    "agreement": "measure how far several label fields agree",
    "map": "lay the library out on a self-organising map",
    "features": "export a feature set as CSV or ARFF",
    "models": "list, show, use, add and remove models",
}
MODULES = {"features": "export"}
WITHOUT_QUERY = ("models",)


def run(lib: Library, words: list[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # "Mgła" in an ASCII pipe
    try:
        failures = _run_verb(lib, words)
    except MetalgenreError as error:
        raise ui.UserError(plain(str(error))) from error
    except sqlite3.Error as error:
        raise ui.UserError(f"cannot use the library database: {error}") from error
    except KeyboardInterrupt:
        # beets would exit with 0, and a script could not tell.
        warn("interrupted; finished work is kept")
        raise SystemExit(INTERRUPTED) from None
    if failures:
        raise SystemExit(1)


def _run_verb(lib: Library, words: list[str]) -> int:
    """Returns the number of failures that the verb reported and went past."""
    if words and words[0] in VERBS:
        verb, words = words[0], words[1:]
        parser = _parser(verb)
    else:
        verb, parser = "tag", overview()
    args = _parse(parser, words, takes_query=verb not in WITHOUT_QUERY)
    settings = read_settings()
    if jobs := getattr(args, "jobs", None):
        settings = settings._replace(jobs=jobs)
    with Context(lib, settings) as context:
        _module(verb).run(context, args)
    return context.failures


def overview() -> argparse.ArgumentParser:
    """The default verb's parser, with help that lists all the verbs."""
    parser = _parser("tag")
    parser.prog = COMMAND
    parser.usage = f"{COMMAND} [VERB] [OPTIONS] [QUERY]"
    verbs = "".join(f"  {verb:<11}{job}\n" for verb, job in VERBS.items())
    parser.epilog = f"verbs, each with its own --help:\n{verbs}"
    return parser


def _module(verb: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.verbs.{MODULES.get(verb, verb)}")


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

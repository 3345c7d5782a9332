"""Options that several verbs share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from functools import partial
from pathlib import Path

from beetsplug.metalgenre.settings import MAX_JOBS
from metalcore_model.features import DEFAULT_FEATURES, FEATURE_SETS


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="a model's name or file (default: the active one)"
    )


def add_features(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--features",
        default=DEFAULT_FEATURES,
        metavar="SETS",
        help=f"{', '.join(FEATURE_SETS)}, or several joined by +"
        f" (default: {DEFAULT_FEATURES})",
    )


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-j",
        "--jobs",
        type=whole_number(1, MAX_JOBS),
        metavar="N",
        help="processes to work with (default: all cores)",
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_html(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="save a page that opens offline"
    )


def add_changes(parser: ArgumentParser) -> None:
    """Add the options of a verb that changes tracks."""
    parser.add_argument(
        "-p", "--pretend", action="store_true", help="show changes, but make none"
    )
    _add_switch(parser, "write", "change the files' tags too", "change no files")
    parser.add_argument(
        "-a", "--album", action="store_true", help="match albums instead of tracks"
    )


def add_relabelling(parser: ArgumentParser) -> None:
    """Add the options of `set` and `unset`, which are those of `beet modify`."""
    add_changes(parser)
    parser.add_argument(
        "-y", "--yes", action="store_true", help="make the changes without asking"
    )
    _add_switch(parser, "move", "move the files by your path formats", "move no files")


def _add_switch(parser: ArgumentParser, name: str, on: str, off: str) -> None:
    """Add a pair such as -w and -W. Without either, beets' configuration decides."""
    add = partial(parser.add_argument, action="store_const", dest=name)
    add(f"-{name[0]}", f"--{name}", const=True, help=on)
    add(f"-{name[0].upper()}", f"--no{name}", const=False, help=off)


def whole_number(least: int, most: int) -> Callable[[str], int]:
    """Make an option type whose error says what is allowed."""

    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ArgumentTypeError(
                f"must be a whole number from {least} to {most}, not {text!r}"
            )
        return int(text)

    return parse

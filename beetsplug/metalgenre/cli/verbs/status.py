"""Show the albums by subgenre and by what decided it, and what is left to do.

No file is opened and nothing is changed.
"""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from rich.table import Column, Table

from beetsplug.metalgenre.cli import options
from beetsplug.metalgenre.cli.advice import Advice
from beetsplug.metalgenre.cli.tag_report import SKIPPED
from beetsplug.metalgenre.cli.terminal import out, plain, print_json, say
from beetsplug.metalgenre.database import select_tracks
from beetsplug.metalgenre.storage.stored import Stored
from beetsplug.metalgenre.tagging.census import Census, Count, take_census
from metalcore_model.errors import ModelError
from metalcore_model.formats import counted
from metalcore_model.verdicts import Basis

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track

# For each count of the census that asks for work: its words, and the command.
TO_DO = {
    "not_analysed": ("Not yet analysed", "beet metalgenre tag {query}"),
    "unsure": ("Unsure", "beet metalgenre review {query}"),
    "to_review": ("In doubt", "beet metalgenre review {query}"),
    "unwritten": ("Not yet in the files", "beet metalgenre tag -w {query}"),
    "unwritable": (
        "In files that cannot be written safely",
        "beet ls -f '$path: $subgenre_unwritable' subgenre_unwritable::.",
    ),
}


def add_options(parser: ArgumentParser) -> None:
    options.add_json(parser)


def run(context: Context, args: Namespace) -> None:
    tracks = select_tracks(context.lib, args.query)
    census = take_census(context, tracks)
    has_dash = any(word.startswith("-") for word in args.query)
    query = shlex.join(["--", *args.query] if has_dash else args.query)
    commands = {
        key: command.format(query=query).strip() for key, (_, command) in TO_DO.items()
    }
    if args.json:
        print_json(_as_json(census, commands))
        return
    say(f"{_in_words(census.total)}.")
    if census.subgenres:
        out.print(_table(census))
    if census.mixed.tracks:
        say(f"On albums without one subgenre: {counted(census.mixed.tracks, 'track')}.")
    if census.not_metal.tracks:
        say(f"Not metal: {_in_words(census.not_metal)}.")
    for key, (heading, _) in TO_DO.items():
        # The doubts include what is unsure, which only --json counts apart.
        if key != "unsure" and (count := getattr(census, key)).tracks:
            say(f"{heading}: {_in_words(count)}. Run: {plain(commands[key])}")
    for why, count in census.skipped.items():
        say(f"{counted(count.tracks, 'track')} {SKIPPED[why]}.")
    _advise(context, () if args.query else tracks)


def _advise(context: Context, tracks: Sequence[Track]) -> None:
    advice, model = Advice(), None
    for track in tracks:
        advice.add(track, Stored.of_track(track))
    with suppress(ModelError):  # a run will name the fault
        model = context.load_model()
    for line in advice.lines(context, model):
        say(line)


def _by_size(census: Census) -> list[tuple[str, Count]]:
    return sorted(census.subgenres.items(), key=lambda each: (-each[1].albums, each[0]))


def _in_words(count: Count) -> str:
    return f"{counted(count.tracks, 'track')} on {counted(count.albums, 'album')}"


def _table(census: Census) -> Table:
    used = {basis for count in census.subgenres.values() for basis in count.basis}
    bases = [basis.value for basis in Basis if basis.value in used]
    headings = ["Albums", *(f"By {basis}" for basis in bases)]
    columns = (Column(heading, justify="right") for heading in headings)
    table = Table(Column("Subgenre", no_wrap=True), *columns, box=None, pad_edge=False)
    for name, count in _by_size(census):
        numbers = [count.albums, *(count.basis[basis] for basis in bases)]
        table.add_row(plain(name), *(f"{n:,}" if n else "" for n in numbers))
    return table


def _as_json(census: Census, commands: dict[str, str]) -> dict[str, object]:
    def numbers(count: Count) -> dict[str, object]:
        return {"albums": count.albums, "tracks": count.tracks}

    return {
        **numbers(census.total),
        "subgenres": {
            name: {**numbers(count), "basis": dict(count.basis)}
            for name, count in _by_size(census)
        },
        "mixed": numbers(census.mixed),
        "not_metal": numbers(census.not_metal),
        **{why.name.lower(): numbers(census.skipped[why]) for why in SKIPPED},
        **{
            key: {**numbers(getattr(census, key)), "command": command}
            for key, command in commands.items()
        },
    }

"""Take back what the plugin wrote: its fields, its tags and its genres.

Subgenres and genres of your own stay.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.tag_report import describe_undo, linked_note
from beetsplug.metalgenre.storage.genre_edit import NO_EDIT
from beetsplug.metalgenre.storage.saving import Change, Saver
from beetsplug.metalgenre.storage.tags import BLANK, USER, Tags
from beetsplug.metalgenre.tagging.tagger import BATCH_TRACKS, report_errors
from metalcore_model.formats import counted

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_changes(parser)


def run(context: Context, args: argparse.Namespace) -> None:
    items = context.items(args.query, albums=args.album)
    # Tags that `-w` put into files must go even where `import.write` is off.
    write = args.write is not False
    saver = Saver(context, write=write, pretend=args.pretend, only_cleans=True)
    undone = linked = 0
    with terminal.progress(len(items), "Undoing") as advance:
        for change in _undo(saver, items):
            advance()
            linked += change.is_linked
            if not change.error and (change.new != change.old or change.writes):
                undone += 1
                terminal.say(describe_undo(change))
    verb = "Would undo" if args.pretend else "Undid"
    terminal.say(f"{verb} {counted(undone, 'track')}.")
    if linked:
        terminal.say(linked_note(linked))


def _undo(saver: Saver, items: Sequence[Item]) -> Iterator[Change]:
    for start in range(0, len(items), BATCH_TRACKS):
        batch = items[start : start + BATCH_TRACKS]
        changes = [Change(item, _users_part) for item in batch]
        saver.save(changes)
        report_errors(saver.context, changes)
        yield from changes


def _users_part(tags: Tags, *_: object) -> Tags:
    if not tags.source:  # no prediction was ever stored
        return tags._replace(genre_edit=NO_EDIT)
    if not tags.is_users:
        return BLANK
    # Any subgenre without a source is the user's; "never tag this" needs one.
    return Tags(subgenre=tags.subgenre, source="" if tags.subgenre else USER)

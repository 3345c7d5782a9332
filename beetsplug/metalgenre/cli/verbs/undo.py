"""Take back what the plugin wrote: its fields, its tags and its genres.

Subgenres and genres of your own stay.
"""

from __future__ import annotations

import argparse
from itertools import groupby
from typing import TYPE_CHECKING

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.tag_report import album_name, genre_change
from beetsplug.metalgenre.storage.file_state import Skip
from beetsplug.metalgenre.storage.plan import Change, Update
from beetsplug.metalgenre.storage.saving import Saver
from metalcore_model.formats import counted

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context

_STILL_TAGGED = {
    Skip.LINKED: "it is linked; undo again with `write_linked: yes`",
    Skip.IMPORT_SOURCE: "it is the source of an import that was stopped",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_changes(parser)


def run(context: Context, args: argparse.Namespace) -> None:
    tracks = database.select_tracks(context.lib, args.query, albums=args.album)
    # A track without fields may have our tags in its file, from a backup.
    changes = [(track, Change()) for track in tracks]
    # Tags that `-w` put into files must go even where `import.write` is off.
    write = args.write is not False
    saver = Saver(context, write=write, pretend=args.pretend, undo=True)
    undone = 0
    with terminal.progress(len(changes), "Undoing") as advance:
        for _, group in groupby(
            saver.save(changes), lambda update: update.track.album_key
        ):
            updates = list(group)
            advance(len(updates))
            for update in updates:
                if update.skip:
                    cause = _STILL_TAGGED[update.skip]
                    context.warn(
                        f"{update.track.path}: our tags stay in it, as {cause}"
                    )
            if changed := list(filter(_lost_something, updates)):
                undone += len(changed)
                terminal.say(_describe(changed))
    verb = "Would undo" if args.pretend else "Undid"
    terminal.say(f"{verb} {counted(undone, 'track')}.")


def _lost_something(update: Update) -> bool:
    old, new = update.old, update.new
    is_changed = old.with_tags(new.tags) != old or old.genre_values != new.genre_values
    return not update.error and (is_changed or update.is_written)


def _describe(album: list[Update]) -> str:
    first = album[0].track
    own = dict.fromkeys(filter(None, (update.new.tags.subgenre for update in album)))
    ours = dict.fromkeys(s.old.tags.subgenre for s in album if not s.new.tags.subgenre)
    parts = [f"{', '.join(filter(None, ours)) or 'tags'} removed"] if ours else []
    parts += [f"your {', '.join(own)} stays"] if own else []
    if album[0].new.genre_values != album[0].old.genre_values:
        parts.append(genre_change(album[0]))
    title = album_name(first.albumartist or first.artist, [s.track for s in album])
    return f"{title}: {terminal.plain(', '.join(parts))}"

"""Take back what the plugin wrote: its fields, its tags and its genres.

Subgenres and genres of your own stay.
"""

from __future__ import annotations

import argparse
from itertools import groupby
from typing import TYPE_CHECKING

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.tag_report import album_name
from beetsplug.metalgenre.storage.plan import Wish
from beetsplug.metalgenre.storage.saving import Spared
from beetsplug.metalgenre.tagging.tagger import Tagger
from metalcore_model.formats import counted

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.storage.saving import Saved

_STILL_TAGGED = {
    Spared.LINKED: "it is linked; undo again with `write_linked: yes`",
    Spared.IMPORT_SOURCE: "it is the source of an import that was stopped",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_changes(parser)


def run(context: Context, args: argparse.Namespace) -> None:
    tracks = database.select_tracks(context.lib, args.query, albums=args.album)
    # A track without fields may have our tags in its file, from a backup.
    wishes = [(track, Wish()) for track in tracks]
    # Tags that `-w` put into files must go even where `import.write` is off.
    write = args.write is not False
    tagger = Tagger(context, write=write, pretend=args.pretend, undo=True)
    undone = 0
    with terminal.progress(len(wishes), "Undoing") as advance:
        saves = tagger.save_in_batches(wishes)
        for _, group in groupby(saves, lambda saved: saved.track.album_key):
            results = list(group)
            advance(len(results))
            for saved in results:
                if saved.spared and saved.new.record.in_file:
                    cause = _STILL_TAGGED[saved.spared]
                    context.warn(f"{saved.track.path}: our tags stay in it, as {cause}")
            if changed := list(filter(_lost_something, results)):
                undone += len(changed)
                terminal.say(_describe(changed))
    verb = "Would undo" if args.pretend else "Undid"
    terminal.say(f"{verb} {counted(undone, 'track')}.")


def _lost_something(saved: Saved) -> bool:
    return not saved.error and (saved.new.tags != saved.old.tags or saved.is_written)


def _describe(album: list[Saved]) -> str:
    first = album[0].track
    own = dict.fromkeys(filter(None, (saved.new.tags.subgenre for saved in album)))
    ours = dict.fromkeys(s.old.tags.subgenre for s in album if not s.new.tags.subgenre)
    parts = [f"{', '.join(filter(None, ours)) or 'tags'} removed"] if ours else []
    parts += [f"your {', '.join(own)} stays"] if own else []
    if album[0].new.genre_values != album[0].old.genre_values:
        parts.append(f"genre: {'; '.join(album[0].new.genre_values) or 'none'}")
    title = album_name(first.albumartist or first.artist, [s.track for s in album])
    return f"{title}: {terminal.plain(', '.join(parts))}"

"""What `set` and `unset` share: show the changes, ask, save, and move the files."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from beets import ui, util

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli.tag_report import album_name, describe, spared_notes
from beetsplug.metalgenre.cli.terminal import say
from beetsplug.metalgenre.storage.albums import ALBUM_SUBGENRE
from beetsplug.metalgenre.storage.plan import Wish
from beetsplug.metalgenre.tagging.tagger import Tagger
from metalcore_model.errors import MetalgenreError
from metalcore_model.formats import counted

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.storage.saving import Saved


def chosen_tracks(context: Context, args: Namespace) -> list[Track]:
    if not args.query:
        raise MetalgenreError('say which tracks, as in artist:Slayer, or "" for all')
    return context.require_tracks(args.query, albums=args.album)


def with_album_mates(
    context: Context, wishes: Sequence[tuple[Track, Wish]]
) -> list[tuple[Track, Wish]]:
    """The rest of an album keeps its subgenres, but follows the album's genre."""
    by_id = {track.id: wish for track, wish in wishes}
    tracks = database.with_album_mates(context.lib, [track for track, _ in wishes])
    return [(t, by_id.get(t.id, Wish())) for t in tracks if t.id in by_id or t.fields]


def relabel(
    context: Context, args: Namespace, wishes: Sequence[tuple[Track, Wish]]
) -> list[Saved]:
    """Returns the tracks that changed."""
    write, move = ui.should_write(args.write), ui.should_move(args.move)
    rehearsal = Tagger(context, write=write, pretend=True)
    previews = list(rehearsal.save_in_batches(with_album_mates(context, wishes)))
    due = list(filter(_changes, previews))
    _show(due)
    if not due:
        say("No changes to make.")
        return []
    if args.pretend:
        say(f"Would change {counted(len(due), 'track')}.")
        return []
    also = "".join(
        f", {what}" for what, does in (("write tags", write), ("move", move)) if does
    )
    question = f"Change {counted(len(due), 'track')}{also} (Y/n)?"
    if not args.yes and not ui.input_yn(question):
        return []

    failed = {saved.track.id for saved in previews if saved.error}
    granted = [w for w in with_album_mates(context, wishes) if w[0].id not in failed]
    album_ids = {track.album_id for track, _ in granted}
    before = database.read_albums(context.lib, album_ids)
    results = list(Tagger(context, write=write).save_in_batches(granted))
    changed = list(filter(_changes, results))
    if move:
        after = database.read_albums(context.lib, album_ids)
        renamed = [
            album
            for album, row in after.items()
            if row.fields.get(ALBUM_SUBGENRE)
            != before[album].fields.get(ALBUM_SUBGENRE)
        ]
        mates = database.read_tracks(context.lib, "album_id", renamed)
        _move(context, [*(saved.track for saved in changed), *mates])
    say(f"Changed {counted(len(changed), 'track')}.")
    for note in spared_notes(results):
        say(note)
    return changed


def _changes(saved: Saved) -> bool:
    return not saved.error and (saved.is_changed or saved.is_written)


def _show(due: Sequence[Saved]) -> None:
    def change(saved: Saved) -> tuple[object, ...]:
        track, old, new = saved.track, saved.old, saved.new
        return (
            track.album_id or -track.id,
            old.tags.subgenre,
            new.tags.subgenre,
            new.status,
        )

    for _, group in groupby(due, change):
        alike = list(group)
        first = alike[0].track
        title = album_name(first.albumartist or first.artist, [s.track for s in alike])
        say(f"{title}: {describe(alike)}")


def _move(context: Context, tracks: Sequence[Track]) -> None:
    """As `beet modify` does: only the files that are in the library's folder."""
    lib = context.lib
    for item in database.fetch_items(lib, dict.fromkeys(track.id for track in tracks)):
        if lib.directory in util.ancestry(item.path):
            try:
                item.move()
            except util.FilesystemError as error:
                context.fail(item, f"cannot move it: {error.get_message()}")

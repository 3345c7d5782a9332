"""What `set` and `unset` share: show the changes, ask, save, and move the files."""

from __future__ import annotations

from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from beets import ui, util

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli.tag_report import album_name, describe, spared_notes
from beetsplug.metalgenre.cli.terminal import say
from beetsplug.metalgenre.storage.plan import Wish
from beetsplug.metalgenre.storage.tags import Tags
from beetsplug.metalgenre.tagging.discography import Discographies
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


def for_whole_albums(
    context: Context, wishes: Sequence[tuple[Track, Wish]]
) -> list[tuple[Track, Wish]]:
    """The rest of an album keeps its subgenres, but follows the album's genre."""
    by_id = {track.id: wish for track, wish in wishes}
    tracks = database.with_album_mates(context.lib, [track for track, _ in wishes])
    return [(t, by_id.get(t.id, Wish())) for t in tracks if t.id in by_id or t.fields]


def relabel(
    context: Context, args: Namespace, wishes: Sequence[tuple[Track, Wish]]
) -> None:
    write, move = ui.should_write(args.write), ui.should_move(args.move)
    rehearsal = Tagger(context, write=write, pretend=True)
    with_mates = for_whole_albums(context, wishes)
    previews = list(rehearsal.save_in_batches(with_mates))
    due = list(filter(_changes, previews))
    _show(due)
    if not due:
        say("No changes to make.")
        return
    if args.pretend:
        say(f"Would change {counted(len(due), 'track')}.")
        return
    also = "".join(
        f", {what}" for what, does in (("write tags", write), ("move", move)) if does
    )
    question = f"Change {counted(len(due), 'track')}{also} (Y/n)?"
    if not args.yes and not ui.input_yn(question):
        return

    failed = {saved.track.id for saved in previews if saved.error}
    granted = [(track, wish) for track, wish in with_mates if track.id not in failed]
    album_ids = {track.album_id for track, _ in granted}
    before = database.read_albums(context.lib, album_ids)
    results = list(Tagger(context, write=write).save_in_batches(granted))
    changed = list(filter(_changes, results))
    if move:
        after = database.read_albums(context.lib, album_ids)
        altered = [album for album, row in after.items() if row != before.get(album)]
        mates = database.read_tracks(context.lib, "album_id", altered)
        _move(context, [*(saved.track for saved in changed), *mates])
    say(f"Changed {counted(len(changed), 'track')}.")
    for note in spared_notes(results):
        say(note)
    if others := _followers(context, [track for track, _ in wishes]):
        say(
            f"{counted(others, 'more track')} by the same band may follow at the next"
            " `beet metalgenre`."
        )


def _changes(saved: Saved) -> bool:
    is_new = saved.is_changed or saved.is_written or saved.old.basis != saved.new.basis
    return is_new and not saved.error


def _followers(context: Context, tracks: Sequence[Track]) -> int:
    """How many more tracks by these bands have verdicts that a label can sway."""
    chosen = {track.id for track in tracks}
    return sum(
        track.id not in chosen and not Tags.of_row(track.fields).is_users
        for band in Discographies(context.lib).of(tracks)
        for track in band.tracks
    )


def _show(due: Sequence[Saved]) -> None:
    """A line for the tracks of an album that change alike."""
    changes = defaultdict(list)
    for saved in due:
        old, new = saved.old, saved.new
        change = old.tags.subgenre, new.tags.subgenre, new.status
        changes[saved.track.album_key, change].append(saved)
    for alike in changes.values():
        tracks = [saved.track for saved in alike]
        artist, *others = {track.artist for track in tracks}
        title = album_name(tracks[0].albumartist if others else artist, tracks)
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

"""What `set` and `unset` share: show the changes, ask, save, and move the files."""

from __future__ import annotations

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from beets import ui, util

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli.tag_report import album_name, describe, skip_notes
from beetsplug.metalgenre.cli.terminal import plain, say
from beetsplug.metalgenre.storage.plan import Change, Update
from beetsplug.metalgenre.storage.saving import Saver
from beetsplug.metalgenre.storage.stored import STATUS
from beetsplug.metalgenre.tagging.discography import Discographies
from beetsplug.metalgenre.tagging.judging import Judge, TrackVerdict
from metalcore_model.errors import MetalgenreError
from metalcore_model.formats import counted

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track


def chosen_tracks(context: Context, args: Namespace) -> list[Track]:
    """Select the query's tracks. It takes an empty word to select them all."""
    if not args.query:
        raise MetalgenreError('say which tracks, as in artist:Slayer, or "" for all')
    return context.require_tracks(args.query, albums=args.album)


def for_whole_albums(
    changes: Sequence[tuple[Track, Change]], albums: Sequence[Track]
) -> list[tuple[Track, Change]]:
    """Add the rest of `albums`, which keeps its subgenres but follows in genre."""
    by_id = {track.id: change for track, change in changes}
    return [(t, by_id.get(t.id, Change())) for t in albums if t.id in by_id or t.fields]


def relabel(
    context: Context, args: Namespace, changes: Sequence[tuple[Track, Change]]
) -> None:
    """Show the changes, and once they are confirmed save them and move the files."""
    write, move = ui.should_write(args.write), ui.should_move(args.move)
    albums = database.with_whole_albums(context.lib, [track for track, _ in changes])
    whole = for_whole_albums(changes, albums)
    previews = list(Saver(context, write=write, pretend=True).save(whole))
    failed = {update.track.id for update in previews if update.error}
    # A path may hold the album's subgenre, so the rest of the album may move too.
    movable = {track.id for track in albums if move} - failed
    due = [each for each in previews if _changes(each) and not each.error]
    # A run that was stopped may have stored its labels, and not moved their files.
    unmoved = [] if due else _out_of_place(context, movable)
    if due:
        _show(due)
        _show_followers(context, changes)
        also = ", write tags" * write + ", move" * move
        is_wanted = _confirm(args, "change", len(due), also)
    else:
        is_wanted = _confirm(args, "move", len(unmoved))
    if not is_wanted:
        return

    allowed = [(track, change) for track, change in whole if track.id not in failed]
    updates = list(Saver(context, write=write).save(allowed))
    _move(context, movable)
    if unmoved:
        say(f"Moved {counted(len(unmoved), 'track')}.")
    if due:
        _report(updates)


def _confirm(args: Namespace, verb: str, count: int, also: str = "") -> bool:
    """Say what is to be done, and tell whether to go on and save."""
    tracks = counted(count, "track")
    if not count:
        say("No changes to make.")
    elif args.pretend:
        say(f"Would {verb} {tracks}.")
    elif not args.yes:
        return ui.input_yn(f"{verb.title()} {tracks}{also} (Y/n)?")
    return not args.pretend


def _move(context: Context, ids: Iterable[int]) -> None:
    for item in _out_of_place(context, ids):
        try:
            item.move()
        except util.FilesystemError as error:
            context.fail(item, f"cannot move it: {error.get_message()}")


def _report(updates: Sequence[Update]) -> None:
    changed = list(filter(_changes, updates))
    say(f"Changed {counted(len(changed), 'track')}.")
    if unwritten := sum(bool(update.error) for update in changed):
        say(f"In the database only, so far: {counted(unwritten, 'track')}.")
    for note in skip_notes(updates):
        say(note)


def _changes(update: Update) -> bool:
    return (
        update.is_changed or update.is_written or update.old.basis != update.new.basis
    )


def _show_followers(context: Context, changes: Sequence[tuple[Track, Change]]) -> None:
    """List the bands' other albums that the next run will judge differently."""
    after = {track.id: change.verdict for track, change in changes if change.verdict}
    bands = Discographies(context.lib).of([track for track, _ in changes])
    judged = (t for band in bands for t in band.tracks if STATUS in t.fields)
    if not (others := {track.id for track in judged if track.id not in after}):
        return
    bands = [band for band in bands if any(t.id in others for t in band.tracks)]
    judge = Judge(context, context.load_model())
    before, supposed = (
        [each for _, on in judge.judge(bands, others, supposing=rows) for each in on]
        for rows in (None, after)
    )
    _show_moves(before, supposed)


def _show_moves(
    before: Sequence[TrackVerdict], supposed: Sequence[TrackVerdict]
) -> None:
    moves = defaultdict(list)
    for (track, old), (_, new) in zip(before, supposed, strict=True):
        if new.subgenre != old.subgenre:
            move = " -> ".join(v.subgenre or v.status.value for v in (old, new))
            moves[track.album_key, move].append(track)
    if moves:
        say("At the next `beet metalgenre`, these will follow:")
    for (_, move), tracks in moves.items():
        say(f"  {album_name(tracks[0].artist, tracks)}: {plain(move)}")


def _show(due: Sequence[Update]) -> None:
    """A line for the tracks of an album that change alike."""
    changes = defaultdict(list)
    for update in due:
        old, new = update.old, update.new
        change = old.tags.subgenre, new.tags.subgenre, new.status, new.genre_values
        changes[update.track.album_key, change].append(update)
    for alike in changes.values():
        tracks = [update.track for update in alike]
        artist, *others = {track.artist for track in tracks}
        title = album_name(tracks[0].albumartist if others else artist, tracks)
        say(f"{title}: {describe(alike)}")


def _out_of_place(context: Context, ids: Iterable[int]) -> list[Item]:
    """As `beet modify` does, move only the files that are in the library's folder."""
    lib = context.lib
    return [
        item
        for item in database.fetch_items(lib, ids)
        if database.is_in_music_folder(item, lib) and item.path != item.destination()
    ]

"""Carrying plans out: first the database, then the files.

In that order a kill at any moment leaves at worst a value that is stored but not
written, which the next writing run completes.
"""

from __future__ import annotations

import time
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING

from beets import plugins

from beetsplug.metalgenre import database
from beetsplug.metalgenre.interrupts import uninterrupted
from beetsplug.metalgenre.storage.albums import ALBUM_FIELDS
from beetsplug.metalgenre.storage.files.tag_file import (
    FileError,
    UnsafeWriteError,
    check_writable,
    is_linked,
    read_file,
    write_file,
)
from beetsplug.metalgenre.storage.genres import Genres, short_hash
from beetsplug.metalgenre.storage.plan import (
    AlbumPlan,
    Change,
    FileState,
    Rules,
    Skip,
    Update,
    plan_album,
)
from beetsplug.metalgenre.storage.stored import IMPORT_SOURCE, Record, Stored, assign
from beetsplug.metalgenre.storage.tags import BLANK
from metalcore_model.analysis import stamp_of
from metalcore_model.errors import MetalgenreError

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.storage.files.tag_file import TagFile

# Tracks are saved in batches, since every commit waits for the disk.
BATCH_TRACKS = 200
# How long a run waits for another before it says so.
PATIENCE_SECONDS = 2


def look_at(path: str) -> FileState:
    """Read a file's tags, or say why that fails."""
    stamp = stamp_of(path).decode()
    try:
        return FileState(_read(path, stamp), stamp)
    except UnsafeWriteError as error:
        return FileState(None, stamp, refusal=str(error))
    except FileError as error:
        return FileState(None, "", error=str(error))


@lru_cache(maxsize=16_384)  # judging and saving look at the same files
def _read(path: str, stamp: str) -> TagFile:
    return read_file(path)


def has_changed(path: str, record: Record) -> bool:
    """Tell whether the file may hold tags that we have not seen."""
    return stamp_of(path).decode() != record.stamp


def why_skipped(track: Track, context: Context) -> Skip | None:
    """Say why the track's file must not be written, if it must not."""
    if track.fields.get(IMPORT_SOURCE) == short_hash(track.path):
        return Skip.IMPORT_SOURCE
    may_be_seeding = not context.settings.write_linked
    if may_be_seeding and is_linked(track.path, context.lib.directory):
        return Skip.LINKED
    return None


class Saver:
    """Saves changes, as far as the user's word and the files allow."""

    def __init__(
        self,
        context: Context,
        *,
        write: bool,
        pretend: bool = False,
        force: bool = False,
        undo: bool = False,
    ) -> None:
        self.largest_album = 0  # so far, in tracks
        self._context, self._pretend = context, pretend
        self._rules = Rules(context.settings, context.taxonomy, write, force, undo)

    def save(self, changes: Sequence[tuple[Track, Change]]) -> Iterator[Update]:
        """Save album by album, and report each track that fails.

        A track that has left the library meanwhile gets no update.
        """
        by_album: dict[int, dict[int, Change]] = {}
        for track, change in changes:
            by_album.setdefault(track.album_key, {})[track.id] = change
        batch: dict[int, Change] = {}
        albums: list[int] = []
        for number, (album, on_album) in enumerate(by_album.items(), start=1):
            batch |= on_album
            albums.append(album)
            if len(batch) >= BATCH_TRACKS or number == len(by_album):
                updates = self._save(albums, batch)
                yield from (self._report(updates[i]) for i in batch if i in updates)
                batch, albums = {}, []

    def _save(self, albums: list[int], changes: dict[int, Change]) -> dict[int, Update]:
        # The rows and the files' dates show which albums need work. Most need none.
        plans = self._plan(albums, changes, {})
        updates = {id_: self._with_skip(each) for id_, each in _updates(plans).items()}
        due = [plan for plan in plans if self._needs_work(plan, updates, changes)]
        if not due:
            return updates

        albums = [plan.updates[0].track.album_key for plan in due]
        writes = self._rules.write and not self._pretend
        with self._locked() if writes else nullcontext():
            files = {
                id_: self._look_at(update.track)
                for id_, update in _updates(due).items()
                if id_ in changes or update.new != update.old
            }
            if self._pretend:
                return updates | _updates(self._plan(albums, changes, files))
            return updates | self._carry_out(albums, changes, files)

    def _plan(
        self,
        albums: Sequence[int],
        changes: Mapping[int, Change],
        files: Mapping[int, FileState],
    ) -> list[AlbumPlan]:
        """Plan on the rows as they are now: the user may edit during a long run."""
        lib = self._context.lib
        by_album = database.by_album(database.tracks_on(lib, albums))
        rows = database.read_albums(lib, by_album)
        self.largest_album = max([self.largest_album, *map(len, by_album.values())])
        return [
            plan_album(rows.get(key), tracks, changes, files, self._rules)
            for key, tracks in by_album.items()
        ]

    def _is_behind(self, row: Stored) -> bool:
        rules = self._rules
        return rules.write and row.is_unwritten and (rules.undo or not row.refusal)

    def _with_skip(self, update: Update) -> Update:
        if not self._is_behind(update.new):
            return update
        return update._replace(skip=why_skipped(update.track, self._context))

    def _needs_work(
        self, plan: AlbumPlan, updates: Mapping[int, Update], changes: Container[int]
    ) -> bool:
        for track, old, new, _, skip, _ in (updates[u.track.id] for u in plan.updates):
            if new != old or _album_copies(track):
                return True
            is_due = self._rules.force or (self._is_behind(new) and not skip)
            if track.id in changes and (is_due or has_changed(track.path, new.record)):
                return True
        return bool(plan.changes)

    def _look_at(self, track: Track) -> FileState:
        file = look_at(track.path)
        if not self._rules.write:
            return file
        try:
            if file.content:
                check_writable(file.content)
        except FileError as error:
            file = file._replace(error=str(error))
        return file._replace(skip=why_skipped(track, self._context))

    def _carry_out(
        self,
        albums: Sequence[int],
        changes: Mapping[int, Change],
        files: Mapping[int, FileState],
    ) -> dict[int, Update]:
        mtime = time.time()
        with self._transaction():  # no row can change between its plan and its storing
            plans = self._plan(albums, changes, files)
            updates = _updates(plans)
            items = self._store(plans, mtime)

        tried, refused = [], {}
        try:
            for id_, (item, earlier_mtime) in items.items():
                update, file = updates[id_], files[id_]
                assert file.content
                tried.append(item)
                try:
                    self._write(item, file.content, update, mtime)
                except UnsafeWriteError as error:
                    refused[id_] = file._replace(refusal=str(error))
                    item.mtime = earlier_mtime
                except FileError as error:
                    cause = f"{error}; the next writing run will try again"
                    updates[id_] = update._replace(error=cause)
                    item.mtime = earlier_mtime
        finally:
            with self._transaction():
                for item in tried:
                    item.store()
        if refused:  # such a file's row gives its genres back
            again = dict.fromkeys(refused, Change())
            final = self._carry_out(albums, again, refused)
            for id_ in final.keys() & refused:
                updates[id_] = final[id_]._replace(old=updates[id_].old)
        return updates

    def _store(
        self, plans: Sequence[AlbumPlan], mtime: float
    ) -> dict[int, tuple[Item, int]]:
        """Store the plans. Return each item to write, and the mtime that it had."""
        lib, updates = self._context.lib, {}
        for plan in plans:
            if plan.album and plan.changes:
                album = lib.get_album(plan.album.id)
                assert album
                assign(album, plan.changes)
                album.store(inherit=False)
            for each in plan.updates:
                if each.new != each.old or each.is_written or _album_copies(each.track):
                    updates[each.track.id] = each

        to_write = {}
        for item in database.fetch_items(lib, updates):
            assert item.id
            update = updates[item.id]
            assign(item, update.new.changes_from(update.old))
            assign(item, dict.fromkeys(_album_copies(update.track)))
            if update.write and update.is_written:
                to_write[item.id] = item, item.mtime
                # The file's coming date is stored first. Were it stale after a kill,
                # `beet update` would revert edits that only the database has. After
                # an edit in another program it must be stale, for the same reason.
                is_current = item.mtime >= int(update.write.status.st_mtime)
                item.mtime = max(item.mtime, int(mtime)) if is_current else 0
            item.store()
        return to_write

    def _write(self, item: Item, file: TagFile, update: Update, mtime: float) -> None:
        assert update.write
        tags, genres = update.write.tags, update.write.genres
        # Listeners get copies: one may refuse the write, but not change other tags.
        fields = {**tags.fields(), "genres": list(genres)}
        try:
            plugins.send("write", item=item.copy(), path=item.path, tags=fields)
        except Exception as error:
            raise FileError(f"another plugin stopped the write: {error}") from error

        with self._context.analyser.retagging(file.path):
            write_file(file, tags, genres, mtime)
            if item.mtime:
                item.mtime = item.current_mtime()
            try:
                plugins.send("after_write", item=item, path=item.path)
            except Exception as error:
                self._context.warn(f"{file.path}: another plugin failed on it: {error}")
        stamp = stamp_of(file.path).decode()
        record = Record.of_file(tags, Genres(tuple(genres), tags.genre_edit), stamp)
        new = update.new._replace(record=record).in_step()
        if self._rules.undo and tags == BLANK:
            new = new._replace(record=Record())
        assign(item, new.changes_from(update.new))

    def _report(self, update: Update) -> Update:
        if update.error:
            self._context.fail(update.track, update.error)
        elif update.new.refusal not in ("", update.old.refusal):
            self._context.warn(
                f"{update.track.path}: left as it is, and tagged in the database"
                f" only: {update.new.refusal}"
            )
        return update

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """A subgenre that was stored without its source would pass for the user's."""
        with uninterrupted(), database.all_or_nothing(self._context.lib):
            yield

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Two runs take turns at the files, a few tracks at a time."""
        from filelock import FileLock, Timeout

        path = self._context.folder / "write.lock"
        lock = FileLock(path)
        try:
            try:
                lock.acquire(timeout=PATIENCE_SECONDS)
            except Timeout:
                self._context.warn(f"waiting for another run, which holds {path}")
                lock.acquire()
        except OSError as error:
            raise MetalgenreError(f"cannot lock {path}: {error.strerror}") from error
        try:
            yield
        finally:
            lock.release()


def _updates(plans: Iterable[AlbumPlan]) -> dict[int, Update]:
    return {update.track.id: update for plan in plans for update in plan.updates}


def _album_copies(track: Track) -> set[str]:
    """beets copies an album's fields to its tracks, where they would go stale."""
    return track.fields.keys() & ALBUM_FIELDS if track.album_id else set()

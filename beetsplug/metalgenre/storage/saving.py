"""Carrying plans out: first the database, then the files.

In that order a kill at any moment leaves at worst a value that is stored but not
written, which the next writing run completes.
"""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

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
from beetsplug.metalgenre.storage.plan import (
    AlbumPlan,
    FileState,
    Rules,
    TrackPlan,
    Wish,
    Write,
    plan_album,
)
from beetsplug.metalgenre.storage.reconcile import (
    IMPORT_SOURCE,
    RECORD,
    Record,
    Stored,
    assign,
    digest,
    short_hash,
)
from metalcore_model.analysis import stamp_of
from metalcore_model.errors import MetalgenreError

if TYPE_CHECKING:
    from beets.library import Item, Library

    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track


# How long a run waits for another before it says so.
PATIENCE_SECONDS = 2


class Spared(Enum):
    """Why a file that could be written is left alone."""

    LINKED = "linked"
    IMPORT_SOURCE = "import source"


class Saved(NamedTuple):
    """How it went for one track. With an `error`, `new` is what the database holds."""

    track: Track
    old: Stored
    new: Stored
    is_written: bool = False
    spared: Spared | None = None
    error: str = ""
    is_album_relabelled: bool = False

    @classmethod
    def failure(cls, track: Track, error: str) -> Saved:
        stored = Stored.of_track(track)
        return cls(track, stored, stored, error=error)

    @property
    def is_changed(self) -> bool:
        old, new = self.old, self.new
        before = old.tags, old.genres, old.status
        return self.is_album_relabelled or before != (new.tags, new.genres, new.status)


def look_at(path: str) -> FileState:
    """Raises FileError for a fault that may pass."""
    return _look_at(path, stamp_of(path).decode())


@lru_cache(maxsize=4096)  # judging and saving look at the same files
def _look_at(path: str, stamp: str) -> FileState:
    try:
        return FileState(read_file(path), stamp)
    except UnsafeWriteError as error:
        return FileState(None, stamp, str(error))


def has_changed(path: str, record: Record) -> bool:
    """Whether the file may hold tags that we have not seen."""
    return stamp_of(path).decode() != record.stamp


def why_spared(track: Track, lib: Library, *, write_linked: bool) -> Spared | None:
    if track.fields.get(IMPORT_SOURCE) == short_hash(track.path):
        return Spared.IMPORT_SOURCE
    if not write_linked and is_linked(track.path, lib.directory):
        return Spared.LINKED
    return None


@dataclass
class _Batch:
    """Tracks that are saved together, and what is known of them so far, by id."""

    tracks: list[Track]
    wishes: dict[int, Wish]
    files: dict[int, FileState] = field(default_factory=dict)
    unreadable: dict[int, str] = field(default_factory=dict)
    spared: dict[int, Spared | None] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Saver:
    context: Context
    rules: Rules
    pretend: bool = False

    def save(self, wishes: Sequence[tuple[Track, Wish]]) -> list[Saved]:
        """Grant the wishes, as far as the user's word and the files allow.

        A track that has left the library meanwhile is left out of the result.
        """
        batch = _Batch([t for t, _ in wishes], {t.id: wish for t, wish in wishes})
        albums = self._plan(batch)
        writes = self.rules.write and not self.pretend
        due = self._unread(batch, albums)
        with self._locked() if writes and due else nullcontext():
            while due:  # a label in one file can change the rest of its album
                self._read(batch, due)
                albums = self._plan_within_reach(batch)
                due = self._unread(batch, albums)
            if not self.pretend and any(map(_changes_anything, albums)):
                albums = self._carry_out(batch)
        return _results(batch, albums)

    def _plan(self, batch: _Batch) -> list[AlbumPlan]:
        """Plan on the rows as they are now: the user may edit during a long run."""
        releases = defaultdict(list)
        for track in database.with_album_mates(self.context.lib, batch.tracks):
            releases[track.album_key].append(track)
        rows = database.read_albums(self.context.lib, releases)
        return [
            plan_album(rows.get(key), tracks, batch.wishes, batch.files, self.rules)
            for key, tracks in releases.items()
        ]

    def _plan_within_reach(self, batch: _Batch) -> list[AlbumPlan]:
        """Plan without the tracks whose files must be written and cannot be."""
        albums = self._plan(batch)
        errors = {
            plan.track.id: error
            for plan in _track_plans(albums)
            if (error := self._obstacle(batch, plan))
        }
        for track in errors:
            del batch.wishes[track]
        batch.errors |= errors
        return self._plan(batch) if errors else albums

    def _obstacle(self, batch: _Batch, plan: TrackPlan) -> str:
        if self._is_behind(batch, plan) and plan.track.id in batch.unreadable:
            return batch.unreadable[plan.track.id]
        if plan.write and not self._spares(batch, plan.track):
            try:
                check_writable(plan.write.file)
            except FileError as error:
                return str(error)
        return ""

    def _unread(self, batch: _Batch, albums: list[AlbumPlan]) -> list[Track]:
        """The tracks whose plan depends on a file that has not been read."""
        return [
            plan.track
            for plan in _track_plans(albums)
            if plan.track.id not in batch.files
            and plan.track.id not in batch.unreadable
            and (
                self.rules.exact
                or plan.new.genres != plan.old.genres
                or self._is_behind(batch, plan)
                or has_changed(plan.track.path, plan.old.record)
            )
        ]

    def _is_behind(self, batch: _Batch, plan: TrackPlan) -> bool:
        """Whether this run should bring the file up to date."""
        if not self.rules.write or (plan.new.refusal and not self.rules.undo):
            return False
        return plan.new.is_unwritten and not self._spares(batch, plan.track)

    def _spares(self, batch: _Batch, track: Track) -> bool:
        if track.id not in batch.spared:
            allowed = self.rules.settings.write_linked
            batch.spared[track.id] = why_spared(
                track, self.context.lib, write_linked=allowed
            )
        return batch.spared[track.id] is not None

    def _read(self, batch: _Batch, tracks: list[Track]) -> None:
        for track in tracks:
            try:
                batch.files[track.id] = look_at(track.path)
            except FileError as error:
                batch.unreadable[track.id] = str(error)

    def _carry_out(self, batch: _Batch) -> list[AlbumPlan]:
        mtime = time.time()
        with self._transaction():
            albums = self._plan(batch)
            writes = {
                plan.track.id: plan.write
                for plan in _track_plans(albums)
                if plan.write and not self._spares(batch, plan.track)
            }
            items = self._store(albums, writes, mtime)

        written = []
        try:
            for track, write in writes.items():
                item, earlier_mtime = items[track]
                try:
                    self._write(item, write, mtime)
                except UnsafeWriteError as error:
                    batch.files[track] = batch.files[track]._replace(refusal=str(error))
                    item.mtime = earlier_mtime
                except FileError as error:
                    batch.errors[track] = (
                        f"{error}; the next writing run will try again"
                    )
                    item.mtime = earlier_mtime
                written.append(item)
        finally:
            with self._transaction():
                for item in written:
                    item.store()
        refused = {track for track in writes if batch.files[track].refusal}
        return self._store_refusals(batch, albums, refused) if refused else albums

    def _store_refusals(
        self, batch: _Batch, albums: list[AlbumPlan], refused: set[int]
    ) -> list[AlbumPlan]:
        """Plan again for files that proved unsafe, which takes their genres back."""
        tracks = [track for track in batch.tracks if track.id in refused]
        wishes = {track: batch.wishes[track] for track in refused}
        with self._transaction():
            again = self._plan(_Batch(tracks, wishes, batch.files))
            self._store(again, {}, 0)
        final = {plan.track.id: plan.new for plan in _track_plans(again)}
        for album in albums:
            album.tracks[:] = [
                plan._replace(new=final[plan.track.id], write=None)
                if plan.track.id in final
                else plan
                for plan in album.tracks
            ]
        return albums

    def _store(
        self, albums: list[AlbumPlan], writes: dict[int, Write], mtime: float
    ) -> dict[int, tuple[Item, int]]:
        """Returns each stored item, and the mtime that beets had for it."""
        changes: dict[int, dict[str, object]] = defaultdict(dict)
        for album in albums:
            for track in album.strays:
                changes[track.id] |= dict.fromkeys(ALBUM_FIELDS)
            for track, old, new, _ in album.tracks:
                if write := writes.get(track.id):
                    record = new.record._replace(being_written=digest(write.tags))
                    new = new._replace(record=record)
                if new != old or write:
                    changes[track.id] |= new.changes_from(old)
            if album.album and album.changes:
                stored = self.context.lib.get_album(album.album.id)
                assert stored
                assign(stored, album.changes)
                stored.store(inherit=False)

        items = {}
        for item in database.fetch_items(self.context.lib, changes):
            assert item.id
            items[item.id] = item, item.mtime
            assign(item, changes[item.id])
            if write := writes.get(item.id):
                # The file's coming date is stored first. Were it stale after a kill,
                # `beet update` would revert edits that only the database has. After
                # an edit in another program it must be stale, for the same reason.
                is_current = item.mtime >= int(write.file.status.st_mtime)
                item.mtime = max(item.mtime, int(mtime)) if is_current else 0
            item.store()
        return items

    def _write(self, item: Item, write: Write, mtime: float) -> None:
        path = os.fsdecode(item.path)
        with self.context.analyser.retagging(path):
            write_file(*write, mtime)
            if item.mtime:
                item.mtime = item.current_mtime()
            plugins.send("after_write", item=item, path=item.path)
        stamp = stamp_of(path).decode()
        record = Record.in_step(write.tags, Stored.of_item(item).tags, stamp)
        is_undone = self.rules.undo and not record.in_file
        assign(item, {RECORD: None if is_undone else record.text()})

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """A subgenre that was stored without its source would pass for the user's."""
        with uninterrupted(), database.all_or_nothing(self.context.lib):
            yield

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Two runs take turns at the files, a few tracks at a time."""
        from filelock import FileLock, Timeout

        path = self.context.folder / "write.lock"
        lock = FileLock(path)
        try:
            try:
                lock.acquire(timeout=PATIENCE_SECONDS)
            except Timeout:
                self.context.warn(f"waiting for another run, which holds {path}")
                lock.acquire()
        except OSError as error:
            raise MetalgenreError(f"cannot lock {path}: {error.strerror}") from error
        try:
            yield
        finally:
            lock.release()


def _track_plans(albums: list[AlbumPlan]) -> Iterator[TrackPlan]:
    return (plan for album in albums for plan in album.tracks)


def _changes_anything(album: AlbumPlan) -> bool:
    changed = (plan.write or plan.new != plan.old for plan in album.tracks)
    return bool(album.changes or album.strays) or any(changed)


def _results(batch: _Batch, albums: list[AlbumPlan]) -> list[Saved]:
    planned = {plan.track.id: (a, plan) for a in albums for plan in a.tracks}
    results = []
    for track in batch.tracks:
        spared, error = batch.spared.get(track.id), batch.errors.get(track.id, "")
        if track.id in planned:
            album, (_, old, new, write) = planned[track.id]
            is_written = bool(write and not spared and not error)
            spared = spared if new.is_unwritten else None
            results.append(
                Saved(track, old, new, is_written, spared, error, album.is_relabelled)
            )
        elif error:
            results.append(Saved.failure(track, error))
    return results

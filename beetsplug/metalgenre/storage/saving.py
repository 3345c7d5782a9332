"""Carrying plans out: first the database, then the files.

In that order a kill at any moment leaves at worst a value that is stored but not
written, which the next writing run completes.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from beets import config, plugins

from beetsplug.metalgenre import database
from beetsplug.metalgenre.interrupts import uninterrupted
from beetsplug.metalgenre.storage.albums import ALBUM_FIELDS
from beetsplug.metalgenre.storage.file_state import Files, FileState
from beetsplug.metalgenre.storage.files.tag_file import (
    FileError,
    UnsafeWriteError,
    write_file,
)
from beetsplug.metalgenre.storage.plan import (
    AlbumPlan,
    Change,
    Rules,
    Update,
    plan_album,
)
from beetsplug.metalgenre.storage.stored import Record, assign
from beetsplug.metalgenre.storage.tags import BLANK
from metalcore_model.analysis import stamp_of
from metalcore_model.errors import MetalgenreError

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import AlbumRow, Track
    from beetsplug.metalgenre.storage.files.tag_file import TagFile

# Tracks are saved in batches, since every commit waits for the disk.
BATCH_TRACKS = 200
# How long a run waits for another before it says so.
PATIENCE_SECONDS = 2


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
        id3v23 = config["id3v23"].get(bool)
        self._rules = Rules(
            context.settings, context.taxonomy, write, force, undo, id3v23
        )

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
                updates = self._save(albums, batch, {})
                yield from (self._report(updates[i]) for i in batch if i in updates)
                batch, albums = {}, []

    def _save(
        self,
        albums: Sequence[int],
        changes: Mapping[int, Change],
        seen: Mapping[int, FileState],
    ) -> dict[int, Update]:
        files = Files(self._context, seen)
        plans = [
            plan_album(album, tracks, changes, files, self._rules)
            for album, tracks in self._read(albums)
        ]
        updates, due = _updates(plans), list(filter(_needs_storing, plans))
        if self._pretend or not due:
            return updates
        with self._locked() if self._rules.write else nullcontext():
            done, refused = self._carry_out(due, changes, files)
        if refused:  # such a file's row gives its genres back
            final = self._save(albums, dict.fromkeys(refused, Change()), refused)
            for id_ in final.keys() & refused:
                done[id_] = final[id_]._replace(old=done[id_].old)
        return updates | done

    def _read(self, albums: Iterable[int]) -> list[tuple[AlbumRow | None, list[Track]]]:
        """Read the rows as they are now: the user may edit during a long run."""
        lib = self._context.lib
        by_album = database.by_album(database.tracks_on(lib, albums))
        rows = database.read_albums(lib, by_album)
        self.largest_album = max([self.largest_album, *map(len, by_album.values())])
        return [(rows.get(key), tracks) for key, tracks in by_album.items()]

    def _current(
        self, plans: Sequence[AlbumPlan], changes: Mapping[int, Change], files: Files
    ) -> Iterator[AlbumPlan]:
        """Keep each plan, unless another program has changed its rows meanwhile."""
        by_key = {plan.tracks[0].album_key: plan for plan in plans}
        for album, tracks in self._read(by_key):
            plan = by_key[tracks[0].album_key]
            if (album, tracks) != (plan.album, plan.tracks):
                files.forget(tracks)
                plan = plan_album(album, tracks, changes, files, self._rules)
            yield plan

    def _carry_out(
        self, plans: Sequence[AlbumPlan], changes: Mapping[int, Change], files: Files
    ) -> tuple[dict[int, Update], dict[int, FileState]]:
        """Store and write. Give the updates, and the files that refused the write."""
        mtime = time.time()
        with self._transaction():
            plans = list(self._current(plans, changes, files))
            updates = _updates(plans)
            items = self._store(plans, mtime)

        tried, refused = [], {}
        try:
            for id_, (item, earlier_mtime) in items.items():
                update, file = updates[id_], files.seen[id_]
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
        return updates, refused

    def _store(
        self, plans: Sequence[AlbumPlan], mtime: float
    ) -> dict[int, tuple[Item, int]]:
        """Store the plans. Return each item to write, and the mtime that it had."""
        lib = self._context.lib
        updates: dict[int, Update] = {}
        for plan in plans:
            if plan.album and plan.changes:
                album = lib.get_album(plan.album.id)
                assert album
                assign(album, plan.changes)
                album.store(inherit=False)
            updates |= {each.track.id: each for each in plan.updates if _is_due(each)}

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
        record = Record.of_file(tags, update.write.recorded_genres, stamp)
        new = update.new._replace(record=record).as_written()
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


def _needs_storing(plan: AlbumPlan) -> bool:
    return bool(plan.changes) or any(map(_is_due, plan.updates))


def _is_due(update: Update) -> bool:
    is_changed = update.new != update.old or update.is_written
    return is_changed or bool(_album_copies(update.track))


def _album_copies(track: Track) -> set[str]:
    """beets copies an album's fields to its tracks, where they would go stale."""
    return track.fields.keys() & ALBUM_FIELDS if track.album_id else set()

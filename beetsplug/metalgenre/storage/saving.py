"""Changing tracks: first the database, then the files.

In that order a kill at any moment leaves at worst a value that is stored but not
written, which the next writing run completes.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from beets import plugins

from beetsplug.metalgenre.interrupts import uninterrupted
from beetsplug.metalgenre.storage.reconcile import before_writing, is_unwritten, record
from beetsplug.metalgenre.storage.tag_file import (
    FileError,
    TagFile,
    check_writable,
    is_linked,
    read_file,
    write_file,
)
from beetsplug.metalgenre.storage.tags import BLANK, Tags, assign
from beetsplug.metalgenre.tagging import albums
from metalcore_model.errors import MetalgenreError

if TYPE_CHECKING:
    from beets.library import Item, Library

    from beetsplug.metalgenre.context import Context

# The tags that a track should have, from those it has and its file, if that was read.
Revision = Callable[[Tags, "Item", "TagFile | None"], Tags]


@dataclass
class Change:
    """One track's revision and, once saved, how it went."""

    item: Item
    revise: Revision
    read_file: bool = False  # even if nothing seems to change
    old: Tags = BLANK
    new: Tags = BLANK
    file: TagFile | None = None
    writes: bool = False
    is_linked: bool = False  # so that the file was left alone
    error: str = ""

    @property
    def path(self) -> str:
        return os.fsdecode(self.item.path)


@dataclass(frozen=True)
class Saver:
    context: Context
    write: bool
    pretend: bool = False
    only_cleans: bool = False  # writes no file that is free of the plugin's traces

    def save(self, changes: Sequence[Change]) -> None:
        """Make the changes, and note in each how it went."""
        lib = self.context.lib
        due = [change for change in changes if self._is_due(change)]
        if self.pretend:
            for change in due:
                self._inspect(change)
                self._revise(change)
            return
        with self._lock() if due and self.write else nullcontext():
            for change in due:
                self._inspect(change)
            with _all_or_nothing(lib):
                self._store([change for change in due if not change.error])
                album_ids = {change.item.album_id for change in changes}
                albums.refresh(lib, self.context.taxonomy, album_ids)
            self._write([change for change in due if change.writes])

    def _is_due(self, change: Change) -> bool:
        item = change.item
        change.old = Tags.of_item(item)
        change.new = change.revise(change.old, item, None)
        changes = change.new != change.old
        if self.write and is_unwritten(item, change.new) and not self._spares(change):
            change.read_file = True
        if changes and (self.write or change.new.genre_edit != change.old.genre_edit):
            change.read_file = True
        return changes or change.read_file

    def _spares(self, change: Change) -> bool:
        """Whether the file is one that others share, and so stays as it is."""
        if not self.context.settings.write_linked:
            change.is_linked = is_linked(change.path, self.context.lib.directory)
        return change.is_linked

    def _inspect(self, change: Change) -> None:
        if change.read_file:
            try:
                change.file = read_file(change.path)
            except FileError as error:
                if self.write:
                    change.error = str(error)

    def _store(self, changes: list[Change]) -> None:
        # A run takes hours, and the user may have edited these since it began.
        ids = [change.item.id for change in changes]
        current = {item.id: item for item in albums.fetch_items(self.context.lib, ids)}
        for change in changes:
            if (item := current.get(change.item.id)) is None:
                change.new = change.old
                continue
            change.item, genres = item, item.genres
            self._revise(change)
            if not change.error:
                item.store()
                if item.genres != genres and change.old.genre_edit.added:
                    _follow_in_album(item, genres)

    def _revise(self, change: Change) -> None:
        item, file = change.item, change.file
        if file:
            before_writing(item, file.tags)
        old = change.old = Tags.of_item(item)
        new = change.new = change.revise(old, item, file)
        if file and self._should_write(change, file.tags):
            try:
                check_writable(file)
            except FileError as error:
                change.error = str(error)
                return
            change.writes = True
        genres = new.genre_edit.replacing(old.genre_edit, item.genres)
        assign(item, {**new.changes_from(old), "genres": genres})

    def _should_write(self, change: Change, in_file: Tags) -> bool:
        if self.only_cleans and not (in_file.source or in_file.genre_edit.added):
            return False
        return self.write and change.new != in_file and not self._spares(change)

    def _write(self, changes: list[Change]) -> None:
        written: list[Item] = []
        try:
            for change in changes:
                try:
                    self._write_one(change)
                    written.append(change.item)
                except FileError as error:
                    change.error = f"{error}; the next writing run will try again"
        finally:
            with _all_or_nothing(self.context.lib):
                for item in written:
                    item.store()

    def _write_one(self, change: Change) -> None:
        item, file = change.item, change.file
        assert file
        with self.context.analyser.retagging(change.path):
            genres = change.new.genre_edit.replacing(file.tags.genre_edit, file.genres)
            if file.joins_lists and genres and genres != file.genres:
                genres = ["; ".join(genres)]
            write_file(file, change.new, genres)
            record(item, change.new)
            # If another program edited the file, `beet update` must still notice.
            was_current = item.mtime >= int(file.status.st_mtime)
            item.mtime = item.current_mtime() if was_current else 0
            plugins.send("after_write", item=item, path=item.path)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """Two runs take turns at the files, a few tracks at a time."""
        from filelock import FileLock

        path = self.context.folder / "write.lock"
        try:
            held = FileLock(path).acquire()
        except OSError as error:
            raise MetalgenreError(f"cannot lock {path}: {error.strerror}") from error
        with held:
            yield


def _follow_in_album(item: Item, old_genres: list[str]) -> None:
    """beets copies a first track's genres to its album, ours among them."""
    album = item.get_album()
    if album and album.genres == old_genres:
        album.genres = item.genres
        album.store(inherit=False)


@contextmanager
def _all_or_nothing(lib: Library) -> Iterator[None]:
    """beets commits even after an error, and a subgenre stored without its source
    would pass for the user's."""
    with uninterrupted(), lib.transaction() as tx:
        try:
            yield
        except BaseException:
            with suppress(sqlite3.Error):  # SQLite may have rolled back already
                tx.query("ROLLBACK")
            raise

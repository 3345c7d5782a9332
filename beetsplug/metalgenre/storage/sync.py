"""Keeping our fields right while beets itself reads and writes files."""

from __future__ import annotations

import functools
import os
from typing import TYPE_CHECKING, Any

from beets import config
from beets.library import Item

from beetsplug.metalgenre import settings
from beetsplug.metalgenre.storage.genre_edit import SEPARATOR, entries
from beetsplug.metalgenre.storage.reconcile import (
    after_reading,
    before_writing,
    is_unwritten,
    record,
    recorded,
)
from beetsplug.metalgenre.storage.tag_file import FileError, is_linked, read_file
from beetsplug.metalgenre.storage.tags import BLANK, FIELDS, Tags, assign

if TYPE_CHECKING:
    from beets.library import Library

# Each album that beets has read again, and the database's revision at that time.
_reread_albums: dict[int, int] = {}
# What beets is about to put into each file, until it reports success.
_being_written: dict[bytes, Tags] = {}


def watch_reads() -> None:
    """Reconcile whenever beets reads a file, as on import and in `beet update`.

    beets has no event for that, and on its own it would blank every value that
    is not in the file yet.
    """
    read = Item.read
    if getattr(read, "reconciles", False):
        return

    @functools.wraps(read)
    def read_and_reconcile(item: Item, *args: Any, **kwargs: Any) -> None:
        in_database = Tags.of_item(item)
        read(item, *args, **kwargs)
        after_reading(item, in_database)
        if item.id and item.album_id:
            _reread_albums[item.album_id] = item.db.revision

    read_and_reconcile.reconciles = True  # type: ignore[attr-defined]
    Item.read = read_and_reconcile  # type: ignore[method-assign, assignment]


def before_write(item: Item, path: bytes, tags: dict[str, Any]) -> None:
    """Give beets' write our changed tags only: no blanks, and no stale values."""
    for field in FIELDS:
        tags.pop(field, None)
    if Tags.of_item(item) == BLANK and not recorded(item):
        return
    file = os.fsdecode(path)
    try:
        in_file = read_file(file).tags
    except FileError:
        return  # beets is about to fail too, and will say why
    genres = item.genres
    is_own_file = path == item.path
    if is_own_file:
        if _must_stay_in_database(item, file):
            edit = Tags.of_item(item).genre_edit
            _replace_genres(tags, genres, in_file.genre_edit.replacing(edit, genres))
            return
        before_writing(item, in_file)
    ours = Tags.of_item(item).settled()
    assign(item, ours.fields())
    tags.update(ours.changes_from(in_file))
    as_one_value = ours.genre_edit.added and _saves_as_id3v23(file)
    # beets would join them with slashes, which nothing can split again safely.
    joined = [SEPARATOR.join(item.genres)] if as_one_value else item.genres
    _replace_genres(tags, genres, joined)
    if is_own_file:
        _being_written[path] = ours


def after_write(item: Item, path: bytes) -> None:
    written = _being_written.pop(path, None)
    if written is not None:
        record(item, written)


def restore_flattened_genres(lib: Library) -> None:
    """Give tracks their own genres back after `beet update`.

    It copies an album's first genres to every track. Those that we added would
    then pass for the user's on the other tracks, and the user's would be gone.
    """
    while _reread_albums:
        album_id, revision = _reread_albums.popitem()
        if revision == lib.revision:  # nothing was stored, as under --pretend
            continue
        items = list(lib.items(f"album_id:{album_id}"))
        if len(items) < 2 or any(item.genres != items[0].genres for item in items):
            continue
        if any(Tags.of_item(item).genre_edit.added for item in items):
            with lib.transaction():
                for item in items:
                    _take_genres_from_file(item)


def _take_genres_from_file(item: Item) -> None:
    try:
        file = read_file(os.fsdecode(item.path))
    except FileError:
        return
    genres = Tags.of_item(item).genre_edit.replacing(file.tags.genre_edit, file.genres)
    if entries(genres) != item.genres:
        assign(item, {"genres": entries(genres)})
        item.store()


def _must_stay_in_database(item: Item, file: str) -> bool:
    library = os.fsencode(config["directory"].as_filename())  # an item may have none
    return (
        is_unwritten(item, Tags.of_item(item))
        and is_linked(file, library)
        and not settings.switch("write_linked")
    )


def _replace_genres(tags: dict[str, Any], old: list[str], new: list[str]) -> None:
    # Another plugin, such as zero, may have set them; then its choice stands.
    if tags.get("genres") == old:
        tags["genres"] = new


def _saves_as_id3v23(file: str) -> bool:
    return file.lower().endswith(".mp3") and config["id3v23"].get(bool)

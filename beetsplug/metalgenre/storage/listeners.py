"""Sending our tags along when beets itself writes a file."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from beetsplug.metalgenre import database
from beetsplug.metalgenre.storage.albums import first_genres, written_genres
from beetsplug.metalgenre.storage.files.tag_file import FileError, read_file
from beetsplug.metalgenre.storage.genres import NO_EDIT, entries, genre_key, short_hash
from beetsplug.metalgenre.storage.stored import IMPORT_SOURCE, Record, Stored, assign
from beetsplug.metalgenre.storage.tags import FIELDS

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.storage.files.tag_file import TagFile

# The record of each file that beets is writing, until it reports success.
_being_written: dict[bytes, Record] = {}


def before_write(item: Item, path: bytes, tags: dict[str, Any]) -> None:
    """Add to beets' `tags` those of ours that the file lacks."""
    if tags.keys() == {*FIELDS, "genres"}:
        return  # a write of our own
    for field in FIELDS:  # zero hands beets all of an item's fields
        tags.pop(field, None)
    old = Stored.of_item(item)
    if not (old.tags.owner or old.genres.is_ours or any(old.record)):
        return
    if item.get(IMPORT_SOURCE, with_album=False) == short_hash(os.fsdecode(path)):
        if tags.get("genres") == list(old.genre_values):
            tags["genres"] = list(entries(old.genres.own))
        return
    try:
        file = read_file(os.fsdecode(path))
    except FileError:
        return  # beets is about to fail too, and will say why

    new = _caught_up(item, old, file)
    # beets writes the database's genres, so the file needs the database's record.
    edit = new.genres.edit if new.genres.is_ours else NO_EDIT
    written = new.tags._replace(genre_edit=edit)
    tags.update(written.changes_from(file.tags))
    if path == item.path:
        assign(item, new.changes_from(old))
        _being_written[path] = Record.of_file(written, new.genres)


def after_write(item: Item, path: bytes) -> None:
    """Record that the file is up to date."""
    if (record := _being_written.pop(path, None)) is not None:
        old = Stored.of_item(item)
        assign(item, old._replace(record=record).in_step().changes_from(old))


def _caught_up(item: Item, row: Stored, file: TagFile) -> Stored:
    """Tell a genre that was just typed from one that `beet update` has spread."""
    genres = row.genres
    if genres.is_ours or genres.edit.replaced == genres.values or not item.album_id:
        return row.caught_up(file)
    tracks = database.read_tracks(item.db, "album_id", [item.album_id])
    rows = [Stored.of_track(track) for track in tracks]
    written = written_genres(rows)
    is_typed = any(t.id == item.id and t.genres != genres.values for t in tracks)
    if is_typed and genre_key(genres.values) in written:
        row = row.with_genres(genres.as_users())
    row = row.caught_up(file, written)
    # The user's new genres end the record, unless the album's own genres are in it.
    is_stale = row.genres.edit.is_change and not row.genres.is_ours
    if is_stale and rows and entries(row.genres.edit.replaced) != first_genres(rows):
        return row.with_genres(row.genres.as_users())
    return row

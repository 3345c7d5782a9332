"""Sending our tags along when beets itself writes a file."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from beets import config

from beetsplug.metalgenre import database, settings
from beetsplug.metalgenre.storage.albums import rows_of
from beetsplug.metalgenre.storage.file_state import look_at
from beetsplug.metalgenre.storage.files.tag_file import is_linked
from beetsplug.metalgenre.storage.genres import (
    NO_EDIT,
    Genres,
    Values,
    caseless,
    entries,
    names_in,
    short_hash,
)
from beetsplug.metalgenre.storage.reconciling import NO_ALBUM, AlbumTag, reconcile
from beetsplug.metalgenre.storage.stored import IMPORT_SOURCE, Record, Stored, assign
from beetsplug.metalgenre.storage.tags import FIELDS
from metalcore_model.analysis import stamp_of

if TYPE_CHECKING:
    from beets.library import Item, Library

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
    if not (old.tags.owner or old.genres.edit != NO_EDIT or any(old.record)):
        return
    if not (file := look_at(os.fsdecode(path)).content):
        return  # beets is about to fail too, and will say why

    new = _reconciled(item, old, file)
    is_off_limits = _is_off_limits(item, file)
    # beets writes the database's genres, so the file needs the database's record.
    genres = new.genres if new.genres.is_ours else Genres(new.genre_values)
    if is_off_limits:
        genres = genres.restored()
    elif file.format == "mp3" and _joins_lists(is_copy=path != item.path):
        genres = _with_one_name_of_ours(genres)
    if tags.get("genres") == list(old.genre_values):
        tags["genres"] = list(entries(genres.values))
    if path == item.path:
        assign(item, new.changes_from(old))
    if not is_off_limits:
        written = new.tags._replace(genre_edit=genres.edit)
        tags.update(written.changes_from(file.tags))
        _being_written[path] = Record.of_file(written, genres)


def after_write(item: Item, path: bytes) -> None:
    """Record that the file is up to date."""
    if (record := _being_written.pop(path, None)) and path == item.path:
        old = Stored.of_item(item)
        record = record._replace(stamp=stamp_of(path).decode()).to_be_read_again()
        assign(item, old._replace(record=record).as_written().changes_from(old))


def _is_off_limits(item: Item, file: TagFile) -> bool:
    """Whether `undo` could not take our tags out of this file again."""
    if item.get(IMPORT_SOURCE, with_album=False) == short_hash(file.path):
        return True
    if file.tags.owner or file.tags.genre_edit.is_change:
        return False
    may_be_seeding = not settings.read_option("write_linked")
    return may_be_seeding and is_linked(file.path, database.music_folder(item.db))


def _joins_lists(*, is_copy: bool) -> bool:
    """Whether beets will save an MP3 as ID3v2.3, and join its genres with slashes."""
    of_convert = config["convert"]["id3v23"]
    if is_copy and of_convert.exists() and isinstance(of_convert.get(), bool):
        return of_convert.get(bool)
    return config["id3v23"].get(bool)


def _with_one_name_of_ours(genres: Genres) -> Genres:
    if not genres.is_ours:
        return genres
    own = set(map(caseless, genres.own))
    is_added_to = own and own <= set(map(caseless, genres.values[: len(own)]))
    return genres.rewritten(genres.values[: 1 + (len(own) if is_added_to else 0)])


def _reconciled(item: Item, row: Stored, file: TagFile) -> Stored:
    """Take in what happened to the stored genres, and then what was just typed."""
    if not row.genres.is_edited:
        return reconcile(row, file)
    tracks = database.read_tracks(item.db, "id", [item.id], with_fields=False)
    stored = tracks[0].genres if tracks else row.genre_values
    album = _album_of(item)
    # Nothing shows any more whether an earlier edit was typed, so it removes no name.
    earlier = (
        album if stored == row.genre_values else album._replace(spread=names_in(stored))
    )
    new = reconcile(row._replace(genre_values=stored), file, earlier)
    typed = Genres(row.genre_values, new.genres.edit).after_edit(is_deliberate=True)
    is_spread = row.genre_values == stored and row.genres.names == album.spread
    # The file is about to agree with the row.
    if row.genres.is_replaced and typed.edit.added.isdisjoint(typed.names):
        typed = typed if is_spread else typed.as_users()
    return new.with_genres(typed)


def _album_of(item: Item) -> AlbumTag:
    albums = database.read_albums(item.db, [item.album_id]).values()
    return next((_album_tag(item.db, a.id, a.genres) for a in albums), NO_ALBUM)


@lru_cache(maxsize=1)  # as it was before beets wrote the first of its tracks
def _album_tag(lib: Library, album_id: int, genres: Values) -> AlbumTag:
    tracks = database.read_tracks(lib, "album_id", [album_id])
    found = {track.id: look_at(track.path).content for track in tracks}
    files = {id_: file for id_, file in found.items() if file}
    return AlbumTag.of(genres, rows_of(tracks), files)

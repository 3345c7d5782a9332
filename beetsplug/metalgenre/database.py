"""All SQL on beets' tables.

Building a beets `Item` costs many times as much as reading its row, so work on a
whole library uses plain rows, and builds items only for the tracks that change.
"""

from __future__ import annotations

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from beets.dbcore.pathutils import normalize_path_for_db
from beets.dbcore.query import InQuery
from beets.dbcore.types import MULTI_VALUE_DSV

if TYPE_CHECKING:
    from beets.library import Item, Library

    from metalcore_model.vocabulary import Credit

# SQLite limits the parameters of a statement.
VALUES_PER_QUERY = 500

_TRACK_COLUMNS = """id, album_id, path, genres, albumartists,
    IFNULL(style, ''), IFNULL(title, ''),
    IFNULL(artist, ''), IFNULL(albumartist, ''), IFNULL(album, ''), IFNULL(comp, 0),
    COALESCE(NULLIF(original_year, 0), year, 0), IFNULL(length, 0),
    IFNULL(mb_artistid, ''), IFNULL(mb_albumartistid, ''), IFNULL(mb_trackid, ''),
    IFNULL(original_year, 0), IFNULL(artist_sort, ''), IFNULL(albumartist_sort, '')"""


class Track(NamedTuple):
    """A row of beets' items. `fields` holds the plugin's own, as they are stored."""

    id: int
    album_id: int | None
    path: str
    genres: tuple[str, ...]
    fields: dict[str, Any]
    style: str = ""
    title: str = ""
    artist: str = ""
    albumartist: str = ""
    album: str = ""
    comp: bool = False
    year: int = 0  # of the original release, where that is known
    length: float = 0.0
    mb_artistid: str = ""
    mb_albumartistid: str = ""
    mb_trackid: str = ""
    original_year: int = 0  # if there is none, `year` may be a reissue's
    artist_sort: str = ""
    albumartist_sort: str = ""
    albumartists: tuple[str, ...] = ()

    def sort_name(self, band: str) -> str:
        return self.albumartist_sort if band == self.albumartist else self.artist_sort

    @property
    def album_key(self) -> int:
        """What the tracks of one album share. A singleton is an album of its own."""
        return self.album_id or -self.id

    @property
    def credit(self) -> Credit:
        from metalcore_model.vocabulary import Credit

        folder = self.path.rpartition(os.sep)[0]
        return Credit(
            self.artist,
            self.albumartist,
            self.album,
            folder,
            bool(self.comp),
            self.mb_artistid,
            self.mb_albumartistid,
            self.album_id,
        )


class AlbumRow(NamedTuple):
    """A row of beets' albums, with the plugin's own `fields`."""

    id: int
    genres: tuple[str, ...]
    fields: dict[str, Any]


def check_tables(lib: Library) -> None:
    """Raise an error if beets' tables lack a column that our SQL relies on."""
    with lib.transaction() as tx:
        for columns, table in (
            (f"{_TRACK_COLUMNS}, disc, track", "items"),
            ("id, genres", "albums"),
            ("entity_id, key, value", "item_attributes"),
            ("entity_id, key, value", "album_attributes"),
        ):
            tx.query(f"SELECT {columns} FROM {table} LIMIT 0")


def read_tracks(
    lib: Library,
    column: str = "id",
    among: Iterable[Any] | None = None,
    *,
    with_fields: bool = True,
) -> list[Track]:
    """Read every track, or those whose `column` is `among` values, album by album."""
    tracks = []
    for where, values in _selections(column, among):
        with lib.transaction() as tx:
            rows = tx.query(
                f"SELECT {_TRACK_COLUMNS} FROM items WHERE {where}"
                " ORDER BY album_id, disc, track, id",
                values,
            )
            fields = _our_fields(lib, "item", where, values) if with_fields else {}
        tracks += [
            Track._make(
                (
                    track,
                    album,
                    _absolute(lib, path),
                    _split(genres),
                    fields.get(track, {}),
                    *rest,
                    _split(artists),
                )
            )
            for track, album, path, genres, artists, *rest in rows
        ]
    return tracks


def read_albums(lib: Library, ids: Iterable[int | None] | None) -> dict[int, AlbumRow]:
    """Read these albums, or all of them, by id."""
    albums = {}
    for where, values in _selections("id", ids):
        with lib.transaction() as tx:
            rows = tx.query(f"SELECT id, genres FROM albums WHERE {where}", values)
            fields = _our_fields(lib, "album", where, values)
        for album, genres in rows:
            albums[album] = AlbumRow(album, _split(genres), fields.get(album, {}))
    return albums


def tracks_on(lib: Library, album_keys: Iterable[int]) -> list[Track]:
    """Read the tracks that have one of these values of `Track.album_key`."""
    keys = sorted(set(album_keys))
    singletons = read_tracks(lib, "id", [-key for key in keys if key < 0])
    on_albums = read_tracks(lib, "album_id", [key for key in keys if key > 0])
    return on_albums + [track for track in singletons if track.album_id is None]


def by_album(tracks: Iterable[Track]) -> dict[int, list[Track]]:
    """Group tracks by their `album_key`."""
    albums = defaultdict(list)
    for track in tracks:
        albums[track.album_key].append(track)
    return albums


def sample_tracks(lib: Library, most: int = 1000) -> list[Track]:
    """Take the middle track of up to `most` albums, a singleton counting as one.

    Albums are ranked by a hash of their id, so new ones displace few of the sample.
    """
    with lib.transaction() as tx:
        rows = tx.query(
            "SELECT group_concat(id) FROM items GROUP BY IFNULL(album_id, -id)"
            " ORDER BY IFNULL(album_id, id) * 2654435761 % 4294967296, min(id)"
            " LIMIT ?",
            (most,),
        )
    albums = (sorted(map(int, row[0].split(","))) for row in rows)
    return read_tracks(lib, "id", [ids[len(ids) // 2] for ids in albums])


def with_whole_albums(lib: Library, tracks: Iterable[Track]) -> list[Track]:
    """Read the tracks and the rest of their albums, as they are stored now."""
    return tracks_on(lib, (track.album_key for track in tracks))


def tracks_at(lib: Library, paths: Iterable[bytes]) -> list[Track]:
    with lib.music_dir_context():
        stored = {
            form for path in paths for form in (path, normalize_path_for_db(path))
        }
    return read_tracks(lib, "path", stored)


def select_tracks(
    lib: Library, query: Sequence[str], *, albums: bool = False
) -> list[Track]:
    """Read the tracks that match a query, or those of the albums that do."""
    if albums:
        return read_tracks(lib, "album_id", [each.id for each in lib.albums(query)])
    return read_tracks(lib, "id", [it.id for it in lib.items(query)] if query else None)


def fetch_items(lib: Library, ids: Iterable[int | None]) -> Iterator[Item]:
    for chunk in _chunks(ids):
        yield from lib.items(InQuery("id", chunk))


def credits(lib: Library) -> list[tuple[str, str, int]]:
    """List each artist and album artist: its name, its id, and a `Track.album_key`."""
    with lib.transaction() as tx:
        rows = tx.query(
            "SELECT DISTINCT artist, mb_artistid, albumartist, mb_albumartistid,"
            " IFNULL(album_id, -id) FROM items"
        )
    return [
        (row[name] or "", row[name + 1] or "", row[4])
        for row in rows
        for name in (0, 2)
    ]


def any_track_has(lib: Library, key: str, value: str) -> bool:
    with lib.transaction() as tx:
        statement = "SELECT 1 FROM item_attributes WHERE key = ? AND value = ? LIMIT 1"
        return bool(tx.query(statement, (key, value)))


def outside_changes(lib: Library) -> int:
    """Give a number that changes whenever another process stores something."""
    with lib.transaction() as tx:
        return tx.query("PRAGMA data_version")[0][0]


def flexible_field_names(lib: Library) -> set[str]:
    with lib.transaction() as tx:
        rows = tx.query(
            "SELECT key FROM item_attributes UNION SELECT key FROM album_attributes"
        )
    return {row[0] for row in rows}


def flexible_values(
    lib: Library, keys: Sequence[str], table: str = "item"
) -> list[Any]:
    """List each different value that items, or albums, have in these fields."""
    with lib.transaction() as tx:
        statement = f"SELECT DISTINCT value FROM {table}_attributes WHERE key IN"
        return [row[0] for row in tx.query(f"{statement} ({_slots(keys)})", keys)]


def subgenres(lib: Library) -> dict[int, str]:
    """Give the stored subgenre of each track that has one, by id."""
    with lib.transaction() as tx:
        rows = tx.query(
            "SELECT entity_id, value FROM item_attributes WHERE key = 'subgenre'"
        )
    return {track: str(value) for track, value in rows if value}


def having_clause(
    keys: Sequence[str], values: Sequence[Any], table: str, *, albums: bool
) -> tuple[str, list[Any]]:
    """Select tracks or `albums` by whether those of `table` have a value in `keys`."""
    ids = (
        f"SELECT entity_id FROM {table}_attributes"
        f" WHERE key IN ({_slots(keys)}) AND value IN ({_slots(values)})"
    )
    if albums and table == "item":
        ids = f"SELECT album_id FROM items WHERE album_id IS NOT NULL AND id IN ({ids})"
    of_track = "items.id" if table == "item" else "IFNULL(items.album_id, 0)"
    return f"{'albums.id' if albums else of_track} IN ({ids})", [*keys, *values]


class FiledAlbum(NamedTuple):
    subgenre: str
    is_metal: bool
    bases: list[str]  # what decided its tracks' verdicts


def judged_albums(lib: Library, album_artist: str) -> list[FiledAlbum]:
    """List an artist's albums that have been judged, the first added first."""
    of_album = (
        "SELECT value FROM album_attributes WHERE entity_id = albums.id AND key ="
    )
    of_tracks = (
        "SELECT group_concat(DISTINCT value) FROM item_attributes WHERE entity_id IN"
        " (SELECT id FROM items WHERE album_id = albums.id) AND key ="
    )
    with lib.transaction() as tx:
        rows = tx.query(
            f"SELECT ({of_album} 'album_subgenre'),"
            f" ({of_album} 'album_subgenre_status'),"
            f" ({of_tracks} 'subgenre_basis') FROM albums WHERE albumartist = ?"
            " ORDER BY id",
            (album_artist,),
        )
    return [
        FiledAlbum(name or "", bool(name or status), bases.split(",") if bases else [])
        for name, status, bases in rows
        if name or status or bases
    ]


@contextmanager
def all_or_nothing(lib: Library) -> Iterator[None]:
    """Keep other writers out, and roll back on an error, where beets would commit."""
    with lib.transaction() as tx:
        tx.mutate("BEGIN IMMEDIATE")
        try:
            yield
        except BaseException:
            with suppress(sqlite3.Error):  # SQLite may have rolled back already
                tx.query("ROLLBACK")
            raise


def _our_fields(
    lib: Library, kind: str, where: str, values: Sequence[Any]
) -> dict[int, dict[str, Any]]:
    owners = (
        f"AND entity_id IN (SELECT id FROM {kind}s WHERE {where})" if values else ""
    )
    with lib.transaction() as tx:
        rows = tx.query(
            f"SELECT entity_id, lower(key), IFNULL(value, '') FROM {kind}_attributes"
            f" WHERE (key LIKE 'subgenre%' OR key LIKE 'album_subgenre%') {owners}",
            values,
        )
    fields: dict[int, dict[str, Any]] = defaultdict(dict)
    for owner, key, value in rows:
        fields[owner][key] = value
    return fields


def _selections(
    column: str, among: Iterable[Any] | None
) -> list[tuple[str, Sequence[Any]]]:
    if among is None:
        return [("1", ())]
    return [(f"{column} IN ({_slots(chunk)})", chunk) for chunk in _chunks(among)]


def _chunks(values: Iterable[Any]) -> Iterator[list[Any]]:
    known = [value for value in values if value is not None]
    for start in range(0, len(known), VALUES_PER_QUERY):
        yield known[start : start + VALUES_PER_QUERY]


def music_folder(lib: Library) -> Path:
    """beets 2.14 gives it as bytes, and later releases as a `Path`."""
    return Path(os.fsdecode(lib.directory))


def is_in_music_folder(item: Item, lib: Library) -> bool:
    return item.filepath.is_relative_to(music_folder(lib))


def _slots(values: Sequence[Any]) -> str:
    return ",".join("?" * len(values))


@lru_cache(maxsize=4096)
def _split(values: str | None) -> tuple[str, ...]:
    return tuple(MULTI_VALUE_DSV.from_sql(values))


def _absolute(lib: Library, stored: bytes | str | None) -> str:
    """beets stores a path inside its directory as a relative one, with slashes."""
    path = os.fsdecode(stored or "").replace("/", os.sep)
    # A `Path` would cost more than the rest of the row.
    return os.path.join(os.fsdecode(lib.directory), path)  # noqa: PTH118

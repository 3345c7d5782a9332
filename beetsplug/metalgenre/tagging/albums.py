"""Which tracks belong together, and each album's own subgenre."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from beets.dbcore.query import InQuery

from metalcore_model.vocabulary import artist_key

if TYPE_CHECKING:
    from beets.library import Album, Item, Library

    from metalcore_model.vocabulary import Taxonomy

FIELD = "album_subgenre"
# The value that we last stored. Any other is the user's.
RECORD = "album_subgenre_record"
IDS_PER_QUERY = 500
# What follows is a guest: "Band & Guest" is Band.
GUESTS = re.compile(r"[,;]|\s(?:[&+/]|and|with)\s", re.IGNORECASE)


def fetch_items(lib: Library, ids: Iterable[int | None]) -> Iterator[Item]:
    for chunk in _chunks(ids):
        yield from lib.items(InQuery("id", chunk))


def with_album_mates(lib: Library, items: Sequence[Item]) -> list[list[Item]]:
    """The tracks by album, each album complete. A singleton stands alone."""
    selected = {item.id for item in items}
    album_ids = {item.album_id for item in items}
    mates = [track for track, _, _ in _tracks(lib, album_ids) if track not in selected]
    groups: dict[object, list[Item]] = defaultdict(list)
    for item in (*items, *fetch_items(lib, mates)):
        groups[item.album_id or ("singleton", item.id)].append(item)
    return list(groups.values())


def is_one_work(tracks: Sequence[Item]) -> bool:
    """Whether an album is one artist's: no compilation, split or loose folder."""
    if len(tracks) < 2 or any(track.comp or not track.album for track in tracks):
        return False
    bands = {artist_key(GUESTS.split(track.artist)[0]) for track in tracks}
    return len(bands - {""}) <= 1


def refresh(lib: Library, taxonomy: Taxonomy, album_ids: Iterable[int | None]) -> None:
    """Bring `album_subgenre` in line with the albums' tracks."""
    subgenres: dict[int | None, list[str]] = defaultdict(list)
    for _, album_id, subgenre in _tracks(lib, set(album_ids)):
        subgenres[album_id].append(subgenre or "")
    with lib.transaction():
        for chunk in _chunks(subgenres):
            for album in lib.albums(InQuery("id", chunk)):
                names = subgenres[album.id]
                _store(album, _prevailing(names, taxonomy, majority=album.comp))


def _prevailing(names: list[str], taxonomy: Taxonomy, *, majority: bool) -> str:
    """The commonest subgenre, if half the album has one (or, for `majority`, it)."""
    counts = Counter(taxonomy.normalise(name.split(";")[0]) for name in names if name)
    if not counts:
        return ""
    commonest = max(sorted(counts), key=counts.__getitem__)
    support = counts[commonest] if majority else counts.total()
    return commonest if 2 * support >= len(names) else ""


def _store(album: Album, name: str) -> None:
    current, ours = album.get(FIELD) or "", album.get(RECORD) or ""
    if current not in ("", ours) or current == ours == name:
        return
    for field in (FIELD, RECORD):
        if name:
            album[field] = name
        elif field in album:
            del album[field]
    album.store(inherit=False)


def _tracks(
    lib: Library, album_ids: Iterable[int | None]
) -> Iterator[tuple[int, int, str | None]]:
    """Id, album id and subgenre of each track, without the cost of building items."""
    for chunk in _chunks(album_ids):
        with lib.transaction() as tx:
            rows = tx.query(
                "SELECT items.id, album_id, value FROM items LEFT JOIN item_attributes "
                "ON entity_id = items.id AND key = 'subgenre' "
                f"WHERE album_id IN ({','.join('?' * len(chunk))})",
                chunk,
            )
        yield from map(tuple, rows)


def _chunks(ids: Iterable[int | None]) -> Iterator[list[int]]:
    known = [each for each in ids if each is not None]
    for start in range(0, len(known), IDS_PER_QUERY):
        yield known[start : start + IDS_PER_QUERY]

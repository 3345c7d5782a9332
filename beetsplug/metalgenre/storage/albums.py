"""What the database holds of the plugin's for an album. Nothing here does any I/O."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from beetsplug.metalgenre.storage.genres import GenreEdit, Genres
from beetsplug.metalgenre.storage.tags import Tags

if TYPE_CHECKING:
    from beetsplug.metalgenre.database import AlbumRow, Track
    from metalcore_model.vocabulary import Taxonomy

ALBUM_FIELDS = ALBUM_SUBGENRE, ALBUM_RECORD, ALBUM_STATUS, ALBUM_GENRE_EDIT = (
    "album_subgenre",
    "album_subgenre_record",  # what we last stored; any other name is the user's
    "album_subgenre_status",
    "album_subgenre_genre_edit",
)


def users_album_subgenre(album: AlbumRow | None, tracks: Sequence[Track]) -> str:
    """The `album_subgenre` that the user set, on the album or on one of its tracks."""
    for fields in (album.fields, *(t.fields for t in tracks)) if album else ():
        name = fields.get(ALBUM_SUBGENRE)
        if name and name != fields.get(ALBUM_RECORD):
            return name
    return ""


def prevailing_subgenre(
    tracks: Sequence[Tags], taxonomy: Taxonomy, *, needs_majority: bool
) -> str:
    """The commonest subgenre, if half the tracks have one, or on request that one."""
    names = [tags.subgenre.partition(";")[0] for tags in tracks if tags.subgenre]
    counts: Counter[str] = Counter()
    for name, count in Counter(names).items():
        counts[taxonomy.normalise(name)] += count
    if not counts:
        return ""
    commonest = max(sorted(counts), key=counts.__getitem__)
    support = counts[commonest] if needs_majority else counts.total()
    return commonest if 2 * support >= len(tracks) else ""


def album_genres(album: AlbumRow, tracks: Sequence[Track]) -> Genres:
    """The album's genres, with their record.

    Before we first saw the album, beets may have given it a track's, ours among them.
    """
    recorded = Genres(album.genres, GenreEdit.parse(album.fields.get(ALBUM_GENRE_EDIT)))
    if recorded.edit.added or ALBUM_STATUS in album.fields:
        return recorded
    return copied_genres(album.genres, tracks) or recorded


def copied_genres(values: tuple[str, ...], tracks: Sequence[Track]) -> Genres | None:
    """The genres of the first track that has these values."""
    for track in tracks:
        if track.genres == values:
            return Genres(values, Tags.of_row(track.fields).genre_edit)
    return None

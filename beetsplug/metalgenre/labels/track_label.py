"""The one definition of a track's label: what the user said that it is."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre.database import by_album, read_albums
from beetsplug.metalgenre.storage.albums import (
    Rows,
    label_names,
    reconcile_album,
    rows_of,
)
from beetsplug.metalgenre.storage.file_state import Files
from metalcore_model.vocabulary import Reading, read_genres, read_labels

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import AlbumRow, Track
    from beetsplug.metalgenre.storage.stored import Stored
    from metalcore_model.vocabulary import Taxonomy


class Label(NamedTuple):
    """The user's word on a track, without anything that the plugin put there.

    `subgenre` is empty for "never tag this", and None if the user has said nothing.
    It `is_bare` if it came in the file without a source, as another program leaves it.
    """

    subgenre: str | None
    genres: tuple[str, ...]
    is_bare: bool = False

    @classmethod
    def of(cls, stored: Stored) -> Label:
        tags = stored.tags
        if not tags.is_users:
            return cls(None, stored.genres.own)
        is_bare = not tags.source and bool(stored.record.label)
        return cls(tags.subgenre, stored.genres.own, is_bare)

    def names(self, taxonomy: Taxonomy) -> tuple[str, ...] | None:
        """Name the subgenres in `subgenre`. There are none if it is not metal."""
        return None if self.subgenre is None else label_names(self.subgenre, taxonomy)

    def as_evidence(self, taxonomy: Taxonomy) -> Reading | None:
        """Read `subgenre`. Another program's "Folk" leaves open whether it is metal."""
        if (names := self.names(taxonomy)) is None:
            return None
        if (
            names
            and self.is_bare
            and not read_genres([self.subgenre or ""], taxonomy).metal
        ):
            return Reading(None, names, names)
        return Reading(bool(names), names, names)

    def reading(self, taxonomy: Taxonomy) -> Reading:
        """Read the subgenre, or else the genre tag."""
        if self.subgenre:
            return read_labels([self.subgenre], taxonomy)
        genres = read_genres(self.genres, taxonomy)
        return Reading(False) if self.subgenre == "" and not genres.metal else genres


def current_rows(
    context: Context,
    album: AlbumRow | None,
    tracks: Sequence[Track],
    due: Container[int | None] = (),
) -> Rows:
    """Read an album's rows, with the news in its files. Those `due` are all checked."""
    stored = rows_of(tracks)
    news = Files(context, {}).with_news(tracks, stored, due)
    return reconcile_album(album, tracks, stored, news, context.taxonomy)


def labels_of(context: Context, tracks: Sequence[Track]) -> list[Label]:
    """Give each track's label."""
    albums = read_albums(context.lib, {track.album_id for track in tracks})
    rows: Rows = {}
    for key, on_album in by_album(tracks).items():
        rows |= current_rows(context, albums.get(key), on_album)
    return [Label.of(rows[track.id]) for track in tracks]

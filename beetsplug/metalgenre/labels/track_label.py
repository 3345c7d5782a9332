"""The one definition of a track's label: what the user said that it is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre.database import read_albums
from beetsplug.metalgenre.storage.albums import users_album_subgenre
from beetsplug.metalgenre.storage.reconcile import Stored
from metalcore_model.vocabulary import Reading, read_genres, read_labels

if TYPE_CHECKING:
    from beets.library import Library

    from beetsplug.metalgenre.database import AlbumRow, Track
    from metalcore_model.vocabulary import Taxonomy


class Label(NamedTuple):
    """The user's word on a track, without anything that the plugin put there.

    `subgenre` is the track's own or else its album's, as typed. It is empty for
    "never tag this", and None if the user has said nothing.
    """

    subgenre: str | None
    genres: tuple[str, ...]

    @classmethod
    def of(cls, stored: Stored, album_subgenre: str = "") -> Label:
        tags = stored.tags
        subgenre = tags.subgenre if tags.is_users else album_subgenre or None
        return cls(subgenre, stored.genres.own)

    def names(self, taxonomy: Taxonomy) -> tuple[str, ...] | None:
        """The subgenres in `subgenre`. There are none if it is not metal."""
        if not self.subgenre:
            return None if self.subgenre is None else ()
        reading = read_labels([self.subgenre], taxonomy)
        return reading.named or (() if reading.metal is False else None)

    def reading(self, taxonomy: Taxonomy) -> Reading:
        """What the subgenre says, or else the genre tag."""
        if self.subgenre:
            return read_labels([self.subgenre], taxonomy)
        genres = read_genres(self.genres, taxonomy)
        return Reading(False) if self.subgenre == "" and not genres.metal else genres


def labels_of(lib: Library, tracks: Sequence[Track]) -> list[Label]:
    albums = read_albums(lib, {track.album_id for track in tracks})
    subgenres = album_labels(albums, tracks)
    return [Label.of(Stored.of_track(t), subgenres.get(t.album_id, "")) for t in tracks]


def album_labels(
    albums: Mapping[int, AlbumRow], tracks: Sequence[Track]
) -> dict[int | None, str]:
    """The `album_subgenre` that the user gave each of the tracks' albums, by id."""
    by_album = defaultdict(list)
    for track in tracks:
        by_album[track.album_id].append(track)
    return {
        album: users_album_subgenre(albums.get(album), mates)
        for album, mates in by_album.items()
        if album
    }

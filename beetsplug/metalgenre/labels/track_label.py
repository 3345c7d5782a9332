"""The one definition of a track's label: what the user said that it is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre.database import by_album, read_albums
from beetsplug.metalgenre.queries import load_taxonomy
from beetsplug.metalgenre.storage.albums import catch_up, label_names
from metalcore_model.vocabulary import Reading, read_genres, read_labels

if TYPE_CHECKING:
    from beets.library import Library

    from beetsplug.metalgenre.database import Track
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


def labels_of(lib: Library, tracks: Sequence[Track]) -> list[Label]:
    """Give each track's label, from the database alone."""
    albums = read_albums(lib, {track.album_id for track in tracks})
    taxonomy = load_taxonomy()
    rows: dict[int, Stored] = {}
    for key, on_album in by_album(tracks).items():
        rows |= catch_up(albums.get(key), on_album, {}, taxonomy)
    return [Label.of(rows[track.id]) for track in tracks]

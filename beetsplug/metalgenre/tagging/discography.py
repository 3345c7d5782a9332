"""Gathering, for some tracks, all that the library has by their bands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre import database
from metalcore_model.vocabulary import artist_key, bands_of

if TYPE_CHECKING:
    from beets.library import Library

    from beetsplug.metalgenre.database import AlbumRow, Track
    from metalcore_model.vocabulary import Band

# For more tracks than this, reading the whole library is quicker than searching it.
MAX_SOUGHT = 5000


class Release(NamedTuple):
    """One band's tracks on one album, or a track that stands alone."""

    band: Band
    tracks: list[Track]

    @property
    def year(self) -> int:
        return self.tracks[0].year

    @property
    def title(self) -> str:
        return self.tracks[0].album


class Discography(NamedTuple):
    """A band's releases by year, and the albums that hold them."""

    releases: list[Release]
    albums: dict[int, AlbumRow]

    @property
    def tracks(self) -> list[Track]:
        return [track for release in self.releases for track in release.tracks]


class Discographies:
    """Finds bands in a library. An import keeps one, and so searches it only once."""

    def __init__(self, lib: Library) -> None:
        self._lib = lib

    def of_library(self, tracks: Sequence[Track]) -> list[Discography]:
        """Every band's, from all the library's tracks."""
        return _by_band(tracks, database.read_albums(self._lib, None))

    def of(self, tracks: Sequence[Track]) -> list[Discography]:
        """Those of the tracks' bands, in order of name, as they are stored now."""
        if len(tracks) > MAX_SOUGHT:
            found = self.of_library(database.read_tracks(self._lib))
        else:
            related = self._related(database.with_album_mates(self._lib, tracks))
            albums = database.read_albums(self._lib, {t.album_id for t in related})
            found = _by_band(related, albums)
        wanted = {track.id for track in tracks}
        return [each for each in found if any(t.id in wanted for t in each.tracks)]

    @cached_property
    def _index(self) -> _Index:
        return _Index(database.credits(self._lib))

    def _related(self, tracks: Sequence[Track]) -> list[Track]:
        """The albums and singletons that credit these tracks' bands, and a few more."""
        self._index.add(
            (name, artist_id, t.album_id, None if t.album_id else t.id)
            for t in tracks
            for name, artist_id in (
                (t.artist, t.mb_artistid),
                (t.albumartist, t.mb_albumartistid),
            )
        )
        bands = {band for band in bands_of([t.credit for t in tracks]) if band.is_real}
        places = self._index.find(bands)
        places |= {(t.album_id, None if t.album_id else t.id) for t in tracks}
        on_albums = database.read_tracks(self._lib, "album_id", {a for a, _ in places})
        alone = database.read_tracks(self._lib, "id", {t for _, t in places})
        return on_albums + [track for track in alone if track.album_id is None]


_Place = tuple[int | None, int | None]  # an album's id, or a singleton's


class _Index:
    """Where each artist is credited, by folded name and by MusicBrainz id."""

    def __init__(
        self, credits: Iterable[tuple[str, str, int | None, int | None]]
    ) -> None:
        self._places: dict[str, set[_Place]] = defaultdict(set)
        self._synonyms: dict[str, set[str]] = defaultdict(set)
        self._keys: dict[str, str] = {}
        self.add(credits)

    def add(self, credits: Iterable[tuple[str, str, int | None, int | None]]) -> None:
        for name, artist_id, album, singleton in credits:
            if (key := self._keys.get(name)) is None:
                key = self._keys[name] = artist_key(name)
            self._places[key].add((album, singleton))
            if artist_id:
                self._places[artist_id].add((album, singleton))
                self._synonyms[key].add(artist_id)
                self._synonyms[artist_id].add(key)

    def find(self, bands: Iterable[Band]) -> set[_Place]:
        keys = {key for band in bands for key in (band.key, artist_key(band.name))}
        for _ in range(2):  # from a name to its ids, and on to their other names
            keys |= {other for key in keys for other in self._synonyms.get(key, ())}
        return {place for key in keys - {""} for place in self._places.get(key, ())}


def _by_band(tracks: Sequence[Track], albums: dict[int, AlbumRow]) -> list[Discography]:
    bands: dict[Hashable, dict[Hashable, Release]] = defaultdict(dict)
    for track, band in zip(tracks, bands_of([t.credit for t in tracks]), strict=True):
        # Tracks of no album, or of nobody's compilation, say nothing of each other.
        is_alone = not track.album or (track.comp and not band.is_real)
        album = (track.id,) if is_alone else track.album_id or track.album
        releases = bands[band.key if band.is_real else (band.key, album)]
        if album not in releases:
            releases[album] = Release(band, [])
        releases[album].tracks.append(track)

    found = []
    for releases in bands.values():
        in_order = sorted(
            releases.values(), key=lambda r: (r.year, r.title, r.tracks[0].id)
        )
        ids = dict.fromkeys(release.tracks[0].album_id or 0 for release in in_order)
        found.append(Discography(in_order, {i: albums[i] for i in ids if i in albums}))
    return sorted(found, key=lambda each: each.releases[0].band.name.casefold())

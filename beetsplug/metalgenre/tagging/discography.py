"""Gathering, for some tracks, all that the library has by their bands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre import database
from metalcore_model.vocabulary import (
    artist_key,
    bands_of,
    is_placeholder,
    is_various,
    musicbrainz_id,
)

if TYPE_CHECKING:
    from beets.library import Library

    from beetsplug.metalgenre.database import AlbumRow, Track
    from metalcore_model.vocabulary import Band

# For more tracks than this, reading the whole library is quicker than searching it.
MAX_SOUGHT = 5000
MUSICBRAINZ_ID_LENGTH = 36


class Release(NamedTuple):
    """One band's tracks under one title, or a track that stands alone.

    beets may hold it as several albums: its discs, its editions, or the parts of an
    import.
    """

    band: Band
    tracks: list[Track]

    @property
    def year(self) -> int:
        return next((track.year for track in self.tracks if track.year), 0)

    @property
    def recorded(self) -> int:
        """The year, or 0 on a compilation, whose songs may be of any age."""
        return 0 if self.tracks[0].comp else self.year

    @property
    def title(self) -> str:
        return self.tracks[0].album


class Discography(NamedTuple):
    """A band's releases by year, and the albums that hold them.

    `album_mates` are the other bands' tracks on those albums. It `has_namesake` if the
    library has its name under another MusicBrainz id.
    """

    releases: list[Release]
    albums: dict[int, AlbumRow]
    album_mates: list[Track]
    names: list[str]
    has_namesake: bool

    @property
    def tracks(self) -> list[Track]:
        return [track for release in self.releases for track in release.tracks]


class Discographies:
    """Finds bands in a library. An import keeps one, and so searches it only once."""

    def __init__(self, lib: Library) -> None:
        self._lib = lib

    def of_library(self, tracks: Sequence[Track]) -> list[Discography]:
        """Every band's, from all the library's tracks."""
        return by_band(tracks, database.read_albums(self._lib, None))

    def of(self, tracks: Sequence[Track]) -> list[Discography]:
        """Those of the tracks' bands, in order of name, as they are stored now."""
        if len(tracks) > MAX_SOUGHT:
            found = self.of_library(database.read_tracks(self._lib))
        else:
            related = self._related(database.with_whole_albums(self._lib, tracks))
            albums = database.read_albums(self._lib, {t.album_id for t in related})
            found = by_band(related, albums)
        wanted = {track.id for track in tracks}
        return [each for each in found if any(t.id in wanted for t in each.tracks)]

    @cached_property
    def _index(self) -> _CreditIndex:
        return _CreditIndex(database.credits(self._lib))

    def _related(self, tracks: Sequence[Track]) -> list[Track]:
        """The albums and singletons that credit these tracks' bands, and a few more."""
        self._index.add((t.artist, t.mb_artistid, t.album_key) for t in tracks)
        self._index.add(
            (t.albumartist, t.mb_albumartistid, t.album_key) for t in tracks
        )
        bands = {band for band in bands_of([t.credit for t in tracks]) if band.is_real}
        album_keys = self._index.find(bands) | {track.album_key for track in tracks}
        return database.tracks_on(self._lib, album_keys)


class _CreditIndex:
    """The albums on which each artist is credited, by folded name and by id."""

    def __init__(self, credits: Iterable[tuple[str, str, int]]) -> None:
        self._albums: dict[str, set[int]] = defaultdict(set)
        self._synonyms: dict[str, set[str]] = defaultdict(set)
        self._keys: dict[str, str] = {}
        self.add(credits)

    def add(self, credits: Iterable[tuple[str, str, int]]) -> None:
        for name, artist_ids, album in credits:
            if (key := self._keys.get(name)) is None:
                key = self._keys[name] = artist_key(name)
            self._albums[key].add(album)
            # A joint credit has several ids, and belongs to the first.
            if artist_id := artist_ids.strip().lower()[:MUSICBRAINZ_ID_LENGTH]:
                self._albums[artist_id].add(album)
                self._synonyms[key].add(artist_id)
                self._synonyms[artist_id].add(key)

    def find(self, bands: Iterable[Band]) -> set[int]:
        keys = {key for band in bands for key in (band.key, artist_key(band.name))}
        for _ in range(2):  # from a name to its ids, and on to their other names
            keys |= {other for key in keys for other in self._synonyms.get(key, ())}
        return {album for key in keys - {""} for album in self._albums.get(key, ())}


def releases_of(tracks: Sequence[Track]) -> list[Release]:
    """The tracks, which come album by album, as releases in order of year."""
    parts: dict[tuple[Band, int], list[Track]] = defaultdict(list)
    for track, band in zip(tracks, bands_of([t.credit for t in tracks]), strict=True):
        # Tracks of no album, or of nobody's compilation, say nothing of each other.
        is_sampler = not band.is_real and (track.comp or is_various(band.name))
        is_alone = is_sampler or not track.album
        parts[band, -track.id if is_alone else track.album_key].append(track)

    releases: dict[Hashable, Release] = {}
    for part in sorted((Release(b, on) for (b, _), on in parts.items()), key=_order):
        if (release := releases.setdefault(_identity(part), part)) is not part:
            release.tracks.extend(part.tracks)
    return list(releases.values())


def by_band(tracks: Sequence[Track], albums: dict[int, AlbumRow]) -> list[Discography]:
    """Sort tracks, which come album by album, into discographies in order of name."""
    bands: dict[Hashable, list[Release]] = defaultdict(list)
    ids = defaultdict(set)
    for release in releases_of(tracks):
        band = release.band
        bands[band.key if band.is_real else release.tracks[0].id].append(release)
        if musicbrainz_id(band.key):
            ids[artist_key(band.name)].add(band.key)

    by_album = database.by_album(tracks)
    found = []
    for releases in bands.values():
        own = {t.id: t.album_id for release in releases for t in release.tracks}
        rows = {a: albums[a] for a in own.values() if a and a in albums}
        mates = [t for album in rows for t in by_album[album] if t.id not in own]
        names = list(dict.fromkeys(release.band.name for release in releases))
        has_namesake = any(len(ids.get(artist_key(name), ())) > 1 for name in names)
        found.append(Discography(releases, rows, mates, names, has_namesake))
    return sorted(found, key=lambda each: each.releases[0].band.name.casefold())


def _order(part: Release) -> tuple[object, ...]:
    """The band's sample goes by this, so it owes nothing to the order of imports."""
    first = part.tracks[0]
    return part.year, part.title, first.title, first.length, first.id


def _identity(part: Release) -> Hashable:
    """What the parts of one release share."""
    first, is_real = part.tracks[0], part.band.is_real
    is_named = not is_placeholder(part.title)
    if is_named and (is_real or not (first.album_id or first.comp)):
        return part.band.key, part.title.casefold(), part.year
    return first.id

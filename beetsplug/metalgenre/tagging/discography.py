"""Gathering, for some tracks, all that the library has by their bands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre import database
from metalcore_model.vocabulary import (
    Band,
    artist_key,
    bands_of,
    is_placeholder,
    is_various,
    musicbrainz_id,
)

if TYPE_CHECKING:
    from beets.library import Library

    from beetsplug.metalgenre.database import AlbumRow, Track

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
    """A band's releases by year, and the albums that hold them, with all their tracks.

    It `has_namesake` if the library has its name under another MusicBrainz id.
    """

    releases: list[Release]
    albums: list[tuple[AlbumRow | None, list[Track]]]
    names: list[str]
    has_namesake: bool

    @property
    def tracks(self) -> list[Track]:
        return [track for release in self.releases for track in release.tracks]


class Discographies:
    """Finds bands in a library. An import keeps one, and so searches it only once."""

    def __init__(self, lib: Library) -> None:
        self._lib = lib
        # By an artist's folded name or id: its albums, and its ids or names.
        self._albums: dict[str, set[int]] = defaultdict(set)
        self._synonyms: dict[str, set[str]] = defaultdict(set)

    def of_library(self, tracks: Sequence[Track]) -> list[Discography]:
        """Give every band's discography, from all the library's tracks."""
        return by_band(tracks, database.read_albums(self._lib, None))

    def of(self, tracks: Sequence[Track]) -> list[Discography]:
        """Give those of the tracks' bands, by name, as they are stored now."""
        if len(tracks) > MAX_SOUGHT:
            found = self.of_library(database.read_tracks(self._lib))
        else:
            related = self._related(database.with_whole_albums(self._lib, tracks))
            albums = database.read_albums(self._lib, {t.album_id for t in related})
            found = by_band(related, albums)
        wanted = {track.id for track in tracks}
        return [each for each in found if any(t.id in wanted for t in each.tracks)]

    def _related(self, tracks: Sequence[Track]) -> list[Track]:
        """The albums and singletons that credit these tracks' bands, and a few more."""
        credits = [] if self._albums else [*database.credits(self._lib)]
        credits += [(t.artist, t.mb_artistid, t.album_key) for t in tracks]
        credits += [(t.albumartist, t.mb_albumartistid, t.album_key) for t in tracks]
        folded = cache(artist_key)
        for name, artist_ids, album in credits:
            self._albums[key := folded(name)].add(album)
            # A joint credit has several ids, and belongs to the first.
            if artist_id := artist_ids.strip().lower()[:MUSICBRAINZ_ID_LENGTH]:
                self._albums[artist_id].add(album)
                self._synonyms[key].add(artist_id)
                self._synonyms[artist_id].add(key)

        bands = {band for band in bands_of([t.credit for t in tracks]) if band.is_real}
        keys = {key for band in bands for key in (band.key, folded(band.name))}
        for _ in range(2):  # from a name to its ids, and on to their other names
            keys |= {other for key in keys for other in self._synonyms[key]}
        albums = {album for key in keys - {""} for album in self._albums[key]}
        return database.tracks_on(self._lib, albums | {t.album_key for t in tracks})


def releases_of(tracks: Sequence[Track]) -> list[Release]:
    """Group tracks, which come album by album, into releases in order of year."""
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
        keys = {track.album_key for release in releases for track in release.tracks}
        on_albums = [(albums.get(key), by_album[key]) for key in keys]
        names = list(dict.fromkeys(release.band.name for release in releases))
        has_namesake = any(len(ids.get(artist_key(name), ())) > 1 for name in names)
        found.append(Discography(releases, on_albums, names, has_namesake))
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

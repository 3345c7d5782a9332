"""What the database and the band tables say of a release, as evidence for a verdict."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from beetsplug.metalgenre import database
from beetsplug.metalgenre.labels.track_label import Label, current_rows
from beetsplug.metalgenre.settings import table_path
from beetsplug.metalgenre.tagging.discography import Discography, Release, by_band
from metalcore_model.verdicts import AlbumEvidence, TrackEvidence
from metalcore_model.vocabulary import Reading, TableRows, load_band_table, read_tags

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.storage.stored import Stored
    from metalcore_model.model import Scores


class Evidence:
    """Gathers all the evidence but the sound."""

    def __init__(self, context: Context, tables: Sequence[str]) -> None:
        self._context, self._has_warned = context, False
        self._tables = [
            load_band_table(table_path(name), context.taxonomy) for name in tables
        ]

    def on_track(self, track: Track, stored: Stored) -> TrackEvidence:
        """Read a track's genre tag, and its label or else its last verdict."""
        taxonomy, label = self._context.taxonomy, Label.of(stored)
        genres = Reading(metal=None)
        if self._context.settings.use_genres:
            genres = read_tags(label.genres, track.style, taxonomy)
        last = stored.tags.subgenre if stored.status else None
        return TrackEvidence(track.length, genres, label.as_evidence(taxonomy), last)

    def on_album(
        self,
        release: Release,
        band: Discography,
        tracks: Iterable[TrackEvidence],
        scores: Scores | None = None,
    ) -> AlbumEvidence:
        listed = self.listed(release, band)
        return AlbumEvidence(list(tracks), scores, release.recorded, listed)

    def listed(self, release: Release, band: Discography) -> TableRows:
        """Look a release up in the band tables, by any of its band's names."""
        first, year = release.tracks[0], release.recorded
        listed = TableRows.find(
            self._tables if release.band.is_real else (),
            [*dict.fromkeys([release.band.name, *band.names])],
            release.title,
            year,
            is_original_year=bool(first.original_year),
            mbid=release.band.key,
            members=first.albumartists,
            sort_name=first.sort_name(release.band.name),
        )
        return listed._replace(has_namesake=True) if band.has_namesake else listed

    def on_library(self) -> Iterator[list[AlbumEvidence]]:
        """Give each band's albums in a sample of the library, by one track each."""
        for band in by_band(database.sample_tracks(self._context.lib), {}):
            yield [
                self.on_album(release, band, [self.on_track(t, row)])
                for release in band.releases
                for t in release.tracks[:1]
                for row in current_rows(self._context, None, [t]).values()
            ]

    def warn_of_lost_rows(self) -> None:
        """Warn, once, of the tables' rows that cannot be used."""

        def names() -> Iterator[str]:
            for track in database.read_tracks(self._context.lib, with_fields=False):
                yield from (track.artist, track.albumartist, track.album)

        for table in () if self._has_warned else self._tables:
            for message in table.warnings(names()):
                self._context.warn(message)
        self._has_warned = True

"""Print your own labels as a band table, in the fewest rows.

Keep the file as a backup, share it, or send it in for the shipped table. Listed
under `bands`, it gives these albums the same subgenres in any library.

  beet metalgenre labels > my-labels.csv
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from beetsplug.metalgenre.cli import terminal
from beetsplug.metalgenre.database import select_tracks
from beetsplug.metalgenre.labels.exporting import LabelledAlbum, fewest_rows
from beetsplug.metalgenre.labels.track_label import labels_of
from beetsplug.metalgenre.tagging.discography import Discographies, Release
from metalcore_model.formats import counted, listed
from metalcore_model.verdicts import AlbumEvidence, TrackEvidence
from metalcore_model.vocabulary import Reading, musicbrainz_id, write_band_table

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context

MAX_NAMED = 5


def add_options(parser: ArgumentParser) -> None:
    """It has none."""


def run(context: Context, args: Namespace) -> None:
    tracks = select_tracks(context.lib, args.query)
    said = (it.as_evidence(context.taxonomy) for it in labels_of(context, tracks))
    labels = {
        track.id: label
        for track, label in zip(tracks, said, strict=True)
        if label and label.metal is not None
    }
    table, left_out = [], []
    for band in Discographies(context.lib).of([t for t in tracks if t.id in labels]):
        albums = [_as_album(release, labels) for release in band.releases]
        artist = band.releases[-1].band
        rows = fewest_rows(albums) if artist.is_real else []
        mbid = musicbrainz_id(artist.key)
        table += [(artist.name, *row[:3], mbid) for row in rows]
        covered = {album for row in rows for album in row.covers}
        left_out += [
            track
            for release, album in zip(band.releases, albums, strict=True)
            for track in release.tracks
            if track.id in labels
            and not (album in covered and labels[track.id].named == album.label)
        ]
    terminal.configure_stdout(encoding="utf-8")
    write_band_table(table, sys.stdout)
    if left_out:
        names = listed([terminal.track_name(track) for track in left_out[:MAX_NAMED]])
        terminal.warn(
            f"left out {counted(len(left_out), 'track')} that no row can hold, as a row"
            f" is for a whole album by a named band; among them: {names}"
        )


def _as_album(release: Release, labels: dict[int, Reading]) -> LabelledAlbum:
    tracks = [TrackEvidence(label=labels.get(track.id)) for track in release.tracks]
    label = AlbumEvidence(tracks).label
    return LabelledAlbum(
        release.title, release.recorded, label.named if label else None
    )

"""Choosing from the stored rows what `review` asks about, and in what order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre.storage.albums import is_real_part, music_of
from beetsplug.metalgenre.storage.stored import DOUBT, STATUS, Stored
from beetsplug.metalgenre.tagging.discography import releases_of
from metalcore_model.verdicts import Status

if TYPE_CHECKING:
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.tagging.discography import Release


class OpenAlbum(NamedTuple):
    """A release, with only the tracks that have no label of the user's."""

    release: Release
    in_doubt: int  # tracks, or 0 if that is under half of its metal
    kind: Hashable  # albums with other verdicts or genres may be of other eras
    confidence: float


def open_albums(
    tracks: Sequence[Track], unsaved: Mapping[int, Stored], *, only_doubts: bool
) -> list[OpenAlbum]:
    """Find the releases that are mostly in doubt, or all that are mostly metal.

    `unsaved` has, by id, verdicts that count instead of the stored ones.
    """
    if only_doubts:
        keys = {t.album_key for t in tracks if t.id in unsaved or _is_doubted(t)}
        tracks = [track for track in tracks if track.album_key in keys]
    albums = []
    for release in releases_of(tracks):
        rows = {
            track.id: unsaved.get(track.id) or Stored.of_track(track).with_status()
            for track in release.tracks
        }
        asked = [t for t in release.tracks if rows[t.id].status is not Status.KEPT]
        music = music_of(rows[track.id] for track in asked)
        metal = [row for row in music if row.status is not Status.NOT_METAL]
        in_doubt = _in_doubt(metal) if is_real_part(len(metal), len(music)) else None
        if in_doubt or (in_doubt == 0 and not only_doubts):
            genres = Stored.of_track(asked[0]).genres.own
            kind = metal[0].tags.subgenre, genres, bool(in_doubt)
            confidence = fmean(row.tags.confidence for row in metal)
            open_album = OpenAlbum(
                release._replace(tracks=asked), in_doubt, kind, confidence
            )
            albums.append(open_album)
    return albums


def _in_doubt(metal: Sequence[Stored]) -> int:
    doubts = sum(bool(row.doubt) or row.status is Status.UNSURE for row in metal)
    return doubts if 2 * doubts >= len(metal) else 0


def questions(albums: Iterable[OpenAlbum]) -> list[list[Release]]:
    """Group a band's like albums for one answer, with most wrong tracks first."""
    groups: dict[Hashable, list[OpenAlbum]] = defaultdict(list)
    for album in albums:
        band, tracks = album.release
        groups[band if band.is_real else tracks[0].id, album.kind].append(album)

    def size(group: list[OpenAlbum]) -> tuple[float, int]:
        tracks = sum(len(album.release.tracks) for album in group)
        return sum(each.in_doubt * (1 - each.confidence) for each in group), tracks

    ranked = sorted(groups.values(), key=size, reverse=True)
    return [[album.release for album in group] for group in ranked]


def _is_doubted(track: Track) -> bool:
    """Tell from the raw fields, which spares parsing the rows of a whole library."""
    return DOUBT in track.fields or track.fields.get(STATUS) == Status.UNSURE

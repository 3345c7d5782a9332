"""What labels, band tables and genre tags state about an album, and how reliably."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.verdicts.verdict import Basis, Source
from metalcore_model.vocabulary import HEAVY_METAL, Reading, TableRows

if TYPE_CHECKING:
    from metalcore_model.verdicts.constants import Constants
    from metalcore_model.verdicts.evidence import AlbumEvidence

Names = tuple[str, ...]

NEVER_TAG = Reading(metal=False)
# A release with fewer tracks and less running time is a single.
ALBUM_TRACKS, ALBUM_SECONDS = 3, 20 * 60
MAX_ROWS_SHOWN = 4


class Statement(NamedTuple):
    """What one source says of a track.

    `rows` are rival lists of subgenres, each with a weight. Often there is just one,
    and a plain "Metal" has none. `other_music` is the share that speaks against metal.
    `gate_error` is the log odds by which the gate missed an album labelled as metal.
    """

    source: Source
    fact: str
    reliability: float
    rows: Mapping[Names, float]
    other_music: float = 0
    is_ordered: bool = True
    gate_error: float = 0

    @property
    def names(self) -> Names:
        return tuple(dict.fromkeys(name for row in self.rows for name in row))

    @property
    def is_vague(self) -> bool:
        """Whether it is the "Heavy Metal" that shops and lastgenre put on all metal."""
        return self.source.basis is Basis.GENRE_TAG and self.names == (HEAVY_METAL,)


def odds(chance: float) -> float:
    return chance / (1 - chance)


def statements_on(
    album: AlbumEvidence,
    genres: Reading,
    band: Sequence[AlbumEvidence],
    constants: Constants,
) -> list[Statement]:
    """Gather the statements on a track with these `genres`, the most trusted last.

    `band` holds the band's other albums.
    """
    tag = _of_genres(genres, Source.GENRE_TAG, "", constants.usual)
    if labelled := _labelled_album(album, band):
        label = _of_label(labelled, album, constants)
        # The user has seen this very tag, and chosen otherwise.
        is_overruled = labelled is album or labelled.genres == genres
        return [tag, label] if tag and not is_overruled else [label]
    if album.listed.rows:
        return [*filter(None, [tag]), _of_table(album.listed, constants)]
    if tag and (tag.rows or tag.other_music):
        return [tag]
    tagged = (other for other in band if other.genres.named or other.genres.other_music)
    if nearest := _nearest(album, tagged):
        where = ", on another album"
        far = _of_genres(nearest.genres, Source.BAND_GENRES, where, constants.doubtful)
        return [*filter(None, [far, tag])]
    return [*filter(None, [tag])]


def binding_label(
    album: AlbumEvidence, band: Sequence[AlbumEvidence]
) -> Reading | None:
    """The label that settles an album's unlabelled tracks, whatever they sound like.

    It is an exported one, or "never tag" on half of the album or most of the band.
    """
    if album.label:
        return album.label if album.label in (NEVER_TAG, album.listed.label) else None
    labels = [track.label for each in (album, *band) for track in each.tracks]
    return NEVER_TAG if 2 * labels.count(NEVER_TAG) > len(labels) else None


def _labelled_album(
    album: AlbumEvidence, band: Sequence[AlbumEvidence]
) -> AlbumEvidence | None:
    """The album whose label reaches this one: itself, or the nearest of its era."""
    if album.label and album.label.named:
        return album
    labelled = [each for each in band if each.label and each.label.named]
    if not labelled:
        return None
    full_size = max(map(_size, (album, *band)))
    return _nearest(
        album,
        (e for e in labelled if _size(e) == full_size and _era(e) == _era(album)),
    )


def _size(album: AlbumEvidence) -> int:
    """A release's tracks, as far as they tell a single from an album."""
    seconds = sum(track.seconds for track in album.tracks)
    is_long = ALBUM_SECONDS <= seconds < math.inf
    return ALBUM_TRACKS if is_long else min(len(album.tracks), ALBUM_TRACKS)


def _era(album: AlbumEvidence) -> object:
    """What the albums share that a table lists alike, or that no table lists."""
    return [*album.listed.era], [row.subgenres for row in album.listed.rows]


def _nearest(
    album: AlbumEvidence, others: Iterable[AlbumEvidence]
) -> AlbumEvidence | None:
    def years_apart(other: AlbumEvidence) -> float:
        return abs(album.year - other.year) if album.year and other.year else math.inf

    return min(others, key=years_apart, default=None)


def _of_label(
    labelled: AlbumEvidence, album: AlbumEvidence, constants: Constants
) -> Statement:
    assert labelled.label
    names, sound, is_own = labelled.label.named, labelled.sound, labelled is album
    year = f" of {labelled.year}" if labelled.year else ""
    # A bare word that another program left says which metal, but not that it is metal.
    says_metal = labelled.label.metal or any(row.metal for row in album.listed.rows)
    return Statement(
        Source.ALBUM_LABELS if is_own else Source.BAND_LABELS,
        _spelt(names) + ("" if is_own else f", on another album{year}"),
        constants.sure,
        {names: 1},
        other_music=0 if says_metal else 0.5,
        gate_error=max(0, -sound.metal) if sound and labelled.label.metal else 0,
    )


def _of_genres(
    genres: Reading, source: Source, where: str, reliability: float
) -> Statement | None:
    """Each name of the tag has one vote on whether the track is metal."""
    for_metal = len(genres.named) or bool(genres.metal)
    if not for_metal and genres.metal is not False:
        return None
    # One "Rock" is only the shelf that metal stands on.
    against = genres.other_music + max(genres.vague - 1, 0)
    share = against / (against + for_metal) if for_metal else 1
    fact = _spelt(genres.named) if for_metal else "other music"
    if 0 < share < 1:
        fact += ", beside other music"
    rows = {genres.named: 1} if genres.named else {}
    return Statement(source, fact + where, reliability, rows, share, genres.is_ordered)


def _of_table(listed: TableRows, constants: Constants) -> Statement:
    first = listed.rows[0]
    if first.album or first.mbid:
        reliability = constants.sure
    elif listed.has_namesake or any(row.is_shared_name for row in listed.rows):
        reliability = constants.doubtful
    else:
        length = listed.table_bands / constants.table_bands
        right = odds(constants.usual) / math.sqrt(length)
        reliability = min(right / (1 + right), constants.sure)

    weighed = [(row, 1.0) for row in listed.rows]
    weighed += [(row, constants.earlier_era) for row in listed.earlier]
    rows: dict[Names, float] = defaultdict(float)
    for row, weight in weighed:
        if row.subgenres:
            rows[row.subgenres] += weight
    against = sum(weight for row, weight in weighed if not row.metal)
    said = dict.fromkeys(
        _spelt(row.subgenres) if row.metal else "not metal" for row in listed.rows
    )
    fact = f"{', or '.join([*said][:MAX_ROWS_SHOWN])}, in {first}"
    share = against / sum(weight for _, weight in weighed)
    return Statement(Source.BAND_TABLE, fact, reliability, rows, share)


def _spelt(names: Names) -> str:
    return "; ".join(names) or "metal"

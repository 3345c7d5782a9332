"""What labels, band tables and genre tags state about an album, and how reliably."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from metalcore_model.verdicts.constants import ALBUM_SECONDS, ALBUM_TRACKS, Constants
from metalcore_model.verdicts.evidence import AlbumEvidence
from metalcore_model.verdicts.odds import odds
from metalcore_model.verdicts.pooling import Sound
from metalcore_model.verdicts.verdict import Basis, Source
from metalcore_model.vocabulary import HEAVY_METAL, Reading, TableRows, Taxonomy

Names = tuple[str, ...]

NEVER_TAG = Reading(metal=False)
MAX_ROWS_SHOWN = 4


class Statement(NamedTuple):
    """What one source says of a track.

    `rows` are rival lists of subgenres, each with a weight. Often there is just one,
    and a plain "Metal" has none. `other_music` is the share that speaks against metal.
    `offset` moves the log odds of metal, and unlike `support` it has no limit.
    """

    source: Source
    fact: str
    reliability: float
    rows: Mapping[Names, float]
    other_music: float = 0
    offset: float = 0
    is_ordered: bool = True
    is_by_name: bool = False  # whether nothing but the band's name ties it to the album

    @property
    def names(self) -> Names:
        return tuple(dict.fromkeys(name for row in self.rows for name in row))

    @property
    def is_vague(self) -> bool:
        """Whether it is the "Heavy Metal" that shops and lastgenre put on all metal."""
        return self.source.basis is Basis.GENRE_TAG and self.names == (HEAVY_METAL,)

    @property
    def denies_metal(self) -> bool:
        return self.other_music == 1

    @property
    def support(self) -> float:
        """What it adds to the log odds of being metal."""
        trust, against = odds(self.reliability), self.other_music
        return math.log((1 + trust * (1 - against)) / (1 + trust * against))


class BandEvidence:
    """What a band's albums say of one another, gathered once for them all."""

    def __init__(
        self, albums: Sequence[AlbumEvidence], taxonomy: Taxonomy, constants: Constants
    ) -> None:
        self._taxonomy, self._constants = taxonomy, constants
        self.sounds = {album: album.sound for album in albums if album.sound}
        # Speech and noise have no say in whether a band is to be tagged.
        music = [a for a in albums if a.sound or not (a.scores and len(a.scores.metal))]
        labels = [track.label for album in music for track in album.tracks]
        self._label = NEVER_TAG if 2 * labels.count(NEVER_TAG) > len(labels) else None
        full = max(map(_size, albums), default=0)
        labelled = (album for album in albums if album.label and album.label.named)
        self._labelled = _distinct(a for a in labelled if _size(a, a.label) == full)
        tagged = (a for a in albums if a.genres.named or a.genres.other_music)
        self._tagged = _distinct(tagged)

    def binding_label(self, album: AlbumEvidence) -> Reading | None:
        """Find the label that settles an album's unlabelled tracks, however they sound.

        It is an exported one, or "never tag" on half of the album or most of the band.
        """
        label = album.label or self._label
        return label if label in (NEVER_TAG, album.listed.label) else None

    def statements_on(
        self, album: AlbumEvidence, genres: Reading, sound: Sound | None
    ) -> list[Statement]:
        """Gather what is stated of a track with these `genres`, the surest last."""
        constants = self._constants
        tag = self._of_genres(genres, Source.GENRE_TAG, constants.tag)
        if album.label and album.label.named:
            return [self._of_label(album, album, sound)]
        if other := self._nearest_labelled(album, genres, sound):
            label = self._of_label(other, album, other.sound)
            # The user has seen this very tag, and chosen otherwise.
            return [label] if other.genres == genres else [*tag, label]
        if album.listed.rows:
            return [*tag, _of_table(album.listed, constants)]
        is_telling = any(each.rows or each.other_music for each in tag)
        if is_telling or not (other := _nearest(album, self._tagged)):
            return tag
        return (
            self._of_genres(other.genres, Source.BAND_GENRES, constants.other_tag) + tag
        )

    def _nearest_labelled(
        self, album: AlbumEvidence, genres: Reading, sound: Sound | None
    ) -> AlbumEvidence | None:
        """Find the album whose label reaches this one: of its era, and like it."""
        alike = (a for a in self._labelled if a.era == album.era)
        if genres.metal is False:
            alike = (a for a in alike if a.genres == genres)
        if sound:
            alike = (
                a for a in alike if sound.is_like(a.sound or sound, self._constants)
            )
        return _nearest(album, alike)

    def _of_genres(
        self, genres: Reading, source: Source, reliability: float
    ) -> list[Statement]:
        """Each name of the tag has one vote on whether the track is metal."""
        for_metal = len(genres.named) or bool(genres.metal)
        if not for_metal and genres.metal is not False:
            return []
        # One "Rock" is only the shelf that metal stands on.
        against = genres.other_music + max(genres.vague - 1, 0)
        share = against / (against + for_metal) if for_metal else 1
        names = _without_umbrella(genres.named, self._taxonomy)
        lists = [(name,) for name in names] if genres.is_either else [names]
        fact = ", or ".join(map(_spelt, lists)) if for_metal else "other music"
        fact += ", beside other music" if 0 < share < 1 else ""
        rows = {row: 1.0 for row in lists if row}
        return [Statement(source, fact, reliability, rows, share, 0, genres.is_ordered)]

    def _of_label(
        self, labelled: AlbumEvidence, album: AlbumEvidence, sound: Sound | None
    ) -> Statement:
        assert labelled.label
        names, metal = labelled.label.named, labelled.label.metal
        source, fact = Source.ALBUM_LABELS, _spelt(names)
        if labelled is not album:
            year = f" of {labelled.year}" if labelled.year else ""
            source, fact = Source.BAND_LABELS, f"{fact}, on another album{year}"
        # A bare word from another program says which metal, but not that it is metal.
        against = 0 if metal or any(row.metal for row in album.listed.rows) else 0.5
        # If the gate missed the labelled album, it misses this one by as much.
        missed = max(0, -sound.metal) if sound and metal else 0
        sure = self._constants.sure
        return Statement(source, fact, sure, {names: 1}, against, missed)


def _size(album: AlbumEvidence, label: Reading | None = None) -> int:
    """Count the tracks, or those with a label, up to as many as make an album."""
    tracks = [t for t in album.tracks if label in (None, t.label or album.listed.label)]
    is_long = ALBUM_SECONDS <= sum(track.seconds for track in tracks) < math.inf
    return ALBUM_TRACKS if is_long else min(len(tracks), ALBUM_TRACKS)


def _distinct(albums: Iterable[AlbumEvidence]) -> list[AlbumEvidence]:
    """Keep one of the albums that say the same, so that a huge band stays quick."""
    return list({(a.year, a.era, a.label, a.genres): a for a in albums}.values())


def _nearest(
    album: AlbumEvidence, albums: Iterable[AlbumEvidence]
) -> AlbumEvidence | None:
    def rank(other: AlbumEvidence) -> tuple[float, int, Names]:
        apart = abs(album.year - other.year) if album.year and other.year else math.inf
        return apart, other.year, (other.label or other.genres).named

    return min(albums, key=rank, default=None)


def _without_umbrella(names: Names, taxonomy: Taxonomy) -> Names:
    """Beside a subgenre that is no neighbour of it, "Heavy Metal" means all metal."""
    if all(taxonomy.acceptable(name, HEAVY_METAL) for name in names):
        return names
    return tuple(name for name in names if name != HEAVY_METAL)


def _of_table(listed: TableRows, constants: Constants) -> Statement:
    weighed = [(row, 1.0) for row in listed.rows]
    weighed += [(row, constants.earlier_era) for row in listed.earlier]
    rows: dict[Names, float] = defaultdict(float)
    for row, weight in weighed:
        if row.subgenres:
            rows[row.subgenres] += weight
    against = sum(weight for row, weight in weighed if not row.metal)
    said = [_spelt(row.subgenres) if row.metal else "not metal" for row in listed.rows]
    cited = listed.rows[0]._replace(years="") if listed.rows[1:] else listed.rows[0]
    fact = f"{', or '.join([*dict.fromkeys(said)][:MAX_ROWS_SHOWN])}, in {cited}"
    share = against / sum(weight for _, weight in weighed)
    reliability = _reliability(listed, constants)
    statement = Statement(Source.BAND_TABLE, fact, reliability, rows, share)
    return statement._replace(is_by_name=not listed.is_exact)


def _reliability(listed: TableRows, constants: Constants) -> float:
    if listed.is_exact:
        return constants.sure
    if listed.has_namesake:
        return constants.namesake
    if listed.is_shared:
        return constants.shared_name
    right = odds(constants.table) / math.sqrt(
        listed.table_bands / constants.table_bands
    )
    return min(right / (1 + right), constants.sure)


def _spelt(names: Names) -> str:
    return "; ".join(names) or "metal"

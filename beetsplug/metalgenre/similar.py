"""What sounds most like some tracks, from the cache alone: no audio file is opened."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from beetsplug.metalgenre.database import Track
from metalcore_model.analysis import Analyser
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.formats import counted
from metalcore_model.verdicts import (
    band_similarity,
    mean_point,
    same_recording,
    sound_points,
)
from metalcore_model.vocabulary import Taxonomy, bands_of, is_placeholder, words

LISTED = 20
PER_ARTIST = 2
# Two encodings of a recording differ in length only by their padding.
SAME_LENGTH_SECONDS = 0.5

# What tells one take or edition of a song from another. In brackets that is anything
# but the number of a part: "(Live in Leipzig)", "[2009 Remaster]". A dash also stands
# in titles proper, so there it takes a known word: "- Demo".
_TAKE = re.compile(
    r"(?<=.)[(\[](?!(?:part|pt|vol|volume|act|chapter|disc|cd)(?![a-z])"
    r"|(?:[ivx]+|\d\d?)[)\]])[^()\[\]]{0,100}[)\]]"
    r"|\s[-\u2013\u2014/]\s[^-(\[]{0,40}\b(?:live|demo|rehearsal|session|take|version"
    r"|edit|(?:re)?mix|instrumental|acoustic|unplugged|mono|stereo|single|bonus|explicit"
    r"|re-?(?:master|record|issue)\w*|deluxe|edition)\b.*",
    re.IGNORECASE,
)


class Match(NamedTuple):
    """One track, or an album's analysed tracks. At 1 it sounds just like the seeds."""

    tracks: list[Track]
    similarity: float


def commonest_subgenre(tracks: Sequence[Track], subgenres: Mapping[int, str]) -> str:
    """Name the first subgenre of most of the tracks, or none if most have none."""
    names = Counter(subgenres.get(track.id, "").partition(";")[0] for track in tracks)
    without = names.pop("", 0)
    return max(names, key=names.__getitem__) if names.total() >= max(without, 1) else ""


class SoundIndex:
    """A library's analysed tracks, placed by their sound."""

    def __init__(self, tracks: Sequence[Track], analyser: Analyser) -> None:
        paths = [track.path for track in tracks]
        vectors, found = analyser.cached_vectors(paths, [SHIPPED_ENCODER])
        silent = analyser.analysed(compress(paths, ~found), [SHIPPED_ENCODER])
        self._unanalysed = int(np.count_nonzero(~silent))
        self._gone: set[int] = set()
        self._tracks = list(compress(tracks, found))
        self._bands = list(compress(bands_of([t.credit for t in tracks]), found))
        self._rows = {track.id: row for row, track in enumerate(self._tracks)}
        self._vectors = vectors if found.all() else vectors[found]
        self._points = sound_points(self._vectors)

    def __contains__(self, track_id: int) -> bool:
        return track_id in self._rows

    def notes(self) -> Iterator[str]:
        """What the user should know about the tracks that were left out so far."""
        if self._unanalysed:
            yield (
                f"could not consider {counted(self._unanalysed, 'track')}, not analysed"
                " yet or moved since; `beet metalgenre -p` analyses the library"
            )
        if self._gone:
            yield f"left out {counted(len(self._gone), 'track')} whose file is missing"

    def nearest(
        self,
        seeds: Collection[int],
        *,
        albums: bool = False,
        per_artist: int = PER_ARTIST,
        among: Container[int] | None = None,
    ) -> Iterator[Match]:
        """The other tracks or albums, nearest to the tracks with these ids first.

        Copies and other takes of a seed or of an earlier match are left out, and so
        are missing files. A `per_artist` of 0 sets no limit, and `among` holds the
        ids that may match.
        """
        seed_rows = [self._rows[seed] for seed in seeds if seed in self]
        if not seed_rows:
            return
        is_copy = self._copy_test(seed_rows)
        titles: set[tuple[str, str] | None] = set()
        listed: Counter[str] = Counter()
        for rows, similarity in self._ranking(seed_rows, albums=albums):
            if among is not None and self._tracks[rows[0]].id not in among:
                continue
            band, *others = {self._bands[row] for row in rows}
            counts = per_artist and band.is_real and not others
            if counts and listed[band.key] >= per_artist:
                continue
            title = None if others else self._title(rows[0], album=albums)
            if (title and title in titles) or 2 * sum(map(is_copy, rows)) > len(rows):
                continue
            if playable := self._playable(rows):
                titles.add(title)
                listed[band.key] += bool(counts)
                yield Match(playable, similarity)

    def _playable(self, rows: list[int]) -> list[Track]:
        tracks = [self._tracks[row] for row in rows]
        # Unlike `Path.is_file`, this raises nothing in an unreadable folder.
        self._gone |= {t.id for t in tracks if not os.path.isfile(t.path)}  # noqa: PTH113
        return [track for track in tracks if track.id not in self._gone]

    def nearest_bands(
        self, seeds: Collection[int], subgenres: Mapping[int, str], taxonomy: Taxonomy
    ) -> Iterator[Match]:
        """The other bands, by their sound and their `subgenres`, the nearest first.

        Each comes with its tracks, those that sound nearest first.
        """
        seed_rows = [self._rows[seed] for seed in seeds if seed in self]
        by_band = defaultdict(list)
        for row, band in enumerate(self._bands):
            by_band[band].append(row)
        own, centre = (
            {self._bands[row] for row in seed_rows},
            mean_point(self._points[seed_rows]),
        )
        style = commonest_subgenre([self._tracks[row] for row in seed_rows], subgenres)

        def match(rows: list[int]) -> Match:
            points = self._points[rows]
            tracks = [
                self._tracks[rows[i]]
                for i in np.argsort(-points @ centre, kind="stable")
            ]
            sound, other = (
                float(mean_point(points) @ centre),
                commonest_subgenre(tracks, subgenres),
            )
            return Match(tracks, band_similarity(sound, style, other, taxonomy))

        others = (
            rows for band, rows in by_band.items() if band.is_real and band not in own
        )
        return iter(sorted(map(match, others), key=lambda each: -each.similarity))

    def band_of(self, track: Track) -> str:
        return self._bands[self._rows[track.id]].name

    def _ranking(
        self, seed_rows: list[int], *, albums: bool
    ) -> Iterator[tuple[list[int], float]]:
        """The rows of each track or album, and its similarity, the highest first."""
        points, by_album = self._points, defaultdict(list)
        for row, track in enumerate(self._tracks if albums else ()):
            if track.album_id is not None:
                by_album[track.album_id].append(row)
        if groups := list(by_album.values()):
            points = np.array([mean_point(points[rows]) for rows in groups])
        elif albums:
            return
        similarities = points @ mean_point(self._points[seed_rows])
        for place in np.argsort(-similarities, kind="stable").tolist():
            yield groups[place] if groups else [place], float(similarities[place])

    def _copy_test(self, seed_rows: list[int]) -> Callable[[int], bool]:
        """Tells whether a row is a seed, or the same song by its tags or its sound."""
        seeds = set(seed_rows)
        titles = {self._title(row) for row in seeds} - {None}
        recordings = {self._tracks[row].mb_trackid for row in seeds} - {""}
        lengths = np.array([self._tracks[row].length for row in seed_rows])
        vectors = self._vectors[seed_rows]

        def is_copy(row: int) -> bool:
            track = self._tracks[row]
            if row in seeds or track.mb_trackid in recordings:
                return True
            as_long = abs(lengths - track.length) < SAME_LENGTH_SECONDS
            return self._title(row) in titles or bool(
                same_recording(self._vectors[row], vectors[as_long]).any()
            )

        return is_copy

    def _title(self, row: int, *, album: bool = False) -> tuple[str, str] | None:
        """The band and the title in any take or edition, if the tags give both."""
        track, band = self._tracks[row], self._bands[row]
        title = _TAKE.sub("", track.album if album else track.title)
        if not band.is_real or is_placeholder(title):
            return None
        return band.key, "".join(words(title)) or title

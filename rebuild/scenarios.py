"""What `judge` makes of the corpus's bands, given each kind of evidence.

Each clip is an album of its own, scored by a model that never met its artist. The
corpus has no tags, and its artists are in the shipped table, so tags, table rows and
user labels are simulated from its labels. No real name is ever looked up.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from metalcore_model.evaluation import artist_weights, metrics
from metalcore_model.model import Scores
from metalcore_model.verdicts import (
    AlbumEvidence,
    Policy,
    TrackEvidence,
    Verdict,
    judge,
)
from metalcore_model.vocabulary import HEAVY_METAL, Listing, Reading, Taxonomy
from rebuild.validation import Scored

# What is assumed of a table: how many of its bands have a name of one word, or one
# that is marked as shared, and how many rows put a mere neighbour first.
ONE_WORD, SHARED, WRONG_ROWS = 0.55, 0.1, 0.05
# How many careless genre tags put a mere neighbour first.
WRONG_TAGS = 0.2
# With this much noise, the log odds of metal within an act have a standard deviation of
# 1.3.
ACT_NOISE = 1.8


@dataclass(frozen=True)
class CorpusBand:
    """An artist's clips in one shuffle. The first of `subgenres` is their label."""

    artist: str
    subgenres: tuple[str, ...]
    clips: Sequence[Scores]

    def albums(
        self, track: Callable[[], TrackEvidence] = TrackEvidence
    ) -> list[AlbumEvidence]:
        return [AlbumEvidence([track()], clip) for clip in self.clips]


class BandVerdict(NamedTuple):
    band: CorpusBand
    verdict: Verdict


def bands_in(scored: Scored) -> list[CorpusBand]:
    """One view of each clip, by artist and shuffle."""
    data = scored.data
    keys = list(zip(scored.shuffles.tolist(), data.artists.tolist(), strict=True))
    bands = []
    in_order = sorted(range(len(keys)), key=keys.__getitem__)
    for (_, artist), group in groupby(in_order, keys.__getitem__):
        rows = list({data.clips[row]: row for row in group}.values())
        subgenres = (str(data.labels[rows[0]]), *sorted(data.also[rows[0]]))
        clips = [scored.scores.take(np.array([row])) for row in rows]
        bands.append(CorpusBand(artist, tuple(dict.fromkeys(subgenres)), clips))
    return bands


class BandVerdicts:
    """Verdicts with their bands. In a share, every artist weighs the same."""

    def __init__(self, outcomes: Sequence[BandVerdict], taxonomy: Taxonomy) -> None:
        self.outcomes, self.taxonomy = outcomes, taxonomy
        self.weights = artist_weights(np.array([band.artist for band, _ in outcomes]))

    def share(self, test: Callable[[CorpusBand, Verdict], object]) -> float:
        hits = [bool(test(*outcome)) for outcome in self.outcomes]
        return metrics.weighted_mean(hits, self.weights)

    def is_right(self, band: CorpusBand, name: str | None) -> bool:
        """An artist's further subgenres and narrower names are right too."""
        return any(self.taxonomy.is_within(name or "", each) for each in band.subgenres)

    def tagged(self) -> float:
        return self.share(lambda _, verdict: verdict.subgenre)

    def right(self) -> float:
        return self.share(lambda band, verdict: self.is_right(band, verdict.subgenre))

    def exact(self) -> float:
        return self.share(lambda band, verdict: verdict.subgenre == band.subgenres[0])

    def far(self) -> float:
        """The share that gets a subgenre which is not even a neighbour."""
        return self.share(
            lambda band, verdict: (
                verdict.subgenre
                and not self.is_right(band, verdict.subgenre)
                and not self.taxonomy.acceptable(band.subgenres[0], verdict.subgenre)
            )
        )

    def calibration(self) -> dict[str, float]:
        """Of the verdicts that name a subgenre, their confidence and how they fare."""
        weights = self.weights * [bool(v.subgenre) for _, v in self.outcomes]
        confidence = np.array([v.confidence or 0 for _, v in self.outcomes])
        right = np.array([self.is_right(b, v.subgenre) for b, v in self.outcomes])
        return {
            "mean confidence": metrics.weighted_mean(confidence, weights),
            "right": metrics.weighted_mean(right, weights),
            "calibration error": metrics.calibration_error(confidence, right, weights),
        }

    def alternatives(self) -> tuple[float, float]:
        """How much of what is listed is right, and how often a tagged list has it."""
        lists = [
            (band, [name for name in (v.subgenre, *v.alternatives) if name])
            for band, v in self.outcomes
        ]
        listed = np.array([len(names) for _, names in lists])
        right = np.array([sum(self.is_right(b, n) for n in ns) for b, ns in lists])
        has_label = [band.subgenres[0] in names for band, names in lists]
        tagged = self.weights * [bool(v.subgenre) for _, v in self.outcomes]
        return (
            metrics.weighted_mean(right / np.maximum(listed, 1), self.weights * listed),
            metrics.weighted_mean(has_label, tagged),
        )


class Simulation:
    """Scenarios under one policy. The same calls give the same figures."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.taxonomy = policy.taxonomy
        self.random = Random(0)

    def by_sound(self, bands: Sequence[CorpusBand]) -> BandVerdicts:
        return self._each(bands, lambda band: self._judge(band.albums()))

    def as_one_album(self, bands: Sequence[CorpusBand]) -> BandVerdicts:
        """The corpus knows no albums, so a band's clips stand in for one."""

        def verdicts(band: CorpusBand) -> Iterator[Verdict]:
            tracks = [TrackEvidence()] * len(band.clips)
            return self._judge([AlbumEvidence(tracks, Scores.joined(band.clips))])

        return self._each(bands, verdicts)

    def with_table(self, bands: Sequence[CorpusBand]) -> BandVerdicts:
        def verdicts(band: CorpusBand) -> Iterator[Verdict]:
            names = self._names(band, WRONG_ROWS, extras=self.random.randrange(2))
            draw = self.random.random()
            listing = _listing(names, draw < ONE_WORD, is_shared=draw < SHARED)
            return self._judge(band.albums(), listing)

        return self._each(bands, verdicts)

    def with_crowd_tags(
        self, bands: Sequence[CorpusBand], wrong: float = 0
    ) -> BandVerdicts:
        """Each album has its own list: the label, then up to three related names."""

        def track(band: CorpusBand) -> TrackEvidence:
            names = self._names(band, wrong, extras=self.random.randint(1, 2))
            if self.random.random() < 0.5:
                names = tuple(dict.fromkeys((*names, HEAVY_METAL)))
            return TrackEvidence(genres=Reading(True, names, names))

        return self._each(bands, lambda b: self._judge(b.albums(lambda: track(b))))

    def after_label(
        self, bands: Sequence[CorpusBand], *, never: bool = False
    ) -> BandVerdicts:
        """The user labels each album in turn, and the band's others are judged."""

        def verdicts(band: CorpusBand) -> Iterator[Verdict]:
            label, albums = () if never else band.subgenres[:1], band.albums()
            for chosen in albums:
                labelled = AlbumEvidence([TrackEvidence(label=label)], chosen.scores)
                rest = [album for album in albums if album is not chosen]
                yield from self._judge(rest, beside=labelled)

        return self._each(bands, verdicts)

    def as_namesakes(
        self,
        acts: Sequence[CorpusBand],
        metal: Sequence[CorpusBand],
        *,
        one_word: bool = True,
    ) -> BandVerdicts:
        """Each act has the name of a listed metal band, which is not marked shared."""

        def verdicts(act: CorpusBand) -> Iterator[Verdict]:
            names = self.random.choice(metal).subgenres
            return self._judge(act.albums(), _listing(names, one_word))

        return self._each(acts, verdicts)

    def regrouped(self, acts: Sequence[CorpusBand], size: int) -> list[CorpusBand]:
        """Acts of `size` clips, though the corpus has but one clip of each.

        Clips are joined by how metal they sound, with as much noise as makes them
        differ as the clips of its borderline artists do.
        """

        def score(act: CorpusBand) -> float:
            return logit(act.clips[0].metal[0]) + self.random.gauss(0, ACT_NOISE)

        alike = sorted(acts, key=score)
        return [
            replace(act, clips=[other.clips[0] for other in alike[at : at + size]])
            for at, act in enumerate(alike)
            if at % size == 0
        ]

    def _each(
        self,
        bands: Sequence[CorpusBand],
        verdicts: Callable[[CorpusBand], Iterator[Verdict]],
    ) -> BandVerdicts:
        outcomes = [
            BandVerdict(band, each) for band in bands for each in verdicts(band)
        ]
        return BandVerdicts(outcomes, self.taxonomy)

    def _judge(
        self,
        albums: Sequence[AlbumEvidence],
        *listings: Listing,
        beside: AlbumEvidence | None = None,
    ) -> Iterator[Verdict]:
        for album in albums:
            others = [each for each in (*albums, beside) if each not in (album, None)]
            yield from judge(album, others, listings, self.policy)

    def _names(self, band: CorpusBand, wrong: float, extras: int) -> tuple[str, ...]:
        """The band's subgenres and some related ones, which may come first."""
        label = band.subgenres[0]
        near = sorted(self.taxonomy.neighbours(label))
        children = [n for n in self.taxonomy.names if self.taxonomy.parent(n) == label]
        names = [*band.subgenres, *self.random.choices(near + children[:2], k=extras)]
        if self.random.random() < wrong:
            names.insert(0, self.random.choice(near))
        return tuple(dict.fromkeys(names))


def _listing(
    names: tuple[str, ...], one_word: bool, is_shared: bool = False
) -> Listing:
    artist = "Band" if one_word else "Some Band"
    return Listing(names, True, is_shared, None, 0, artist, "", "")

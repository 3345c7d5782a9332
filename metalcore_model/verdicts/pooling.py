"""Albums as evidence, and what the sound of an album and its band says of a track.

The model's errors differ from track to track, so the mean of several tracks' log
probabilities is a better guess than any one of them, and deserves more confidence.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from metalcore_model.model import softmax
from metalcore_model.vocabulary import Reading

if TYPE_CHECKING:
    from metalcore_model.arrays import Floats
    from metalcore_model.model import Scores

T = TypeVar("T")

SAMPLE_TRACKS = 12
SAMPLE_LABELLED_TRACKS = 4
# How much a band's albums vary, as a share of how much an album's tracks do. Its
# inverse is the most tracks that all the other albums can be worth to an album.
ALBUM_VARIANCE = 0.25
# This is `Policy.shared_error` for the gate. At this value, other music passes about as
# rarely when it is pooled as a single track of it does.
GATE_SHARED_ERROR = 0.3
# An album changes a track's odds of being metal by this much at most, and a band
# changes an album's by no more. That leaves room for a pop cover or an acoustic album.
MAX_PULL = math.log(10)
INTERLUDE_SECONDS = 180
# A track clearly differs from its album if its own best guess has this probability, and
# is this many times as likely as the album's.
DIFFERENT_CONFIDENCE = 0.7
DIFFERENT_ODDS = 12

_TINY = 1e-6
_MAX_LOG_ODDS = 14


class TrackEvidence(NamedTuple):
    """What is known of a track apart from its sound.

    `label` is the user's: subgenres in order, empty for "never tag this", or None.
    """

    seconds: float = math.inf
    genres: Reading = Reading(metal=None)
    label: tuple[str, ...] | None = None
    is_heard: bool = True


class Sound(NamedTuple):
    """The mean sound of some tracks of music."""

    logs: Floats  # the log probabilities of the subgenres
    metal: float  # the log odds of being metal
    weight: float  # the tracks, each counting as far as it is metal
    tracks: int

    @classmethod
    def mean(cls, sounds: Sequence[Sound]) -> Sound:
        logs, metal, weights, tracks = zip(*sounds, strict=True)
        mean = np.dot(weights, logs) / sum(weights)
        return cls(mean, median(metal), sum(weights), sum(tracks))


@dataclass(frozen=True, eq=False)
class AlbumEvidence:
    """One band's tracks on one release. `scores` has a row for each heard track."""

    tracks: Sequence[TrackEvidence]
    scores: Scores | None = None
    year: int | None = None

    @cached_property
    def heard(self) -> list[TrackEvidence]:
        return [track for track in self.tracks if track.is_heard]

    @cached_property
    def genres(self) -> Reading:
        """The commonest reading of the tracks' genre tags."""
        counts = Counter(track.genres for track in self.tracks)
        return max(counts, key=lambda r: (counts[r], bool(r.metal), r.named))

    @cached_property
    def labels(self) -> Counter[tuple[str, ...]]:
        """The labels that speak for more than their own tracks, and how many have each.

        "Never tag this" on less than half of an album is about an intro or a bonus.
        """
        labels = Counter(t.label for t in self.tracks if t.label is not None)
        if 2 * labels[()] < len(self.tracks):
            del labels[()]
        return labels

    @cached_property
    def sound(self) -> Sound | None:
        return self._sound_of(lambda _: True)

    @cached_property
    def labelled_sound(self) -> Sound | None:
        return self._sound_of(lambda track: track.label in self.labels)

    def _sound_of(self, wanted: Callable[[TrackEvidence], bool]) -> Sound | None:
        """The sound of the wanted tracks. Noise and speech have none."""
        if self.scores is None:
            return None
        is_music = self.scores.is_music.tolist()
        rows = [row for row, t in enumerate(self.heard) if is_music[row] and wanted(t)]
        if not rows:
            return None
        metal = self.scores.metal[rows]
        # A quiet passage says little about the subgenre, so it has little say.
        weights = np.maximum(metal, 0.01)
        weight = float(weights.sum())
        logs = weights @ np.log(self.scores.subgenres[rows] + _TINY) / weight
        return Sound(logs, median(map(log_odds, metal.tolist())), weight, len(rows))


def band_sample(tracks: Sequence[T], is_labelled: Callable[[T], bool]) -> list[T]:
    """Choose a band's tracks to hear, from all in order of year, album and number.

    Some labelled tracks are among them, so that other albums can be compared with
    those.
    """
    labelled = [place for place, track in enumerate(tracks) if is_labelled(track)]
    places = _spread(range(len(tracks)), SAMPLE_TRACKS)
    places |= _spread(labelled, SAMPLE_LABELLED_TRACKS)
    return [tracks[place] for place in sorted(places)]


def _spread(places: Sequence[int], count: int) -> set[int]:
    middles = ((2 * part + 1) * len(places) // (2 * count) for part in range(count))
    return {places[middle] for middle in middles if places}


def pool(albums: Sequence[Sound], shared_error: float) -> tuple[Floats, float]:
    """What a band's albums say of the first: subgenres, and log odds of metal."""
    weights, counts = [a.weight for a in albums], [a.tracks for a in albums]
    logs = np.dot(_shares(weights), [album.logs for album in albums])
    metal = sum(w * a.metal for w, a in zip(_shares(counts), albums, strict=True))
    # Tracks that agree on being metal make that surer. Agreeing on the opposite does
    # not, since all the tracks of an early or a gentle metal band fall short in the
    # same way.
    if metal > 0:
        metal = min(_MAX_LOG_ODDS, metal * _sharpness(counts, GATE_SHARED_ERROR))
    return softmax(logs * _sharpness(weights, shared_error)), metal


def _worth(tracks: float) -> float:
    """How many independent tracks so many of one album are worth, outside it."""
    return tracks / (1 + ALBUM_VARIANCE * tracks)


def _shares(tracks: Sequence[float]) -> list[float]:
    """Each album's share in the verdict on the first, given their numbers of tracks."""
    own, *others = tracks
    band = sum(map(_worth, others))
    total = own + _worth(band)
    return [own / total, *(_worth(n) / band * _worth(band) / total for n in others)]


def _sharpness(tracks: Sequence[float], shared_error: float) -> float:
    """By how much albums of so many tracks shrink the error of a single track."""
    independent = max(1, sum(map(_worth, tracks)) / _worth(1))
    return 1 / (shared_error + (1 - shared_error) / independent)


def pull(metal: float, towards: float) -> float:
    """How far a larger whole moves the log odds of being metal."""
    return min(MAX_PULL, max(-MAX_PULL, towards - metal))


def clearly_differs(favourite: float, usual: float) -> bool:
    """Takes a track's probabilities for its own best guess and for its album's."""
    return favourite >= max(DIFFERENT_CONFIDENCE, DIFFERENT_ODDS * usual)


def log_odds(probability: float) -> float:
    return math.log((probability + _TINY) / (1 - probability + _TINY))


def probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))

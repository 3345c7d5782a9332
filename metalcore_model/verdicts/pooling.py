"""What the sound of an album and its band says of a track.

The model's errors differ from track to track, so the mean of several tracks' log
probabilities is a better guess than any one of them, and deserves more confidence.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from metalcore_model.formats import counted
from metalcore_model.model import softmax
from metalcore_model.verdicts.verdict import Source

if TYPE_CHECKING:
    from metalcore_model.arrays import Floats
    from metalcore_model.model import Scores
    from metalcore_model.verdicts.constants import Constants

T = TypeVar("T")

SAMPLE_TRACKS = 12
_TINY = 1e-6


class Sound(NamedTuple):
    """The mean sound of some tracks of music."""

    logs: Floats  # the log probabilities of the subgenres
    metal: float  # the log odds of being metal
    weight: float  # the tracks, each counting as far as it is metal
    tracks: int

    @classmethod
    def of(cls, scores: Scores) -> Sound | None:
        """Average the tracks that are music. Noise and speech have no sound."""
        music = scores.take(scores.is_music)
        if not len(music.metal):
            return None
        # A quiet passage says little about the subgenre, so it has little say.
        weights = np.maximum(music.metal, 0.01)
        weight = float(weights.sum())
        logs = weights @ np.log(music.subgenres + _TINY) / weight
        metal = median(map(log_odds, music.metal.tolist()))
        return cls(logs, metal, weight, len(weights))


def band_sample(tracks: Sequence[T]) -> list[T]:
    """Choose a band's tracks to hear, from all in order of year, album and number."""
    halves = 2 * SAMPLE_TRACKS
    middles = {half * len(tracks) // halves for half in range(1, halves, 2)}
    return [tracks[place] for place in sorted(middles) if tracks]


def pooled_sounds(
    album: Sound | None, others: Sequence[Sound | None], constants: Constants
) -> list[tuple[Source, str, Floats, float]]:
    """What an album and then its band add: the source, its size, and as `_pool`."""
    pooled, band = [], list(filter(None, others))
    if album and album.tracks > 1:
        size = counted(album.tracks, "track")
        pooled.append((Source.ALBUM_SOUND, size, *_pool([album], constants)))
    if album and band:
        tracks = counted(sum(each.tracks for each in band), "track")
        size = f"{tracks} of {counted(len(band), 'other album')}"
        pooled.append((Source.BAND_SOUND, size, *_pool([album, *band], constants)))
    return pooled


def _pool(albums: Sequence[Sound], constants: Constants) -> tuple[Floats, float]:
    """Pool a band's albums for the first: its subgenres, and its log odds of metal."""

    def worth(tracks: float) -> float:
        """How many independent tracks so many of one album are worth, outside it."""
        return tracks / (1 + constants.album_variance * tracks)

    def shares(tracks: Sequence[float]) -> Floats:
        own, *others = tracks
        band = sum(map(worth, others))
        say = np.array([own, *(worth(n) / band * worth(band) for n in others)])
        return say / say.sum()

    def sharpness(tracks: Sequence[float]) -> float:
        """By how much albums of so many tracks shrink the error of a single track."""
        independent = max(1, sum(map(worth, tracks)) / worth(1))
        return 1 / (constants.shared_error + (1 - constants.shared_error) / independent)

    weights, counts = [a.weight for a in albums], [a.tracks for a in albums]
    logs = shares(weights) @ np.array([album.logs for album in albums])
    metal = float(shares(counts) @ [album.metal for album in albums])
    # Tracks that agree on being metal make that surer. Agreeing on the opposite does
    # not, since all the tracks of an early or a gentle metal band fall short in the
    # same way.
    if metal > 0:
        metal *= sharpness(counts)
    return softmax(logs * sharpness(weights)), metal


def pull(metal: float, towards: float, limit: float) -> float:
    """How far a larger whole moves the log odds of being metal."""
    return min(limit, max(-limit, towards - metal))


def log_odds(probability: float) -> float:
    return math.log((probability + _TINY) / (1 - probability + _TINY))


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2

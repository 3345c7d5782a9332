"""What the sound of an album and its band says of a track.

The model's errors differ from track to track, so the mean of several tracks' log
probabilities is a better guess than any one of them, and deserves more confidence.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.formats import counted
from metalcore_model.model import Scores, softmax
from metalcore_model.verdicts.constants import (
    MIN_TRACK_WEIGHT,
    SAMPLE_TRACKS,
    Constants,
)
from metalcore_model.verdicts.odds import TINY, Chances, log_odds, probability
from metalcore_model.verdicts.verdict import NOT_MUSIC, Source, Step

T = TypeVar("T")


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
        # A quiet passage says little about the subgenre, so it weighs little.
        weights = np.maximum(music.metal, MIN_TRACK_WEIGHT)
        weight = float(weights.sum())
        logs = weights @ np.log(music.subgenres + TINY) / weight
        metal = median(map(log_odds, music.metal.tolist()))
        return cls(logs, metal, weight, len(weights))

    def is_like(self, other: Sound, constants: Constants) -> bool:
        """Whether their best guesses are near enough. Lone clips get more leeway."""
        gap = self.logs - other.logs
        apart = gap[self.logs.argmax()] - gap[other.logs.argmax()]
        return apart < constants.max_move * (2 + 1 / (self.tracks * other.tracks))


def band_sample(tracks: Sequence[T]) -> list[T]:
    """Choose a band's tracks to hear, from all in order of year, album and number."""
    halves = 2 * SAMPLE_TRACKS
    middles = {half * len(tracks) // halves for half in range(1, halves, 2)}
    return [tracks[place] for place in sorted(middles) if tracks]


class Heard(NamedTuple):
    """What a track sounds like, once its album and its band have counted."""

    steps: list[Step]
    chances: Chances  # of each subgenre
    metal: float  # the log odds, as far as its album has moved them
    band_support: float  # what the band's other albums add to those


def pooled_tracks(
    scores: Scores,
    seconds: Sequence[float],
    album: Sound | None,
    others: Sequence[Sound],
    min_metal: float,
    constants: Constants,
) -> Iterator[Heard]:
    """Weigh each track's sound with that of its album, and of the band's `others`."""
    wholes, album_metal, band_support = _wholes(album, others, scores.labels, constants)
    rows, chances = scores.subgenres.tolist(), scores.metal.tolist()
    for row, chance, is_music, length in zip(
        rows, chances, scores.is_music.tolist(), seconds, strict=True
    ):
        own, metal = dict(zip(scores.labels, row, strict=True)), log_odds(chance)
        step = Step(
            Source.TRACK_SOUND, "" if is_music else NOT_MUSIC, True, own, chance
        )
        # An album's sound says nothing of its spoken intro.
        if not (is_music and wholes):
            yield Heard([step], own, metal, 0)
            continue
        brevity = max(1, constants.song_seconds / max(length, 1))
        if wholes[0].source is Source.ALBUM_SOUND:
            metal += _towards(metal, album_metal, constants.max_move * brevity)
            lead = max(row) - own[wholes[0].leading[0][0]]
            if lead >= constants.clear_lead and chance >= min_metal:
                unused = [whole._replace(counts=False) for whole in wholes]
                yield Heard([step, *unused], own, metal, band_support)
                continue
        yield Heard([step, *wholes], wholes[-1].chances, metal, band_support)


def _wholes(
    album: Sound | None,
    others: Sequence[Sound],
    labels: Sequence[str],
    constants: Constants,
) -> tuple[list[Step], float, float]:
    """Give their steps, the album's log odds of metal, and the band's support."""
    if not album:
        return [], 0, 0
    steps = []
    of_album, album_metal = pool_albums([album], labels, constants)
    if album.tracks > 1:
        fact, chance = counted(album.tracks, "track"), probability(album_metal)
        steps.append(Step(Source.ALBUM_SOUND, fact, True, of_album, chance))
    if not others:
        return steps, album_metal, 0
    of_band, band_metal = pool_albums([album, *others], labels, constants)
    fact = f"with {counted(len(others), 'other album')}"
    steps.append(Step(Source.BAND_SOUND, fact, True, of_band, probability(band_metal)))
    return steps, album_metal, _towards(album_metal, band_metal, constants.max_move)


def pool_albums(
    albums: Sequence[Sound], labels: Sequence[str], constants: Constants
) -> tuple[Chances, float]:
    """Pool a band's albums for the first: its subgenres, and its log odds of metal."""
    variance, shared = constants.album_variance, constants.shared_error

    def mean(values: Floats, tracks: list[float]) -> tuple[Floats, float]:
        """Also tell by how much so many tracks shrink the error of a single one."""
        # How many independent tracks an album's are worth, outside that album.
        own, *others = (count / (1 + variance * count) for count in tracks)
        shares = np.array(
            [tracks[0], *(n / (1 + variance * sum(others)) for n in others)]
        )
        independent = max(1, (own + sum(others)) * (1 + variance))
        return shares @ values / shares.sum(), 1 / (shared + (1 - shared) / independent)

    logs, metals, weights, counts = map(list, zip(*albums, strict=True))
    subgenres, sharpness = mean(np.array(logs), weights)
    chances = dict(zip(labels, softmax(subgenres * sharpness).tolist(), strict=True))
    metal, sharpness = mean(np.array(metals), counts)
    # Tracks that agree on being metal make that surer. Agreeing on the opposite does
    # not, since all the tracks of an early or a gentle metal band fall short in the
    # same way.
    return chances, float(metal * sharpness if metal > 0 else metal)


def _towards(metal: float, whole: float, limit: float) -> float:
    """How far a larger whole moves the log odds of being metal."""
    return min(limit, max(-limit, whole - metal))

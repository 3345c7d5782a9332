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
from metalcore_model.verdicts.constants import Constants
from metalcore_model.verdicts.odds import TINY, Chances, log_odds, probability
from metalcore_model.verdicts.verdict import NOT_MUSIC, Policy, Source, Step

T = TypeVar("T")

SAMPLE_TRACKS = 12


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
        logs = weights @ np.log(music.subgenres + TINY) / weight
        metal = median(map(log_odds, music.metal.tolist()))
        return cls(logs, metal, weight, len(weights))

    def is_like(self, other: Sound, constants: Constants) -> bool:
        """Whether their best guesses are near enough. Lone clips get more leeway."""
        gap = self.logs - other.logs
        apart = gap[self.logs.argmax()] - gap[other.logs.argmax()]
        return apart < constants.max_pull * (2 + 1 / (self.tracks * other.tracks))


def band_sample(tracks: Sequence[T]) -> list[T]:
    """Choose a band's tracks to hear, from all in order of year, album and number."""
    halves = 2 * SAMPLE_TRACKS
    middles = {half * len(tracks) // halves for half in range(1, halves, 2)}
    return [tracks[place] for place in sorted(middles) if tracks]


def pooled_tracks(
    scores: Scores,
    seconds: Sequence[float],
    album: Sound | None,
    others: Sequence[Sound],
    policy: Policy,
) -> Iterator[tuple[list[Step], float, float]]:
    """Weigh each track's sound with that of its album, and of the band's `others`.

    It yields the steps, the log odds of metal on the album, and what the band adds.
    """
    constants, rows = policy.constants, scores.subgenres.tolist()
    if album:
        of_album, album_metal = _pool([album], scores.labels, constants)
        favourite = max(of_album, key=of_album.__getitem__)
    if album and others:
        of_band, band_metal = _pool([album, *others], scores.labels, constants)
        tracks = counted(sum(each.tracks for each in others), "track")
        sample = f"{tracks} of {counted(len(others), 'other album')}"
    for row, chance, is_music, length in zip(
        rows, scores.metal.tolist(), scores.is_music.tolist(), seconds, strict=True
    ):
        own = dict(zip(scores.labels, row, strict=True))
        steps = [Step(Source.TRACK_SOUND, "" if is_music else NOT_MUSIC, own, chance)]
        metal, lift, differs = log_odds(chance), 0.0, ""
        # An album's sound says nothing of its spoken intro.
        if is_music and album and album.tracks > 1:
            lead = max(row) - own[favourite]
            if lead >= constants.clear_lead and chance >= policy.min_metal:
                differs = ", from which it clearly differs"
            brevity = max(1, constants.song_seconds / max(length, 1))
            metal += _pull(metal, album_metal, constants.max_pull * brevity)
            fact = counted(album.tracks, "track") + differs
            sound = own if differs else of_album
            steps.append(Step(Source.ALBUM_SOUND, fact, sound, probability(metal)))
        if is_music and others:
            lift = _pull(album_metal, band_metal, constants.max_pull)
            sound, so_far = own if differs else of_band, probability(metal + lift)
            steps.append(Step(Source.BAND_SOUND, sample + differs, sound, so_far))
        yield steps, metal, lift


def _pool(
    albums: Sequence[Sound], labels: Sequence[str], constants: Constants
) -> tuple[Chances, float]:
    """Pool a band's albums for the first: its subgenres, and its log odds of metal."""
    variance, shared = constants.album_variance, constants.shared_error

    def mean(values: Floats, tracks: list[float]) -> tuple[Floats, float]:
        """Also tell by how much so many tracks shrink the error of a single one."""
        # How many independent tracks an album's are worth, outside that album.
        own, *others = (count / (1 + variance * count) for count in tracks)
        say = np.array([tracks[0], *(n / (1 + variance * sum(others)) for n in others)])
        independent = max(1, (own + sum(others)) * (1 + variance))
        return say @ values / say.sum(), 1 / (shared + (1 - shared) / independent)

    logs, metals, weights, counts = map(list, zip(*albums, strict=True))
    subgenres, sharpness = mean(np.array(logs), weights)
    chances = dict(zip(labels, softmax(subgenres * sharpness).tolist(), strict=True))
    metal, sharpness = mean(np.array(metals), counts)
    # Tracks that agree on being metal make that surer. Agreeing on the opposite does
    # not, since all the tracks of an early or a gentle metal band fall short in the
    # same way.
    return chances, float(metal * sharpness if metal > 0 else metal)


def _pull(metal: float, towards: float, limit: float) -> float:
    """How far a larger whole moves the log odds of being metal."""
    return min(limit, max(-limit, towards - metal))

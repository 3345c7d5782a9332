"""The one passage of a track that a paper prescribes, unless it is silent."""

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.audio import (
    MIN_SOUND_SECONDS,
    AudioFile,
    sounding_excerpts,
    without_silence,
)

_SUBSTITUTE_EXCERPTS = 6
_SUBSTITUTE_SECONDS = 10.0


def centred_start(duration: float, seconds: float) -> float:
    return max(0.0, (duration - seconds) / 2)


def read_passage(audio: AudioFile, start: float, seconds: float, rate: int) -> Floats:
    """At most `seconds` of mono samples from `start`, less any silent seconds.

    If under half of it is left, sound from across the track stands in. Raises
    `TooLittleSoundError` if the whole track has too little.
    """
    passage = _without_silent_seconds(audio.read(start, seconds, rate), rate)
    if len(passage) / rate >= max(min(seconds, audio.duration) / 2, MIN_SOUND_SECONDS):
        return passage
    substitutes = sounding_excerpts(
        audio, count=_SUBSTITUTE_EXCERPTS, seconds=_SUBSTITUTE_SECONDS, rate=rate
    )
    return np.concatenate(substitutes)[: round(seconds * rate)]


def _without_silent_seconds(samples: Floats, rate: int) -> Floats:
    """Shorter rests stay: they are part of the rhythm."""
    pieces = np.split(samples, range(rate, len(samples), rate))
    sounding = [len(sound) > 0 for sound in without_silence(pieces, rate)]
    return samples[np.repeat(sounding, rate)[: len(samples)]]

"""Choosing the parts of a track to analyse."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.errors import TooLittleSoundError

if TYPE_CHECKING:
    from metalcore_model.audio.file import AudioFile

MIN_SOUND_SECONDS = 6.0

_BLOCK_SECONDS = 0.25
# A block is silent below -70 dBFS, or 45 dB below the loudest one: tape hiss
# between two songs would otherwise be turned up and heard as music.
_SILENT_POWER = 1e-7
_SILENT_RATIO = 10**-4.5

_FAINT_POWER = 1e-5
_ENOUGH_SOUND = 2 / 3
_PROBE_STEP_SECONDS = 3.0
_MAX_PROBES = 1000


def sounding_excerpts(
    audio: AudioFile,
    *,
    count: int,
    seconds: float,
    rate: int,
) -> list[Floats]:
    """Read up to `count` excerpts of `seconds` from across a track, without silence.

    They never overlap. A track too short to hold them all comes back whole, as one
    excerpt. Raises `TooLittleSoundError` for under six seconds of sound.
    """
    wanted = count * seconds
    if audio.duration <= wanted:
        excerpts = _read(audio, [0], wanted, rate)
    else:
        starts = (np.arange(count) + 0.5) * audio.duration / count - seconds / 2
        excerpts = _read(audio, starts, seconds, rate)
        if not _are_enough(excerpts, wanted, rate):
            sounding = _spread(_sounding_starts(audio, seconds, rate), count)
            excerpts = _read(audio, sounding, seconds, rate)
    require_sound(sum(map(len, excerpts)) / rate)
    return _join_short(excerpts, MIN_SOUND_SECONDS * rate)


def without_silence(pieces: Sequence[Floats], rate: int) -> list[Floats]:
    """Each piece of one track, with its silent quarter-seconds cut out."""
    block = round(_BLOCK_SECONDS * rate)
    powers = [_block_powers(piece, rate) for piece in pieces]
    floor = _silence_floor(powers)
    return [
        piece
        if (power > floor).all()
        else piece[np.repeat(power > floor, block)[: len(piece)]]
        for piece, power in zip(pieces, powers, strict=True)
    ]


def require_sound(seconds: float) -> None:
    """Raise `TooLittleSoundError` unless this much sound is enough to judge."""
    if not seconds:
        raise TooLittleSoundError("silent")
    if seconds < MIN_SOUND_SECONDS:
        raise TooLittleSoundError(
            f"too short: under {MIN_SOUND_SECONDS:g} seconds of sound"
        )


def _read(
    audio: AudioFile, starts: Iterable[float], seconds: float, rate: int
) -> list[Floats]:
    pieces = [audio.read(float(start), seconds, rate) for start in starts]
    return without_silence(pieces, rate)


def _are_enough(excerpts: list[Floats], wanted: float, rate: int) -> bool:
    """False if much was silent, or all so faint that the music may lie elsewhere."""
    seconds = sum(map(len, excerpts)) / rate
    return seconds >= _ENOUGH_SOUND * wanted and any(
        len(excerpt) and excerpt.var() > _FAINT_POWER for excerpt in excerpts
    )


def _silence_floor(powers: list[Floats]) -> float:
    loudest = max((power.max(initial=0) for power in powers), default=0)
    return max(_SILENT_POWER, min(loudest, 1) * _SILENT_RATIO)


def _block_powers(samples: Floats, rate: int) -> Floats:
    """Variance, because a constant offset makes no sound."""
    block = round(_BLOCK_SECONDS * rate)
    padding = -len(samples) % block
    return np.pad(samples, (0, padding), mode="edge").reshape(-1, block).var(axis=1)


def _sounding_starts(audio: AudioFile, seconds: float, rate: int) -> Floats:
    """Cut the track into slots of `seconds`, and find those at or next to sound."""
    step = max(_PROBE_STEP_SECONDS, audio.duration / _MAX_PROBES)
    times = np.arange(0, audio.duration, step)
    probes = _read(audio, times, _BLOCK_SECONDS, rate)
    sounding = times[[len(probe) > 0 for probe in probes]]
    near = sounding[:, None] + [-_PROBE_STEP_SECONDS, 0, _PROBE_STEP_SECONDS]
    return np.unique(near.clip(0, audio.duration) // seconds) * seconds


def _spread(values: Floats, count: int) -> Floats:
    if len(values) <= count:
        return values
    return values[((np.arange(count) + 0.5) * len(values) / count).astype(int)]


def _join_short(excerpts: list[Floats], shortest: float) -> list[Floats]:
    """Append what is too short to stand alone to its neighbour."""
    joined = excerpts[:1]
    for excerpt in excerpts[1:]:
        if min(len(joined[-1]), len(excerpt)) < shortest:
            joined[-1] = np.concatenate([joined[-1], excerpt])
        else:
            joined.append(excerpt)
    return joined

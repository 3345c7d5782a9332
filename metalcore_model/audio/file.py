"""An audio file that is read by seeking, never as a whole."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import av
import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.audio.demux import Demuxer
from metalcore_model.audio.mono import to_mono
from metalcore_model.audio.paths import StrPath
from metalcore_model.errors import AudioError

# Lossy decoders give wrong samples for a few packets after a seek.
_WARM_UP_SECONDS = 0.15
# Lets the resampler's filter see real sound beyond the last sample wanted.
_RUN_OUT_SECONDS = 0.02
_RATES = range(1_000, 6_200_000)  # DSD1024 decodes to 5.6 MHz


class AudioFile:
    """The first audio stream of a file. Every fault in it is an `AudioError`."""

    def __init__(self, path: StrPath) -> None:
        self._demuxer = Demuxer(path)

    def __enter__(self) -> AudioFile:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._demuxer.close()

    @cached_property
    def duration(self) -> float:
        """Seconds of audio that the file really holds, whatever its header says."""
        if seconds := self._demuxer.duration():
            return seconds
        raise AudioError("the file holds no audio that can be decoded")

    def read(self, start: float, seconds: float, rate: int) -> Floats:
        """Mono float32 samples at `rate` Hz, from `start` seconds on.

        There are fewer than asked for at the end of the track, and where damaged
        packets were left out.
        """
        if start >= self.duration:
            return np.empty(0, np.float32)
        start = max(start, 0.0)
        frames = self._frames(start - _WARM_UP_SECONDS, start + seconds)
        if (first := next(frames, None)) is None:
            return np.empty(0, np.float32)
        samples = to_mono(chain([first[1]], (frame for _, frame in frames)), rate)
        early = max(0, round((start - max(first[0], 0.0)) * rate))
        return samples[early : early + round(seconds * rate)]

    def _frames(
        self, start: float, end: float
    ) -> Iterator[tuple[float, av.AudioFrame]]:
        """Decoded frames, each with the time of its packet."""
        for time, packet in self._demuxer.packets(start):
            if time > end + _RUN_OUT_SECONDS:
                return
            try:
                frames = packet.decode()
            except av.FFmpegError:
                continue
            for frame in frames:
                yield time, frame

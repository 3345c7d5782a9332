"""An audio file that is read by seeking, never as a whole."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import av
import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.audio.demux import LONGEST_PACKET_SECONDS, Demuxer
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
        self._bad_packets = False
        self._decoded_from = 0.0  # the time of the latest read's first sample

    def __enter__(self) -> AudioFile:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._demuxer.close()

    @property
    def damaged(self) -> bool:
        """Whether any read so far had to leave something out."""
        return self._bad_packets or self._demuxer.damaged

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
        packets = self._demuxer.packets(start - _WARM_UP_SECONDS)
        samples = to_mono(self._decode(packets, start, start + seconds), rate)
        early = max(0, round((start - self._decoded_from) * rate))
        return samples[early : early + round(seconds * rate)]

    def _decode(
        self, packets: Iterator[tuple[float, av.Packet]], start: float, end: float
    ) -> Iterator[av.AudioFrame]:
        end += _RUN_OUT_SECONDS
        decoded = 0.0
        for time, packet in packets:
            # The second test holds even if the timestamps are nonsense.
            if time > end or decoded > end - start + LONGEST_PACKET_SECONDS:
                return
            try:
                frames = packet.decode()
            except av.FFmpegError:
                self._bad_packets |= time >= start
                continue
            for frame in frames:
                if frame.sample_rate not in _RATES:
                    self._bad_packets = True
                    continue
                if not decoded:
                    self._decoded_from = max(time, 0.0)
                decoded += frame.samples / frame.sample_rate
                yield frame

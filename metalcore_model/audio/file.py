"""An audio file that is read by seeking, never as a whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby

import av
import numpy as np
import soxr

from metalcore_model.arrays import Floats
from metalcore_model.audio.demux import MAX_PACKET_SECONDS, Demuxer
from metalcore_model.audio.payload import StrPath
from metalcore_model.errors import AudioError

# Lossy decoders give wrong samples for a few packets after a seek.
_WARM_UP_SECONDS = 0.15
# This lets the resampler's filter see real sound beyond the last sample wanted.
_RUN_OUT_SECONDS = 0.02
_NEGLIGIBLE_SECONDS = 0.5
_RATES = range(1_000, 6_200_000)  # DSD1024 decodes to 5.6 MHz

# Converting frame by frame costs as much as decoding, and converting a whole read
# at once takes hundreds of megabytes at high rates.
_BATCH_SAMPLES = 1 << 16
# Some float files are scaled like 24-bit integers; anything larger is damage.
_MAX_SAMPLE = 2.0**24
_OUT_OF_PHASE = -0.5


class AudioFile:
    """The first audio stream of a file. Every fault in it is an `AudioError`."""

    def __init__(self, path: StrPath) -> None:
        self._demuxer = Demuxer(path)
        self._bad_packets = 0
        self._lost_seconds = 0.0
        self._decoded_from = 0.0  # the time of the latest read's first sample

    def __enter__(self) -> AudioFile:
        return self

    def __exit__(self, *_: object) -> None:
        self._demuxer.close()

    @property
    def damaged(self) -> bool:
        """Whether errors have cost sound. Those in a tag behind the audio do not."""
        return self._lost_seconds > _NEGLIGIBLE_SECONDS

    @cached_property
    def duration(self) -> float:
        """Seconds of audio that the file really holds, whatever its header says."""
        seconds = self._demuxer.duration()
        if not seconds:
            raise AudioError("the file holds no audio that can be decoded")
        if self._demuxer.errors:
            self._lost_seconds += max(0.0, self._demuxer.claimed_duration() - seconds)
        return seconds

    def read(self, start: float, seconds: float, rate: int) -> Floats:
        """Mono float32 samples at `rate` Hz, from `start` seconds on.

        There are fewer than asked for at the end of the track, and where damaged
        packets were left out.
        """
        if start >= self.duration:
            return np.empty(0, np.float32)
        start = max(start, 0.0)
        errors = self._bad_packets + self._demuxer.errors
        packets = self._demuxer.packets(start - _WARM_UP_SECONDS)
        samples = _to_mono(self._decode(packets, start, start + seconds), rate)
        early = max(0, round((start - self._decoded_from) * rate))
        samples = samples[early : early + round(seconds * rate)]
        if self._bad_packets + self._demuxer.errors > errors:
            expected = min(seconds, self.duration - start)
            self._lost_seconds += max(0.0, expected - len(samples) / rate)
        return samples

    def _decode(
        self, packets: Iterator[tuple[float, av.Packet]], start: float, end: float
    ) -> Iterator[av.AudioFrame]:
        end += _RUN_OUT_SECONDS
        decoded = 0.0
        for time, packet in packets:
            # The second test holds even if the timestamps are nonsense.
            if time > end or decoded > end - start + MAX_PACKET_SECONDS:
                return
            try:
                frames = packet.decode()
            except av.FFmpegError:
                self._bad_packets += time >= start
                continue
            for frame in frames:
                if frame.sample_rate not in _RATES:
                    self._bad_packets += 1
                    continue
                if not decoded:
                    self._decoded_from = max(time, 0.0)
                decoded += frame.samples / frame.sample_rate
                yield frame


def _to_mono(frames: Iterable[av.AudioFrame], rate: int) -> Floats:
    """Mix down, resample and join frames, which may change format on the way."""
    pieces = [np.empty(0, np.float32)]
    batches = filter(None, _batches(frames))
    for source_rate, run in groupby(batches, lambda batch: batch.sample_rate):
        resampler = soxr.ResampleStream(source_rate, rate, 1)
        pieces += [resampler.resample_chunk(_mix_down(batch)) for batch in run]
        pieces.append(resampler.resample_chunk(pieces[0], last=True))
    return np.concatenate(pieces)


def _batches(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame | None]:
    """Join runs of like frames into long ones. An empty run is None."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # or the queue would refuse the gap left by a bad packet
        try:
            queue.write(frame)
        except ValueError:  # the format changed
            yield queue.read()
            queue = av.AudioFifo()
            queue.write(frame)
        if queue.samples >= _BATCH_SAMPLES:
            yield queue.read()
    yield queue.read()


def _mix_down(frame: av.AudioFrame) -> Floats:
    """The mean of the channels, with any that is out of phase inverted."""
    channels = _channels(frame)
    names = [channel.name for channel in frame.layout.channels]
    weights = np.array([name != "LFE" or len(names) == 1 for name in names], np.float32)
    weights /= weights.sum()
    sparse = channels[:, ::16].astype(np.float64)
    products = sparse @ sparse.T
    powers = products.diagonal()
    lead = np.argmax(powers >= powers.max() / 4)  # the first of the strong channels
    weights[products[lead] < _OUT_OF_PHASE * np.sqrt(powers[lead] * powers)] *= -1
    return weights @ channels


def _channels(frame: av.AudioFrame) -> Floats:
    """Finite float32 samples, [channels, samples], with full scale at 1."""
    if frame.format.is_planar and len(frame.layout.channels) >= 8:
        # Before version 18, PyAV miscounts that many planes and crashes.
        [frame] = av.AudioResampler(format="flt").resample(frame)
    samples = frame.to_ndarray()
    if not frame.format.is_planar:
        samples = samples.reshape(frame.samples, -1).T
    if samples.dtype.kind == "f":
        if not -_MAX_SAMPLE <= samples.min() <= samples.max() <= _MAX_SAMPLE:
            samples = np.where(np.abs(samples) <= _MAX_SAMPLE, samples, 0)
        return samples.astype(np.float32, copy=False)
    scaled = samples.astype(np.float32)
    scaled /= 2 ** (frame.format.bits - 1)
    return scaled - 1 if samples.dtype.kind == "u" else scaled

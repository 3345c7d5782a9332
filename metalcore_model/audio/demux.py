"""The compressed packets of a file's audio stream, from any moment on."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from errno import EACCES, ENOENT
from itertools import islice
from pathlib import Path
from typing import Any

import av

from metalcore_model.audio.payload import StrPath, stat_track, unreadable
from metalcore_model.errors import AudioError

_OPTIONS = {
    # FFmpeg picks a demuxer by content, and some (hls, concat, dash) open whatever
    # the file names. None of these does.
    "format_whitelist": "aac,aiff,ape,asf,caf,dsf,flac,iff,matroska,mov,mp3,mpc,mpc8,"
    "ogg,tak,tta,w64,wav,wv",
    "protocol_whitelist": "file",
    # The decoders that opening may try out. Others still work for reading, but cover
    # art and video are never decoded.
    "codec_whitelist": "aac,ac3,alac,ape,dca,eac3,flac,mp1float,mp2float,mp3float,mpc7,"
    "mpc8,opus,speex,tak,tta,vorbis,wavpack,wmalossless,wmapro,wmav1,wmav2",
    # Or a WAV file is searched at length for DTS posing as PCM.
    "max_probe_packets": "4",
}

# PyAV 19 accepts tags that are not UTF-8 by itself, and no longer has the option.
_ANY_TAG_ENCODING: dict[str, Any] = (
    {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
)

LONGEST_PACKET_SECONDS = 40  # Monkey's Audio at its slowest setting comes near

_MAX_READ_ERRORS = 100
_END_CHECK_SECONDS = 2.0


class Demuxer:
    """One open file. Times are seconds from its first sample."""

    def __init__(self, path: StrPath) -> None:
        stat_track(path)
        # With its protocol spelt out, a name such as "concat:a|b" is only a name.
        self._url = f"file:{Path(os.fsdecode(path)).absolute()}"
        self._trust_header = True
        self.damaged = False
        self._open()

    def close(self) -> None:
        self._container.close()

    def packets(self, start: float) -> Iterator[tuple[float, av.Packet]]:
        """Each packet with its time, from the one that holds `start`."""
        if start <= 0 or not self._seek(start):
            self._rewind()
        for time, end, packet in self._read_on():
            if end > start or end == time:
                yield time, packet

    def duration(self) -> float:
        """The header's duration if the stream ends there, else a count of packets."""
        claimed = self._claimed_duration()
        if claimed and not self._bit_rate_belies(claimed) and self._ends_near(claimed):
            return claimed
        self._trust_header = False
        self._rewind()
        return max((end for _, end, _ in self._read_on()), default=0.0)

    def _open(self) -> None:
        # Without fastseek, reaching a place in an MP3 reads everything before it.
        seeking = {"fflags": "+fastseek"} if self._trust_header else {}
        try:
            self._container = av.open(
                self._url,
                container_options=_OPTIONS | seeking,
                **_ANY_TAG_ENCODING,
            )
        except av.FFmpegError as error:
            # Demuxers misuse most other system errors to mean bad data.
            if isinstance(error, OSError) and error.errno in (EACCES, ENOENT):
                raise unreadable(error) from error
            raise AudioError("not an audio file, or damaged beyond reading") from error
        streams = [s for s in self._container.streams.audio if s.codec_context]
        if not streams:
            self.close()
            raise AudioError("the file holds no audio that can be decoded")
        self._stream = streams[0]
        self._stream.codec_context.thread_count = 1
        self._tick = float(self._stream.time_base or 0)
        self._first_tick = self._stream.start_time or 0
        self._at_start = True

    def _rewind(self) -> None:
        """Reopen: a seek to zero can miss the first packet or the encoder's delay."""
        if not self._at_start:
            self.close()
            self._open()

    def _seek(self, time: float) -> bool:
        self._at_start = False
        try:
            tick = self._first_tick + int(time / self._tick)
            self._container.seek(tick, stream=self._stream)
        except (av.FFmpegError, ArithmeticError):
            return False
        return True

    def _read_on(self) -> Iterator[tuple[float, float, av.Packet]]:
        """(start, end, packet) to the end of the file, stepping over damage."""
        self._at_start = False
        tick, first_tick, end = self._tick, self._first_tick, 0.0
        for _ in range(_MAX_READ_ERRORS):
            try:
                for packet in self._container.demux(self._stream):
                    pts = packet.pts
                    start = end if pts is None else (pts - first_tick) * tick
                    length = (packet.duration or 0) * tick
                    end = start + length if length < LONGEST_PACKET_SECONDS else start
                    yield start, end, packet
            except av.FFmpegError:
                self.damaged = True
                continue
            return

    def _claimed_duration(self) -> float:
        if self._stream.duration:
            return self._stream.duration * self._tick
        return (self._container.duration or 0) / av.time_base

    def _bit_rate_belies(self, claimed: float) -> bool:
        """Whether an MP3's frames are too large or small for it to last that long.

        MP3 has no timestamps: a seek scales the claimed duration to the file's size,
        so the stream would end where any claim says.
        """
        if self._container.format.name != "mp3":
            return False
        sampled = [
            (start, packet.pos or 0, packet.size / (end - start))
            for share in (0.1, 0.3, 0.5, 0.7, 0.9)
            if self._seek(share * claimed)
            for start, end, packet in islice(self._read_on(), 1, 9)
            if end > start
        ]
        if not sampled:
            return True
        times, offsets, byte_rates = zip(*sampled, strict=True)
        varies = max(byte_rates) > min(byte_rates) * 1.05
        if varies and not self._first_tick:  # only an index header gives a start time
            return True
        found = offsets[-1] - offsets[0]
        expected = (times[-1] - times[0]) * sum(byte_rates) / len(byte_rates)
        return not math.isclose(found, expected, rel_tol=0.3 if varies else 0.02)

    def _ends_near(self, claimed: float) -> bool:
        tolerance = max(1.0, claimed / 100)
        if not self._seek(max(0.0, claimed - _END_CHECK_SECONDS)):
            return False
        end = 0.0
        for _, end, _ in self._read_on():
            if end > claimed + tolerance:
                break
        return abs(end - claimed) <= tolerance

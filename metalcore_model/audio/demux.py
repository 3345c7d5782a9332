"""The compressed packets of a file's audio stream, from any moment on."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from errno import EACCES, ENOENT
from itertools import islice
from pathlib import Path
from typing import Any

import av
import numpy as np

from metalcore_model.audio.payload import (
    StrPath,
    is_chained_ogg,
    open_bytes,
    stream_start,
    unreadable,
)
from metalcore_model.errors import AudioError

_OPTIONS = {
    # FFmpeg picks a demuxer by content, and some (hls, concat, dash) open whatever
    # the file names. None of these does.
    "format_whitelist": "aac,ac3,aiff,ape,asf,au,avi,caf,dsf,dts,eac3,flac,flv,iff,"
    "loas,matroska,mov,mp3,mpc,mpc8,mpeg,mpegts,ogg,rm,tak,truehd,tta,w64,wav,wv",
    "protocol_whitelist": "file,subfile",
    # Opening a file may try only these decoders, so cover art and video are never
    # decoded. Others still work for reading.
    "codec_whitelist": "aac,aac_latm,ac3,alac,ape,dca,eac3,flac,mp1float,mp2,mp2float,"
    "mp3float,mpc7,mpc8,opus,speex,tak,truehd,tta,vorbis,wavpack,wmalossless,wmapro,"
    "wmav1,wmav2",
    # Without this limit, FFmpeg searches a WAV file at length for DTS posing as PCM.
    "max_probe_packets": "4",
}

# PyAV 19 accepts tags that are not UTF-8 by itself, and no longer has the option.
ANY_TAG_ENCODING: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"}
    if int(av.__version__.split(".")[0]) < 19
    else {}
)

# These containers seek well only with codecs whose names start like this. WAV goes by a
# bit rate that encoders misstate, and Ogg knows the time of other codecs only by the
# page.
_SEEKABLE_CODECS = {"wav": ("pcm_",), "w64": ("pcm_",), "ogg": ("vorbis", "opus")}

MAX_PACKET_SECONDS = 40  # Monkey's Audio at its slowest setting comes near

_MAX_READ_ERRORS = 100
_END_CHECK_SECONDS = 2.0
_TIMESTAMP_JUMP_SECONDS = 2.0
_NEAR_ENOUGH_SECONDS = 1.5
_MAX_GUESSES = 4


class Demuxer:
    """One open file. Times are seconds from its first sample.

    Where a seek cannot be trusted to land at its time, the file is decoded onward.
    """

    def __init__(self, path: StrPath) -> None:
        with open_bytes(path) as (read, size):
            start = stream_start(read, size)
            is_chained = is_chained_ogg(read, range(start, size))
        # With its protocol spelt out, a name such as "concat:a|b" is only a name.
        self._url = f"file:{Path(os.fsdecode(path)).absolute()}"
        if start:  # Taggers put ID3v2 before any format; FFmpeg allows it in few.
            self._url = f"subfile,,start,{start},end,0,,:{self._url}"
        self._trust_header = True
        self.errors = 0
        self._open()
        codecs = _SEEKABLE_CODECS.get(self._container.format.name, "")
        codec = self._stream.codec_context.name
        self._trust_seeks = codec.startswith(codecs) and not is_chained

    def close(self) -> None:
        self._container.close()

    def packets(self, start: float) -> Iterator[tuple[float, av.Packet]]:
        """Each packet with its time, from the one that holds `start`."""
        if self._trust_seeks:
            if start <= 0 or not self._seek(start):
                self._rewind()
        elif start < self._position:
            self._rewind()
        for time, end, packet in self._read_on():
            if end > start or (end == time and (self._trust_seeks or end >= start)):
                yield time, packet
            elif not self._trust_seeks:  # the decoder may need what this packet sets up
                with suppress(av.FFmpegError):
                    packet.decode()

    def duration(self) -> float:
        """The header's duration if the stream ends there, else a count of packets."""
        claimed, may_seek = self.claimed_duration(), self._trust_seeks
        plausible = may_seek and claimed and not self._bit_rate_contradicts(claimed)
        if plausible and self._ends_near(claimed):
            return claimed
        self._trust_header = self._trust_seeks = False
        self._rewind()
        counted = max((end for _, end, _ in self._read_on()), default=0.0)
        if may_seek:
            self._trust_seeks = True  # for this test
            self._trust_seeks = self._ends_near(counted)
        self._position = math.inf
        return counted

    def claimed_duration(self) -> float:
        """What the header says, or 0."""
        if self._stream.duration:
            return self._stream.duration * self._tick
        return (self._container.duration or 0) / av.time_base

    def _open(self) -> None:
        # Without fastseek, reaching a place in an MP3 reads everything before it.
        seeking = {"fflags": "+fastseek"} if self._trust_header else {}
        try:
            self._container = av.open(
                self._url,
                container_options=_OPTIONS | seeking,
                **ANY_TAG_ENCODING,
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
        self._position = 0.0  # where the latest packet ended
        self._jumps = 0.0  # how far timestamps have jumped, if they are not trusted

    def _rewind(self) -> None:
        """Reopen: a seek to zero can miss the first packet or the encoder's delay."""
        if not self._at_start:
            self.close()
            self._open()

    def _seek(self, time: float) -> bool:
        """Go to `time`, or a little before it."""
        try:
            if self._container.format.name == "flac" and self._seek_by_bytes(time):
                return True
            self._at_start = False
            tick = self._first_tick + int(time / self._tick)
            self._container.seek(tick, stream=self._stream)
        except (av.FFmpegError, ArithmeticError):
            return False
        self._position = self._jumps = 0.0
        return True

    def _seek_by_bytes(self, time: float) -> bool:
        """Home in on a time in a FLAC file, whose frames say when they play.

        FFmpeg would search for the very frame, which reads three times as much.
        """
        times, offsets = [0.0, self.claimed_duration()], [0, self._container.size]
        aim, self._jumps = time - _NEAR_ENOUGH_SECONDS / 2, 0.0
        for _ in range(_MAX_GUESSES):
            if not times[0] < aim < times[1]:
                break
            offset = int(np.interp(aim, times, offsets))
            self._at_start = False
            self._container.seek(offset, unsupported_byte_offset=True)
            # The first packet is the rest of a frame.
            found = next(islice(self._read_on(), 1, None), None)
            if found is None or found[2].pts is None:
                break
            end = found[1]
            if 0 <= time - end <= _NEAR_ENOUGH_SECONDS:
                return True
            side = int(end > aim)
            times[side], offsets[side] = end, offset
        self._rewind()  # Guessing leaves false entries in FFmpeg's index.
        return False

    def _read_on(self) -> Iterator[tuple[float, float, av.Packet]]:
        """(start, end, packet) to the end of the file, stepping over damage."""
        self._at_start = False
        tick, first_tick, end = self._tick, self._first_tick, self._position
        length, onward = 0.0, not self._trust_seeks
        for _ in range(_MAX_READ_ERRORS):
            try:
                for packet in self._container.demux(self._stream):
                    pts = packet.pts
                    start = end
                    if pts is not None:
                        start = (pts - first_tick) * tick - self._jumps
                    if onward and length and abs(start - end) > _TIMESTAMP_JUMP_SECONDS:
                        self._jumps += start - end
                        start = end
                    length = (packet.duration or 0) * tick
                    if length >= MAX_PACKET_SECONDS:
                        length = 0.0
                    self._position = end = start + length
                    yield start, end, packet
            except av.FFmpegError:
                self.errors += 1
                continue
            except IndexError:  # how PyAV ends a file in which a new stream turned up
                pass
            return

    def _bit_rate_contradicts(self, claimed: float) -> bool:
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

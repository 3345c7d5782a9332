"""The compressed packets of a file's audio stream, from any moment on."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

import av

from metalcore_model.audio.paths import StrPath, stat_track, unreadable
from metalcore_model.errors import AudioError

# FFmpeg picks a demuxer by content, and some (hls, concat, dash) open whatever the
# file names. None of these does.
_DEMUXERS = (
    "aac,aiff,ape,asf,caf,dsf,flac,iff,matroska,mov,mp3,mpc,mpc8,ogg,tak,tta,w64,wav,wv"
)
_OPTIONS = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "file"}

_MAX_READ_ERRORS = 100
_END_CHECK_SECONDS = 2.0


class Demuxer:
    """One open file. Times are seconds from its first sample."""

    def __init__(self, path: StrPath) -> None:
        stat_track(path)
        # With its protocol spelt out, a name such as "concat:a|b" is only a name.
        self._url = f"file:{Path(os.fsdecode(path)).absolute()}"
        self._trust_header = True
        self._open()

    def close(self) -> None:
        self._container.close()

    @property
    def decoder(self) -> av.AudioCodecContext:
        return self._stream.codec_context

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
        if claimed and self._ends_near(claimed):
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
                metadata_errors="ignore",
            )
        except (FileNotFoundError, PermissionError) as error:
            raise unreadable(error) from error
        except av.FFmpegError as error:
            raise AudioError("not an audio file, or damaged beyond reading") from error
        streams = [s for s in self._container.streams.audio if s.codec_context]
        if not streams:
            self.close()
            raise AudioError("the file holds no audio that can be decoded")
        self._stream = streams[0]
        self.decoder.thread_count = 1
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
                    end = start + (packet.duration or 0) * tick
                    yield start, end, packet
            except av.FFmpegError:
                continue
            return

    def _claimed_duration(self) -> float:
        if self._stream.duration:
            return self._stream.duration * self._tick
        return (self._container.duration or 0) / av.time_base

    def _ends_near(self, claimed: float) -> bool:
        tolerance = max(1.0, claimed / 100)
        if not self._seek(max(0.0, claimed - _END_CHECK_SECONDS)):
            return False
        end = 0.0
        for _, end, _ in self._read_on():
            if end > claimed + tolerance:
                break
        return abs(end - claimed) <= tolerance

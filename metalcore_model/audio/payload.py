"""An audio file as bytes: where its audio lies, and a fingerprint of that audio.

Nothing here decodes. Whatever is not understood counts as audio, so a mistake can
cost a needless analysis but cannot hide new sound.
"""

from __future__ import annotations

import hashlib
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from metalcore_model.errors import AudioError

StrPath = str | os.PathLike[str]

Read = Callable[[int, int], bytes]
"""Up to so many bytes (the second argument) from an offset (the first)."""

_OGG_PAGE_HEADER = 27
_MAX_OGG_PAGE = _OGG_PAGE_HEADER + 255 * 256

_MAX_PARTS = 20_000  # chunks or pages to step over before giving up
_ASF_HEADER = bytes.fromhex("3026b2758e66cf11")
_APE_FOOTER = 32
_ID3V1 = 128
_MAX_PADDING = 1 << 20
_WAV_FORMAT_MP3 = b"\x55\0"

_PROBE_BYTES = 1024
_MIN_PROBES = 256
_MAX_STRIDE = 256 * 1024  # 1.5 s of CD audio

# A tag that grows by a page renumbers all later pages, and so changes their
# checksums: 8 bytes, 18 bytes into each page.
_OGG_PAGE_NUMBER = re.compile(rb"(?<=OggS.{14}).{1,8}", re.DOTALL)


def stat_track(path: StrPath | bytes) -> os.stat_result:
    """Stat a track, refusing anything that cannot be audio or could block a reader."""
    try:
        status = os.stat(_system_path(path))  # noqa: PTH116 (a Path costs more)
    except OSError as error:
        raise unreadable(error) from error
    except ValueError as error:
        raise AudioError("not a valid path") from error
    if stat.S_ISDIR(status.st_mode):
        raise AudioError("a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("not a regular file")
    if not status.st_size:
        raise AudioError("the file is empty")
    return status


def _system_path(path: StrPath | bytes) -> StrPath | bytes:
    """Windows needs a prefix on a path of over 260 characters. FFmpeg adds its own."""
    if sys.platform != "win32":
        return path
    full = os.path.abspath(os.fsdecode(path))  # noqa: PTH100 (it must not follow links)
    if full.startswith(("\\\\?\\", "\\\\.\\")):
        return full
    return "\\\\?\\UNC" + full[1:] if full.startswith("\\\\") else "\\\\?\\" + full


def unreadable(error: OSError) -> AudioError:
    """The system's reason, without the path that it would repeat."""
    return AudioError((error.strerror or "unreadable").lower())


@contextmanager
def open_bytes(path: StrPath) -> Iterator[tuple[Read, int]]:
    """A reader of a track's bytes, and their number. Raises `AudioError`."""
    stat_track(path)
    try:
        with open(_system_path(path), "rb", buffering=0) as file:  # noqa: PTH123

            def read(offset: int, count: int) -> bytes:
                file.seek(offset)
                return file.read(count)

            yield read, os.fstat(file.fileno()).st_size
    except OSError as error:
        raise unreadable(error) from error


def fingerprint(path: StrPath) -> bytes:
    """Hash the audio's length and a kilobyte from each of 256 or more places in it.

    Tag edits, moves and copies do not change it. An edit of the sound goes unseen
    only if it keeps the length to the byte and falls between two of those places.
    """
    digest = hashlib.blake2b(digest_size=16)
    with open_bytes(path) as (read, size):
        for span in audio_spans(read, size):
            digest.update(b"%d:" % len(span))
            is_ogg = read(span.start, 4) == b"OggS"
            for probe in _probes(span):
                digest.update(
                    _read_ogg(read, probe) if is_ogg else read(probe.start, len(probe))
                )
    return digest.digest()


def _probes(span: range) -> Iterator[range]:
    stride = min(max(len(span) // _MIN_PROBES, _PROBE_BYTES), _MAX_STRIDE)
    for offset in range(0, len(span), stride):
        yield span[offset : offset + _PROBE_BYTES]
    yield span[-_PROBE_BYTES:]


def _read_ogg(read: Read, probe: range) -> bytes:
    """Look back far enough to recognise a page header that the probe starts in."""
    margin = min(_OGG_PAGE_HEADER, probe.start)
    data = read(probe.start - margin, margin + len(probe))
    return _OGG_PAGE_NUMBER.sub(lambda match: bytes(len(match[0])), data)[margin:]


def audio_spans(read: Read, size: int) -> list[range]:
    """The byte ranges that decide what a file sounds like."""
    start = _after_id3v2(read)
    head = read(start, 32)
    body = range(start, _before_trailing_tags(read, start, size))
    if head.startswith(b"fLaC"):
        spans = _flac(read, body)
    elif head.startswith(b"OggS"):
        spans = _ogg(read, body)
    elif head.startswith(b"RIFF"):
        spans = _chunks(read, body, "little", (b"fmt ", b"data"))
    elif head.startswith(b"FORM"):
        spans = _chunks(read, body, "big", (b"COMM", b"SSND"))
    elif head[4:8] == b"ftyp":
        spans = _mp4(read, body)
    elif head.startswith(_ASF_HEADER):
        spans = [body[int.from_bytes(head[16:24], "little") :]]
    elif head.startswith(b"DSD "):
        spans = [body[28 : int.from_bytes(head[20:28], "little") or None]]
    else:  # MP3, APE, WavPack, Musepack: tags only at the ends
        spans = [body]
    return spans if spans and all(spans) else [range(size)]


def _after_id3v2(read: Read) -> int:
    position = 0
    for _ in range(_MAX_PARTS):
        header = read(position, 10)
        if len(header) < 10 or not header.startswith(b"ID3"):
            break
        length = sum(byte << 7 * i for i, byte in enumerate(reversed(header[6:])))
        has_footer = header[5] & 0x10
        position += length + (20 if has_footer else 10)
    return position


def stream_start(read: Read, size: int) -> int:
    """Where a decoder should start: behind any ID3v2 tags, and what taggers leave."""
    start = _after_id3v2(read)
    if start and not any(read(start, 8)):  # padding that the tag does not count
        padding = read(start, _MAX_PADDING)
        start += len(padding) - len(padding.lstrip(b"\0"))
    if start and read(start, 4) == b"RIFF":
        # This file is taken for an MP3, so nothing keeps its chunks' sizes right.
        spans = _chunks(read, range(start, size), "little", (b"fmt ", b"data"))
        if spans and read(spans[0].start, 2) == _WAV_FORMAT_MP3:
            return spans[1].start
    return start


def is_chained_ogg(read: Read, body: range) -> bool:
    """Whether an Ogg file ends in another stream than it starts with."""
    first = read(body.start, _OGG_PAGE_HEADER)
    if not first.startswith(b"OggS"):
        return False
    tail = body[-_MAX_OGG_PAGE:]
    last = read(tail.start, len(tail)).rpartition(b"OggS")[2]
    return last[10:14] != first[14:18]  # their serial numbers


def _before_trailing_tags(read: Read, start: int, end: int) -> int:
    """Step back over ID3v1 and APEv2 tags, in either order."""
    for _ in range(_MAX_PARTS):
        if end - start < _ID3V1:
            break
        tail = read(end - _ID3V1, _ID3V1)
        footer = tail[-_APE_FOOTER:]
        if footer.startswith(b"APETAGEX"):
            has_header = footer[-9] & 0x80
            end -= int.from_bytes(footer[12:16], "little")
            end -= _APE_FOOTER if has_header else 0
        elif tail.startswith(b"TAG"):
            end -= _ID3V1
        else:
            break
    return end


def _flac(read: Read, body: range) -> list[range]:
    stream_info = body[8:42]  # with the MD5 of the samples
    position = body.start + 4
    for _ in range(_MAX_PARTS):
        header = read(position, 4)
        if len(header) < 4:
            break
        position += 4 + int.from_bytes(header[1:], "big")
        if header[0] & 0x80:  # the last block
            frames = range(position, body.stop)
            return [stream_info, frames] if position >= stream_info.stop else []
    return []


def _ogg(read: Read, body: range) -> list[range]:
    """From the first page with a granule position; header pages have 0 or -1."""
    position = body.start
    for _ in range(_MAX_PARTS):
        page = read(position, _OGG_PAGE_HEADER + 255)
        if len(page) < _OGG_PAGE_HEADER or not page.startswith(b"OggS"):
            break
        if int.from_bytes(page[6:14], "little", signed=True) > 0:
            return [range(position, body.stop)]
        segments = page[_OGG_PAGE_HEADER - 1]
        position += (
            _OGG_PAGE_HEADER + segments + sum(page[_OGG_PAGE_HEADER:][:segments])
        )
    return []


def _chunks(
    read: Read, body: range, order: Literal["little", "big"], names: tuple[bytes, ...]
) -> list[range]:
    """The named chunks of a WAV or AIFF file."""
    found = {}
    position = body.start + 12
    for _ in range(_MAX_PARTS):
        header = read(position, 8)
        length = int.from_bytes(header[4:], order)
        position += 8
        if header[:4] in names:
            found[header[:4]] = range(position, min(position + length, body.stop))
        if len(found) == len(names):
            return [found[name] for name in names]
        if len(header) < 8:
            break
        position += length + length % 2
    return []


def _mp4(read: Read, body: range) -> list[range]:
    spans = []
    for _ in range(_MAX_PARTS):
        header = read(body.start, 16)
        length, header_length = int.from_bytes(header[:4], "big") or len(body), 8
        if length == 1:
            length, header_length = int.from_bytes(header[8:], "big"), 16
        if length < header_length or not body:
            break
        if header[4:8] == b"mdat" and (span := body[header_length:length]):
            spans.append(span)
        body = body[length:]
    return spans

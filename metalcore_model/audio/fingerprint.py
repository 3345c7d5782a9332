"""A short name for a file's audio that tag edits, moves and copies do not change."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator

from metalcore_model.audio.paths import StrPath, stat_track, unreadable
from metalcore_model.audio.payload import OGG_PAGE_HEADER, Read, audio_spans

_PROBE_BYTES = 1024
_MIN_PROBES = 256
_MAX_STRIDE = 256 * 1024  # 1.5 s of CD audio

# A tag that grows by a page renumbers all later pages, and so changes their
# checksums: 8 bytes, 18 bytes into each page.
_OGG_PAGE_NUMBER = re.compile(rb"(?<=OggS.{14}).{1,8}", re.DOTALL)


def fingerprint(path: StrPath) -> bytes:
    """Hash the audio's length and a kilobyte from each of 256 or more places in it.

    Nothing is decoded. An edit goes unseen only if it keeps the length to the byte
    and falls between two of those places.
    """
    stat_track(path)
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123

            def read(offset: int, count: int) -> bytes:
                file.seek(offset)
                return file.read(count)

            return _digest(read, os.fstat(file.fileno()).st_size)
    except OSError as error:
        raise unreadable(error) from error


def _digest(read: Read, size: int) -> bytes:
    digest = hashlib.blake2b(digest_size=16)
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
    margin = min(OGG_PAGE_HEADER, probe.start)
    data = read(probe.start - margin, margin + len(probe))
    return _OGG_PAGE_NUMBER.sub(lambda match: bytes(len(match[0])), data)[margin:]

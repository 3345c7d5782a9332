"""Showing with FFmpeg that a copy differs from its original only in our tags.

FFmpeg shares no code with what wrote the copy, and most players read files with it.
Both files must give it the same answers, so the proof also holds for layouts that
nobody has thought of.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import chain, zip_longest
from operator import attrgetter
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer
from mutagen.mp4 import AtomError, Atoms

from beetsplug.metalgenre.storage.files.file_errors import UnsafeWriteError
from beetsplug.metalgenre.storage.files.older_tags import decode
from beetsplug.metalgenre.storage.files.rewrite import (
    BUFFER_BYTES,
    Edit,
    read_at,
    size_of,
)
from metalcore_model.arrays import Ints
from metalcore_model.audio import ANY_TAG_ENCODING

OPTIONS = {
    # No demuxer that opens other files, and no decoder until we ask for one.
    "format_whitelist": "aac,aiff,ape,asf,dsf,flac,mov,mp3,mpc,mpc8,ogg,wav,wv",
    "protocol_whitelist": "none",
    "codec_whitelist": "none",
    # The first packets are compared anyway, so opening need not look far ahead.
    "probesize": "32",
    "max_probe_packets": "1",
}
# These have no offsets or lengths in their headers: packets follow to the file's end.
STREAMED_FORMATS = ("mp3", "flac", "ogg")
MP4 = "mov,mp4,m4a,3gp,3g2,mj2"
MAX_READ_ERRORS = 100

AUDIO_CHANGES = "saving its tags would change its audio"


def prove(
    original: BinaryIO,
    copy: BinaryIO,
    edit: Edit,
    *,
    changed: Collection[str] = (),
    added: Collection[str] = (),
) -> None:
    """Raise unless the two differ only in the tags named here, in lower case."""
    kept = edit.kept_tail
    format = "mp3" if kept and _is_mp3(read_at(original, kept.start, 4)) else None
    shift = size_of(copy) - size_of(original)
    with ExitStack() as files:
        old = files.enter_context(_open(original, format, "FFmpeg cannot read it"))
        new = files.enter_context(_open(copy, format, AUDIO_CHANGES))
        if not old.streams.audio:
            raise UnsafeWriteError("FFmpeg finds no audio in it")
        if _audio_layout(old) != _audio_layout(new):
            raise UnsafeWriteError(AUDIO_CHANGES)
        _compare_tags(_tags(old), _tags(new), edit, changed, added)
        if old.chapters() != new.chapters():
            raise UnsafeWriteError("saving its tags would change its chapters")
        if old.format.name == MP4 and _same_by_index(old, new, original, copy):
            # That leaves the pictures, which are read after any seek.
            for container in (old, new):
                audio = container.streams.audio[0]
                container.seek(audio.index_entries[-1].timestamp, stream=audio)
        is_streamed = old.format.name in STREAMED_FORMATS
        _compare_packets(old, new, kept if is_streamed else range(0), shift)


def _is_mp3(start: bytes) -> bool:
    """Whether what follows an ID3 tag is a layer III frame, or a stray RIFF header.

    FFmpeg is then told the format. Left to detect it, it is slow on such a frame and
    fails on such a header.
    """
    return int.from_bytes(start[:2], "big") & 0xFFE6 == 0xFFE2 or start == b"RIFF"


def _open(file: BinaryIO, format: str | None, otherwise: str) -> InputContainer:
    file.seek(0)
    try:
        return av.open(file, "r", format, container_options=OPTIONS, **ANY_TAG_ENCODING)
    except av.FFmpegError:
        raise UnsafeWriteError(otherwise) from None


def _audio_layout(container: InputContainer) -> list[object]:
    name = container.format.name
    layout: list[object] = [name]
    for stream in container.streams.audio:
        layout += [stream.index, stream.time_base, stream.start_time]
        # For DSF, FFmpeg guesses the duration from the size, and counts the tag in.
        if name != "dsf":
            layout += [container.duration, stream.duration]
        if codec := stream.codec_context:
            layout += [
                codec.name,
                codec.sample_rate,
                codec.layout.name,
                codec.extradata,
            ]
    return layout


def _tags(container: InputContainer) -> dict[tuple[int, str], str]:
    """The tags of the file and of each stream, a picture's description among them."""
    owners = [container.metadata, *(stream.metadata for stream in container.streams)]
    return {
        # FFmpeg passes the Latin-1 of an ID3v1 tag on as it is.
        (owner, key): decode(value.encode(errors="surrogateescape"))
        for owner, tags in enumerate(owners)
        for key, value in tags.items()
        if value
    }


def _compare_tags(
    old: dict[tuple[int, str], str],
    new: dict[tuple[int, str], str],
    edit: Edit,
    changed: Collection[str],
    added: Collection[str],
) -> None:
    for key in sorted(old.keys() | new.keys()):
        name = key[1]
        if old.get(key) == new.get(key) or name.lower() in changed:
            continue
        if key not in old and (edit.adds_names or name.lower() in added):
            continue
        if key not in new and edit.drops_names:
            continue
        if name == "genre" and edit.changes_genre:
            continue
        raise UnsafeWriteError(f"saving would change its {name[:40]!a} tag")


def _same_by_index(
    old: InputContainer, new: InputContainer, original: BinaryIO, copy: BinaryIO
) -> bool:
    """Whether the index gives both MP4 files the same packets of audio, and no others.

    FFmpeg takes each packet's place and time from the index. To compare the entries and
    all the bytes that they span is several times quicker than to read every packet.
    """
    olds, news = _index(old), _index(new)
    if not 0 < len(olds) == len(news):
        return False
    starts, ends = olds[:, 0], olds[:, 0] + olds[:, 1]
    shift = int(news[0, 0] - starts[0])
    with ExitStack() as places:
        for file in (original, copy):  # FFmpeg reads on from where it was
            places.callback(file.seek, file.tell())
        return (
            np.array_equal(news - olds, np.broadcast_to([shift, 0, 0, 0], olds.shape))
            and not any(map(_has_unindexed_times, (original, copy)))
            and _same_bytes(original, copy, range(starts.min(), ends.max()), shift)
        )


def _index(container: InputContainer) -> Ints:
    """The place, size, time and flags of each packet, if all of them are audio."""
    audio = container.streams.audio[0]
    is_alone = not any(s.index_entries for s in container.streams if s is not audio)
    entries = audio.index_entries if is_alone else ()
    values = map(attrgetter("pos", "size", "timestamp", "flags"), entries)
    return np.fromiter(chain.from_iterable(values), np.int64).reshape(-1, 4)


def _has_unindexed_times(file: BinaryIO) -> bool:
    """Whether an MP4 file may have fragments, or a table that shifts its times."""
    file.seek(0)
    try:
        atoms = Atoms(file).atoms
    except AtomError:
        return True
    return any(a.name == b"moof" or any(a.findall(b"ctts", True)) for a in atoms)


def _same_bytes(original: BinaryIO, copy: BinaryIO, span: range, shift: int) -> bool:
    """Whether the copy has all of this span of the original, `shift` bytes further."""
    while span:
        data = read_at(original, span.start, min(len(span), BUFFER_BYTES))
        if not data or data != read_at(copy, span.start + shift, len(data)):
            return False
        span = span[len(data) :]
    return True


def _compare_packets(
    old: InputContainer, new: InputContainer, kept: range, shift: int
) -> None:
    """Compare the packets of all streams, until both files reach the `kept` bytes."""
    pairs = zip_longest(_packets(old), _packets(new))
    has_audio = False
    for before, after in pairs:
        if before is None or after is None:
            raise UnsafeWriteError(AUDIO_CHANGES)
        is_audio = old.streams[before.stream_index].type == "audio"
        is_same = (before.stream_index, before.pts) == (after.stream_index, after.pts)
        if not is_same or bytes(before) != bytes(after):
            if not is_audio:
                raise UnsafeWriteError("saving its tags would change its pictures")
            # Monkey's Audio has its tag read as a part of the last packet.
            if next(pairs, None) or not _sound_the_same(before, after):
                raise UnsafeWriteError(AUDIO_CHANGES)
        has_audio = has_audio or is_audio
        position = before.pos if kept and has_audio else None
        if position is not None and position in kept and after.pos == position + shift:
            return
    if not has_audio:
        raise UnsafeWriteError("FFmpeg finds no audio in it")


def _packets(container: InputContainer) -> Iterator[av.Packet[Any]]:
    """Every packet that can be read. As a player does, this goes on after an error."""
    for _ in range(MAX_READ_ERRORS):
        try:
            for packet in container.demux():
                if packet.size:
                    yield packet
        except av.FFmpegError:
            continue
        return


def _sound_the_same(before: av.Packet[Any], after: av.Packet[Any]) -> bool:
    try:
        old, new = (
            [frame.to_ndarray().tobytes() for frame in packet.decode()]
            for packet in (before, after)
        )
    except av.FFmpegError:
        return False
    return bool(old) and old == new

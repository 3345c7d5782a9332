"""Editing the ID3v2 tag of an MP3, WAV, AIFF or DSF file."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from typing import BinaryIO, Literal

from mutagen.id3 import TCON

from beetsplug.metalgenre.storage.files import id3, older_tags
from beetsplug.metalgenre.storage.files.file_errors import UnsafeWriteError
from beetsplug.metalgenre.storage.files.older_tags import Names
from beetsplug.metalgenre.storage.files.rewrite import (
    Edit,
    padding_for,
    read_at,
    size_of,
)

TAG_OR_FRAME = re.compile(rb"ID3[\2-\4]\0|\xff[\xe2-\xfd]")
MOST_JUNK_BYTES = 1 << 16
CHUNK_HEADER_BYTES = 8
# After a file's last chunk there may be an ID3v1 tag or filler, but more is audio.
MOST_BYTES_AFTER_CHUNKS = 1024
WRONG_LENGTH = "its header gives the wrong length, as in a file that was cut or piped"


class Id3File:
    """A file whose ID3v2 tag lies, or would lie, in `span`."""

    def __init__(self, file: BinaryIO, span: range) -> None:
        self.file, self.span, self.size = file, span, size_of(file)

    def edit(
        self, texts: dict[str, list[str]], genres: list[str] | None, *, id3v23: bool
    ) -> Edit:
        """Set our fields and, unless None, the genres. `id3v23` is for a new tag."""
        tag = self._tag() or id3.Tag(3 if id3v23 else 4)
        adds_names = tag.takes_copies and bool(genres or any(texts.values()))
        copies = self._older_names() if adds_names else {}
        tag.add_copies(copies)
        tag.set_fields(texts)
        if genres is not None:
            tag.set_genres(genres)
        drops_names = (
            not tag.has_our_fields
            and tag.may_have_copies
            and tag.drop_copies(self._older_names_if_readable())
        )
        pieces = self._pieces(tag.render(self._padding))
        return Edit(pieces, adds_names=bool(copies), drops_names=drops_names)

    def genres_of_older_tags(self) -> list[str]:
        """The genres that players show in place of an ID3v2 tag's; beets sees none."""
        genres = self._older_names_if_readable().get("GENRE", [])
        tag = self._tag() if genres else None
        return [] if tag and tag.shows_names else TCON(text=genres).genres

    def _tag(self) -> id3.Tag | None:
        data = read_at(self.file, self.span.start, len(self.span))
        return id3.Tag.parse(data) if data.strip(b"\0") else None

    def _older_names(self) -> Names:
        return {}

    def _older_names_if_readable(self) -> Names:
        try:
            return self._older_names()
        except UnsafeWriteError:
            return {}

    def _padding(self, needed: int) -> int:
        return max(0, len(self.span) - needed)

    def _pieces(self, tag: bytes) -> list[bytes | range]:
        raise NotImplementedError


class Mp3(Id3File):
    def __init__(self, file: BinaryIO) -> None:
        header = read_at(file, 0, id3.HEADER_BYTES)
        super().__init__(file, range(id3.stated_size(header)))

    def edit(
        self, texts: dict[str, list[str]], genres: list[str] | None, *, id3v23: bool
    ) -> Edit:
        if not self.span:
            older_tags.refuse_to_hide(self._has_tag_behind_junk())
        edit = super().edit(texts, genres, id3v23=id3v23)
        if genres == [] and "GENRE" in older_tags.id3v1_names(self.file):
            # Saving a file, beets copies its genre here, and later reads it back.
            rest = edit.kept_tail[:-1]
            return edit._replace(
                pieces=[edit.pieces[0], rest, older_tags.ID3V1_NO_GENRE]
            )
        return edit

    def _has_tag_behind_junk(self) -> bool:
        """TagLib looks for an ID3v2 tag as far as the first frame of audio."""
        found = TAG_OR_FRAME.search(read_at(self.file, 0, MOST_JUNK_BYTES))
        return bool(found and found[0].startswith(b"ID3"))

    def _older_names(self) -> Names:
        return older_tags.id3v1_names(self.file) | older_tags.ape_names(self.file)

    def _padding(self, needed: int) -> int:
        return padding_for(needed, len(self.span))

    def _pieces(self, tag: bytes) -> list[bytes | range]:
        return [tag, range(self.span.stop, self.size)]


class Dsf(Id3File):
    """The header ends with the file's size and the tag's offset."""

    POINTERS = range(12, 28)

    def __init__(self, file: BinaryIO) -> None:
        pointers = read_at(file, self.POINTERS.start, len(self.POINTERS))
        _, start = struct.unpack("<2Q", pointers)
        size = size_of(file)
        if start > size:
            raise UnsafeWriteError(WRONG_LENGTH)
        super().__init__(file, range(start or size, size))

    def _pieces(self, tag: bytes) -> list[bytes | range]:
        start = self.span.start
        pointers = struct.pack("<2Q", start + len(tag), start if tag else 0)
        return [
            range(self.POINTERS.start),
            pointers,
            range(self.POINTERS.stop, start),
            tag,
        ]


class _Chunked(Id3File):
    """A header with the file's size, then chunks that are padded to even sizes."""

    ORDER: Literal["little", "big"]
    AUDIO: bytes
    TAG: bytes

    def __init__(self, file: BinaryIO) -> None:
        self.file, size = file, size_of(file)
        self.chunks = list(self._chunks_in(range(12, size)))
        self.end = _even(self.chunks[-1][1].stop)
        has_audio = dict(self.chunks).get(self.AUDIO)
        if not has_audio or size - self.end > MOST_BYTES_AFTER_CHUNKS:
            raise UnsafeWriteError(WRONG_LENGTH)
        tags = [span for name, span in self.chunks if name.lower() == b"id3 "]
        super().__init__(file, tags[0] if tags else range(self.end, self.end))
        self.start = self.span.start - (CHUNK_HEADER_BYTES if tags else 0)
        self.name = read_at(file, self.start, 4) if tags else self.TAG

    def _chunks_in(self, span: range) -> Iterator[tuple[bytes, range]]:
        while len(span) >= CHUNK_HEADER_BYTES:
            header = read_at(self.file, span.start, CHUNK_HEADER_BYTES)
            name, length = header[:4], int.from_bytes(header[4:], self.ORDER)
            span = span[CHUNK_HEADER_BYTES:]
            if length > len(span) or not name[:1].isalnum():
                return
            yield name, span[:length]
            span = span[_even(length) :]

    def _pieces(self, tag: bytes) -> list[bytes | range]:
        chunk = tag and self.name + len(tag).to_bytes(4, self.ORDER) + tag
        chunk += bytes(len(chunk) % 2)
        stop = _even(self.span.stop)
        length = self.end - (stop - self.start) + len(chunk) - CHUNK_HEADER_BYTES
        return [
            range(4),
            length.to_bytes(4, self.ORDER),
            range(CHUNK_HEADER_BYTES, min(self.start, self.size)),
            # Some programs leave out the padding of the last chunk.
            bytes(max(0, self.start - self.size)) + chunk,
            range(stop, self.size),
            bytes(stop <= self.size < self.end),
        ]


class Aiff(_Chunked):
    ORDER, AUDIO, TAG = "big", b"SSND", b"ID3 "


class Wav(_Chunked):
    ORDER, AUDIO, TAG = "little", b"data", b"id3 "

    def _older_names(self) -> Names:
        for name, span in self.chunks:
            if name == b"LIST" and read_at(self.file, span.start, 4) == b"INFO":
                fields = {
                    key: read_at(self.file, text.start, len(text))
                    for key, text in self._chunks_in(span[4:])
                }
                return older_tags.info_names(fields)
        return {}


def _even(number: int) -> int:
    return number + number % 2


FORMATS = {"mp3": Mp3, "wav": Wav, "aiff": Aiff, "dsf": Dsf}

"""Editing the ID3v2 tag of an MP3, WAV, AIFF or DSF file.

All frames but ours keep their bytes. mutagen would save each frame from what it
understood of it: it rewrites dates, merges or drops repeated frames, drops any that it
cannot decode, and cannot save ID3v2.2.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from io import BytesIO
from typing import BinaryIO, Literal

from mutagen.id3 import ID3, TCON, BitPaddedInt, Encoding, Frame

from beetsplug.metalgenre.storage.files import older_tags
from beetsplug.metalgenre.storage.files.file_errors import UnsafeWriteError
from beetsplug.metalgenre.storage.files.older_tags import Names
from beetsplug.metalgenre.storage.files.rewrite import (
    Edit,
    padding_for,
    read_at,
    size_of,
)
from beetsplug.metalgenre.storage.tags import FIELDS, GENRE_EDIT

HEADER_BYTES = 10
UNSYNCHRONISED, EXTENDED, HAS_FOOTER = 0x80, 0x40, 0x10
MAX_EXTENDED_HEADER_BYTES = 16
DAMAGED = "its ID3 tag is damaged"

GENRE_FRAMES = (b"TCON", b"TCO")
# A tag without one of these shows nothing, so FFmpeg goes on to the ID3v1 tag.
TEXT_FRAMES = (b"T", b"COM", b"USLT", b"ULT", b"PRIV")
# The frame for a name. Any other name gets a TXXX frame.
FRAMES = {
    "ALBUM": b"TALB",
    "ALBUMARTIST": b"TPE2",
    "ARTIST": b"TPE1",
    "COMMENT": b"COMM",
    "COMPOSER": b"TCOM",
    "DATE": b"TYER",
    "DISCNUMBER": b"TPOS",
    "ENCODING": b"TSSE",
    "GENRE": b"TCON",
    "LYRICS": b"USLT",
    "TITLE": b"TIT2",
    "TRACKNUMBER": b"TRCK",
}
# We mark a frame that we copied from an older tag with the "file alter preservation"
# flag. Readers ignore it on a frame that they know, and a tagger that saves the tag
# clears it, after which the frame is the user's.
COPY_FLAGS = {2: b"", 3: b"\x40\0", 4: b"\x20\0"}

TAG_OR_FRAME = re.compile(rb"ID3[\2-\4]\0|\xff[\xe2-\xfd]")
MAX_JUNK_BYTES = 1 << 16
CHUNK_HEADER_BYTES = 8
CHUNK_NAME = re.compile(rb"[!-~]")  # printable, as in Adobe's "_PMX"
# After a file's last chunk there may be an ID3v1 tag or filler, but more is audio.
MAX_BYTES_AFTER_CHUNKS = 1024
# Holds the genre that we put in a WAV's INFO list, and then the one that it replaced.
INFO_UNDO_CHUNK = b"mgnr"
INFO_NAMES = {b"IART", b"IGNR", b"INAM", b"IPRD"}
WRONG_LENGTH = "its header gives the wrong length, as in a file that was cut or piped"

_Change = tuple[range, bytes]  # some bytes of a file, and what takes their place


@dataclass
class Tag:
    version: int
    frames: list[bytes] = field(default_factory=list)
    flags: int = 0
    # Old iTunes wrote the frame sizes of ID3v2.4 as in ID3v2.3, with 8 bits a byte.
    has_plain_sizes: bool = False
    # What follows the last whole frame, without the padding.
    remainder: bytes = b""

    @classmethod
    def parse(cls, data: bytes) -> Tag:
        if not 0 < stated_size(data) <= len(data) or data[3] not in COPY_FLAGS:
            raise UnsafeWriteError(DAMAGED)
        version, flags = data[3], data[5]
        tag = cls(version, flags=flags & UNSYNCHRONISED)
        body = data[HEADER_BYTES:][: BitPaddedInt(data[6:HEADER_BYTES])]
        if tag._is_unsynchronised_whole:
            stored, body = body, body.replace(b"\xff\0", b"\xff")
            if _unsynchronise(body).rstrip(b"\0") != stored.rstrip(b"\0"):
                raise UnsafeWriteError(DAMAGED)
        if flags & EXTENDED:  # its checksum would no longer hold, so it goes
            length = int.from_bytes(body[:4], "big") + (4 if version == 3 else 0)
            if version == 2 or length > MAX_EXTENDED_HEADER_BYTES:
                raise UnsafeWriteError(DAMAGED)
            body = body[length:]
        split = tag._split(body)
        if split.remainder and version == 4:
            plain = replace(tag, has_plain_sizes=True)._split(body)
            return split if plain.remainder else plain
        return split

    def render(self, padding: Callable[[int], int]) -> bytes:
        """The tag, with the `padding` that suits its length. Nothing if it is empty."""
        body = b"".join(self.frames) + self.remainder
        if not body:
            return b""
        if self._is_unsynchronised_whole:
            body = _unsynchronise(body)
        body += bytes(padding(HEADER_BYTES + len(body)))
        return _header(self.version, self.flags, len(body)) + body

    @property
    def shows_names(self) -> bool:
        """Whether the tag has any text apart from ours."""
        return any(
            frame.startswith(TEXT_FRAMES) and not self._field_of(frame)
            for frame in self.frames
        )

    @property
    def takes_copies(self) -> bool:
        """Whether older tags' names should be copied in. ID3v2.2 cannot mark copies."""
        return self.version > 2 and not self.shows_names

    @property
    def has_our_fields(self) -> bool:
        return any(map(self._field_of, self.frames))

    @property
    def has_our_genres(self) -> bool:
        return GENRE_EDIT in map(self._field_of, self.frames)

    @property
    def genre_frames(self) -> int:
        return sum(map(self._is_genre, self.frames))

    @property
    def may_have_copies(self) -> bool:
        return any(map(self._is_marked, self.frames))

    def set_fields(self, texts: dict[str, list[str]]) -> None:
        """Ours go first, where a damaged frame cannot keep readers from them."""
        kept = [frame for frame in self.frames if self._field_of(frame) not in texts]
        ours = [self._frame(name.upper(), new) for name, new in texts.items() if new]
        self.frames = ours + kept

    def set_genres(self, genres: Sequence[str]) -> None:
        old = list(filter(self._is_genre, self.frames))
        if any(self._genres_in(f) is None and f[11:].strip(b"\0") for f in old):
            raise UnsafeWriteError("its genre tag cannot be read, and would be lost")
        place = self.frames.index(old[0]) if old else 0
        self.frames = [frame for frame in self.frames if frame not in old]
        if genres:
            # A genre that we add stands in for an older tag's, until `undo`.
            is_copy = all(map(self._is_marked, old))
            # ID3v2.3 allows one such frame. Readers that know no lists stop at its NUL.
            self.frames.insert(place, self._frame("GENRE", genres, is_copy=is_copy))

    def add_copies(self, names: Names) -> None:
        self.frames += self._copies(names)

    def drop_copies(self, names: Names) -> bool:
        """Remove what we copied from older tags, where they will show again."""
        copies, genres = self._copies(names), TCON(text=names.get("GENRE", []))
        dropped = [
            frame
            for frame in filter(self._is_marked, self.frames)
            if frame in copies or self._genres_in(frame) == genres.genres
        ]
        rest = replace(self, frames=[f for f in self.frames if f not in dropped])
        if rest.shows_names and not all(map(self._is_genre, dropped)):
            return False
        self.frames = rest.frames
        return bool(dropped)

    @property
    def _is_unsynchronised_whole(self) -> bool:
        """In ID3v2.4 the flag concerns each frame alone, and changes none of ours."""
        return bool(self.flags & UNSYNCHRONISED) and self.version < 4

    @property
    def _width(self) -> int:
        """The length in bytes of a frame's name, and of its size."""
        return 3 if self.version == 2 else 4

    @property
    def _size_bits(self) -> int:
        return 7 if self.version == 4 and not self.has_plain_sizes else 8

    def _split(self, body: bytes) -> Tag:
        width, bits = self._width, self._size_bits
        header_bytes = 2 * width + len(COPY_FLAGS[self.version])
        frames, start = [], 0
        while start < len(body) and body[start]:
            size = BitPaddedInt(body[start + width : start + 2 * width], bits)
            end = start + header_bytes + size
            if end > len(body):
                break
            frames.append(body[start:end])
            start = end
        return replace(self, frames=frames, remainder=body[start:].rstrip(b"\0"))

    def _is_genre(self, frame: bytes) -> bool:
        return frame[: self._width].rstrip(b"\0") in GENRE_FRAMES

    def _genres_in(self, frame: bytes) -> list[str] | None:
        parsed = self._read(frame) if self._is_genre(frame) else None
        return getattr(parsed, "genres", None)

    def _is_marked(self, frame: bytes) -> bool:
        return self.version > 2 and frame[8:10] == COPY_FLAGS[self.version]

    def _field_of(self, frame: bytes) -> str | None:
        """Which of our fields a frame holds."""
        if frame.startswith(b"TXX"):
            start = frame[:100].replace(b"\0", b"").lower()
            # All our names hold this word, so most frames need not be parsed.
            if FIELDS[0].encode() in start:
                name = getattr(self._read(frame), "desc", "").lower()
                return name if name in FIELDS else None
        return None

    def _read(self, frame: bytes) -> Frame | None:
        flags = 0 if self._is_unsynchronised_whole else self.flags
        alone = BytesIO(_header(self.version, flags, len(frame)) + frame)
        parsed = ID3(alone, translate=False, load_v1=False)
        return next(iter(parsed.values()), None)

    def _copies(self, names: Names) -> list[bytes]:
        return [
            self._frame(key, texts, is_copy=True)
            for key, texts in names.items()
            if key.lower() not in FIELDS
        ]

    def _frame(self, key: str, texts: Sequence[str], *, is_copy: bool = False) -> bytes:
        name = FRAMES.get(key, b"TXXX")[: self._width]  # TCO and TXX in ID3v2.2
        if name == b"TYER" and self.version == 4:
            name = b"TDRC"
        language = b""
        if key not in FRAMES:
            texts = [key, *texts]
        elif not name.startswith(b"T"):
            language, texts = b"XXX", ["", *texts]  # unknown, and no description
        if self.version == 4:
            number, encoding = Encoding.UTF8, "utf-8"
        elif "".join(texts).isascii():
            number, encoding = Encoding.LATIN1, "latin-1"
        else:
            number, encoding = Encoding.UTF16, "utf-16"
        data = bytes([number]) + language
        data += b"".join(f"{text}\0".encode(encoding) for text in texts)
        size = BitPaddedInt.to_str(len(data), self._size_bits, width=self._width)
        flags = COPY_FLAGS[self.version]
        return name + size + (flags if is_copy else bytes(len(flags))) + data


def stated_size(header: bytes) -> int:
    """The length of the tag that starts with these bytes, or 0 if none does."""
    if not header.startswith(b"ID3") or len(header) < HEADER_BYTES:
        return 0
    footer = HEADER_BYTES if header[3] == 4 and header[5] & HAS_FOOTER else 0
    return HEADER_BYTES + BitPaddedInt(header[6:HEADER_BYTES]) + footer


def _header(version: int, flags: int, size: int) -> bytes:
    return b"ID3" + bytes([version, 0, flags]) + BitPaddedInt.to_str(size)


def _unsynchronise(data: bytes) -> bytes:
    return re.sub(rb"\xff(?=[\0\xe0-\xff]|\Z)", b"\xff\0", data)


class Id3File:
    """A file whose ID3v2 tag lies, or would lie, in `span`."""

    def __init__(self, file: BinaryIO, span: range) -> None:
        self.file, self.span, self.size = file, span, size_of(file)

    def edit(
        self,
        texts: dict[str, list[str]],
        genres: list[str] | None,
        ours: Collection[str],
        *,
        id3v23: bool,
    ) -> Edit:
        """Set our fields and, unless None, the genres. `id3v23` is for a new tag.

        `ours` are the names that we have added to the old genres, in lower case.
        """
        tag = self._tag() or Tag(3 if id3v23 else 4)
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
        edit = self._saving(tag, genres)
        if genres is not None:
            edit = self._with_older_genre(edit, genres, ours)
        return edit._replace(adds_names=bool(copies), drops_names=drops_names)

    def genres_of_older_tags(self) -> list[str]:
        """The genres that players take from an older tag, which beets does not read."""
        genres = self._older_names_if_readable().get("GENRE", [])
        tag = self._tag() if genres else None
        return [] if tag and tag.shows_names else TCON(text=genres).genres

    def genre_frames(self) -> int:
        tag = self._tag()
        return tag.genre_frames if tag else 0

    def _with_older_genre(
        self, edit: Edit, genres: list[str], ours: Collection[str]
    ) -> Edit:
        return edit

    def _tag(self) -> Tag | None:
        data = read_at(self.file, self.span.start, len(self.span))
        return Tag.parse(data) if data.strip(b"\0") else None

    def _older_names(self) -> Names:
        return {}

    def _older_names_if_readable(self) -> Names:
        try:
            return self._older_names()
        except UnsafeWriteError:
            return {}

    def _padding(self, needed: int) -> int:
        return max(0, len(self.span) - needed)

    def _saving(self, tag: Tag, genres: list[str] | None) -> Edit:
        """Put the tag into the file. Unless None, `genres` are its new ones."""
        raise NotImplementedError


class Mp3(Id3File):
    def __init__(self, file: BinaryIO) -> None:
        header = read_at(file, 0, HEADER_BYTES)
        super().__init__(file, range(stated_size(header)))

    def _saving(self, tag: Tag, genres: list[str] | None) -> Edit:
        if not self.span:
            older_tags.refuse_to_hide(self._has_tag_behind_junk())
        head = tag.render(lambda needed: padding_for(needed, len(self.span)))
        return Edit([head, range(self.span.stop, self.size)])

    def _with_older_genre(
        self, edit: Edit, genres: list[str], ours: Collection[str]
    ) -> Edit:
        """When beets saves a file, it copies the first genre into the ID3v1 tag."""
        codes = older_tags.id3v1_names(self.file).get("GENRE", [])
        shown = [name.lower() for name in TCON(text=codes).genres]
        # Without a newer genre, beets would read that one back.
        if not shown or (genres and shown[0] not in ours):
            return edit
        *head, rest = edit.pieces
        return Edit([*head, rest[:-1], older_tags.id3v1_code(genres)])

    def _has_tag_behind_junk(self) -> bool:
        """TagLib looks for an ID3v2 tag as far as the first frame of audio."""
        found = TAG_OR_FRAME.search(read_at(self.file, 0, MAX_JUNK_BYTES))
        return bool(found and found[0].startswith(b"ID3"))

    def _older_names(self) -> Names:
        return older_tags.id3v1_names(self.file) | older_tags.ape_names(self.file)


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

    def _saving(self, tag: Tag, genres: list[str] | None) -> Edit:
        start, data = self.span.start, tag.render(self._padding)
        pointers = struct.pack("<2Q", start + len(data), start if data else 0)
        audio = range(self.POINTERS.stop, start)
        return Edit([range(self.POINTERS.start), pointers, audio, data])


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
        if not has_audio or size - self.end > MAX_BYTES_AFTER_CHUNKS:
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
            if length > len(span) or not CHUNK_NAME.match(name):
                return
            yield name, span[:length]
            span = span[_even(length) :]

    def _saving(self, tag: Tag, genres: list[str] | None) -> Edit:
        others = self._other_changes(tag, genres)
        ours = self._chunk(self.name, tag.render(self._padding))
        changes = [*others, (range(self.start, _even(self.span.stop)), ours)]
        changes.append(self._resized(range(CHUNK_HEADER_BYTES, self.end), changes))
        changes.sort(key=lambda change: (change[0].start, change[0].stop))
        changes.append((range(end := max(self.size, self.end), end), b""))
        pieces: list[bytes | range] = []
        start = 0
        for old, new in changes:
            # Some programs leave out the padding of the last chunk.
            padding = bytes(start <= self.size < old.start)
            pieces += [range(start, min(old.start, self.size)), padding + new]
            start = old.stop
        return Edit(pieces, changes_genre=bool(others))

    def _other_changes(self, tag: Tag, genres: list[str] | None) -> list[_Change]:
        return []

    def _chunk(self, name: bytes, data: bytes) -> bytes:
        """A whole chunk, or nothing if there is no data."""
        size = len(data).to_bytes(4, self.ORDER)
        return data and name + size + data + bytes(len(data) % 2)

    def _resized(self, span: range, changes: list[_Change]) -> _Change:
        """Correct the size of a chunk whose data, in `span`, has these changes."""
        size = len(span) + sum(len(new) - len(old) for old, new in changes)
        return range(span.start - 4, span.start), size.to_bytes(4, self.ORDER)


class Aiff(_Chunked):
    ORDER, AUDIO, TAG = "big", b"SSND", b"ID3 "


class Wav(_Chunked):
    """MPD and some other players prefer its INFO list, which holds one genre."""

    ORDER, AUDIO, TAG = "little", b"data", b"id3 "

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        lists = (span for name, span in self.chunks if name == b"LIST")
        self.info = next((s for s in lists if self._read(s[:4]) == b"INFO"), range(0))
        self.fields = dict(self._chunks_in(self.info[4:]))
        self.undo = dict(self.chunks).get(INFO_UNDO_CHUNK)
        # As whole chunks: the list's genre, and what it was before we changed it.
        self.genre = self.own_genre = self._read(self._whole(self.fields.get(b"IGNR")))
        record = self._read(self.undo or range(0))
        if self.genre and record.startswith(self.genre):
            self.own_genre = record.removeprefix(self.genre)

    def _older_names(self) -> Names:
        texts = {key: self._read(span) for key, span in self.fields.items()}
        own_genre = self.own_genre[CHUNK_HEADER_BYTES:]
        return older_tags.info_names(texts | {b"IGNR": own_genre})

    def _other_changes(self, tag: Tag, genres: list[str] | None) -> list[_Change]:
        """Show our first genre in the INFO list, or put the user's back."""
        ends = [_even(span.stop) for span in self.fields.values()]
        # A list with no names is passed over by players, until it has a genre.
        if self.info.stop not in ends or not self.fields.keys() & INFO_NAMES:
            return []
        genre = self.own_genre
        if tag.has_our_genres and genres:
            genre = self._chunk(b"IGNR", genres[0].encode() + b"\0")
        elif not self.undo or (tag.has_our_genres and genres is None):
            return []
        field = self._whole(self.fields.get(b"IGNR")), genre
        record = b"" if genre == self.own_genre else genre + self.own_genre
        undo = self._whole(self.undo), self._chunk(INFO_UNDO_CHUNK, record)
        return [self._resized(self.info, [field]), field, undo]

    def _whole(self, data: range | None) -> range:
        """Where the chunk with this data lies. A new one goes at the list's end."""
        if data is None:
            return range(self.info.stop, self.info.stop)
        return range(data.start - CHUNK_HEADER_BYTES, _even(data.stop))

    def _read(self, span: range) -> bytes:
        return read_at(self.file, span.start, len(span))


def _even(number: int) -> int:
    return number + number % 2


FORMATS = {"mp3": Mp3, "wav": Wav, "aiff": Aiff, "dsf": Dsf}

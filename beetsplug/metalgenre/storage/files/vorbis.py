"""Editing the Vorbis comments of a FLAC, Ogg or Opus file.

All comments but ours keep their bytes, as does every other block. mutagen would
rewrite a comment with an unusual key or encoding, and each picture's description.
"""

from __future__ import annotations

from functools import partial
from io import BytesIO
from typing import BinaryIO

from mutagen.ogg import OggPage

from beetsplug.metalgenre.storage.files import id3, older_tags
from beetsplug.metalgenre.storage.files.file_errors import UnsafeWriteError
from beetsplug.metalgenre.storage.files.rewrite import (
    Edit,
    padding_for,
    read_at,
    size_of,
)

DAMAGED = "its Vorbis comments are damaged"
NO_COMMENTS = bytes(8)  # an empty vendor's name, and a count of none

FLAC_PADDING, FLAC_COMMENTS, FLAC_LAST_BLOCK = 1, 4, 0x80
FLAC_BLOCK_HEADER_BYTES = 4

OGG_COMMENT_MARKERS = (b"\x03vorbis", b"OpusTags")
OGG_MAX_SEGMENTS = OGG_SEGMENT_BYTES = 255


def edit_flac(file: BinaryIO, texts: dict[str, list[str]]) -> Edit:
    prefix = id3.stated_size(read_at(file, 0, id3.HEADER_BYTES))
    start = prefix + len(b"fLaC")
    blocks = _read_blocks(file, start)
    end = file.tell()

    if FLAC_COMMENTS not in dict(blocks):
        blocks.insert(1, (FLAC_COMMENTS, NO_COMMENTS))
    place, old = _first(blocks, FLAC_COMMENTS)
    if not _split(old)[1] and any(texts.values()):
        older_tags.refuse_to_hide(bool(prefix or older_tags.id3v1_names(file)))
    blocks[place] = FLAC_COMMENTS, _with_comments(old, texts)

    if FLAC_PADDING not in dict(blocks):
        blocks.append((FLAC_PADDING, b""))
    place, padding = _first(blocks, FLAC_PADDING)
    needed = sum(FLAC_BLOCK_HEADER_BYTES + len(data) for _, data in blocks) - len(
        padding
    )
    blocks[place] = FLAC_PADDING, bytes(padding_for(needed, end - start))

    blocks[-1] = blocks[-1][0] | FLAC_LAST_BLOCK, blocks[-1][1]
    head = (
        bytes([kind]) + len(data).to_bytes(3, "big") + data for kind, data in blocks
    )
    return Edit([range(start), *head, range(end, size_of(file))])


def _read_blocks(file: BinaryIO, start: int) -> list[tuple[int, bytes]]:
    file.seek(start)
    blocks = []
    while True:
        header = _read_exactly(file, FLAC_BLOCK_HEADER_BYTES)
        data = _read_exactly(file, int.from_bytes(header[1:], "big"))
        blocks.append((header[0] & ~FLAC_LAST_BLOCK, data))
        if header[0] & FLAC_LAST_BLOCK:
            return blocks


def _first(blocks: list[tuple[int, bytes]], wanted: int) -> tuple[int, bytes]:
    return next((i, data) for i, (kind, data) in enumerate(blocks) if kind == wanted)


def edit_ogg(file: BinaryIO, texts: dict[str, list[str]]) -> Edit:
    pages, size = _comment_pages(file), size_of(file)
    old, *others = OggPage.to_packets(pages)
    marker = next(filter(old.startswith, OGG_COMMENT_MARKERS))
    packet = marker + _with_comments(old.removeprefix(marker), texts)

    # The last page takes up the difference, so that no later page is numbered anew.
    *full, last = pages
    on_full_pages = sum(len(page.packets[0]) for page in full)
    last_packets = [packet[on_full_pages:], *last.packets[1:]]
    segments = sum(len(data) // OGG_SEGMENT_BYTES + 1 for data in last_packets)
    if segments > OGG_MAX_SEGMENTS:
        new = OggPage.from_packets([packet, *others])
        return Edit(
            [range(size)], partial(OggPage.replace, old_pages=pages, new_pages=new)
        )

    pieces: list[bytes | range] = []
    position, rest = 0, BytesIO(packet.ljust(on_full_pages, b"\0"))
    for page in pages:
        part = rest.read(-1 if page is last else len(page.packets[0]))
        if part != page.packets[0]:
            start = page.offset or 0
            before, position = range(position, start), start + page.size
            page.packets[0] = part
            pieces += [before, page.write()]
    return Edit([*pieces, range(position, size)])


def _comment_pages(file: BinaryIO) -> list[OggPage]:
    file.seek(0)
    page = OggPage(file)
    while not page.packets[0].startswith(OGG_COMMENT_MARKERS):
        page = OggPage(file)
    pages = [page]
    while not pages[-1].complete and len(pages[-1].packets) == 1:
        if (page := OggPage(file)).serial == pages[0].serial:
            pages.append(page)
    return pages


def _with_comments(data: bytes, texts: dict[str, list[str]]) -> bytes:
    """A key that is there keeps its spelling and its place."""
    vendor, comments, trailer = _split(data)
    for name, values in texts.items():
        key = f"{name.upper()}=".encode()
        places = [i for i, old in enumerate(comments) if old[: len(key)].upper() == key]
        for place in reversed(places):
            old = comments.pop(place)
            key = old[: len(key)]
            if old.decode(errors="replace").encode() != old:
                raise UnsafeWriteError(
                    f"its {name} tag is not UTF-8, and would be lost"
                )
        place = places[0] if places else len(comments)
        comments[place:place] = [key + value.encode() for value in values]
    count = len(comments).to_bytes(4, "little")
    return _sized(vendor) + count + b"".join(map(_sized, comments)) + trailer


def _split(data: bytes) -> tuple[bytes, list[bytes], bytes]:
    """The vendor's name, the comments, and what follows them."""
    source = BytesIO(data)

    def number() -> int:
        return int.from_bytes(_read_exactly(source, 4), "little")

    vendor = _read_exactly(source, number())
    comments = [_read_exactly(source, number()) for _ in range(number())]
    return vendor, comments, source.read()


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(4, "little") + data


def _read_exactly(file: BinaryIO, count: int) -> bytes:
    if len(data := file.read(count)) < count:
        raise UnsafeWriteError(DAMAGED)
    return data

"""Editing the tags that mutagen saves for us, and making up for what it overlooks."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

from mediafile import MediaFile
from mutagen.mp4 import Atom, Atoms

from beetsplug.metalgenre.storage.files import older_tags
from beetsplug.metalgenre.storage.files.file_errors import UnsafeWriteError
from beetsplug.metalgenre.storage.files.rewrite import Edit, read_at, size_of

ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
ASF_FILE_SIZE_OFFSET = 40
ASF_DESCRIPTION = bytes.fromhex("3326b2758e66cf11a6d900aa0062ce6c")
ASF_DESCRIPTION_NAMES = ("Title", "Author", "Copyright", "Description", "Rating")
ASF_OBJECT_HEADER_BYTES = 24
MP4_REPEATABLE = (b"----", b"covr", b"free")
LYRICS3_END = b"LYRICS200"


def edit(file: BinaryIO, values: dict[str, Any]) -> Edit:
    """Set mediafile's fields, and delete those whose value is None."""
    file.seek(0)
    media = MediaFile(file)
    editors = {"aac": _edit_mp4, "alac": _edit_mp4, "asf": _edit_asf}
    return editors.get(media.type, _edit_ape)(file, media, values)


def _edit_mp4(file: BinaryIO, media: MediaFile, values: dict[str, Any]) -> Edit:
    size = size_of(file)
    file.seek(0)
    atoms = Atoms(file).atoms
    if not all(map(_holds_its_children, atoms)):
        raise UnsafeWriteError("the sizes in its MP4 header do not add up")
    items = [item for atom in atoms for item in _mp4_items(atom)]
    names = [item.name for item in items if item.name not in MP4_REPEATABLE]
    if len(set(names)) < len(names):
        # mutagen would merge them, and players would then show the other value.
        raise UnsafeWriteError("one of its MP4 tags is there twice")
    # mutagen takes a picture of an unknown type for a JPEG, and would save it so.
    types = (kind for item in items for kind in _cover_types(file, item))
    for cover, kind in zip(media.mgfile.get("covr", ()), types, strict=False):
        cover.imageformat = kind
    media.update(values)

    def save(copy: BinaryIO) -> None:
        media.mgfile.save(copy)
        # Of a file in fragments, mutagen corrects the offsets in the first one only.
        shift = size_of(copy) - size
        for position, width in _fragment_offsets(file, atoms):
            offset = int.from_bytes(read_at(file, position, width), "big")
            copy.seek(position + shift)
            copy.write((offset + shift).to_bytes(width, "big"))

    return Edit([range(size)], save)


def _mp4_items(atom: Atom) -> Iterator[Atom]:
    for tags in atom.findall(b"ilst", recursive=True):
        yield from tags.children or ()


def _cover_types(file: BinaryIO, item: Atom) -> Iterator[int]:
    position, end = item.offset + 8, item.offset + item.length
    while item.name == b"covr" and position + 12 <= end:
        length, name, kind = struct.unpack(">I4sI", read_at(file, position, 12))
        if name == b"data":
            yield kind
        position += max(length, 8)


def _holds_its_children(atom: Atom) -> bool:
    """mutagen reads on past an atom's end, and would then save over its neighbours."""
    children: list[Atom] = atom.children or []
    return all(
        child.offset + child.length <= atom.offset + atom.length
        and _holds_its_children(child)
        for child in children
    )


def _fragment_offsets(file: BinaryIO, atoms: list[Atom]) -> Iterator[tuple[int, int]]:
    """The position and width of each number that says where a fragment lies."""
    for atom in atoms:
        for header in atom.findall(b"tfhd", recursive=True):
            has_offset = read_at(file, header.offset + 11, 1)[0] & 1
            if has_offset:
                yield header.offset + 16, 8
        if atom.name == b"mfra":
            position = atom.offset + 8
            while position < atom.offset + atom.length:
                file.seek(position)
                child = Atom(file)
                if child.name == b"tfra":
                    yield from _seek_table_offsets(file, child)
                position += child.length


def _seek_table_offsets(file: BinaryIO, table: Atom) -> Iterator[tuple[int, int]]:
    """An entry has a time, an offset, and three numbers whose widths are stated."""
    version, widths, count = struct.unpack(
        ">B10xBI", read_at(file, table.offset + 8, 16)
    )
    width = 8 if version else 4
    step = 2 * width + sum((widths >> bit & 3) + 1 for bit in (0, 2, 4))
    for entry in range(table.offset + 24, table.offset + table.length, step)[:count]:
        yield entry + width, width


def _edit_asf(file: BinaryIO, media: MediaFile, values: dict[str, Any]) -> Edit:
    # mutagen would move a stray "Description" to the place where players show it.
    lengths = (0,) * len(ASF_DESCRIPTION_NAMES)
    if (start := (header := _asf_header(file)).find(ASF_DESCRIPTION)) >= 0:
        lengths = struct.unpack_from("<5H", header, start + ASF_OBJECT_HEADER_BYTES)
    for name, length in zip(ASF_DESCRIPTION_NAMES, lengths, strict=True):
        for value in () if length else media.mgfile.get(name, ()):
            value.stream = value.stream or 0
    media.update(values)

    def save(copy: BinaryIO) -> None:
        media.mgfile.save(copy)
        # mutagen leaves the old size, and then FFmpeg distrusts the duration.
        size = size_of(copy).to_bytes(8, "little")
        copy.seek(_asf_header(copy).index(ASF_FILE_PROPERTIES) + ASF_FILE_SIZE_OFFSET)
        copy.write(size)

    return Edit([range(size_of(file))], save)


def _asf_header(file: BinaryIO) -> bytes:
    length = int.from_bytes(read_at(file, 16, 8), "little")
    return read_at(file, 0, min(length, size_of(file)))


def _edit_ape(file: BinaryIO, media: MediaFile, values: dict[str, Any]) -> Edit:
    tags = media.mgfile.tags
    spellings = list(tags.keys())
    if not spellings and any(values.values()):
        older_tags.refuse_to_hide(bool(older_tags.id3v1_names(file)))
    media.update(values)
    for key in spellings:  # setting a key again restores its spelling
        if key in tags:
            tags[key] = tags[key]

    # mutagen would cut off an ID3v1 tag, and the lyrics that may stand before it.
    size = size_of(file)
    end = size - len(older_tags.id3v1_tag(file))
    length, marker = (footer := read_at(file, end - 15, 15))[:6], footer[6:]
    if marker == LYRICS3_END:
        end -= int(length) + len(footer)

    def save(copy: BinaryIO) -> None:
        if tags:
            tags.save(copy)
        else:
            tags.delete(copy)
        copy.seek(size_of(copy))
        copy.write(read_at(file, end, size - end))

    return Edit([range(end)], save)

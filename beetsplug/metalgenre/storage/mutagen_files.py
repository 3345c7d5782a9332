"""Editing the tags that mutagen saves for us: MP4, ASF (WMA) and APEv2."""

from __future__ import annotations

from typing import Any, BinaryIO

from mediafile import MediaFile

from beetsplug.metalgenre.storage import older_tags
from beetsplug.metalgenre.storage.file_errors import UnsafeWriteError
from beetsplug.metalgenre.storage.rewrite import Edit, read_at, size_of

APE_FORMATS = ("ape", "wv", "mpc")
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
ASF_FILE_SIZE_OFFSET = 40
LYRICS3_END = b"LYRICS200"


def edit(file: BinaryIO, values: dict[str, Any]) -> Edit:
    """Set mediafile's fields, and delete those whose value is None."""
    file.seek(0)
    media = MediaFile(file)
    if media.type in APE_FORMATS:
        return _edit_ape(file, media, values)
    size = size_of(file)
    media.update(values)

    def save(copy: BinaryIO) -> None:
        media.mgfile.save(copy)
        if media.type == "asf":
            _state_asf_size(copy)
        elif size_of(copy) != size and read_at(file, size - 12, 4) == b"mfro":
            # mutagen does not move this index along, and FFmpeg does not read it.
            raise UnsafeWriteError("it is a fragmented MP4 with no room for our tags")

    return Edit([range(size)], save)


def _state_asf_size(copy: BinaryIO) -> None:
    """mutagen leaves the old size, and then FFmpeg distrusts the duration."""
    header = read_at(copy, 0, int.from_bytes(read_at(copy, 16, 8), "little"))
    size = size_of(copy).to_bytes(8, "little")
    copy.seek(header.index(ASF_FILE_PROPERTIES) + ASF_FILE_SIZE_OFFSET)
    copy.write(size)


def _edit_ape(file: BinaryIO, media: MediaFile, values: dict[str, Any]) -> Edit:
    tags = media.mgfile.tags
    spellings = list(tags.keys())
    if not spellings and any(values.values()):
        older_tags.refuse_to_hide(bool(older_tags.id3v1_names(file)))
    media.update(values)
    for key in spellings:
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

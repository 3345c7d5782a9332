"""Where each field lives in each tag format."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from typing import Any

import mediafile
from mediafile import ListMediaField, MediaField, MediaFile

from beetsplug.metalgenre.storage.genres import SEPARATOR

ID3_V24 = (2, 4, 0)
CASE_SENSITIVE = (mediafile.MP4StorageStyle, mediafile.ASFStorageStyle)


class _AnyCase(ListMediaField):
    """Finds the tag in any case, which mutagen does by itself except in M4A and WMA."""

    def styles(self, mutagen_file: Any) -> Iterator[mediafile.StorageStyle]:
        for style in super().styles(mutagen_file):
            if isinstance(style, CASE_SENSITIVE) and style.key not in mutagen_file:
                spellings = {key.lower(): key for key in mutagen_file.keys()}  # noqa: SIM118
                style = copy(style)
                style.key = spellings.get(style.key.lower(), style.key)
            yield style


class _Text(_AnyCase):
    """One text. Where the user stored several values, none of them is dropped."""

    def __get__(self, media: MediaFile, owner: object = None) -> str | None:
        return SEPARATOR.join(super().__get__(media) or ()) or None

    def __set__(self, media: MediaFile, text: str) -> None:
        super().__set__(media, [text])


class _Names(_AnyCase):
    """A list that also survives ID3v2.3, where a frame holds one value."""

    def __get__(self, media: MediaFile, owner: object = None) -> list[str] | None:
        text = ";".join(super().__get__(media) or ())
        is_v23 = getattr(media.mgfile.tags, "version", ID3_V24) < ID3_V24
        # Other programs join a list with slashes when they save as ID3v2.3.
        separator = "/" if is_v23 and ";" not in text else ";"
        return [name.strip() for name in text.split(separator) if name.strip()] or None

    def __set__(self, media: MediaFile, names: list[str]) -> None:
        super().__set__(media, [joined(names)] if media.id3v23 else names)


def joined(names: list[str]) -> str:
    """A list as one value, which a slash in a lone name does not split."""
    has_lone_slash = len(names) == 1 and "/" in names[0]
    return SEPARATOR.join(names) + (";" if has_lone_slash else "")


def descriptor(field: str) -> MediaField:
    tag = field.upper()
    itunes_tag = f"----:com.apple.iTunes:{tag}"
    if field == "subgenre_confidence":
        return MediaField(
            mediafile.MP3DescStorageStyle(tag),
            mediafile.MP4StorageStyle(itunes_tag),
            mediafile.StorageStyle(tag),
            mediafile.ASFStorageStyle(tag),
            out_type=float,
        )
    kind = _Names if field == "subgenre_alternatives" else _Text
    return kind(
        mediafile.MP3ListDescStorageStyle(tag),
        mediafile.MP4ListStorageStyle(itunes_tag),
        mediafile.ListStorageStyle(tag),
        mediafile.ASFStorageStyle(tag),
    )

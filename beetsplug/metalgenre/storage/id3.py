"""Loading an ID3v2 tag so that saving it leaves other people's frames as they are.

mutagen saves a frame from what it understood of it: it rewrites dates, merges or
drops repeated frames, and drops any that it cannot decode. Only frames that it does
not support go back byte for byte, so it is told that it supports none but ours.
"""

from __future__ import annotations

from typing import Any

from mutagen import FileType
from mutagen.id3 import TCON, TXXX, BitPaddedInt, Frame, Frames, ID3JunkFrameError

from beetsplug.metalgenre.storage.tags import FIELDS

HEADER_BYTES = 10
# ID3v2.2 names a picture's format; later versions want its MIME type.
PICTURE_TYPES = {"JPG": "image/jpeg", "PNG": "image/png"}


class _Unsupported:
    @staticmethod
    def _fromData(*_: Any) -> Frame:
        raise NotImplementedError


class _OnlyOurs:
    @staticmethod
    def _fromData(*arguments: Any) -> Frame:
        try:
            frame = TXXX._fromData(*arguments)
        except ID3JunkFrameError:
            raise NotImplementedError from None
        if frame.desc.lower() not in FIELDS:
            raise NotImplementedError
        return frame


def load_verbatim(kind: type[FileType], path: str, *, with_genres: bool) -> Any:
    """The file with only our frames parsed, and its genre if that is to change."""
    frames: dict[str, Any] = {**dict.fromkeys(Frames, _Unsupported), "TXXX": _OnlyOurs}
    if with_genres:
        frames["TCON"] = TCON
    audio: Any = kind(path, known_frames=frames, translate=False, load_v1=False)
    tags = audio.tags
    if tags.version[1] == 4:
        tags.unknown_frames = [
            _self_contained(frame, tags.f_unsynch) for frame in tags.unknown_frames
        ]
    return audio


def upgrade_pictures(audio: Any) -> None:
    for picture in audio.tags.getall("APIC"):
        picture.mime = PICTURE_TYPES.get(picture.mime, picture.mime)


def _self_contained(frame: bytes, is_unsynchronised: bool) -> bytes:
    """An ID3v2.4 frame that can be read beside ours, under a new tag header.

    Old iTunes wrote sizes as in ID3v2.3, and the old header's flag may be the only
    sign that the frame is unsynchronised.
    """
    size = BitPaddedInt.to_str(len(frame) - HEADER_BYTES)
    flags = int.from_bytes(frame[8:HEADER_BYTES], "big")
    if is_unsynchronised:
        flags |= Frame.FLAG24_UNSYNCH
    return frame[:4] + size + flags.to_bytes(2, "big") + frame[HEADER_BYTES:]

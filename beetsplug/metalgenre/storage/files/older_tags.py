"""The kinds of tag that players read only while a file has no newer kind.

Names are keyed as TagLib, which Navidrome and many players use, reports them.
"""

from __future__ import annotations

from typing import BinaryIO

from mutagen import apev2
from mutagen.id3 import TCON

from beetsplug.metalgenre.storage.files.file_errors import UnsafeWriteError
from beetsplug.metalgenre.storage.files.rewrite import read_at, size_of

Names = dict[str, list[str]]

ID3V1_BYTES = 128
ID3V1_NO_GENRE = b"\xff"
ID3V1_FIELDS = {
    "TITLE": slice(3, 33),
    "ARTIST": slice(33, 63),
    "ALBUM": slice(63, 93),
    "DATE": slice(93, 97),
    "COMMENT": slice(97, 127),
}
HIDES_APE = "its APEv2 tag holds more than text, which an ID3 tag would hide"
APE_KEYS = {
    "ALBUM ARTIST": "ALBUMARTIST",
    "DISC": "DISCNUMBER",
    "MIXARTIST": "REMIXER",
    "MUSICBRAINZ_ALBUMSTATUS": "RELEASESTATUS",
    "MUSICBRAINZ_ALBUMTYPE": "RELEASETYPE",
    "TRACK": "TRACKNUMBER",
    "YEAR": "DATE",
}
INFO_KEYS = {
    b"IART": "ARTIST",
    b"IBPM": "BPM",
    b"IBSU": "ARTISTWEBPAGE",
    b"ICMT": "COMMENT",
    b"ICNT": "RELEASECOUNTRY",
    b"ICOP": "COPYRIGHT",
    b"ICRD": "DATE",
    b"IDIT": "ENCODINGTIME",
    b"IEDT": "REMIXER",
    b"IENG": "ARRANGER",
    b"IGNR": "GENRE",
    b"ILNG": "LANGUAGE",
    b"IMED": "MEDIA",
    b"IMUS": "COMPOSER",
    b"INAM": "TITLE",
    b"IPRD": "ALBUM",
    b"IPRT": "TRACKNUMBER",
    b"IPUB": "LABEL",
    b"ISFT": "ENCODING",
    b"ISRC": "ISRC",
    b"ISTR": "PERFORMER",
    b"ITCH": "ENCODEDBY",
    b"IWRI": "LYRICIST",
    b"PRT1": "DISCSUBTITLE",
}


def id3v1_tag(file: BinaryIO) -> bytes:
    tail = read_at(file, max(0, size_of(file) - ID3V1_BYTES), ID3V1_BYTES)
    is_ape = tail.startswith(b"TAGEX") or tail[-32:].startswith(b"APETAGEX")
    is_id3v1 = tail.startswith(b"TAG") and len(tail) == ID3V1_BYTES and not is_ape
    return tail if is_id3v1 else b""


def id3v1_names(file: BinaryIO) -> Names:
    if not (tag := id3v1_tag(file)):
        return {}
    texts = {
        key: tag[span].partition(b"\0")[0].strip().decode("latin-1")
        for key, span in ID3V1_FIELDS.items()
    }
    marker, track, genre = tag[-3:]
    if track and not marker:
        texts["TRACKNUMBER"] = str(track)
    if genre < len(TCON.GENRES):
        texts["GENRE"] = f"({genre})"  # readers differ in what they call some numbers
    return {key: [text] for key, text in texts.items() if text}


def id3v1_code(genres: list[str]) -> bytes:
    """Give the last byte of an ID3v1 tag that shows the first of these genres."""
    is_listed = genres and genres[0] in TCON.GENRES
    return bytes([TCON.GENRES.index(genres[0])]) if is_listed else ID3V1_NO_GENRE


def ape_names(file: BinaryIO) -> Names:
    file.seek(0)
    try:
        items = apev2.APEv2(file).items()
    except apev2.APENoHeaderError:
        return {}
    except (apev2.error, ValueError) as error:
        raise UnsafeWriteError(HIDES_APE) from error
    if any(value.kind != apev2.TEXT for _, value in items):
        raise UnsafeWriteError(HIDES_APE)
    return {APE_KEYS.get(key.upper(), key.upper()): list(value) for key, value in items}


def info_names(fields: dict[bytes, bytes]) -> Names:
    """From the fields of a WAV file's INFO list, which state no encoding."""
    texts = {
        key: fields.get(name, b"").partition(b"\0")[0]
        for name, key in INFO_KEYS.items()
    }
    return {key: [decode(text)] for key, text in texts.items() if text}


def refuse_to_hide(has_older_tag: bool) -> None:
    if has_older_tag:
        raise UnsafeWriteError("its names are in an ID3 tag, which ours would hide")


def decode(text: bytes) -> str:
    """Text of no stated encoding."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("latin-1")

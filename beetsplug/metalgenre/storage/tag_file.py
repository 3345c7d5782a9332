"""Reading our tags from an audio file, and writing them and nothing else."""

from __future__ import annotations

import mmap
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from beets import config
from mediafile import MediaFile, UnreadableFileError

from beetsplug.metalgenre.storage import id3
from beetsplug.metalgenre.storage.tags import Tags

ID3_FORMATS = ("mp3", "aiff", "wav", "dsf")
ID3V1_FORMATS = ("mp3", "ape", "wv", "mpc")
ID3V1_BYTES = 128
VORBIS_FORMATS = ("flac", "ogg", "opus")


class FileError(Exception):
    """A file's tags cannot be read or written. The message is the cause."""


class UnsafeWriteError(FileError):
    """A file cannot be written provably for as long as its bytes stay the same."""


class TagFile(NamedTuple):
    """What a file held at one moment."""

    path: str
    tags: Tags
    genres: list[str]
    status: os.stat_result
    joins_lists: bool


def read_file(path: str) -> TagFile:
    with _as_file_error("cannot read its tags"):
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):
            raise FileError("not a regular file")
        media = MediaFile(path)
        genres = list(filter(None, media.genres or ()))
        version = getattr(media.mgfile.tags, "version", (2, 4))
        joins_lists = media.type in ID3_FORMATS and version < (2, 4)
        return TagFile(path, Tags.of_file(media), genres, status, joins_lists)


def is_linked(path: str, library: bytes) -> bool:
    """Whether the file has other names or is behind a link, as a torrent's may be.

    A link on the way to the `library` folder itself does not count.
    """
    file, top = Path(path), Path(os.fsdecode(library))
    folders = (folder for folder in file.parents if top in folder.parents)
    try:
        return file.lstat().st_nlink > 1 or any(map(Path.is_symlink, (file, *folders)))
    except OSError:
        return False


def check_writable(file: TagFile) -> None:
    # Renaming over a file needs no right to write it, so ask for that ourselves.
    if not file.status.st_mode & 0o222 or not os.access(file.path, os.W_OK):
        raise FileError("the file is read-only (-W tags the database alone)")
    if not os.access(Path(file.path).resolve().parent, os.W_OK):
        raise FileError("its folder is read-only (-W tags the database alone)")


def write_file(file: TagFile, tags: Tags, genres: list[str]) -> None:
    """Put `tags` and their genre edit into the file, all at once or not at all.

    `id3v23` chooses the version for an MP3 that has no ID3v2 tag yet.
    """
    from beetsplug.metalgenre.storage.rewrite import rewriting

    with _as_file_error("cannot write its tags"):
        media = MediaFile(file.path)
        changes = tags.changes_from(file.tags)
        id3v23 = config["id3v23"].get(bool)
        options: dict[str, Any] = {}
        if media.type in ID3_FORMATS:
            _keep_id3_as_it_is(media, id3v23, with_genres=genres != file.genres)
            options = {"v2_version": 3 if media.id3v23 else 4, "v23_sep": None}
        elif media.type in VORBIS_FORMATS:
            _refuse_undecodable_comments(media)
        if genres != file.genres:
            changes["genres"] = genres or None
        media.update(changes)
        with rewriting(Path(file.path), file.status) as copy:
            id3v1 = _detach_id3v1(copy) if media.type in ID3V1_FORMATS else b""
            copy.seek(0)
            media.mgfile.save(copy, **options)
            copy.seek(0, os.SEEK_END)
            copy.write(id3v1)


def _keep_id3_as_it_is(media: MediaFile, id3v23: bool, *, with_genres: bool) -> None:
    """Load the frames again without mutagen's upgrade to ID3v2.4, which drops some.

    Afterwards `media.id3v23` tells the version to save them in.
    """
    kind = type(media.mgfile)
    stored = kind(media.filename, translate=False, load_v1=False)
    if stored.tags is None:
        # What was read from ID3v1 moves up too, or players would show no title.
        media.id3v23 = id3v23 and media.type == "mp3"
        if media.id3v23:
            media.mgfile.tags.update_to_v23()
    elif stored.tags.version[1] == 2:
        if stored.tags.unknown_frames:
            raise FileError("its ID3v2.2 tag has frames that saving would lose")
        id3.upgrade_pictures(stored)
        media.mgfile, media.id3v23 = stored, True
    else:
        media.mgfile = id3.load_verbatim(kind, media.filename, with_genres=with_genres)
        media.id3v23 = stored.tags.version[1] == 3


def _refuse_undecodable_comments(media: MediaFile) -> None:
    """mutagen reads bytes that are not UTF-8 as U+FFFD, and would save them so."""
    for key, value in media.mgfile.tags:
        is_suspect = "\N{REPLACEMENT CHARACTER}" in value
        if is_suspect and not _holds(media.filename, f"{key}={value}"):
            raise FileError(f"its {key} tag is not UTF-8, and saving would garble it")


def _holds(path: str, text: str) -> bool:
    with (
        Path(path).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return content.find(text.encode()) >= 0


def _detach_id3v1(copy: BinaryIO) -> bytes:
    """Cut off an ID3v1 tag, which mutagen would rebuild or drop, and return it."""
    start = max(0, copy.seek(0, os.SEEK_END) - ID3V1_BYTES)
    copy.seek(start)
    tail = copy.read()
    is_ape = tail.startswith(b"TAGEX") or tail[-32:].startswith(b"APETAGEX")
    if is_ape or not tail.startswith(b"TAG"):
        return b""
    copy.truncate(start)
    return tail


@contextmanager
def _as_file_error(action: str) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except UnreadableFileError as error:
        raise FileError(f"{action}: {error.message}") from error
    except OSError as error:
        raise FileError(f"{action}: {error.strerror or error}") from error
    except Exception as error:
        # On a damaged file mutagen raises whatever its parser trips over.
        raise FileError(f"{action}: {error}") from error

"""Reading our tags from an audio file, and writing them and nothing else."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from beets import config
from beets.util import syspath
from mediafile import MediaFile

from beetsplug.metalgenre.storage.files.file_errors import FileError as FileError
from beetsplug.metalgenre.storage.files.file_errors import (
    UnsafeWriteError as UnsafeWriteError,
)
from beetsplug.metalgenre.storage.files.file_errors import as_file_error
from beetsplug.metalgenre.storage.genres import Genres
from beetsplug.metalgenre.storage.media_fields import joined
from beetsplug.metalgenre.storage.tags import FIELDS, Tags
from metalcore_model.atomic_files import link_target

if TYPE_CHECKING:
    from beetsplug.metalgenre.storage.files.rewrite import Edit

ID3_FORMATS = ("mp3", "aiff", "wav", "dsf")
VORBIS_FORMATS = ("flac", "ogg", "opus")
WINDOWS_JUNCTION = 0xA0000003  # `stat` has this reparse tag only on Windows


class TagFile(NamedTuple):
    """What a file held at one moment."""

    path: str
    tags: Tags
    genres: list[str]
    status: os.stat_result
    # Whether its tag is, or would be created as, an ID3 tag from before ID3v2.4.
    joins_lists: bool
    # As mediafile names it.
    format: str = ""
    # Whether our genres have a frame each, as 0.3.0 wrote them into ID3v2.3.
    has_split_genres: bool = False

    @property
    def recorded_genres(self) -> Genres:
        return Genres(tuple(self.genres), self.tags.genre_edit)


def read_file(path: str) -> TagFile:
    with as_file_error(
        "cannot read its tags", "its tags are damaged or of no known kind"
    ):
        target = Path(syspath(path))
        status = target.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FileError("not a regular file")
        with target.open("rb") as file:
            media = MediaFile(file)
            tags, genres = Tags.of_file(media), _genres(media, file)
            joins_lists = _joins_lists(media)
            may_be_split = joins_lists and len(genres) > 1 and tags.genre_edit.is_change
            is_split = may_be_split and _has_split_genres(media, file)
        return TagFile(path, tags, genres, status, joins_lists, media.type, is_split)


def _has_split_genres(media: MediaFile, file: BinaryIO) -> bool:
    from beetsplug.metalgenre.storage.files import id3

    with suppress(UnsafeWriteError):  # such a file cannot be mended
        return id3.FORMATS[media.type](file).genre_frames() > 1
    return False


def _genres(media: MediaFile, file: BinaryIO) -> list[str]:
    genres = list(filter(None, media.genres or ()))
    if not genres and media.type in ID3_FORMATS:
        from beetsplug.metalgenre.storage.files import id3

        with suppress(UnsafeWriteError):  # a write says so, if one follows
            return id3.FORMATS[media.type](file).genres_of_older_tags()
    return genres


def _joins_lists(media: MediaFile) -> bool:
    if media.type not in ID3_FORMATS:
        return False
    if media.mgfile.tags.size:
        return bool(media.mgfile.tags.version < (2, 4))
    return media.type == "mp3" and config["id3v23"].get(bool)


def is_linked(path: str, library: Path) -> bool:
    """Whether the file has other names or is behind a link, as a torrent's may be.

    A link on the way to the `library` folder itself does not count.
    """
    file, top = Path(syspath(path)), Path(syspath(library))
    folders = (folder for folder in file.parents if top in folder.parents)
    try:
        return file.lstat().st_nlink > 1 or any(map(_is_link, (file, *folders)))
    except OSError:
        return False


def _is_link(path: Path) -> bool:
    status = path.lstat()
    is_junction = getattr(status, "st_reparse_tag", 0) == WINDOWS_JUNCTION
    return is_junction or stat.S_ISLNK(status.st_mode)


def check_writable(file: TagFile) -> None:
    # Renaming over a file needs no right to write it, so ask for that ourselves.
    path = Path(syspath(file.path))
    if not file.status.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise FileError("the file is read-only (-W tags the database alone)")
    with as_file_error("cannot write its tags", "its link leads nowhere"):
        folder = link_target(path).parent
    if not os.access(folder, os.W_OK):
        raise FileError("its folder is read-only (-W tags the database alone)")


def write_file(
    file: TagFile, tags: Tags, genres: list[str], mtime: float | None = None
) -> None:
    """Put `tags` and these `genres` into the file, or leave it as it is.

    A copy is made, and replaces the file only once it is shown to differ in nothing
    else. Its date is `mtime` if the file system allows, and otherwise now.
    """
    from beetsplug.metalgenre.storage.files.proof import prove
    from beetsplug.metalgenre.storage.files.rewrite import rewriting

    is_same = genres == file.genres and not file.has_split_genres
    new_genres = None if is_same else genres
    with (
        as_file_error("cannot write its tags", "its layout is damaged or unusual"),
        rewriting(Path(syspath(file.path)), file.status, mtime) as (original, copy),
    ):
        edit = _edit(file, original, tags.changes_from(file.tags), new_genres)
        edit.write(original, copy)
        if not any(tags.fields().values()):
            # Without our tags, older tags that they hid may show again.
            edit = edit._replace(adds_names=True)
        # A genre that FFmpeg sees and we could not read must not be overwritten.
        genre = () if new_genres is None else ("genre",)
        changed = (*FIELDS, *genre) if file.genres else FIELDS
        prove(original, copy, edit, changed=changed, added=genre)
        _read_back(copy, tags, genres)


def _edit(
    file: TagFile, original: BinaryIO, values: dict[str, Any], genres: list[str] | None
) -> Edit:
    from beetsplug.metalgenre.storage.files import id3, mutagen_files, vorbis

    texts = {field: _texts(value, file.joins_lists) for field, value in values.items()}
    if file.format in ID3_FORMATS:
        id3_file = id3.FORMATS[file.format](original)
        return id3_file.edit(
            texts, genres, file.tags.genre_edit.added, id3v23=file.joins_lists
        )
    if genres is not None:
        texts, values = texts | {"genre": genres}, values | {"genres": genres or None}
    if file.format == "flac":
        return vorbis.edit_flac(original, texts)
    if file.format in VORBIS_FORMATS:
        return vorbis.edit_ogg(original, texts)
    return mutagen_files.edit(original, values)


def _texts(value: Any, joins_lists: bool) -> list[str]:
    """A field's value as its descriptor in `media_fields` would store it."""
    if isinstance(value, list):
        return [joined(value)] if joins_lists else value
    if value is None:
        return []
    return [value if isinstance(value, str) else f"{value:.2f}"]


def _read_back(copy: BinaryIO, tags: Tags, genres: list[str]) -> None:
    copy.seek(0)
    media = MediaFile(copy)
    if tags.changes_from(Tags.of_file(media)) or _genres(media, copy) != genres:
        raise UnsafeWriteError("our tags would not read back from it")

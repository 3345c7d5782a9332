"""Looking at tracks' files: only at those that may hold news, and at each only once."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from enum import Enum
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from beetsplug.metalgenre.database import music_folder
from beetsplug.metalgenre.storage.files.tag_file import (
    FileError,
    TagFile,
    UnsafeWriteError,
    check_writable,
    is_linked,
    read_file,
)
from beetsplug.metalgenre.storage.genres import NO_EDIT, short_hash
from beetsplug.metalgenre.storage.stored import IMPORT_SOURCE, Record, Stored
from metalcore_model.analysis import stamp_of

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track


class Skip(Enum):
    """Why a file that could be written is left alone."""

    LINKED = "linked"
    IMPORT_SOURCE = "import source"


class FileState(NamedTuple):
    """A file as it was just found, and what may keep us from writing it."""

    content: TagFile | None
    stamp: str
    refusal: str = ""  # it is unsafe to write for as long as it stays the same
    error: str = ""  # a fault that may pass


class Files:
    """What a plan may ask about files. `seen` has those that it need not open."""

    def __init__(self, context: Context, seen: Mapping[int, FileState]) -> None:
        self._context, self.seen = context, dict(seen)

    def with_news(
        self, tracks: Iterable[Track], rows: Mapping[int, Stored], due: Container[Any]
    ) -> dict[int, TagFile]:
        """Read the files that may hold what their rows lack, by id."""
        found = (
            (track.id, self.look_at(track).content)
            for track in tracks
            if _may_hold_news(track, rows[track.id], track.id in due)
        )
        return {id_: content for id_, content in found if content}

    def look_at(self, track: Track) -> FileState:
        if track.id not in self.seen:
            self.seen[track.id] = look_at(track.path)
        return self.seen[track.id]

    def forget(self, tracks: Iterable[Track]) -> None:
        for track in tracks:
            self.seen.pop(track.id, None)

    def why_skipped(self, track: Track) -> Skip | None:
        return why_skipped(track, self._context)

    def why_unwritable(self, file: TagFile) -> str:
        try:
            check_writable(file)
        except FileError as error:
            return str(error)
        return ""


def look_at(path: str) -> FileState:
    """Read a file's tags, or say why that fails."""
    stamp = stamp_of(path).decode()
    try:
        return FileState(_read(path, stamp), stamp)
    except UnsafeWriteError as error:
        return FileState(None, stamp, refusal=str(error))
    except FileError as error:
        return FileState(None, "", error=str(error))


@lru_cache(maxsize=16_384)  # judging and saving look at the same files
def _read(path: str, stamp: str) -> TagFile:
    return read_file(path)


def has_changed(path: str, record: Record) -> bool:
    """Tell whether the file may hold tags that we have not seen."""
    return stamp_of(path).decode() != record.stamp


def why_skipped(track: Track, context: Context) -> Skip | None:
    """Say why the track's file must not be written, if it must not."""
    if track.fields.get(IMPORT_SOURCE) == short_hash(track.path):
        return Skip.IMPORT_SOURCE
    may_be_seeding = not context.settings.write_linked
    if may_be_seeding and is_linked(track.path, music_folder(context.lib)):
        return Skip.LINKED
    return None


def _may_hold_news(track: Track, row: Stored, is_due: bool) -> bool:
    """beets never reads our tags, so it may have taken our genres for the user's."""
    lacks_record = row.record.genres and row.genres.edit == NO_EDIT  # a stopped `undo`
    if row.genres.is_edited or lacks_record:
        return True
    is_worth_opening = is_due or row.record.stamp or track.genres
    return bool(is_worth_opening) and has_changed(track.path, row.record)

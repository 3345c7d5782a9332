"""What the database holds of a track.

Each track has a record of its row and its file as we last saw them. Whichever differs
from the record has changed since: the file through another program, or the row through
a verdict or an edit that is not written yet. Nothing here does any I/O.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from beetsplug.metalgenre.storage.genres import (
    SEPARATOR,
    Genres,
    caseless,
    entries,
    genre_key,
    short_hash,
)
from beetsplug.metalgenre.storage.tags import BLANK, USER, Tags
from metalcore_model.verdicts import Basis, Status

if TYPE_CHECKING:
    from beets.library import Album, Item

    from beetsplug.metalgenre.database import Track

# These fields never reach a file.
RECORD = "subgenre_record"
STATUS = "subgenre_status"
BASIS = "subgenre_basis"
DOUBT = "subgenre_doubt"
FURTHER = "subgenre_further"
REFUSAL = "subgenre_unwritable"
IMPORT_SOURCE = "subgenre_import_source"

RECORD_VERSION = "4"
UNWRITTEN = "?"  # in a record: the file is behind, whatever the database holds
_STATUSES = {status.value: status for status in Status}


class Record(NamedTuple):
    """What we last saw of a track, as digests. Each is empty if there was nothing."""

    in_file: str = ""  # our tags in the file
    in_database: str = ""  # those in the database, when the file needed no write
    stamp: str = ""  # the file's size and dates
    label: str = ""  # the user's label in the file
    genres: str = ""  # the file's genre tag, if it was ours

    @classmethod
    def of_file(cls, tags: Tags, genres: Genres, stamp: str = "") -> Record:
        """Record a file that has these tags and genres."""
        ours = genre_key(genres.values) if genres.is_ours else ""
        return cls(digest(tags), UNWRITTEN, stamp, label_digest(tags), ours)

    @classmethod
    def parse(cls, text: str | None) -> Record:
        """Read the stored form of any release."""
        version, _, rest = (text or "").partition(":")
        match version, rest.split(","):
            case "1", [both]:
                return cls(both, both)
            case "2", [in_file, in_database, _, stamp, label]:
                return cls(in_file, in_database, stamp, label)
            case "3" | "4", parts if len(parts) == len(cls._fields):
                return cls(*parts)
        return cls()

    def text(self) -> str:
        return f"{RECORD_VERSION}:{','.join(self)}" if any(self) else ""

    @property
    def date(self) -> int:
        """The file's date in nanoseconds, or 0 if we have not seen it."""
        parts = self.stamp.split()
        return int(parts[1], 16) if len(parts) > 1 else 0

    def to_be_read_again(self) -> Record:
        """Keep the file's date, in a stamp that no file has."""
        return self._replace(stamp=" ".join(self.stamp.split()[:2]))


class Stored(NamedTuple):
    """All that the database holds of the plugin's for one track."""

    tags: Tags = BLANK
    genre_values: tuple[str, ...] = ()
    record: Record = Record()
    status: Status | None = None  # None if the track was never judged
    basis: str = ""
    doubt: str = ""
    further: tuple[str, ...] = ()  # the verdict's other stated names
    refusal: str = ""  # why its file cannot be written safely

    @classmethod
    def of_track(cls, track: Track) -> Stored:
        return cls.of_fields(track.fields, track.genres)

    @classmethod
    def of_item(cls, item: Item) -> Stored:
        keys = (key for key in item.keys(with_album=False) if "subgenre" in key)
        return cls.of_fields({key: item[key] for key in keys}, tuple(item.genres))

    @classmethod
    def of_fields(cls, fields: Mapping[str, Any], genres: tuple[str, ...]) -> Stored:
        tags, record = Tags.of_row(fields), Record.parse(fields.get(RECORD))
        if tags.genre_edit.is_change:
            record = _upgraded(record, fields.get(RECORD, "")[:1], tags)
        return cls(
            tags,
            genres,
            record,
            _STATUSES.get(fields.get(STATUS, "")),
            fields.get(BASIS, ""),
            fields.get(DOUBT, ""),
            entries([fields.get(FURTHER, "")]),
            fields.get(REFUSAL, ""),
        )

    def fields(self) -> dict[str, Any]:
        """Give each field's value, or None where there should be no field."""
        texts = {
            RECORD: self.record.text(),
            STATUS: self.status and self.status.value,
            BASIS: self.basis,
            DOUBT: self.doubt,
            FURTHER: SEPARATOR.join(self.further),
            REFUSAL: self.refusal,
        }
        others = {name: text or None for name, text in texts.items()}
        return {**self.tags.fields(), **others, "genres": list(self.genre_values)}

    def changes_from(self, old: Stored) -> dict[str, Any]:
        before = old.fields()
        return {name: new for name, new in self.fields().items() if new != before[name]}

    @property
    def genres(self) -> Genres:
        return Genres(self.genre_values, self.tags.genre_edit)

    @property
    def is_unwritten(self) -> bool:
        return digest(self.tags) != self.record.in_database

    def with_genres(self, genres: Genres) -> Stored:
        if genres == (self.genre_values, self.tags.genre_edit):
            return self  # most of a large library, so it is worth the short cut
        tags = self.tags._replace(genre_edit=genres.edit)
        return self._replace(tags=tags, genre_values=entries(genres.values))

    def with_tags(self, tags: Tags) -> Stored:
        """Take another subgenre, with its source and the rest, and keep the genres."""
        return self._replace(tags=tags._replace(genre_edit=self.tags.genre_edit))

    def with_status(self) -> Stored:
        """Take the status that the tags imply, after something else changed them."""
        tags, status = self.tags, self.status
        if tags.is_users:
            status = Status.KEPT
        elif tags.source:
            is_unsure = tags.predicts(Status.UNSURE.value)
            status = Status.UNSURE if is_unsure else Status.TAGGED
        elif status in (Status.TAGGED, Status.KEPT):
            status = None
        if status is self.status:
            return self
        basis = Basis.LABELS.value if tags.is_users else ""
        return self._replace(status=status, basis=basis, doubt="", further=())

    def as_written(self) -> Stored:
        """Record that the file needs no write."""
        return self._replace(record=self.record._replace(in_database=digest(self.tags)))


def _upgraded(record: Record, version: str, tags: Tags) -> Record:
    """Complete an older record of a track whose genres we have changed."""
    written = tags.genre_edit.written
    if version < "3" and record.in_file == digest(tags):
        record = record._replace(genres=genre_key(written))
    # Earlier releases wrote several genres into ID3v2.3 in ways that need mending.
    is_doubtful = version < RECORD_VERSION and len(written) > 1
    return record.to_be_read_again() if is_doubtful else record


@lru_cache(maxsize=4096)
def digest(tags: Tags) -> str:
    *values, edit = tags
    return "" if tags == BLANK else short_hash(json.dumps([*values, edit[:2]]))


def label_digest(tags: Tags) -> str:
    return short_hash(caseless(tags.subgenre)) if tags.owner == USER else ""


def assign(model: Item | Album, values: Mapping[str, Any]) -> None:
    """Set fields, and delete those whose value is None."""
    # beets zeroes the mtime when a tag's field changes, which would make the next
    # `beet update` read the file again and revert the user's unwritten edits.
    mtime = model.get("mtime") if values else None
    for field, value in values.items():
        if value is not None:
            model[field] = value
        else:
            with suppress(KeyError):
                del model[field]
    if mtime is not None:
        model["mtime"] = mtime

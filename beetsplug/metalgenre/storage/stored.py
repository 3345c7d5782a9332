"""What the database holds of a track, and who wins when its file says otherwise.

Each track has a record of both sides as we last saw them. Whichever differs from
the record has changed since: the file through another program, or the database
through a verdict or an edit that is not written yet. Nothing here does any I/O.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from beetsplug.metalgenre.storage.genres import (
    NO_EDIT,
    SEPARATOR,
    GenreEdit,
    Genres,
    caseless,
    entries,
    genre_key,
    short_hash,
)
from beetsplug.metalgenre.storage.tags import BLANK, PLUGIN, USER, Tags
from metalcore_model.verdicts import Basis, Status

if TYPE_CHECKING:
    from beets.library import Album, Item

    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.storage.files.tag_file import TagFile

# These fields never reach a file.
RECORD = "subgenre_record"
STATUS = "subgenre_status"
BASIS = "subgenre_basis"
DOUBT = "subgenre_doubt"
FURTHER = "subgenre_further"
REFUSAL = "subgenre_unwritable"
IMPORT_SOURCE = "subgenre_import_source"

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
        return cls(digest(tags), UNWRITTEN, stamp, _label_digest(tags), ours)

    @classmethod
    def parse(cls, text: str | None) -> Record:
        """Read the stored form of any release."""
        version, _, rest = (text or "").partition(":")
        match version, rest.split(","):
            case "1", [both]:
                return cls(both, both)
            case "2", [in_file, in_database, _, stamp, label]:
                return cls(in_file, in_database, stamp, label)
            case "3", parts if len(parts) == len(cls._fields):
                return cls(*parts)
        return cls()

    def text(self) -> str:
        return "3:" + ",".join(self) if any(self) else ""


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
        is_older = not fields.get(RECORD, "").startswith("3:")
        if is_older and tags.genre_edit.is_change and record.in_file == digest(tags):
            written = tags.genre_edit.upgraded(genres).written
            record = record._replace(genres=genre_key(written))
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
        edit = self.tags.genre_edit.upgraded(self.genre_values)
        return Genres(self.genre_values, edit)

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

    def in_step(self) -> Stored:
        """Record that the file needs no write."""
        return self._replace(record=self.record._replace(in_database=digest(self.tags)))

    def genres_in(self, file: TagFile) -> Genres:
        """Read the file's genres, with the record that it has or else has lost."""
        values = tuple(file.genres)
        genres = Genres(values, file.tags.genre_edit.upgraded(values))
        if genres.is_ours:
            return genres
        if genre_key(values) == self.record.genres:
            genres = Genres(values, GenreEdit(entries(values), self.genres.own))
        return genres if genres.is_ours else Genres(values)

    def caught_up(
        self, file: TagFile | None, album_genres: Collection[str] = ()
    ) -> Stored:
        """Take in what beets and other programs have done since we last looked.

        `album_genres` has the `genre_key` of what we wrote on each track of the album.
        """
        new = self.with_genres(self._claimed_genres(file, album_genres))
        if file:
            if self._file_wins(file.tags):
                new = new.with_tags(file.tags)
            seen = Record.of_file(file.tags, new.genres_in(file), self.record.stamp)
            new = new._replace(
                record=seen._replace(in_database=self.record.in_database)
            )
        # Only a label that another program left in the file stays without a source.
        is_typed = file and _label_digest(new.tags) != new.record.label
        if new.tags.is_users and (new.tags.source or is_typed):
            new = new.with_tags(new.tags.confirmed())
        return new.with_status()

    def with_retagged_genres(self, file: TagFile | None) -> Stored:
        """Take the genres that the user has put in the place of ours in the file.

        Once a run has written ours over them, `beet update` could not see them.
        """
        if not (file and file.genres and self.genres.is_ours):
            return self
        edit = file.tags.genre_edit
        was_in_step = edit.is_change and entries(edit.replaced) == entries(
            self.genres.own
        )
        if not was_in_step or self.genres_in(file).is_ours:
            return self
        return self._replace(genre_values=entries(file.genres))

    def _file_wins(self, tags: Tags) -> bool:
        """A label beats anything else, and otherwise the side that changed wins."""
        record = self.record
        if not tags.owner or digest(tags) == record.in_file:
            return False
        if tags.owner == PLUGIN:
            return not (self.tags.is_users or self.is_unwritten)
        has_lost_source = not tags.source and self.tags.predicts(tags.subgenre)
        if has_lost_source or _label_digest(tags) == record.label:
            return False
        is_old = not self.is_unwritten or _label_digest(self.tags) == record.label
        return is_old or not self.tags.is_users

    def _claimed_genres(
        self, file: TagFile | None, album_genres: Collection[str]
    ) -> Genres:
        """`beet update` reads our genres from a file, and spreads them on the album."""
        genres, key = self.genres, genre_key(self.genre_values)
        if genres.is_ours or entries(genres.edit.replaced) == genres.values:
            return genres
        if file and key == genre_key(tuple(file.genres)):
            edit = file.tags.genre_edit.upgraded(file.genres)
            if (fetched := Genres(genres.values, edit)).is_ours:
                return fetched
            album_genres = ()  # what the file has too was typed, not spread
        if genres.edit == NO_EDIT or key not in (self.record.genres, *album_genres):
            return genres
        own = genres.edit.replaced
        if file and not self.is_unwritten and not self.genres_in(file).is_ours:
            own = entries(file.genres)  # the user may have typed these since
        return Genres(genres.values, GenreEdit(genres.values, own))


@lru_cache(maxsize=4096)
def digest(tags: Tags) -> str:
    *values, edit = tags
    return "" if tags == BLANK else short_hash(json.dumps([*values, edit[:2]]))


def _label_digest(tags: Tags) -> str:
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

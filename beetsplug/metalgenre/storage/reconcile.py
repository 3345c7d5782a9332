"""What the database holds of a track, and who wins when its file says otherwise.

Each track has a record of both sides as we last saw them. Whichever differs from
the record has changed since: the file through another program, or the database
through a verdict or an edit that is not written yet. Nothing here does any I/O.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from beetsplug.metalgenre.storage.genres import Genres, caseless, entries
from beetsplug.metalgenre.storage.tags import BLANK, UNSURE, Tags

if TYPE_CHECKING:
    from beets.library import Album, Item

    from beetsplug.metalgenre.database import Track

# These fields never reach a file.
RECORD = "subgenre_record"
STATUS = "subgenre_status"
BASIS = "subgenre_basis"
REFUSAL = "subgenre_unwritable"
IMPORT_SOURCE = "subgenre_import_source"

TAGGED, KEPT, NOT_METAL = "tagged", "kept", "not metal"
YOUR_LABELS = "your labels"


class Record(NamedTuple):
    """Digests of a track's tags, which are empty for a side that has none."""

    in_file: str = ""  # what the file held when it was last read
    in_database: str = ""  # what the database held when the two were last in step
    being_written: str | None = None  # a kill may hide whether this reached the file
    stamp: str = ""  # the file's size and dates when it was last read
    label: str = ""  # the user's label alone, as the file held it

    @classmethod
    def in_step(cls, in_file: Tags, in_database: Tags, stamp: str = "") -> Record:
        label = _label_digest(in_file)
        return cls(digest(in_file), digest(in_database), None, stamp, label)

    @classmethod
    def parse(cls, text: str | None) -> Record:
        version, _, rest = (text or "").partition(":")
        if version == "1":  # one digest stood for both sides
            return cls(rest, rest)
        if version != "2" or rest.count(",") != len(cls._fields) - 1:
            return cls()
        in_file, in_database, being_written, *others = rest.split(",")
        expected = None if being_written == "-" else being_written
        return cls(in_file, in_database, expected, *others)

    def text(self) -> str:
        if self == Record():
            return ""
        return "2:" + ",".join("-" if part is None else part for part in self)

    def expects(self, tags: Tags) -> bool:
        """Whether a file with these tags is as we left it."""
        return digest(tags) in (self.in_file, self.being_written)

    def after_seeing(self, tags: Tags) -> Record:
        if digest(tags) == self.in_file:
            return self._replace(being_written=None, label=_label_digest(tags))
        return Record.in_step(tags, tags)


class Stored(NamedTuple):
    """All that the database holds of the plugin's for one track."""

    tags: Tags = BLANK
    genre_values: tuple[str, ...] = ()
    record: Record = Record()
    status: str = ""  # empty if the track was never judged
    basis: str = ""
    refusal: str = ""  # why its file cannot be written safely

    @classmethod
    def of_track(cls, track: Track) -> Stored:
        return cls._read(Tags.of_row(track.fields), track.genres, track.fields.get)

    @classmethod
    def of_item(cls, item: Item) -> Stored:
        get = partial(item.get, with_album=False)
        return cls._read(Tags.of_item(item), item.genres, get)

    @classmethod
    def _read(
        cls, tags: Tags, genres: Iterable[str], get: Callable[[str], Any]
    ) -> Stored:
        record = Record.parse(get(RECORD))
        texts = get(STATUS) or "", get(BASIS) or "", get(REFUSAL) or ""
        return cls(tags, tuple(genres), record, *texts)

    def fields(self) -> dict[str, Any]:
        """The value of each field; None where there should be no field."""
        texts = {
            RECORD: self.record.text(),
            STATUS: self.status,
            BASIS: self.basis,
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

    def with_genres(self, genres: Genres) -> Stored:
        tags = self.tags._replace(genre_edit=genres.edit)
        return self._replace(tags=tags, genre_values=entries(genres.values))

    def with_status(self) -> Stored:
        """With the status that the tags imply, after something else changed them."""
        if self.tags.is_users:
            return self._replace(status=KEPT, basis=YOUR_LABELS)
        if self.tags.source:
            status = UNSURE if self.tags.predicts(UNSURE) else TAGGED
        else:
            status = "" if self.status in (TAGGED, KEPT) else self.status
        return self if status == self.status else self._replace(status=status, basis="")

    @property
    def is_unwritten(self) -> bool:
        return digest(self.tags) != self.record.in_database


def before_writing(stored: Stored, in_file: Tags) -> Stored:
    """Take in what changed in the file. The database's genres stay as they are."""
    # A library that imported the file without the plugin has our genres, unmarked.
    unmarked = Genres(stored.genre_values, in_file.genre_edit)
    is_first_sight = not (stored.record.in_file or stored.tags.genre_edit.added)
    if is_first_sight and unmarked.shows_ours:
        stored = stored.with_genres(unmarked)
    # A file with none of our tags gets them back: that is how `scrub` leaves it.
    if in_file != BLANK and _file_wins(stored, in_file, ties=False):
        tags = in_file._replace(genre_edit=stored.tags.genre_edit)
        stored = stored._replace(tags=tags)
    return stored._replace(record=stored.record.after_seeing(in_file))


def after_reading(stored: Stored, in_file: Tags, genres: Iterable[str]) -> Stored:
    """beets has read the file's tags and genres. What is newer here survives that."""
    read = Genres(tuple(genres), in_file.genre_edit)
    if _file_wins(stored, in_file, ties=True):
        result = stored._replace(tags=in_file).with_genres(read)
    else:
        result = stored.with_genres(read.following(stored.genres))
    return result._replace(record=stored.record.after_seeing(in_file))


def _file_wins(stored: Stored, in_file: Tags, *, ties: bool) -> bool:
    """The user's word beats anything else; otherwise the side that changed wins."""
    if stored.record.expects(in_file) or _is_stripped_guess(in_file, stored.tags):
        return False
    # Only a changed label is a new word, whatever else has changed on either side.
    seen = stored.record.label
    if in_file.is_users and _label_digest(in_file) == seen:
        return not stored.is_unwritten
    if in_file.is_users != stored.tags.is_users:
        return in_file.is_users
    if in_file.is_users and _label_digest(stored.tags) == seen:
        return True
    return ties or not stored.is_unwritten


def _is_stripped_guess(in_file: Tags, stored: Tags) -> bool:
    """A subgenre without a source is the user's, unless a program only dropped that."""
    return bool(
        in_file.confidence and not in_file.source and not stored.is_users
    ) and caseless(in_file.subgenre) == caseless(stored.subgenre)


@lru_cache(maxsize=4096)
def digest(tags: Tags) -> str:
    return "" if tags == BLANK else short_hash(json.dumps(tags))


def _label_digest(tags: Tags) -> str:
    return short_hash(caseless(tags.subgenre)) if tags.is_users else ""


def short_hash(text: str) -> str:
    encoded = text.encode(errors="backslashreplace")
    return hashlib.blake2b(encoded, digest_size=8).hexdigest()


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

"""Whose each name in a genre tag is, and the record that takes our change back.

The same rule serves a track's row, its file and an album's row: the user's genres are
those that we took out, and every name in the tag that we did not add.
"""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

FORMAT_VERSION = 2
MAX_LENGTH = 10_000
# beets splits a genre value here, so this joins a list where only one value fits.
SEPARATOR = "; "

Values = tuple[str, ...]
NameSet = frozenset[str]
NO_NAMES: NameSet = frozenset()

_ANY_SEPARATOR = re.compile("[;/,\0]")
# A slash or a comma may also stand inside one genre, as in "Black/Death Metal".
_LIST_SEPARATOR = re.compile("[;\0]")


class GenreEdit(NamedTuple):
    """The undo record: a genre tag as we last left it, and the user's genres.

    If the two are equal, we saw the tag and left it. In `NO_EDIT` we never saw it.
    """

    written: Values = ()
    replaced: Values = ()
    version: int = FORMAT_VERSION

    @classmethod
    def parse(cls, text: str | None) -> GenreEdit:
        """Read the stored form. Anything else claims no genre as ours.

        Version 1 lists only the names that we added, which the rule allows for.
        """
        if not text or len(text) > MAX_LENGTH:
            return NO_EDIT
        try:
            stored = {key.lower(): value for key, value in json.loads(text).items()}
            return cls(
                tuple(map(str, stored["added"])),
                tuple(map(str, stored["replaced"])),
                FORMAT_VERSION if stored.get("version") == FORMAT_VERSION else 1,
            )
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            return NO_EDIT

    def text(self) -> str:
        """Give the stored form, which is empty for `NO_EDIT`."""
        stored = {
            "version": self.version,
            "added": self.written,
            "replaced": self.replaced,
        }
        return json.dumps(stored, separators=(",", ":")) if self.version else ""

    @property
    def is_change(self) -> bool:
        return self.written != entries(self.replaced)

    @property
    def added(self) -> NameSet:
        return names_in(self.written) - names_in(self.replaced)

    def has_kept(self, genre: str) -> bool:
        return caseless(genre) in map(caseless, self.written)


NO_EDIT = GenreEdit(version=0)


def users_genres(values: Values, recorded: Values, ours: NameSet) -> Values:
    """Give the user's `recorded` genres, and the names in `values` that are new."""
    known = names_in(recorded) | ours
    return recorded + tuple(filter(None, (_unknown(value, known) for value in values)))


class Genres(NamedTuple):
    """The values of a genre tag, and the record that stands beside them."""

    values: Values = ()
    edit: GenreEdit = NO_EDIT

    @property
    def names(self) -> NameSet:
        return names_in(self.values)

    @property
    def own(self) -> Values:
        """The user's genres."""
        if not self.edit.is_change:
            return self.values
        if self.values == self.edit.written:
            return self.edit.replaced
        return users_genres(self.values, self.edit.replaced, self.edit.added)

    @property
    def is_ours(self) -> bool:
        """Whether `undo` would change the tag."""
        return entries(self.own) != entries(self.values)

    @property
    def is_edited(self) -> bool:
        """Whether its names are no longer those of the record."""
        return self.edit != NO_EDIT and self.names != names_in(self.edit.written)

    @property
    def is_cut_short(self) -> bool:
        """Whether at most one of our list is left, as after FFmpeg or Kid3."""
        return len(self.names & names_in(self.edit.written)) <= 1

    @property
    def is_replaced(self) -> bool:
        """Whether it has names, and none of them was there when we last left it."""
        return bool(self.names) and self.names.isdisjoint(names_in(self.edit.written))

    @property
    def not_removed(self) -> Values:
        """The user's recorded genres, less those that we kept and the tag has lost."""
        recorded = entries(self.edit.replaced)
        rest = tuple(genre for genre in recorded if not self._has_lost(genre))
        return self.edit.replaced if rest == recorded else rest

    def after_edit(self, *, is_deliberate: bool, ours: NameSet = NO_NAMES) -> Genres:
        """Bring the record up to date, given any further names that are `ours`.

        Only a deliberate edit removes a genre of the user's that we had kept.
        """
        if not self.is_edited:
            return self
        recorded = self.not_removed if is_deliberate else self.edit.replaced
        return self.with_own(
            users_genres(self.values, recorded, self.edit.added | ours)
        )

    def with_own(self, own: Values) -> Genres:
        """Record that these values stand in the place of the user's `own`."""
        edit = GenreEdit(entries(self.values), own)
        return self._replace(edit=edit) if len(edit.text()) <= MAX_LENGTH else self

    def as_users(self) -> Genres:
        """Record these values as the user's, in the place of any older record."""
        return Genres(self.values).with_own(self.values)

    def or_recorded_in(self, edit: GenreEdit) -> Genres:
        """If the tag has no record, take one that may be about it."""
        other = self._replace(edit=edit)
        is_about_it = edit.is_change and not other.is_replaced
        return other if self.edit == NO_EDIT and is_about_it else self

    def restored(self) -> Genres:
        return Genres(self.own) if self.edit.is_change else self

    def rewritten(self, values: Sequence[str]) -> Genres:
        """Put these values in the place of the user's, if a record can undo that."""
        new = Genres(tuple(values)).with_own(self.own)
        return new if new.is_ours else self.restored()

    def _has_lost(self, genre: str) -> bool:
        return self.edit.has_kept(genre) and self.names.isdisjoint(names_in((genre,)))


def _unknown(value: str, known: NameSet) -> str:
    """Drop the known names from a value into which a list may have been joined."""
    if known.isdisjoint(names_in((value,))):
        return value
    parts = (_after_known(part, known) for part in _LIST_SEPARATOR.split(value))
    return SEPARATOR.join(filter(None, parts))


def _after_known(text: str, known: NameSet) -> str:
    while text:
        first, *rest = _ANY_SEPARATOR.split(text, maxsplit=1)
        if caseless(first) not in known:
            break
        text = "".join(rest)
    return text.strip()


def entries(values: Iterable[str]) -> Values:
    """Split a tag's values as beets does."""
    return tuple(entry for value in values for entry in value.split(SEPARATOR) if entry)


@lru_cache(maxsize=4096)
def names_in(values: Values) -> NameSet:
    """Collect a tag's names, whatever their case, order and separators."""
    parts = (part for value in values for part in _ANY_SEPARATOR.split(value))
    return frozenset(map(caseless, parts)) - {""}


@lru_cache(maxsize=4096)
def genre_key(values: Values) -> str:
    """Digest a genre tag's names."""
    return short_hash(";".join(sorted(names_in(values))))


@lru_cache(maxsize=4096)
def caseless(text: str) -> str:
    """Fold case and Unicode form, which tag editors change in bulk."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def short_hash(text: str) -> str:
    encoded = text.encode(errors="backslashreplace")
    return hashlib.blake2b(encoded, digest_size=8).hexdigest()

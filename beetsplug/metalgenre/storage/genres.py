"""Whose a genre tag is, and the record that takes our change to it back.

A genre tag is ours only if it is what we last wrote. Any other is wholly the user's.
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


class GenreEdit(NamedTuple):
    """The undo record: a genre tag as we wrote it, and the user's that it replaced.

    If the two are equal, we saw the tag and left it. In `NO_EDIT` we never saw it.
    """

    written: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()
    version: int = FORMAT_VERSION

    @classmethod
    def parse(cls, text: str | None) -> GenreEdit:
        """Read the stored form. Anything else claims no genre as ours."""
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
        return bool(self.written) and self.written != self.replaced

    def upgraded(self, values: Sequence[str]) -> GenreEdit:
        """Complete a record of version 1, which had only the names that we appended."""
        if self.version != 1 or self.replaced:
            return self
        names = entries(values)
        rest = len(names) - len(self.written)
        if rest < 1 or genre_key(names[rest:]) != genre_key(self.written):
            return self
        if len(values) == 1:  # joined for ID3v2.3
            return GenreEdit(names, (SEPARATOR.join(names[:rest]),))
        return GenreEdit(names, tuple(values[: -len(self.written)]))


NO_EDIT = GenreEdit(version=0)


class Genres(NamedTuple):
    """The values of a genre tag, and the record that stands beside them."""

    values: tuple[str, ...] = ()
    edit: GenreEdit = NO_EDIT

    @property
    def is_ours(self) -> bool:
        edit = self.edit
        if not edit.is_change or entries(self.values) == entries(edit.replaced):
            return False
        return genre_key(self.values) == genre_key(edit.written)

    @property
    def own(self) -> tuple[str, ...]:
        """The user's genres."""
        return self.edit.replaced if self.is_ours else self.values

    def as_users(self) -> Genres:
        """Record these values as the user's, in the place of any older record."""
        return Genres(self.values, GenreEdit(self.values, self.values))

    def rewritten(self, values: Sequence[str]) -> Genres:
        """Put these values in the place of the user's, and record that."""
        edit = GenreEdit(entries(values), self.own)
        if edit.written == entries(self.own) or len(edit.text()) > MAX_LENGTH:
            return Genres(self.own)
        is_done = self.is_ours and edit.written == self.edit.written
        return self if is_done else Genres(tuple(values), edit)


def entries(values: Iterable[str]) -> tuple[str, ...]:
    """Split a tag's values as beets does."""
    return tuple(entry for value in values for entry in value.split(SEPARATOR) if entry)


@lru_cache(maxsize=4096)
def genre_key(values: tuple[str, ...]) -> str:
    """Digest a genre tag, ignoring case, order and separators."""
    names = {caseless(name) for value in values for name in re.split("[;/,\0]", value)}
    return short_hash(";".join(sorted(names - {""})))


@lru_cache(maxsize=4096)
def caseless(text: str) -> str:
    """Fold case and Unicode form, which tag editors change in bulk."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def short_hash(text: str) -> str:
    encoded = text.encode(errors="backslashreplace")
    return hashlib.blake2b(encoded, digest_size=8).hexdigest()

"""The plugin's change to a genre tag, and the record that takes it back.

A record belongs to the genres that it stands beside. The database, the file and the
album each have their own, since the user's genres may differ between them.
"""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

FORMAT_VERSION = 1
MAX_LENGTH = 10_000
# beets splits a genre value here, so this joins a list where only one value fits.
SEPARATOR = "; "


class GenreEdit(NamedTuple):
    """The genres that the plugin `added`, and the user's that they `replaced`."""

    added: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str | None) -> GenreEdit:
        """Read the stored form. Anything else claims no genre as ours."""
        if not text or len(text) > MAX_LENGTH:
            return NO_EDIT
        try:
            stored = {key.lower(): value for key, value in json.loads(text).items()}
            return cls(*(tuple(map(str, stored[key])) for key in cls._fields))
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            return NO_EDIT

    def text(self) -> str:
        if not self.added:
            return ""
        stored = {"version": FORMAT_VERSION, **self._asdict()}
        return json.dumps(stored, separators=(",", ":"))


NO_EDIT = GenreEdit()


class Genres(NamedTuple):
    """The values of a genre tag, and the plugin's part in them."""

    values: tuple[str, ...] = ()
    edit: GenreEdit = NO_EDIT

    @property
    def shows_ours(self) -> bool:
        """Whether any genre that we added is still there."""
        return bool(self.edit.added) and overlap(self.edit.added, self.values)

    @property
    def own(self) -> tuple[str, ...]:
        """The user's genres. If they removed ours, what that replaced stays away."""
        if not self.shows_ours:
            return self.values
        rest = _without(self.values, self.edit.added)
        hidden = (name for name in self.edit.replaced if not overlap([name], rest))
        return (*hidden, *rest)

    def showing(self, names: Sequence[str], hides: Callable[[str], bool]) -> Genres:
        """The user's genres with `names` added, in place of those that `hides` picks.

        An edit that is made already is not made again, so a genre that the user
        has removed stays away.
        """
        own = self.own
        replaced = tuple(takewhile(hides, own))  # only so does undo know their place
        kept = own[len(replaced) :]
        added = tuple(name for name in names if not overlap([name], kept))
        edit = GenreEdit(added, replaced)
        if not edit.added or edit.added == own or len(edit.text()) > MAX_LENGTH:
            return Genres(own)
        return self if edit == self.edit else Genres(kept + edit.added, edit)

    def following(self, other: Genres) -> Genres:
        """These genres with the edit that `other` has, in place of their own."""
        if self.edit.added == other.edit.added:
            return self
        names = other.edit.added if other.shows_ours else ()
        return self.showing(names, lambda value: overlap([value], other.edit.replaced))

    def as_one_value(self) -> Genres:
        """For ID3v2.3. Several values of the user's stay apart, so undo is exact."""
        if not self.shows_ours or len(_without(self.values, self.edit.added)) > 1:
            return self
        return self._replace(values=(SEPARATOR.join(self.values),))


def entries(values: Iterable[str]) -> tuple[str, ...]:
    """A tag's values as beets lists them."""
    return tuple(entry for value in values for entry in value.split(SEPARATOR) if entry)


def overlap(first: Iterable[str], second: Iterable[str]) -> bool:
    return not _names(first).isdisjoint(_names(second))


def _names(values: Iterable[str]) -> set[str]:
    """Other programs join a list with a bare semicolon, where beets sees one genre."""
    return {caseless(name) for value in values for name in value.split(";")} - {""}


def caseless(text: str) -> str:
    """Tag editors change case and Unicode form in bulk, which is nobody's verdict."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _without(values: Sequence[str], names: Sequence[str]) -> tuple[str, ...]:
    unwanted = _names(names)

    def rest(value: str) -> str:
        kept = ";".join(n for n in value.split(";") if caseless(n) not in unwanted)
        return kept if kept == value else kept.strip()

    return tuple(filter(None, map(rest, values)))

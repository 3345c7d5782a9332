"""The plugin's change to a genre tag, kept so that it can be taken back."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

FORMAT_VERSION = 1
MAX_LENGTH = 2000
# beets splits a genre value here, so this joins a list where only one value fits.
SEPARATOR = "; "


class GenreEdit(NamedTuple):
    """The genres that were `added`, and the bare "Metal" that they `replaced`."""

    added: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> GenreEdit:
        """Read the stored form. Anything else claims no genre as ours."""
        if not text or len(text) > MAX_LENGTH:
            return NO_EDIT
        try:
            stored = json.loads(text)
            return cls(*(tuple(map(str, stored[key])) for key in cls._fields))
        except (ValueError, LookupError, TypeError, RecursionError):
            return NO_EDIT

    def text(self) -> str:
        if not self.added:
            return ""
        stored = {"version": FORMAT_VERSION, **self._asdict()}
        return json.dumps(stored, separators=(",", ":"))

    def stands_in(self, genres: Sequence[str]) -> bool:
        """Whether any genre that we added is still there."""
        return bool(self.added) and not set(self.added).isdisjoint(entries(genres))

    def applied_to(self, genres: Sequence[str]) -> list[str]:
        return _with(_without(genres, self.replaced), self.added)

    def removed_from(self, genres: Sequence[str]) -> list[str]:
        """The user's own genres. Where they replaced ours, "Metal" stays away."""
        if not self.stands_in(genres):
            return list(genres)
        own = _without(genres, self.added)
        return [name for name in self.replaced if name not in entries(own)] + own

    def replacing(self, earlier: GenreEdit, genres: Sequence[str]) -> list[str]:
        """`genres` with this edit in place of an earlier one."""
        if self == earlier:
            return list(genres)
        return self.applied_to(earlier.removed_from(genres))


NO_EDIT = GenreEdit()


def entries(genres: Sequence[str]) -> list[str]:
    """A tag's values as beets lists them."""
    return [entry for value in genres for entry in value.split(SEPARATOR) if entry]


def _with(genres: list[str], names: Sequence[str]) -> list[str]:
    present = entries(genres)
    return genres + [name for name in names if name not in present]


def _without(genres: Sequence[str], names: Sequence[str]) -> list[str]:
    values = (
        SEPARATOR.join(entry for entry in value.split(SEPARATOR) if entry not in names)
        for value in genres
    )
    return [value for value in values if value]

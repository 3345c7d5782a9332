"""The plugin's values for one track, alike in the database and in a file."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from beets.dbcore import types

from beetsplug.metalgenre.storage.genres import NO_EDIT, GenreEdit, caseless
from beetsplug.metalgenre.storage.genres import SEPARATOR as SEPARATOR

if TYPE_CHECKING:
    from mediafile import MediaFile

USER, PLUGIN = "user", "plugin"

# beets' field names, in the order of `Tags`. In capitals they name the file's tags.
FIELDS = SUBGENRE, ALTERNATIVES, CONFIDENCE, SOURCE, GENRE_EDIT = (
    "subgenre",
    "subgenre_alternatives",
    "subgenre_confidence",
    "subgenre_source",
    "subgenre_genre_edit",
)


class _JoinedNames(types.String):
    """Names in one text, since beets fails to show a list that `modify` deletes."""

    def from_sql(self, sql_value: Any) -> str:
        return SEPARATOR.join(types.MULTI_VALUE_DSV.from_sql(sql_value))

    def normalize(self, value: Any) -> str:
        return SEPARATOR.join(value) if isinstance(value, list) else value or ""


ITEM_TYPES: dict[str, types.Type[Any, Any]] = {
    ALTERNATIVES: _JoinedNames(),
    CONFIDENCE: types.Float(2),
}


class Tags(NamedTuple):
    subgenre: str = ""
    alternatives: tuple[str, ...] = ()
    confidence: float = 0.0
    source: str = ""
    genre_edit: GenreEdit = NO_EDIT

    @classmethod
    def of_file(cls, media: MediaFile) -> Tags:
        return _cleaned(*(getattr(media, field) for field in FIELDS))

    @classmethod
    def of_row(cls, fields: Mapping[str, Any]) -> Tags:
        """Read the fields of a `Track`, or of a beets item."""
        return _parsed(*map(fields.get, FIELDS))

    def fields(self) -> dict[str, Any]:
        """Give each field's value, or None where there should be no field or tag."""
        values = (
            self.subgenre,
            list(self.alternatives),
            self.confidence,
            self.source,
            self.genre_edit.text(),
        )
        return {name: value or None for name, value in zip(FIELDS, values, strict=True)}

    def changes_from(self, old: Tags) -> dict[str, Any]:
        before = old.fields()
        return {name: new for name, new in self.fields().items() if new != before[name]}

    def predicts(self, name: str) -> bool:
        """Whether the source, which is "model:prediction", ends in this name."""
        return caseless(self.source).endswith(f":{caseless(name)}")

    @property
    def is_users(self) -> bool:
        """Whether the subgenre, or its absence, is the user's word.

        A subgenre is ours only if it is the one that the source names.
        """
        is_edited = bool(self.subgenre) and not self.predicts(self.subgenre)
        return is_edited or self.source.lower() == USER

    @property
    def owner(self) -> str:
        """`USER`, `PLUGIN`, or nothing if neither has given the track a subgenre."""
        return USER if self.is_users else PLUGIN if self.source else ""

    def says_the_same_as(self, other: Tags) -> bool:
        """Whether subgenre and owner agree. The rest is not worth a file's rewrite."""
        is_same = caseless(self.subgenre) == caseless(other.subgenre)
        return is_same and self.owner == other.owner

    def confirmed(self) -> Tags:
        """Mark the subgenre as the user's, and drop our confidence in it."""
        others = tuple(name for name in self.alternatives if name != self.subgenre)
        return self._replace(alternatives=others, confidence=0.0, source=USER)


BLANK = Tags()


def _cleaned(
    subgenre: str | None,
    alternatives: list[str] | None,
    confidence: float | None,
    source: str | None,
    genre_edit: str | None,
) -> Tags:
    return Tags(
        (subgenre or "").strip(),
        tuple(filter(None, map(str.strip, alternatives or ()))),
        round(confidence or 0.0, 2),
        (source or "").strip(),
        GenreEdit.parse(genre_edit),
    )


@lru_cache(maxsize=65_536)
def _parsed(*stored: Any) -> Tags:
    kinds = {**ITEM_TYPES, ALTERNATIVES: types.MULTI_VALUE_DSV}
    values: list[Any] = [
        kinds.get(field, types.STRING).from_sql(value)
        for field, value in zip(FIELDS, stored, strict=True)
    ]
    return _cleaned(*values)

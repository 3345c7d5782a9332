"""The plugin's values for one track, alike in the database and in a file."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from beets.dbcore import types

from beetsplug.metalgenre.storage.genres import NO_EDIT, GenreEdit, caseless
from beetsplug.metalgenre.storage.genres import SEPARATOR as SEPARATOR

if TYPE_CHECKING:
    from beets.library import Item
    from mediafile import MediaFile

USER = "user"
UNSURE = "unsure"

# beets' field names, in the order of `Tags`. In capitals they name the file's tags.
FIELDS = SUBGENRE, ALTERNATIVES, CONFIDENCE, SOURCE, GENRE_EDIT = (
    "subgenre",
    "subgenre_alternatives",
    "subgenre_confidence",
    "subgenre_source",
    "subgenre_genre_edit",
)
ITEM_TYPES: dict[str, types.Type[Any, Any]] = {
    ALTERNATIVES: types.MULTI_VALUE_DSV,
    CONFIDENCE: types.Float(2),
}


class Tags(NamedTuple):
    subgenre: str = ""
    alternatives: tuple[str, ...] = ()
    confidence: float = 0.0
    source: str = ""
    genre_edit: GenreEdit = NO_EDIT

    @classmethod
    def of_item(cls, item: Item) -> Tags:
        return _cleaned(*(item.get(field, with_album=False) for field in FIELDS))

    @classmethod
    def of_file(cls, media: MediaFile) -> Tags:
        return _cleaned(*(getattr(media, field) for field in FIELDS))

    @classmethod
    def of_row(cls, fields: Mapping[str, Any]) -> Tags:
        """From the fields of a `Track`."""
        return _parsed(*map(fields.get, FIELDS))

    def fields(self) -> dict[str, Any]:
        """The value of each field; None where there should be no field or tag."""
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
    def is_confirmed(self) -> bool:
        return self.source.lower() == USER

    @property
    def is_users(self) -> bool:
        """Whether the subgenre, or its absence, is the user's word.

        Any subgenre but the predicted one is an edit.
        """
        is_edited = bool(self.subgenre) and not self.predicts(self.subgenre)
        return self.is_confirmed or is_edited

    def settled(self) -> Tags:
        """After the user edited a prediction: theirs, without its confidence."""
        if not self.source or self.is_confirmed or not self.is_users:
            return self
        return self.confirmed()

    def confirmed(self) -> Tags:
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
    values: list[Any] = [
        ITEM_TYPES.get(field, types.STRING).from_sql(value)
        for field, value in zip(FIELDS, stored, strict=True)
    ]
    return _cleaned(*values)

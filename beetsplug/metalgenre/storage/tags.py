"""The plugin's values for one track, alike in the database and in a file."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from beets.dbcore import types

from beetsplug.metalgenre.storage.genre_edit import NO_EDIT, GenreEdit

if TYPE_CHECKING:
    from beets.library import Item
    from mediafile import MediaFile

USER = "user"
UNSURE = "unsure"

# beets' field names, in the order of `Tags`. In capitals they name the file's tags.
FIELDS = (
    "subgenre",
    "subgenre_alternatives",
    "subgenre_confidence",
    "subgenre_source",
    "subgenre_genre_edit",
)
ITEM_TYPES: dict[str, types.Type[Any, Any]] = {
    "subgenre_alternatives": types.MULTI_VALUE_DSV,
    "subgenre_confidence": types.Float(2),
}


class Tags(NamedTuple):
    subgenre: str = ""
    alternatives: tuple[str, ...] = ()
    confidence: float = 0.0
    source: str = ""
    genre_edit: GenreEdit = NO_EDIT

    @classmethod
    def of_item(cls, item: Item) -> Tags:
        return cls._read(lambda field: item.get(field, with_album=False))

    @classmethod
    def of_file(cls, media: MediaFile) -> Tags:
        return cls._read(lambda field: getattr(media, field))

    @classmethod
    def _read(cls, get: Callable[[str], Any]) -> Tags:
        subgenre, alternatives, confidence, source, genre_edit = map(get, FIELDS)
        return cls(
            (subgenre or "").strip(),
            tuple(filter(None, map(str.strip, alternatives or ()))),
            round(confidence or 0.0, 2),
            (source or "").strip(),
            GenreEdit.parse(genre_edit),
        )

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

    @property
    def is_confirmed(self) -> bool:
        return self.source.lower() == USER

    @property
    def is_users(self) -> bool:
        """Whether the subgenre, or its absence, is the user's word.

        The source names what the model predicted, so any other name is an edit.
        """
        predicted = self.source.partition(":")[2]
        return self.is_confirmed or self.subgenre not in ("", predicted)

    def settled(self) -> Tags:
        """After the user edited a prediction: theirs, without its confidence."""
        if not self.source or self.is_confirmed or not self.is_users:
            return self
        others = tuple(name for name in self.alternatives if name != self.subgenre)
        return self._replace(alternatives=others, confidence=0.0, source=USER)


BLANK = Tags()


def assign(item: Item, values: dict[str, Any]) -> None:
    """Set fields, and delete those whose value is None."""
    # beets zeroes the mtime when a tag's field changes, which would make the next
    # `beet update` read the file again and revert the user's unwritten edits.
    mtime = item.mtime
    present = item.keys(with_album=False) if None in values.values() else ()
    for field, value in values.items():
        if value is not None:
            item[field] = value
        elif field in present:
            del item[field]
    item.mtime = mtime

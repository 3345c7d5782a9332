"""Queries that match whole subgenre names, however they are spelled."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import filterfalse
from typing import TYPE_CHECKING, Any, ClassVar

from beets import logging, ui
from beets.dbcore.query import FieldQuery, NumericQuery
from beets.dbcore.types import FLOAT, MULTI_VALUE_DSV
from beets.library import Album

from beetsplug.metalgenre import database, settings

if TYPE_CHECKING:
    from pathlib import Path

    from beets.library import Library

    from metalcore_model.vocabulary import BandTable, Taxonomy

# Past this many spellings a query runs in Python: SQLite limits its parameters.
MAX_SQL_VALUES = 30_000

log = logging.getLogger("beets")


def use_library(lib: Library) -> None:
    """Let the queries look up which values exist, so that SQLite can do the rest."""
    TrackQuery.library = lib


def load_taxonomy() -> Taxonomy:
    return _taxonomy(settings.read_option("taxonomy"))


@lru_cache(maxsize=1)
def _taxonomy(user_file: Path | None) -> Taxonomy:
    from metalcore_model.errors import TaxonomyError
    from metalcore_model.vocabulary import Taxonomy

    try:
        return Taxonomy.load(user_file)
    except TaxonomyError as error:
        raise ui.UserError(str(error)) from error


def load_band_tables() -> list[BandTable]:
    return _band_tables(settings.read_option("bands"), load_taxonomy())


@lru_cache(maxsize=1)
def _band_tables(names: tuple[str, ...], taxonomy: Taxonomy) -> list[BandTable]:
    from metalcore_model.errors import LabelError
    from metalcore_model.vocabulary import load_band_table

    try:
        return [load_band_table(settings.table_path(name), taxonomy) for name in names]
    except LabelError as error:
        raise ui.UserError(str(error)) from error


class TrackQuery(FieldQuery[str]):
    """Matches a track by its own fields, and an album by any of its tracks."""

    library: ClassVar[Library | None] = None
    keys: tuple[str, ...]
    holder: ClassVar[str] = "item"  # whose fields the `keys` are
    selects_albums: ClassVar[bool] = False

    def accepts(self, value: Any) -> bool:
        raise NotImplementedError

    def match(self, obj: Any) -> bool:
        tracks = obj.items() if isinstance(obj, Album) else [obj]
        values = (
            track.get(key, with_album=False) for track in tracks for key in self.keys
        )
        return any(value and self.accepts(value) for value in values)

    def clause(self) -> tuple[str | None, Sequence[Any]]:
        if self.library is None:
            return None, ()
        stored = database.flexible_values(self.library, self.keys, self.holder)
        values = [text for text in stored if text and self.accepts(self.parse(text))]
        if not values:
            self.explain_no_match()
        if len(values) > MAX_SQL_VALUES:
            return None, ()
        return database.having_clause(
            self.keys, values, self.holder, albums=self.selects_albums
        )

    def parse(self, stored: str) -> Any:
        return stored

    def explain_no_match(self) -> None:
        pass


class TextQuery(TrackQuery):
    """Matches part of a text in any case, as beets does with any other field."""

    def __init__(self, field_name: str, pattern: str, fast: bool = True) -> None:
        super().__init__(field_name, pattern, fast)
        self.keys = (field_name,)

    def accepts(self, value: str) -> bool:
        return self.pattern.lower() in value.lower()


class SubgenreQuery(TrackQuery):
    """Compares whole names through their aliases. An empty pattern matches any.

    "black/death" asks for both names, as `set` stores both.
    """

    keys: tuple[str, ...] = ("subgenre",)

    def __init__(self, field_name: str, pattern: str, fast: bool = True) -> None:
        super().__init__(field_name, pattern, fast=False)
        self._answers: dict[str, bool] = {}

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return load_taxonomy()

    @cached_property
    def typed(self) -> list[str]:
        if self.taxonomy.resolve(self.pattern):
            return [self.pattern]
        return list(filter(str.strip, re.split("[/;]", self.pattern)))

    def counts_as(self, name: str, wanted: str) -> bool:
        return name == wanted

    def accepts(self, value: str | list[str]) -> bool:
        text = value if isinstance(value, str) else ";".join(value)
        if text not in self._answers:
            names = list(map(self.taxonomy.normalise, text.split(";")))
            self._answers[text] = all(
                any(self.counts_as(name, wanted) for name in names)
                for wanted in map(self.taxonomy.normalise, self.typed)
            )
        return self._answers[text]

    def explain_no_match(self) -> None:
        for name in filterfalse(self.taxonomy.resolve, self.typed):
            nearest = self.taxonomy.suggest(name)
            hint = f"; did you mean {nearest!r}?" if nearest else ""
            log.warning("metalgenre: unknown subgenre {!r}{}", name, hint)

    def parse(self, stored: str) -> list[str]:
        return MULTI_VALUE_DSV.from_sql(stored)


class AlternativesQuery(SubgenreQuery):
    keys = ("subgenre_alternatives",)


class SoundsLikeQuery(SubgenreQuery):
    """Matches every name that a genre tag can get from us."""

    keys = ("subgenre", "subgenre_alternatives", "subgenre_further")

    def counts_as(self, name: str, wanted: str) -> bool:
        return wanted in self.taxonomy.filed_under(name)


class FamilyQuery(SubgenreQuery):
    def counts_as(self, name: str, wanted: str) -> bool:
        return self.taxonomy.in_family(name, wanted)


class AlbumSubgenreQuery(SubgenreQuery):
    """Matches an album by its own field, and a track by its album's."""

    keys = ("album_subgenre",)
    holder = "album"

    def match(self, obj: Any) -> bool:
        value = obj.get("album_subgenre")
        return bool(value) and self.accepts(value)


class ConfidenceQuery(TrackQuery):
    keys = ("subgenre_confidence",)

    def __init__(self, field_name: str, pattern: str, fast: bool = True) -> None:
        super().__init__(field_name, pattern, fast)
        self._range = NumericQuery(field_name, pattern)

    def parse(self, stored: str) -> float:
        return FLOAT.from_sql(stored)

    def accepts(self, value: float) -> bool:
        return self._range.match({self.field_name: value})  # type: ignore[arg-type]


def _for_albums(query: type[TrackQuery]) -> type[TrackQuery]:
    return type(f"Album{query.__name__}", (query,), {"selects_albums": True})


ITEM_QUERIES: dict[str, type[TrackQuery]] = {
    "subgenre": SubgenreQuery,
    "subgenre_alternatives": AlternativesQuery,
    "subgenre_confidence": ConfidenceQuery,
    "subgenre_family": FamilyQuery,
    "subgenre_source": TextQuery,
    "subgenre_status": TextQuery,
    "subgenre_basis": TextQuery,
    "subgenre_doubt": TextQuery,
    "sounds_like": SoundsLikeQuery,
    "album_subgenre": AlbumSubgenreQuery,
}
ALBUM_QUERIES = {name: _for_albums(query) for name, query in ITEM_QUERIES.items()}

"""The query `similar:`. Every `beet` command imports this, so the work loads late."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar

from beets import logging
from beets.dbcore.query import FieldQuery, InQuery

from beetsplug.metalgenre.queries import TrackQuery

if TYPE_CHECKING:
    from beets.library import Library

_FIELD_TERM = re.compile(r"[-^]?\w+:\S")
_QUOTED = re.compile(r"""(^|:)(["'])(.*)\2$""")

log = logging.getLogger("beets")


class SimilarQuery(FieldQuery[str]):
    """Matches what `beet metalgenre similar PATTERN` lists. It analyses nothing."""

    albums: ClassVar[bool] = False

    def __init__(self, field_name: str, pattern: str, fast: bool = True) -> None:
        super().__init__(field_name, pattern, fast)
        self._ids: list[Any] = []
        self._revision: int | None = None

    def clause(self) -> tuple[str | None, Sequence[Any]]:
        # smartplaylist keeps its queries while the library changes.
        lib = TrackQuery.library
        if lib and lib.revision != self._revision:
            self._ids, self._revision = self._search(lib), lib.revision
        return InQuery("albums.id" if self.albums else "items.id", self._ids).clause()

    def match(self, obj: Any) -> bool:
        if self._revision is None:
            self.clause()
        return obj.id in self._ids

    def _search(self, lib: Library) -> list[Any]:
        from beetsplug.metalgenre import database
        from beetsplug.metalgenre.context import cache_file
        from beetsplug.metalgenre.similar import LISTED, SoundIndex
        from metalcore_model.analysis import Analyser

        terms = query_terms(self.pattern)
        seeds = terms and database.select_tracks(lib, terms, albums=self.albums)
        if not seeds:
            self._warn("nothing matches to start from")
            return []
        with Analyser(cache_file(lib), jobs=1) as analyser:
            index = SoundIndex(database.read_tracks(lib, with_fields=False), analyser)
        seed_ids = [track.id for track in seeds if track.id in index]
        if not seed_ids:
            self._warn("no track to start from has been analysed")
        matches = islice(index.nearest(seed_ids, albums=self.albums), LISTED)
        tracks = [match.tracks[0] for match in matches]
        for note in index.notes():
            self._warn(note)
        return [track.album_id if self.albums else track.id for track in tracks]

    def _warn(self, message: str) -> None:
        log.warning("metalgenre: similar:{!r}: {}", self.pattern, message)


class SimilarAlbumsQuery(SimilarQuery):
    albums = True


def query_terms(pattern: str) -> list[str]:
    """The terms of a query that came as one word: "artist:bolt thrower year:1991".

    A field's value runs up to the next field, so it needs no quotes of its own.
    """
    terms: list[str] = []
    for word in pattern.split():
        is_open = terms and _FIELD_TERM.match(terms[-1])
        if is_open and word != "," and not _FIELD_TERM.match(word):
            terms[-1] += f" {word}"
        else:
            terms.append(word)
    return [_QUOTED.sub(r"\1\3", term) for term in terms]

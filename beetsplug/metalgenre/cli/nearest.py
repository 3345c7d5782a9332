"""The tracks that the user has labelled, and which of them sound most like another."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import numpy as np
from beets.dbcore.types import MULTI_VALUE_DSV

from beetsplug.metalgenre.cli import terminal
from beetsplug.metalgenre.cli.describing import as_track, users_label
from beetsplug.metalgenre.database import fetch_items
from beetsplug.metalgenre.storage.tags import Tags
from metalcore_model import features
from metalcore_model.report import NO_SUBGENRE, Neighbour
from metalcore_model.verdicts import cosine_similarity
from metalcore_model.vocabulary import read_genres

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from metalcore_model.analysis import Analysis

NEIGHBOURS = 5
# Explaining one track must stay quick, however large the library is.
MAX_COMPARED = 5000
MAX_TO_ANALYSE = 40

_LABEL_SOURCES = """
SELECT items.id, genres, subgenre.value, source.value FROM items
LEFT JOIN item_attributes subgenre
    ON subgenre.entity_id = items.id AND subgenre.key = 'subgenre'
LEFT JOIN item_attributes source
    ON source.entity_id = items.id AND source.key = 'subgenre_source'
ORDER BY items.id
"""


class LabelledTracks:
    """`notes` say which labelled tracks are left out of the search, and why."""

    def __init__(self, context: Context) -> None:
        self.notes: list[str] = []
        self._context = context
        self._sets = features.resolve(features.DEFAULT)
        candidates = [
            item
            for item in fetch_items(context.lib, self._candidate_ids())
            if users_label(item, context.taxonomy) != NO_SUBGENRE
        ]
        if not candidates:
            self.notes.append("You have labelled no tracks to compare with.")
        heard = [
            (item, analysis.features)
            for item, analysis in zip(candidates, self._hear(candidates), strict=True)
            if analysis and analysis.features is not None
        ]
        self._items = [item for item, _ in heard]
        self._vectors = np.array([vector for _, vector in heard])

    def nearest(self, item: Item) -> list[Neighbour]:
        """The other tracks that sound most like this one, each from another album."""
        (own,) = self._context.analyser.analyse([os.fsdecode(item.path)], self._sets)
        if own.features is None or not self._items:
            return []
        similarity = cosine_similarity(own.features, self._vectors)
        by_album: dict[object, Neighbour] = {}
        for row in np.argsort(-similarity):
            other = self._items[row]
            album = other.album_id or ("singleton", other.id)
            if other.id != item.id and album not in by_album:
                label = users_label(other, self._context.taxonomy)
                by_album[album] = Neighbour(as_track(other), label, similarity[row])
            if len(by_album) == NEIGHBOURS:
                break
        return list(by_album.values())

    def _candidate_ids(self) -> list[int]:
        """Straight from the tables: building every item of a library takes too long."""
        with self._context.lib.transaction() as tx:
            rows = tx.query(_LABEL_SOURCES)
        own, by_genre = [], []
        for track, stored_genres, subgenre, source in rows:
            genres = MULTI_VALUE_DSV.from_sql(stored_genres)
            if subgenre and Tags(subgenre, source=source or "").is_users:
                own.append(track)
            elif read_genres(genres, self._context.taxonomy).subgenres:
                by_genre.append(track)
        chosen = _spread(own, MAX_COMPARED)
        chosen += _spread(by_genre, MAX_COMPARED - len(chosen))
        if len(chosen) < (total := len(own) + len(by_genre)):
            self.notes.append(
                f"The nearest tracks are sought among {len(chosen):,} of your "
                f"{total:,} labelled ones."
            )
        return chosen

    def _hear(self, items: list[Item]) -> list[Analysis | None]:
        """What the cache has, and the rest too if that is little work."""
        analyser = self._context.analyser
        paths = [os.fsdecode(item.path) for item in items]
        analyses = list(analyser.recall(paths, self._sets))
        missing = [row for row, analysis in enumerate(analyses) if analysis is None]
        if len(missing) > MAX_TO_ANALYSE:
            self.notes.append(
                f"{len(missing):,} labelled tracks are not analysed yet, so they "
                "cannot be among the nearest; `beet metalgenre -p` analyses them."
            )
            return analyses
        with terminal.progress(len(missing), "Analysing labelled tracks") as advance:
            fresh = analyser.analyse([paths[row] for row in missing], self._sets)
            for row, analysis in zip(missing, fresh, strict=True):
                analyses[row] = analysis
                advance()
        return analyses


def _spread(ids: list[int], most: int) -> list[int]:
    count = min(len(ids), most)
    return [ids[place * len(ids) // count] for place in range(count)]

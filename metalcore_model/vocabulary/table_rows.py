"""All that the band tables have on one album."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.vocabulary.genre_tags import Reading

if TYPE_CHECKING:
    from metalcore_model.vocabulary.band_table import BandTable, Listing


class TableRows(NamedTuple):
    rows: Sequence[Listing] = ()  # the album's own, or else those of its era
    era: Sequence[Listing] = ()  # the band's rows for the album's year
    earlier: Sequence[Listing] = ()  # the eras of which the album may be a reissue
    table_bands: int = 0  # the size of the table that these are from
    has_namesake: bool = False  # whether the library has two bands of this name
    label: Reading | None = None  # the user's own, from a table of exported labels

    @classmethod
    def find(
        cls,
        tables: Sequence[BandTable],
        names: Sequence[str],
        album: str = "",
        year: int = 0,
        *,
        is_original_year: bool = False,
        mbid: str = "",
        members: Sequence[str] = (),
    ) -> TableRows:
        """Look an album up in the first table that has its band, by any of `names`."""
        label = None
        for table, name in product(tables, names):
            find = partial(table.find, name, mbid=mbid, members=members)
            if not (rows := find(album, year)):
                continue
            if rows[0].is_label:
                label = label or _label(rows, year)
                continue
            may_be_reissue = year and not is_original_year and not rows[0].album
            earlier = [
                row
                for row in (find() if may_be_reissue else ())
                if row not in rows and any(era.last < year for era in row.eras)
            ]
            return cls(rows, find("", year), earlier, len(table), label=label)
        return cls(label=label)


def _label(rows: Sequence[Listing], year: int) -> Reading | None:
    """A label holds only for what its row covers, and never for the nearest era."""
    covering = [
        row
        for row in rows
        if row.album or not row.eras or any(not e.distance(year) for e in row.eras)
    ]
    labels = {Reading(row.metal, row.subgenres, row.subgenres) for row in covering}
    return labels.pop() if len(labels) == 1 else None

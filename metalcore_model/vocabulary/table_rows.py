"""All that the band tables have on one album."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from metalcore_model.vocabulary.band_table import BandTable, Listing, has_suffix
from metalcore_model.vocabulary.bands import credited_names
from metalcore_model.vocabulary.genre_tags import Reading


class TableRows(NamedTuple):
    rows: Sequence[Listing] = ()  # the album's own, or else those of its era
    era: Sequence[Listing] = ()  # the band's rows for the album's year
    earlier: Sequence[Listing] = ()  # the eras of which the album may be a reissue
    table_bands: int = 0  # the size of the table that these are from
    has_namesake: bool = False  # as a suffix on the name, or a second id, shows
    label: Reading | None = None  # the user's own, from a table of exported labels

    @property
    def is_exact(self) -> bool:
        """Whether the rows are for this very album or MusicBrainz id."""
        return any(row.album or row.mbid for row in self.rows)

    @property
    def is_shared(self) -> bool:
        """Whether the rows may well be those of another act of the same name."""
        is_shared = self.has_namesake or any(row.is_shared_name for row in self.rows)
        return is_shared and not self.is_exact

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
        sort_name: str = "",
    ) -> TableRows:
        """Look an album up in the first table that has its band, by any of `names`.

        Failing those, its sort name and the bands in its credit count as shared names.
        """
        label, guesses = None, [each for name in names for each in credited_names(name)]
        guesses += [sort_name] if sort_name and not names[0].isascii() else []
        for table, name in (*product(tables, names), *product(tables, guesses)):
            find = partial(table.find, name, mbid=mbid, members=members)
            if not (rows := find(album, year)):
                continue
            if rows[0].is_label:
                label = label or _label(rows, year)
                continue
            may_be_reissue = year and not is_original_year and not rows[0].album
            earlier = _before(year, find(), rows) if may_be_reissue else ()
            if name not in names:
                rows = tuple(row._replace(is_shared_name=True) for row in rows)
            has_namesake = has_suffix(name) and not has_suffix(rows[0].artist)
            return cls(rows, find("", year), earlier, len(table), has_namesake, label)
        return cls(label=label)


def _before(
    year: int, rows: Sequence[Listing], own: Sequence[Listing]
) -> Sequence[Listing]:
    others = (row for row in rows if row not in own)
    return tuple(row for row in others if any(era.last < year for era in row.eras))


def _label(rows: Sequence[Listing], year: int) -> Reading | None:
    """A label holds only for what its row covers, and never for the nearest era."""
    covering = [
        row
        for row in rows
        if row.album or not row.eras or any(not e.distance(year) for e in row.eras)
    ]
    labels = {Reading(row.metal, row.subgenres, row.subgenres) for row in covering}
    return labels.pop() if len(labels) == 1 else None

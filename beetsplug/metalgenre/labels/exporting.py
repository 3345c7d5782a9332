"""Turning a band's labels into the fewest rows of a band table."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

Names = tuple[str, ...]


class LabelledAlbum(NamedTuple):
    title: str
    year: int
    label: Names | None  # empty for "never tag", and None if it has no label


class LabelRow(NamedTuple):
    years: str
    album: str
    label: Names
    covers: Sequence[LabelledAlbum]


def fewest_rows(albums: Sequence[LabelledAlbum]) -> list[LabelRow]:
    """Cover as many labelled albums as rows can, and no album without a label."""
    labels = [*dict.fromkeys(album.label for album in albums)]
    # A row for the whole band binds its future albums too, so it must save a row.
    usuals = [None] if None in labels else [None, *labels]
    tables = [_rows(albums, usual) for usual in usuals]
    return min(tables, key=lambda rows: (-sum(len(r.covers) for r in rows), len(rows)))


def _rows(albums: Sequence[LabelledAlbum], usual: Names | None) -> list[LabelRow]:
    """A row for the band's usual label, one for each run of years, then the rest."""
    rows = []
    if usual is not None:
        rows.append(LabelRow("", "", usual, [it for it in albums if it.label == usual]))
    labels_in = defaultdict(set)
    for album in albums:
        labels_in[album.year].add(album.label)
    titles = Counter(album.title.casefold() for album in albums)

    def kind(album: LabelledAlbum) -> tuple[Names | None, bool]:
        return album.label, bool(album.year) and len(labels_in[album.year]) == 1

    for (label, is_era), group in groupby(sorted(albums, key=lambda a: a.year), kind):
        if label is None or label == usual:
            continue
        run = list(group)
        if is_era and (len(run) > 1 or not run[0].title):
            rows.append(LabelRow(f"{run[0].year}-{run[-1].year}", "", label, run))
            continue
        for album in (each for each in run if each.title):
            is_ambiguous = titles[album.title.casefold()] > 1 and album.year
            year = str(album.year) if is_ambiguous else ""
            rows.append(LabelRow(year, album.title, label, [album]))
    return rows

"""Collecting the user's own labels, to learn from or to be scored against."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from beetsplug.metalgenre.cli.label_report import LabelReport, LeftOut
from beetsplug.metalgenre.labels.fields import (
    GENRES,
    SUBGENRE,
    Values,
    find_field,
    read_field,
    users_values,
)
from beetsplug.metalgenre.labels.ownership import (
    Owner,
    owner,
    user_genres,
    user_subgenre,
)
from metalcore_model.errors import LabelError
from metalcore_model.evaluation import Examples
from metalcore_model.vocabulary import (
    HEAVY_METAL,
    NOT_METAL,
    Credit,
    Reading,
    artist_groups,
    artist_key,
    read_genres,
)

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from metalcore_model.features import FeatureSet
    from metalcore_model.vocabulary import Taxonomy


class _Source(NamedTuple):
    field: str
    values: list[Values]
    heavy_means_metal: bool


@dataclass(frozen=True)
class Labelled:
    """The tracks that teach something, and parallel lists of what each teaches.

    A subgenre of None teaches only the gate. `also` holds the other right answers.
    """

    items: list[Item]
    subgenres: list[str | None]
    also: list[frozenset[str]]
    metal: list[bool]
    artists: list[str]
    report: LabelReport

    def by_track(self) -> dict[int | None, str]:
        """Each track's subgenre, or "not metal". One that is just metal has neither."""
        labels = zip(self.items, self.subgenres, self.metal, strict=True)
        return {
            item.id: subgenre or NOT_METAL
            for item, subgenre, metal in labels
            if subgenre or not metal
        }

    def take(self, rows: Sequence[int]) -> Labelled:
        return Labelled(
            items=[self.items[row] for row in rows],
            subgenres=[self.subgenres[row] for row in rows],
            also=[self.also[row] for row in rows],
            metal=[self.metal[row] for row in rows],
            artists=[self.artists[row] for row in rows],
            report=self.report,
        )

    def examples(
        self, context: Context, sets: Sequence[FeatureSet]
    ) -> tuple[list[Item], Examples]:
        """Analyse the tracks, dropping those that give no features."""
        items, features = context.analyse(self.items, sets)
        row_of = {item.id: row for row, item in enumerate(self.items)}
        rows = [row_of[item.id] for item in items]
        return items, Examples(
            features=features,
            sets=tuple(sets),
            subgenres=np.array([self.subgenres[row] or "" for row in rows], str),
            also=[self.also[row] for row in rows],
            metal=np.array([self.metal[row] for row in rows], bool),
            artists=np.array([self.artists[row] for row in rows], str),
        )


def add_label_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--field",
        action="append",
        help="the field that holds your labels; repeat it to fall back on another"
        " (default: your own subgenre, then genres)",
    )
    parser.add_argument(
        "--labels",
        type=Path,
        metavar="CSV",
        help="a file of artist, optional album and subgenre, which outranks the fields",
    )


def collect_labels(
    context: Context, args: Namespace, items: list[Item] | None = None
) -> Labelled:
    """The labels of `items`, by default those of `args.query`. There may be none."""
    fields = [_users_field(context, name) for name in args.field or (SUBGENRE, GENRES)]
    items = items or context.require_items(args.query)
    report = LabelReport(context.taxonomy)
    sources = [
        _source(field, users_values(context.lib, items, field), context.taxonomy)
        for field in fields
    ]
    if args.labels:
        sources.insert(0, _file_source(context, items, args.labels, report))
    readings = [
        _read_track(item, row, sources, report) for row, item in enumerate(items)
    ]

    rows = [row for row, reading in enumerate(readings) if reading.metal is not None]
    names = [readings[row].subgenres for row in rows]
    artists = group_by_artist(items)
    return Labelled(
        items=[items[row] for row in rows],
        subgenres=[each[0] if each else None for each in names],
        also=[frozenset(each[1:]) for each in names],
        metal=[bool(readings[row].metal) for row in rows],
        artists=[artists[row] for row in rows],
        report=report,
    )


def group_by_artist(items: Sequence[Item]) -> list[str]:
    """For each track, the key of the band that it counts towards."""
    return artist_groups(
        [
            Credit(
                item.artist,
                item.albumartist,
                item.album,
                os.fsdecode(item.path.rpartition(os.sep.encode())[0]),
                item.comp,
            )
            for item in items
        ]
    )


def _users_field(context: Context, typed: str) -> str:
    field = find_field(context.lib, typed)
    if field.startswith(f"{SUBGENRE}_") or field == f"album_{SUBGENRE}":
        raise LabelError(f"{field} holds the plugin's own output, not your labels")
    return field


def _file_source(
    context: Context, items: Sequence[Item], path: Path, report: LabelReport
) -> _Source:
    from metalcore_model.vocabulary import read_label_table

    credits = {name for item in items for name in (item.artist, item.albumartist)}
    artists = set(map(artist_key, credits)) - {""}
    table = read_label_table(path.expanduser(), context.taxonomy, artists)
    found = [table.find((item.artist, item.albumartist), item.album) for item in items]
    report.note_file(path, table, found)
    # The file is the user's word as much as their own subgenre field is.
    return _Source(SUBGENRE, [(row.label,) if row else () for row in found], False)


def _source(field: str, values: list[Values], taxonomy: Taxonomy) -> _Source:
    names = {
        name
        for each in set(values)
        for name in read_field(field, each, taxonomy).subgenres
    }
    # Where nothing more specific stands beside it, "Heavy Metal" just means metal.
    return _Source(field, values, field != SUBGENRE and names == {HEAVY_METAL})


def _read_track(
    item: Item, row: int, sources: list[_Source], report: LabelReport
) -> Reading:
    """The first source that names a subgenre, or says "not metal", decides."""
    taxonomy, reading = report.taxonomy, Reading(None, ())
    for field, values, heavy_means_metal in sources:
        said = read_field(field, values[row], taxonomy)
        report.note(field, values[row])
        if heavy_means_metal and said.subgenres:
            report.heavy_as_metal += 1
            said = Reading(True, ())
        if said.metal or reading.metal is None:
            reading = said
        if reading.subgenres or reading.metal is False:
            return reading
    if reading.metal:
        return reading
    whose = owner(item)
    never_tag = whose is Owner.USER and not user_subgenre(item)
    if never_tag and not read_genres(user_genres(item), taxonomy).metal:
        report.never_tagged += 1
        return Reading(False, ())
    if any(source.values[row] for source in sources):
        report.left_out[LeftOut.UNINFORMATIVE] += 1
    else:
        report.left_out[LeftOut.OURS if whose is Owner.PLUGIN else LeftOut.BLANK] += 1
    return reading

"""Collecting what is known of tracks, to learn from or to be scored against."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.database import Track, with_whole_albums
from beetsplug.metalgenre.labels.fields import (
    GENRES,
    SUBGENRE,
    Values,
    find_field,
    read_field,
    users_values,
)
from beetsplug.metalgenre.labels.track_label import Label, labels_of
from beetsplug.metalgenre.settings import SHIPPED_TABLE, Settings
from beetsplug.metalgenre.storage.tags import Tags
from beetsplug.metalgenre.tagging.discography import by_band
from beetsplug.metalgenre.tagging.evidence import Evidence
from metalcore_model.errors import LabelError
from metalcore_model.evaluation import Examples
from metalcore_model.features import FeatureSet
from metalcore_model.formats import counted
from metalcore_model.model import load_shipped
from metalcore_model.verdicts import Policy, stated_label
from metalcore_model.vocabulary import (
    HEAVY_METAL,
    Band,
    Reading,
    TableRows,
    Taxonomy,
    read_label_file,
)

# Remarks on how labels were read, each to be filled in with its number of tracks.
_BLANK = "Left out: {} without a label."
_OURS = "Left out: {} with only the plugin's own output."
_VAGUE = "Left out: {} with only vague or unknown labels."
_UNCLEAR = "Left out: {} with a shared band name, or sources that disagree."
_NEVER_TAGGED = '{} marked "never tag": taken as not metal.'
_HEAVY = '"Heavy Metal" on {} counts as just metal, as its field names nothing finer.'


@dataclass
class Tally:
    """How the labels were understood. Counts are of tracks."""

    spellings: Counter[tuple[str, str]] = field(default_factory=Counter)  # by field
    remarks: Counter[str] = field(default_factory=Counter)
    unused_rows: list[str] = field(default_factory=list)  # of a file, in words

    @property
    def notes(self) -> list[str]:
        counts = sorted(self.remarks.items())
        return self.unused_rows + [r.format(counted(n, "track")) for r, n in counts]


class LabelledTrack(NamedTuple):
    """A track that teaches something. Without subgenres, it teaches only the gate."""

    track: Track
    band: Band
    album: int  # the same for the tracks that tagging pools as one album
    metal: bool
    subgenres: tuple[str, ...]  # the label, then the other right answers

    @property
    def subgenre(self) -> str:
        return self.subgenres[0] if self.subgenres else ""


class _Place(NamedTuple):
    """Whose a track is, on which album, and what the tables list for that."""

    band: Band
    album: int
    listed: TableRows


class _Column(NamedTuple):
    """One field's values for every track."""

    field: str
    values: list[Values]
    heavy_means_metal: bool = False


class LabelSource(NamedTuple):
    """Where labels come from, after the user's own. The file outranks the fields.

    With neither, they are what the band tables and the genre tag state together.
    """

    fields: Sequence[str] = ()
    file: str | None = None

    @property
    def is_shipped(self) -> bool:
        return (self.file or "").lower() == SHIPPED_TABLE

    def tables(self, settings: Settings) -> Sequence[str]:
        if self.is_shipped:
            return [SHIPPED_TABLE]
        return () if self.fields or self.file else settings.bands

    def __str__(self) -> str:
        if not (self.fields or self.file):
            return "your band tables and genre tags"
        names = [Path(self.file).name] if self.file else []
        fields = self.fields or ([] if self.is_shipped else ["your genre tags"])
        return ", or else ".join([*names, *fields])


def collect_labels(
    context: Context,
    query: Sequence[str],
    source: LabelSource,
    *,
    own_first: bool = True,
) -> tuple[list[LabelledTrack], Tally]:
    """Find the matching tracks that teach something."""
    tracks, tally = context.require_tracks(query), Tally()
    # Whose a track is, and what the user called it, depend on the rest of its album.
    on_albums = with_whole_albums(context.lib, tracks) if query else tracks
    ids = (track.id for track in on_albums)
    labels = dict(zip(ids, labels_of(context, on_albums), strict=True))
    places = _places(context, on_albums, source.tables(context.settings))
    columns = _columns(context, tracks, labels, places, source, tally)
    own = _column(context, tracks, labels, SUBGENRE)
    stated = cache(
        partial(stated_label, policy=Policy.of(load_shipped(), context.taxonomy))
    )

    labelled = []
    for row, track in enumerate(tracks):
        label, (band, album, listed) = labels[track.id], places[track.id]
        if label.subgenre == "":
            tally.remarks[_NEVER_TAGGED] += 1
            reading = Reading(False)
        else:
            reading = _first_reading([own] * own_first, row, context.taxonomy, tally)
        if not reading.subgenres and reading.metal is not False:
            given = _first_reading(columns, row, context.taxonomy, tally)
            reading = stated(listed, reading if given.metal is None else given)
        if reading.metal is None:
            has_values = any(column.values[row] for column in (own, *columns))
            tally.remarks[_why_left_out(track, listed, has_values)] += 1
        else:
            labelled.append(
                LabelledTrack(track, band, album, reading.metal, reading.subgenres)
            )
    return labelled, tally


def _places(
    context: Context, tracks: Sequence[Track], tables: Sequence[str]
) -> dict[int, _Place]:
    evidence = Evidence(context, tables)
    places: dict[int, _Place] = {}
    for band in by_band(tracks, {}):
        for release in band.releases:
            listed = evidence.listed(release, band)
            place = _Place(release.band, release.tracks[0].id, listed)
            places |= {track.id: place for track in release.tracks}
    return places


def _columns(
    context: Context,
    tracks: Sequence[Track],
    labels: Mapping[int, Label],
    places: Mapping[int, _Place],
    source: LabelSource,
    tally: Tally,
) -> list[_Column]:
    fields = source.fields or ([] if source.is_shipped else [GENRES])
    columns = [
        _column(context, tracks, labels, _users_field(context, f)) for f in fields
    ]
    if not source.file or source.is_shipped:
        return columns
    credits = [
        (t.artist, t.albumartist, t.album, t.year, places[t.id].band.key)
        for t in tracks
    ]
    file = Path(source.file).expanduser()
    typed, tally.unused_rows = read_label_file(file, context.taxonomy, credits)
    # The file's labels are read as those of the user's own subgenre field are.
    return [_Column(SUBGENRE, [(text,) if text else () for text in typed]), *columns]


def _column(
    context: Context, tracks: Sequence[Track], labels: Mapping[int, Label], name: str
) -> _Column:
    own = users_values(context.lib, tracks, [labels[t.id] for t in tracks], name)
    named = {
        n for v in set(own) for n in read_field(name, v, context.taxonomy).subgenres
    }
    # Where nothing more specific stands beside it, "Heavy Metal" just means metal.
    return _Column(name, own, name != SUBGENRE and named == {HEAVY_METAL})


def _why_left_out(track: Track, listed: TableRows, has_values: bool) -> str:
    if listed.rows:
        return _UNCLEAR
    tags = Tags.of_row(track.fields)
    return (
        _VAGUE if has_values else _OURS if tags.source and not tags.is_users else _BLANK
    )


def as_examples(
    context: Context, labelled: Sequence[LabelledTrack], sets: Sequence[FeatureSet]
) -> tuple[list[Track], Examples]:
    """Analyse the tracks, dropping those that give no features."""
    tracks, features = context.analyse([each.track for each in labelled], sets)
    analysed = {track.id for track in tracks}
    kept = [each for each in labelled if each.track.id in analysed]
    if not any(each.subgenres for each in kept):
        raise LabelError("none of the tracks that have a subgenre could be analysed")
    names = defaultdict(set)
    for band in (each.band for each in kept if each.band.is_real):
        names[band.key].add(band.name)
    also = {names: frozenset(names[1:]) for names in {e.subgenres for e in kept}}
    return tracks, Examples(
        features=features,
        sets=tuple(sets),
        subgenres=np.array([each.subgenre for each in kept], str),
        also=[also[each.subgenres] for each in kept],
        metal=np.array([each.metal for each in kept], bool),
        artists=np.array([each.band.key for each in kept], str),
        names=dict(names),
        albums=np.array([each.album for each in kept]),
    )


def _users_field(context: Context, typed: str) -> str:
    name = find_field(context.lib, typed)
    if name.startswith(f"{SUBGENRE}_") or name == f"album_{SUBGENRE}":
        raise LabelError(f"{name} holds the plugin's own output, not your labels")
    return name


def _first_reading(
    columns: list[_Column], row: int, taxonomy: Taxonomy, tally: Tally
) -> Reading:
    """The first column that names a subgenre, or says "not metal", decides."""
    reading = Reading(None)
    for name, values, heavy_means_metal in columns:
        said = read_field(name, values[row], taxonomy)
        for value in values[row]:
            tally.spellings[name, value] += 1
        if heavy_means_metal and said.subgenres:
            tally.remarks[_HEAVY] += 1
            said = Reading(True)
        if said.metal or reading.metal is None:
            reading = said
        if reading.subgenres or reading.metal is False:
            break
    return reading

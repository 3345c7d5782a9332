"""Collecting the user's own labels, to learn from or to be scored against."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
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
from beetsplug.metalgenre.labels.track_label import labels_of
from beetsplug.metalgenre.storage.tags import Tags
from metalcore_model.errors import LabelError
from metalcore_model.evaluation import Examples
from metalcore_model.features import FeatureSet
from metalcore_model.formats import counted
from metalcore_model.vocabulary import (
    HEAVY_METAL,
    Band,
    Reading,
    Taxonomy,
    bands_of,
    read_label_file,
)

# Remarks on how labels were read, each to be filled in with its number of tracks.
_BLANK = "Left out: {} without a label."
_OURS = "Left out: {} with only the plugin's own output."
_VAGUE = "Left out: {} with only vague or unknown labels."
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
    metal: bool
    subgenres: tuple[str, ...]  # the label, then the other right answers

    @property
    def subgenre(self) -> str:
        return self.subgenres[0] if self.subgenres else ""


class _Column(NamedTuple):
    """One field's values for every track."""

    field: str
    values: list[Values]
    heavy_means_metal: bool = False


def collect_labels(
    context: Context, query: Sequence[str], fields: Sequence[str], file: Path | None
) -> tuple[list[LabelledTrack], Tally]:
    """Find the matching tracks that teach something. A `file` outranks `fields`."""
    lib, taxonomy, tally = context.lib, context.taxonomy, Tally()
    fields = [_users_field(context, name) for name in fields or (SUBGENRE, GENRES)]
    tracks = context.require_tracks(query)
    # Whose a track is, and what the user called it, depend on the rest of its album.
    on_albums = with_whole_albums(lib, tracks) if query else tracks
    found = zip(
        bands_of([t.credit for t in on_albums]),
        labels_of(context, on_albums),
        strict=True,
    )
    by_id = {track.id: each for track, each in zip(on_albums, found, strict=True)}
    labels = [by_id[track.id][1] for track in tracks]
    columns = []
    for name in fields:
        own = users_values(lib, tracks, labels, name)
        named = {n for v in set(own) for n in read_field(name, v, taxonomy).subgenres}
        # Where nothing more specific stands beside it, "Heavy Metal" just means metal.
        columns.append(_Column(name, own, name != SUBGENRE and named == {HEAVY_METAL}))
    if file:
        credits = [
            (t.artist, t.albumartist, t.album, t.year, by_id[t.id][0].key)
            for t in tracks
        ]
        typed, tally.unused_rows = read_label_file(file.expanduser(), taxonomy, credits)
        # The file's labels are read as those of the user's own subgenre field are.
        values: list[Values] = [(text,) if text else () for text in typed]
        columns.insert(0, _Column(SUBGENRE, values))

    labelled = []
    for row, track in enumerate(tracks):
        band, label = by_id[track.id]
        reading = _first_reading(columns, row, taxonomy, tally)
        if reading.metal is not None:
            labelled.append(
                LabelledTrack(track, band, reading.metal, reading.subgenres)
            )
        elif label.subgenre == "" and label.reading(taxonomy).metal is False:
            tally.remarks[_NEVER_TAGGED] += 1
            labelled.append(LabelledTrack(track, band, False, ()))
        elif any(column.values[row] for column in columns):
            tally.remarks[_VAGUE] += 1
        else:
            tags = Tags.of_row(track.fields)
            is_ours = tags.source and not tags.is_users
            tally.remarks[_OURS if is_ours else _BLANK] += 1
    return labelled, tally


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

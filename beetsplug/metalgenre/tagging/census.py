"""Counting where a library stands, from the database alone."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from beetsplug.metalgenre.database import read_albums
from beetsplug.metalgenre.storage.albums import ALBUM_SUBGENRE, prevailing_subgenre
from beetsplug.metalgenre.storage.reconcile import NOT_METAL, Stored
from beetsplug.metalgenre.storage.tags import UNSURE

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track


@dataclass
class Count:
    """A singleton counts as an album. `basis` has the albums by what decided them."""

    albums: int = 0
    tracks: int = 0
    basis: Counter[str] = field(default_factory=Counter)

    def add(self, tracks: int) -> None:
        self.albums += bool(tracks)
        self.tracks += tracks


@dataclass
class Census:
    """An album has one subgenre at most, and all its tracks count towards that.

    Each other count is of the tracks that it describes, and of their albums.
    """

    total: Count = field(default_factory=Count)
    subgenres: dict[str, Count] = field(default_factory=lambda: defaultdict(Count))
    not_metal: Count = field(default_factory=Count)
    unsure: Count = field(default_factory=Count)
    not_analysed: Count = field(default_factory=Count)
    unwritten: Count = field(default_factory=Count)
    unwritable: Count = field(default_factory=Count)


def take_census(context: Context, tracks: Sequence[Track]) -> Census:
    by_album = defaultdict(list)
    for track in tracks:
        by_album[track.album_id or -track.id].append(track)
    rows = read_albums(context.lib, {track.album_id for track in tracks})

    census = Census()
    for album, mates in by_album.items():
        stored = [Stored.of_track(track).with_status() for track in mates]
        name = prevailing_subgenre(
            [each.tags for each in stored],
            context.taxonomy,
            needs_majority=mates[0].comp,
        )
        if album in rows and name:
            name = rows[album].fields.get(ALBUM_SUBGENRE) or name
        if name:
            count = census.subgenres[context.taxonomy.normalise(name)]
            count.add(len(mates))
            bases = Counter(each.basis for each in stored if each.tags.subgenre)
            count.basis[bases.most_common(1)[0][0] or "unknown"] += 1
        statuses = Counter(each.status for each in stored)
        census.total.add(len(mates))
        census.not_metal.add(0 if name else statuses[NOT_METAL])
        census.unsure.add(statuses[UNSURE])
        census.not_analysed.add(statuses[""])
        census.unwritten.add(sum(s.is_unwritten and not s.refusal for s in stored))
        census.unwritable.add(sum(bool(each.refusal) for each in stored))
    return census

"""Counting where a library stands, without opening a file."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from beetsplug.metalgenre.database import read_albums
from beetsplug.metalgenre.storage.albums import ALBUM_SUBGENRE
from beetsplug.metalgenre.storage.reconcile import KEPT, NOT_METAL, Stored
from beetsplug.metalgenre.storage.saving import Spared, why_spared
from beetsplug.metalgenre.storage.tags import UNSURE
from beetsplug.metalgenre.tagging.discography import releases_of
from beetsplug.metalgenre.tagging.questions import is_other_music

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
    mixed: Count = field(default_factory=Count)  # with a subgenre, unlike their album
    not_metal: Count = field(default_factory=Count)
    unsure: Count = field(default_factory=Count)
    not_analysed: Count = field(default_factory=Count)
    unwritten: Count = field(default_factory=Count)
    unwritable: Count = field(default_factory=Count)
    spared: dict[Spared, Count] = field(default_factory=lambda: defaultdict(Count))


def take_census(context: Context, tracks: Sequence[Track]) -> Census:
    by_album = defaultdict(list)
    for track in tracks:
        by_album[track.album_key].append(track)
    rows = read_albums(context.lib, {track.album_id for track in tracks})

    census = Census()
    for album, mates in by_album.items():
        stored = [Stored.of_track(track).with_status() for track in mates]
        statuses = _statuses(mates, stored)
        bases = Counter(each.basis for each in stored if each.tags.subgenre)
        name = (
            rows[album].fields.get(ALBUM_SUBGENRE)
            if album in rows
            else stored[0].tags.subgenre
        )
        if name and bases:
            first = name.partition(";")[0]
            count = census.subgenres[context.taxonomy.normalise(first)]
            count.add(len(mates))
            count.basis[bases.most_common(1)[0][0] or "unknown"] += 1
        else:
            census.mixed.add(bases.total())
            never_tag = sum(s.status == KEPT and not s.tags.subgenre for s in stored)
            census.not_metal.add(statuses[NOT_METAL] + never_tag)
        census.total.add(len(mates))
        census.unsure.add(statuses[UNSURE])
        census.not_analysed.add(statuses[""])
        census.unwritable.add(sum(bool(each.refusal) for each in stored))
        pairs = zip(mates, stored, strict=True)
        if due := [t for t, each in pairs if each.is_unwritten and not each.refusal]:
            # An album's files are linked alike, so one of them speaks for the rest.
            allowed = context.settings.write_linked
            why = why_spared(due[0], context.lib, write_linked=allowed)
            (census.spared[why] if why else census.unwritten).add(len(due))
    return census


def _statuses(tracks: Sequence[Track], stored: Sequence[Stored]) -> Counter[str]:
    """Unsure tracks among other music count with it, as `review` passes them over."""
    counts = Counter(each.status for each in stored)
    if counts[UNSURE] and counts[NOT_METAL]:
        status = {t.id: each.status for t, each in zip(tracks, stored, strict=True)}
        for release in releases_of(tracks):
            here = Counter(status[track.id] for track in release.tracks)
            if is_other_music(here):
                counts[UNSURE] -= here[UNSURE]
                counts[NOT_METAL] += here[UNSURE]
    return counts

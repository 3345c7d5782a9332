"""Counting where a library stands, without opening a file."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from beetsplug.metalgenre.database import by_album, read_albums
from beetsplug.metalgenre.storage.albums import ALBUM_SUBGENRE
from beetsplug.metalgenre.storage.file_state import Skip, why_skipped
from beetsplug.metalgenre.storage.stored import Stored
from beetsplug.metalgenre.tagging.questions import open_albums
from metalcore_model.verdicts import Status

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import AlbumRow, Track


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
    to_review: Count = field(default_factory=Count)
    not_analysed: Count = field(default_factory=Count)
    unwritten: Count = field(default_factory=Count)
    unwritable: Count = field(default_factory=Count)
    skipped: dict[Skip, Count] = field(default_factory=lambda: defaultdict(Count))


def take_census(context: Context, tracks: Sequence[Track]) -> Census:
    """Count the tracks by what is stored for them and for their albums."""
    rows = read_albums(context.lib, {track.album_id for track in tracks})
    census = Census()
    in_doubt = open_albums(tracks, {}, only_doubts=True)
    waiting = {track.id for album in in_doubt for track in album.release.tracks}
    for album, on_album in by_album(tracks).items():
        stored = {track.id: Stored.of_track(track).with_status() for track in on_album}
        asked = [row.status for id_, row in stored.items() if id_ in waiting]
        census.total.add(len(on_album))
        census.unsure.add(asked.count(Status.UNSURE))
        census.to_review.add(len(asked))
        rows_in_order = [*stored.values()]
        _count_verdicts(census, context, rows.get(album), rows_in_order, asked)
        _count_files(census, context, on_album, rows_in_order)
    return census


def _count_verdicts(
    census: Census,
    context: Context,
    album: AlbumRow | None,
    stored: Sequence[Stored],
    asked: list[Status | None],
) -> None:
    statuses = Counter(each.status or "" for each in stored)
    bases = Counter(each.basis for each in stored if each.tags.subgenre)
    name = album.fields.get(ALBUM_SUBGENRE) if album else stored[0].tags.subgenre
    census.not_analysed.add(statuses[""])
    if name and bases:
        count = census.subgenres[context.taxonomy.normalise(name.partition(";")[0])]
        count.add(len(stored))
        count.basis[bases.most_common(1)[0][0] or "unknown"] += 1
        return
    census.mixed.add(bases.total())
    never_tag = sum(each.tags.is_users and not each.tags.subgenre for each in stored)
    # Unsure tracks among other music count with it, as `review` leaves them.
    left = statuses[Status.UNSURE] - asked.count(Status.UNSURE)
    census.not_metal.add(statuses[Status.NOT_METAL] + never_tag + left)


def _count_files(
    census: Census, context: Context, tracks: Sequence[Track], stored: Sequence[Stored]
) -> None:
    census.unwritable.add(sum(bool(each.refusal) for each in stored))
    pairs = zip(tracks, stored, strict=True)
    if due := [track for track, row in pairs if row.is_unwritten and not row.refusal]:
        # An album's files are linked alike, so one of them speaks for the rest.
        why = why_skipped(due[0], context)
        (census.skipped[why] if why else census.unwritten).add(len(due))

"""What is known of a track and of an album, as a verdict takes it."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from metalcore_model.model import Scores
from metalcore_model.verdicts.pooling import Sound
from metalcore_model.vocabulary import Reading, TableRows


class TrackEvidence(NamedTuple):
    """What is known of a track apart from its sound.

    `label` is the user's. Its `metal` is False for "never tag this", and None for a
    bare word such as "Folk". `stored` is the subgenre of the last verdict, "" if that
    gave none, and None if there was no verdict.
    """

    seconds: float = math.inf
    genres: Reading = Reading(metal=None)
    label: Reading | None = None
    stored: str | None = None


@dataclass(frozen=True, eq=False)
class AlbumEvidence:
    """One band's tracks on one release. `scores` has those that were heard."""

    tracks: Sequence[TrackEvidence]
    scores: Scores | None = None
    year: int = 0
    listed: TableRows = field(default_factory=TableRows)

    @cached_property
    def genres(self) -> Reading:
        """The commonest reading of the tracks' genre tags."""
        counts = Counter(track.genres for track in self.tracks)
        return max(counts, key=lambda r: (counts[r], r.named, r.other_music))

    @cached_property
    def label(self) -> Reading | None:
        """The label that at least half of the tracks have, or else a table's."""
        counts = Counter(track.label for track in self.tracks if track.label)
        shared = (label for label, n in counts.items() if 2 * n >= len(self.tracks))
        return max(shared, key=lambda label: label.named, default=self.listed.label)

    @cached_property
    def stored(self) -> str | None:
        """The commonest of the tracks' last verdicts."""
        counts = Counter(t.stored for t in self.tracks if t.stored is not None)
        return max(counts, key=lambda name: (counts[name], name), default=None)

    @cached_property
    def sound(self) -> Sound | None:
        return None if self.scores is None else Sound.of(self.scores)

    @cached_property
    def era(self) -> Hashable:
        """What the albums share that a table lists alike, or that no table lists."""
        return (*self.listed.era,), *(row.subgenres for row in self.listed.rows)

"""Finding the bands of known subgenre that sound most like some tracks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre import database
from beetsplug.metalgenre.similar import SoundIndex
from beetsplug.metalgenre.storage.stored import Stored
from metalcore_model.verdicts import Basis

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track


class Known(NamedTuple):
    track: Track
    subgenre: str
    basis: Basis
    similarity: float


class KnownBands:
    """A sample of the library's tracks whose subgenre rests on more than sound."""

    def __init__(self, context: Context) -> None:
        self._analyser = context.analyser
        rows = (
            (t, Stored.of_track(t).with_status())
            for t in database.sample_tracks(context.lib)
        )
        self._known = {
            track.id: (track, stored)
            for track, stored in rows
            if stored.tags.subgenre and stored.basis not in ("", Basis.SOUND)
        }

    def nearest(self, tracks: Sequence[Track], most: int) -> list[Known]:
        """List other bands than these tracks', by one track each, the nearest first."""
        artists = {track.artist for track in tracks}
        others = [t for t, _ in self._known.values() if t.artist not in artists]
        index = SoundIndex([*tracks, *others], self._analyser)
        matches = index.nearest([track.id for track in tracks], per_artist=1)
        return [
            Known(track, stored.tags.subgenre, Basis(stored.basis), similarity)
            for (match,), similarity in islice(matches, most)
            for track, stored in [self._known[match.id]]
        ]

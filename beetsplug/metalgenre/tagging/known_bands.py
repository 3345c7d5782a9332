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

_STATED = (Basis.GENRE_TAG, Basis.BAND_TABLE, Basis.LABELS)


class Known(NamedTuple):
    track: Track
    subgenre: str


class KnownBands:
    """A sample of the library's tracks whose subgenre rests on more than sound."""

    def __init__(self, context: Context) -> None:
        self._analyser = context.analyser
        self._known: dict[int, Known] = {}
        for track in database.sample_tracks(context.lib):
            stored = Stored.of_track(track).with_status()
            if (name := stored.tags.subgenre) and stored.basis in _STATED:
                self._known[track.id] = Known(track, name)

    def nearest(self, tracks: Sequence[Track], most: int) -> list[Known]:
        """List other bands than these tracks', by one track each, the nearest first."""
        artists = {track.artist for track in tracks}
        others = [t for t, *_ in self._known.values() if t.artist not in artists]
        index = SoundIndex([*tracks, *others], self._analyser)
        found = islice(index.nearest([t.id for t in tracks], per_artist=1), most)
        return [self._known[track.id] for (track,), _ in found]

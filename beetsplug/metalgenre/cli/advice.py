"""How much of a library rests on the sound alone, and what would help with that."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from metalcore_model.formats import counted
from metalcore_model.verdicts import Basis, Status

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.storage.stored import Stored
    from metalcore_model.model import Model

# With fewer known bands, a contest could show no gain.
BANDS_TO_TRAIN = 40
# A library has outgrown its own model once it has this many times that model's bands.
GROWTH_TO_RETRAIN = 2
BY_SOUND = "subgenre_basis:sound album_subgenre_status::."


class Advice:
    """Collects tracks as they are stored."""

    def __init__(self) -> None:
        self._by_sound: set[int] = set()
        self._in_doubt: set[int] = set()
        self._known_bands: set[str] = set()

    def add(self, track: Track, row: Stored) -> None:
        is_metal = row.status is Status.TAGGED or bool(row.tags.source)
        if is_metal and row.basis == Basis.SOUND:
            self._by_sound.add(track.album_key)
        elif row.tags.subgenre:
            self._known_bands.add(track.albumartist or track.artist)
        if is_metal and row.doubt:
            self._in_doubt.add(track.album_key)

    def lines(self, context: Context, model: Model | None) -> Iterator[str]:
        if not self._by_sound:
            return
        albums = counted(len(self._by_sound), "metal album")
        yield f"The sound alone decided {albums}, and it is often wrong. What may help:"
        is_own = model and model.card.is_from(context.library_id)
        learnt = sum(model.card.artists.values()) if model and is_own else 0
        if len(self._known_bands) >= max(BANDS_TO_TRAIN, GROWTH_TO_RETRAIN * learnt):
            bands = counted(len(self._known_bands), "known band")
            yield f"  Learn from your {bands}: beet metalgenre train"
        if context.settings.use_genres:
            yield f"  Ask Last.fm, and tag again: beet lastgenre -f {BY_SOUND}"
        if self._by_sound & self._in_doubt:
            yield "  Settle the doubts: beet metalgenre review"

"""What every feature set offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from metalcore_model.errors import ModelError

if TYPE_CHECKING:
    from metalcore_model.arrays import Floats
    from metalcore_model.audio.file import AudioFile


class FeatureSet(ABC):
    """Turns a track into one vector. It is pickled to workers, so keep it small."""

    name: str
    key: str
    """The name and a version that changes whenever values would: the cache's key."""
    columns: tuple[str, ...]
    segments: int = 1
    """How many equal blocks the vector holds, one for each time segment."""

    @abstractmethod
    def extract(self, audio: AudioFile) -> Floats:
        """One value for each column. May raise `TooLittleSoundError`."""


def columns_of(sets: Sequence[FeatureSet], name: str) -> slice:
    """Where one set lies in a track's vector, which joins those of `sets` in order."""
    start = 0
    for feature_set in sets:
        stop = start + len(feature_set.columns)
        if feature_set.name == name:
            return slice(start, stop)
        start = stop
    raise ModelError(f"the feature set {name!r} was not analysed")

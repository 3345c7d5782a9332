"""What every feature set offers, and the table of them."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from metalcore_model.errors import ModelError

if TYPE_CHECKING:
    from pathlib import Path

    from metalcore_model.arrays import Floats
    from metalcore_model.audio import AudioFile


class FeatureSet(ABC):
    """Turns a track into one vector. It is pickled to workers, so keep it small.

    Models outlive releases, so a name fixes what its columns mean for good. A new
    version may only refine the values, by so little that models trained on an earlier
    one still work. Anything more is a new set with a new name, and the old one stays.
    """

    name: str
    key: str
    """The cache's key, as in "mitri-1". Its version rises whenever values change."""
    columns: tuple[str, ...]
    segments: int = 1
    """How many equal blocks the vector holds, one for each time segment."""

    @abstractmethod
    def extract(self, audio: AudioFile) -> Floats:
        """One value for each column. May raise `TooLittleSoundError`."""

    def check_serves(self, key: str) -> None:
        """Raise ModelError unless this set can serve a model trained on `key`."""
        if key.partition("-")[0] != self.name or _version(key) > _version(self.key):
            raise ModelError(
                f"it needs the features {key[:100]!r}, and this release has "
                f"{self.key}; upgrade beets-metalgenre"
            )


def _version(key: str) -> int:
    number = re.search(r"-(\d{1,9})", key)
    return int(number[1]) if number else 0


def columns_of(sets: Sequence[FeatureSet], name: str) -> slice:
    """Where one set lies in a track's vector, which joins those of `sets` in order."""
    start = 0
    for feature_set in sets:
        stop = start + len(feature_set.columns)
        if feature_set.name == name:
            return slice(start, stop)
        start = stop
    raise ModelError(f"the feature set {name!r} was not analysed")


DEFAULT_FEATURES = "embedding"

# Each is a feature set, or a function that finds one in the folder of encoders.
FEATURE_SETS = {
    "embedding": "metalcore_model.features.encoder:SHIPPED_ENCODER",
    "discogs": "metalcore_model.features.discogs:load",
    "tsatsishvili": "metalcore_model.features.papers.tsatsishvili:FEATURES",
    "mitri": "metalcore_model.features.papers.mitri:FEATURES",
    "barbedo": "metalcore_model.features.papers.barbedo:FEATURES",
}


def resolve(spec: str, encoders: Path | None = None) -> tuple[FeatureSet, ...]:
    """The sets that `spec` names. `encoders` is the folder of added encoders."""
    return tuple(_load(name, encoders) for name in names_in(spec))


def names_in(spec: str) -> tuple[str, ...]:
    """The names in "embedding+mitri" or "Embedding, mitri", each once."""
    return tuple(dict.fromkeys(re.findall(r"[^+,\s]+", spec.lower()) or [spec]))


def _load(name: str, encoders: Path | None) -> FeatureSet:
    if name not in FEATURE_SETS:
        known = ", ".join(FEATURE_SETS)
        raise ModelError(f"unknown feature set {name!r}; choose from {known}")
    try:
        entry = resolve_name(FEATURE_SETS[name])
    except RuntimeError as error:  # librosa's, when it has nowhere to keep its code
        raise ModelError(
            f"cannot load the {name} features ({error}); set the environment "
            "variable NUMBA_CACHE_DIR to a folder that you can write to"
        ) from error
    return entry(encoders) if callable(entry) else entry

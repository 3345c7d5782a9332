"""The feature sets, by name. Each is imported only when it is asked for."""

from __future__ import annotations

import re
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from metalcore_model.errors import ModelError

if TYPE_CHECKING:
    from pathlib import Path

    from metalcore_model.features.base import FeatureSet

DEFAULT = "embedding"

# Each is a feature set, or a function that finds one in the folder of encoders.
FEATURE_SETS = {
    "embedding": "metalcore_model.features.encoder:SHIPPED",
    "discogs": "metalcore_model.discogs.encoder:load",
    "tsatsishvili": "metalcore_model.features.tsatsishvili:FEATURES",
    "mitri": "metalcore_model.features.mitri:FEATURES",
    "barbedo": "metalcore_model.features.barbedo:FEATURES",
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
    entry = resolve_name(FEATURE_SETS[name])
    return entry(encoders) if callable(entry) else entry

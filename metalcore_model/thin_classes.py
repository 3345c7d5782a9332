"""Folding subgenres that have too few artists into their parents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from metalcore_model.examples import Examples
    from metalcore_model.taxonomy import Taxonomy

# From one artist, a classifier learns the artist, and nobody is left to test it on.
MIN_ARTISTS = 2


@dataclass(frozen=True)
class ThinClass:
    name: str
    tracks: int
    counted_as: str | None  # None: left out, so its tracks teach only the gate


def fold_thin_classes(
    examples: Examples, known: Collection[str], taxonomy: Taxonomy
) -> tuple[Examples, tuple[ThinClass, ...]]:
    """Relabel each thin class as its nearest ancestor that is not thin, or as "".

    The classes that the base model `known`s already need no examples at all.
    """
    artists = examples.artists_by_subgenre()
    lineages = {name: taxonomy.lineage(name) for name in artists}
    kept = set(known)
    # Deepest first, so that thin siblings can make up their parent between them.
    names = {name for lineage in lineages.values() for name in lineage}
    for name in sorted(names, key=lambda name: -len(taxonomy.lineage(name))):
        own = artists.get(name, set())
        if name in kept or len(own) >= MIN_ARTISTS:
            kept.add(name)
        elif parent := taxonomy.parent(name):
            artists.setdefault(parent, set()).update(own)

    labels = examples.subgenres.tolist()
    tracks = Counter(labels)
    thin = tuple(
        ThinClass(name, tracks[name], next(filter(kept.__contains__, lineage), None))
        for name, lineage in sorted(lineages.items())
        if name not in kept
    )
    renamed = {each.name: each.counted_as for each in thin}
    subgenres = [renamed.get(label, label) or "" for label in labels]
    return replace(examples, subgenres=np.array(subgenres, str)), thin

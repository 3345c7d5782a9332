"""Labelled tracks as feature vectors: what training and evaluation work on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from metalcore_model.arrays import Bools, Floats, Ints, Strings
from metalcore_model.features import FeatureSet, columns_of, names_in
from metalcore_model.vocabulary import artist_hash


@dataclass(frozen=True, eq=False)
class Examples:
    """One row a track. A row without a subgenre teaches only the metal gate."""

    features: Floats  # [n, d], the vectors of `sets`, joined in order
    sets: tuple[FeatureSet, ...]
    subgenres: Strings  # "" where there is none
    also: Sequence[frozenset[str]]  # other subgenres that count as right
    metal: Bools
    artists: Strings  # keys that are the same for all of a band's tracks
    names: Mapping[str, Collection[str]] = field(default_factory=dict)  # by key
    albums: Ints | None = None  # without them, each artist's tracks are one album

    def __len__(self) -> int:
        return len(self.subgenres)

    @property
    def labelled(self) -> Bools:
        return np.asarray(self.subgenres != "")

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for each in self.sets for column in each.columns)

    def rows_by_album(self, rows: Bools) -> list[Ints]:
        """Group rows by album, and within one by label."""
        keys = self.artists if self.albums is None else self.albums
        groups = defaultdict(list)
        for row in np.flatnonzero(rows).tolist():
            groups[keys[row], self.subgenres[row]].append(row)
        return [np.array(each) for each in groups.values()]

    def count_artists(self, rows: Ints | Bools) -> int:
        return len(np.unique(self.artists[rows]))

    def labelled_only_on(self, rows: Bools) -> Examples:
        """Blank the other rows' subgenres, so that every row keeps its position."""
        return replace(self, subgenres=np.where(rows, self.subgenres, ""))

    def take(self, indices: Ints | Bools) -> Examples:
        rows = np.arange(len(self))[indices]
        arrays = "features", "subgenres", "metal", "artists"
        taken = {name: getattr(self, name)[rows] for name in arrays}
        taken["albums"] = None if self.albums is None else self.albums[rows]
        return replace(self, also=[self.also[row] for row in rows], **taken)

    def positions(self, spec: str) -> Ints:
        """The columns of the sets that `spec` names, in its order."""
        return np.r_[tuple(columns_of(self.sets, name) for name in names_in(spec))]

    def only(self, spec: str) -> Examples:
        """The same tracks with just the sets that `spec` names, in its order."""
        by_name = {each.name: each for each in self.sets}
        if names_in(spec) == tuple(by_name):
            return self
        features = self.features[:, self.positions(spec)]
        sets = tuple(by_name[name] for name in names_in(spec))
        return replace(self, features=features, sets=sets)

    @cached_property
    def artist_hashes(self) -> dict[str, set[str]]:
        """What a model's card would keep of each artist: their names, or their key."""
        return {
            key: set(map(artist_hash, self.names.get(key, [key])))
            for key in set(self.artists.tolist())
        }

    def by_artists(self, hashes: frozenset[str]) -> Bools:
        """Which rows are by an artist that a model's card lists."""
        listed = {k for k, own in self.artist_hashes.items() if own & hashes}
        return np.array([key in listed for key in self.artists.tolist()], bool)

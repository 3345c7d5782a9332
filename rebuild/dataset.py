"""Everything that the shipped model is fitted and tested on, as one table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from metalcore_model.arrays import Bools, Floats, Ints, Strings
from metalcore_model.evaluation import artist_folds, artist_weights
from rebuild import embedding, made_up
from rebuild.corpus import Clip

SOUNDS_PER_KIND = 200
# The corpus has no doom to tell sludge from, and sludge is the nearest that it has.
COUNTED_AS = {"sludge metal": "doom metal"}


@dataclass(frozen=True, eq=False)
class Dataset:
    """One row for each view of a clip, and for each made-up sound.

    A made-up sound is an artist of its own, and its kind is its label.
    """

    features: Floats
    views: Strings
    labels: Strings
    also: Strings  # an object array of frozensets
    metal: Bools
    artists: Strings
    sources: Strings
    clips: Ints  # the views of one clip have the same number

    def __getitem__(self, rows: Bools | Ints) -> Dataset:
        return Dataset(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: Dataset) -> Dataset:
        names = [field.name for field in fields(self)]
        return Dataset(
            *(np.concatenate([getattr(self, n), getattr(other, n)]) for n in names)
        )

    def seen_as(self, *views: str) -> Dataset:
        return self[np.isin(self.views, views)]

    @property
    def weights(self) -> Floats:
        return artist_weights(self.artists)

    def folds(self, seed: int = 0) -> Iterator[tuple[Dataset, Ints]]:
        """Five times the data to fit on, and the rows of the other artists."""
        for train, test in artist_folds(self.labels, self.artists, seed=seed):
            yield self[train], test


def build(clips: Sequence[Clip]) -> Dataset:
    # Made-up sounds come first, so that a missing espeak-ng shows within seconds.
    return of_made_up() + of_clips(clips, embedding.embed_clips(clips))


def of_clips(clips: Sequence[Clip], embedded: embedding.Embedded) -> Dataset:
    positions, views, features = embedded
    rows = [clips[position] for position in positions]
    return Dataset(
        features,
        views,
        labels=np.array([COUNTED_AS.get(clip.label, clip.label) for clip in rows]),
        also=np.array([clip.also for clip in rows]),
        metal=np.array([clip.is_metal for clip in rows]),
        artists=np.array([clip.artist for clip in rows]),
        sources=np.array([clip.source for clip in rows]),
        clips=positions,
    )


def of_made_up() -> Dataset:
    sounds = [(kind, seed) for seed in range(SOUNDS_PER_KIND) for kind in made_up.KINDS]
    positions, views, features = embedding.embed_made_up(sounds)
    return Dataset(
        features,
        views,
        labels=np.array([sounds[position][0] for position in positions]),
        also=np.full(len(views), frozenset()),
        metal=np.zeros(len(views), bool),
        artists=np.strings.add("#", positions.astype(str)),
        sources=views,
        clips=positions,
    )

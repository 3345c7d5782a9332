"""Folds and weights that treat the artist, not the track, as the unit."""

import numpy as np
from numpy.typing import ArrayLike

from metalcore_model.arrays import Floats, Ints
from metalcore_model.errors import LabelError

Fold = tuple[Ints, Ints]

FOLDS = 5


def artist_weights(artists: ArrayLike) -> Floats:
    """Weigh each track so that every artist's tracks add up to one."""
    _, artist_of, tracks = np.unique(artists, return_inverse=True, return_counts=True)
    return 1.0 / tracks[artist_of]


def weighted_mean(values: ArrayLike, weights: Floats) -> float:
    """Average values, or take the share of booleans that is true; NaN if weightless."""
    with np.errstate(invalid="ignore"):
        return float(np.sum(weights * np.asarray(values)) / weights.sum())


def artist_means(values: ArrayLike, artists: ArrayLike) -> Floats:
    """Average a per-track value within each artist, artists in sorted order."""
    _, artist_of, tracks = np.unique(artists, return_inverse=True, return_counts=True)
    return np.bincount(artist_of, np.asarray(values, float), len(tracks)) / tracks


def artist_folds(
    labels: ArrayLike, artists: ArrayLike, folds: int = FOLDS, seed: int = 0
) -> list[Fold]:
    """Split tracks into (training rows, test rows), never parting an artist's tracks.

    Artists are dealt to the folds class by class, so folds hold equally many
    artists and even a class of two artists is tested in two folds. With fewer
    artists than folds, each artist is a fold. The order of the rows does not
    change who is tested with whom.
    """
    if folds < 2:
        raise ValueError(f"need at least 2 folds, not {folds}")
    names, artist_of = np.unique(artists, return_inverse=True)
    if len(names) < 2:
        raise LabelError(
            "testing on new artists needs labelled tracks by at least "
            f"2 artists, not {len(names)}"
        )
    folds = min(folds, len(names))
    shuffled = np.random.default_rng(seed).permutation(len(names))
    dealing_order = np.lexsort((shuffled, _rarest_class(labels, artist_of)))
    fold_of = (np.argsort(dealing_order) % folds)[artist_of]
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(folds)
    ]


def _rarest_class(labels: ArrayLike, artist_of: Ints) -> Ints:
    """Give each artist the rank of their class with the fewest artists.

    An artist with several labels is dealt under the one that most needs spreading.
    """
    classes, class_of = np.unique(labels, return_inverse=True)
    pairs = np.unique(artist_of * len(classes) + class_of)
    pair_artist, pair_class = np.divmod(pairs, len(classes))
    rank = np.argsort(np.argsort(np.bincount(pair_class), kind="stable"))
    rarest = np.full(pair_artist[-1] + 1, len(classes))
    np.minimum.at(rarest, pair_artist, rank[pair_class])
    return rarest

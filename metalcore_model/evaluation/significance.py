"""Intervals and tests in which an artist's tracks count as one observation."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metalcore_model.evaluation.splits import artist_means

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from metalcore_model.arrays import Floats

RESAMPLES = 4000
SIGNIFICANT = 0.05

# Beyond this many artists on whom two models differ, the normal curve is as good.
_MAX_FOR_EXACT_TEST = 200
# The exact test counts an artist's difference in whole steps. 840 is divisible by
# 1 to 8, and rounds larger discographies by under a thousandth.
_STEPS = 840


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class McNemar:
    """How two models differ on the same tracks."""

    difference: float  # the first's accuracy minus the second's
    first_better: int  # artists
    second_better: int
    p: float  # two-sided

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANT


def accuracy_interval(right: ArrayLike, artists: ArrayLike) -> Interval:
    """The 95% bootstrap interval of artist-weighted accuracy, resampling artists.

    The pool also holds two imagined artists of half weight, one always wrong and one
    always right. Without them, three artists who were all guessed right would give an
    interval of 100% to 100%.
    """
    means = artist_means(right, artists)
    # Drawing counts of each distinct accuracy is drawing artists, but far quicker.
    values, counts = np.unique(means.round(3), return_counts=True)
    values, pool = np.append(values, [0.0, 1.0]), np.append(counts, [0.5, 0.5])
    draws = np.random.default_rng(0).multinomial(
        len(means), pool / pool.sum(), RESAMPLES
    )
    low, high = np.quantile(draws @ values / len(means), [0.025, 0.975])
    return Interval(float(min(low, means.mean())), float(max(high, means.mean())))


def mcnemar(first: ArrayLike, second: ArrayLike, artists: ArrayLike) -> McNemar:
    """McNemar's test on which tracks two models got right, clustered by artist.

    Each artist gives one difference in accuracy, whose sign would be a coin toss
    if the models were equally good. With one track per artist this is the
    ordinary exact test, and copying an artist's tracks changes nothing.
    """
    differences = artist_means(np.subtract(first, second, dtype=float), artists)
    discordant = differences[differences != 0]
    exact = len(discordant) <= _MAX_FOR_EXACT_TEST
    return McNemar(
        difference=float(differences.mean()),
        first_better=int((discordant > 0).sum()),
        second_better=int((discordant < 0).sum()),
        p=_exact_p(discordant) if exact else _normal_p(discordant),
    )


def _exact_p(differences: Floats) -> float:
    """The chance that random signs give a sum at least as far from zero."""
    sizes = np.rint(np.abs(differences) * _STEPS).astype(int)
    # chances[n] is the chance that the positive differences add up to n steps.
    chances = np.ones(1)
    for size in sizes:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    smaller_side = min(sizes[differences > 0].sum(), sizes[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller_side + 1].sum()))


def _normal_p(differences: Floats) -> float:
    z = abs(differences.sum()) / np.linalg.norm(differences)
    return math.erfc(z / math.sqrt(2))

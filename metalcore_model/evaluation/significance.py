"""Intervals and tests in which an artist's tracks count as one observation."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from metalcore_model.evaluation.splits import artist_means

RESAMPLES = 4000
SIGNIFICANT = 0.05
COIN_TOSSES = 40_000  # enough to know a p near 0.05 to about 0.001


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class McNemar:
    """How two models differ on the same tracks."""

    difference: float  # the first's accuracy minus the second's
    p: float  # two-sided

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANT


def accuracy_interval(right: ArrayLike, artists: ArrayLike) -> Interval:
    """Find the 95% interval of artist-weighted accuracy, by resampling artists.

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
    """Run McNemar's test on which tracks two models got right, clustered by artist.

    Each artist gives one difference in accuracy, whose sign would be a coin toss if
    the models were equally good. So copying an artist's tracks changes nothing.
    """
    differences = artist_means(np.subtract(first, second, dtype=float), artists)
    percents = np.rint(100 * differences)
    # Counting the heads among equal differences is tossing for each, but far quicker.
    sizes, counts = np.unique(np.abs(percents), return_counts=True)
    heads = np.random.default_rng(0).binomial(counts, 0.5, (COIN_TOSSES, len(sizes)))
    return McNemar(
        difference=float(differences.mean()),
        p=float(np.mean(np.abs((2 * heads - counts) @ sizes) >= abs(percents.sum()))),
    )

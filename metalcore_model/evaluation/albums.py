"""What tagging would make of whole albums by their sound alone.

This is the one measure by which `train`, `evaluate` and `compare` call a model better.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from metalcore_model.arrays import Bools, Floats, Ints, Strings
from metalcore_model.evaluation.examples import Examples
from metalcore_model.evaluation.significance import McNemar, mcnemar
from metalcore_model.evaluation.splits import artist_weights, weighted_mean
from metalcore_model.model import Scores
from metalcore_model.verdicts import Policy, guess_album


class Guesses(NamedTuple):
    """Each album's best name and then its ancestors, as arrays [albums, names].

    An album that is not taken for metal, or has fewer names, is padded with zeros.
    """

    rows: Ints  # each album's first among the examples
    artists: Strings
    confidence: Floats
    is_right: Bools  # it is one of the album's labels, a kind of one or an ancestor
    is_near: Bools  # it is at least a neighbour

    @classmethod
    def of(
        cls, scores: Scores, examples: Examples, rows: Bools, policy: Policy
    ) -> Guesses:
        """Judge the albums that these rows make up."""
        albums, taxonomy = examples.rows_by_album(rows), policy.taxonomy
        named = [guess_album(scores.take(album), policy) for album in albums]
        confidence, right, near = np.zeros((3, len(albums), max([1, *map(len, named)])))
        firsts = np.array([album[0] for album in albums], int)
        for album, (row, names) in enumerate(zip(firsts, named, strict=True)):
            labels = [str(examples.subgenres[row]), *examples.also[row]]
            for place, (name, chance) in enumerate(names):
                confidence[album, place] = chance
                right[album, place] = any(taxonomy.are_related(name, n) for n in labels)
                near[album, place] = any(taxonomy.acceptable(n, name) for n in labels)
        return cls(firsts, examples.artists[firsts], confidence, right > 0, near > 0)

    def take(self, albums: Bools) -> Guesses:
        return Guesses(*(each[albums] for each in self))  # type: ignore[arg-type]

    def offset_by(self, offset: float | Floats) -> Guesses:
        """Add to the log odds of all albums' confidence, or of each."""
        moved = expit(logit(self.confidence) + np.reshape(offset, (-1, 1)))
        return self._replace(confidence=moved)

    def at(self, min_confidence: float | Floats) -> AlbumResult:
        """Give each album its narrowest name that is sure enough."""
        is_sure = self.confidence >= np.reshape(min_confidence, (-1, 1))
        is_sure &= self.confidence > 0
        given, is_tagged = (range(len(is_sure)), is_sure.argmax(1)), is_sure.any(1)
        is_right, weights = (
            self.is_right[given] & is_tagged,
            artist_weights(self.artists),
        )
        is_wrong = is_tagged & ~is_right
        return AlbumResult(
            albums=len(self.rows),
            artists=round(weights.sum()),
            right=weighted_mean(is_right, weights),
            wrong=weighted_mean(is_wrong, weights),
            coverage=weighted_mean(is_tagged, weights),
            precision=weighted_mean(is_right, weights * is_tagged),
            confidence=weighted_mean(self.confidence[given], weights * is_tagged),
            unacceptable=weighted_mean(is_wrong & ~self.is_near[given], weights),
            accuracy=weighted_mean(self.is_right[:, 0], weights),
            points=is_right.astype(int) - is_wrong,
            guesses=self,
        )


@dataclass(frozen=True)
class AlbumResult:
    """Shares of the albums, with every artist weighing the same."""

    albums: int
    artists: int
    right: float
    wrong: float
    coverage: float  # the share that gets a subgenre
    precision: float  # of those, the share that is right
    confidence: float  # their mean, which should equal `precision`
    unacceptable: float  # the share that gets one that is not even a neighbour
    accuracy: float  # of the best guess, however unsure
    points: Ints = field(repr=False)  # 1 for a right album, -1 for a wrong one, or 0
    guesses: Guesses = field(repr=False)

    def against(self, other: AlbumResult) -> McNemar:
        """Test whether its right less its wrong answers differ from another's."""
        return mcnemar(self.points, other.points, self.guesses.artists)

    def is_no_worse_than(self, other: AlbumResult) -> bool:
        gains = self.right - other.right, other.wrong - self.wrong
        return round(min(gains), 9) >= 0


@dataclass(frozen=True)
class CoveragePoint:
    min_confidence: float
    coverage: float
    accuracy: float


def coverage_of(guesses: Guesses, thresholds: Sequence[float]) -> list[CoveragePoint]:
    """Measure how many albums get a subgenre, and how rightly, at each threshold."""
    results = ((threshold, guesses.at(threshold)) for threshold in thresholds)
    return [CoveragePoint(at, each.coverage, each.precision) for at, each in results]

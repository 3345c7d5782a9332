"""Verdicts beside the truth, and the figures that come of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from metalcore_model.verdicts import AlbumEvidence, Basis, Verdict
    from metalcore_model.vocabulary import Taxonomy


class Outcome(NamedTuple):
    truth: tuple[str, ...]  # empty for other music
    album: AlbumEvidence
    verdict: Verdict
    weight: float


def is_right(name: str | None, truth: Sequence[str], taxonomy: Taxonomy) -> bool:
    """Whether a name is a label, or a kind or ancestor of one, but no sibling."""
    return any(taxonomy.are_related(name or "", label) for label in truth)


class Shares:
    """Shares of some outcomes. Each weighs as much as its `weight`."""

    def __init__(self, outcomes: Sequence[Outcome], taxonomy: Taxonomy) -> None:
        self.all, self._taxonomy = outcomes, taxonomy

    def __add__(self, other: Shares) -> Shares:
        return Shares([*self.all, *other.all], self._taxonomy)

    def where(self, test: Callable[[Outcome], object]) -> Shares:
        return Shares(list(filter(test, self.all)), self._taxonomy)

    def by(self, basis: Basis) -> Shares:
        return self.where(lambda each: each.verdict.basis is basis)

    @property
    def metal(self) -> Shares:
        return self.where(lambda each: each.truth)

    @property
    def other_music(self) -> Shares:
        return self.where(lambda each: not each.truth)

    def mean(self, value: Callable[[Outcome], float]) -> float:
        total = sum(each.weight for each in self.all) or math.nan
        return sum(each.weight * value(each) for each in self.all) / total

    def tagged(self) -> float:
        return self.mean(lambda each: bool(each.verdict.subgenre))

    def right(self) -> float:
        return self.mean(lambda each: self._is_right(each.verdict.subgenre, each))

    def wrong(self) -> float:
        return self.tagged() - self.right()

    def far_off(self) -> float:
        """The share that gets a subgenre which is not even a neighbour."""

        def is_far_off(each: Outcome) -> bool:
            name, acceptable = each.verdict.subgenre, self._taxonomy.acceptable
            if not name or self._is_right(name, each):
                return False
            return not (each.truth and acceptable(each.truth[0], name))

        return self.mean(is_far_off)

    def overconfidence(self) -> float:
        """The mean confidence of the subgenres given, less the share that is right."""
        tagged = self.where(lambda each: each.verdict.subgenre)
        return tagged.mean(lambda each: each.verdict.confidence or 0) - tagged.right()

    def _is_right(self, name: str | None, outcome: Outcome) -> bool:
        return is_right(name, outcome.truth, self._taxonomy)

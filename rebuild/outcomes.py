"""Verdicts beside the truth, and the figures that come of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from metalcore_model.verdicts import AlbumEvidence, Verdict
    from metalcore_model.vocabulary import Taxonomy


class Outcome(NamedTuple):
    truth: tuple[str, ...]  # empty for other music
    is_coarse: bool
    album: AlbumEvidence
    verdict: Verdict
    weight: float


class Outcomes:
    """Each of an album's names is right, and so is a narrower one.

    A list has one coarse shelf for an album, so there a name is also right if it has
    an ancestor in common with that, as death-doom has with death metal.
    """

    def __init__(self, outcomes: Sequence[Outcome], taxonomy: Taxonomy) -> None:
        self.all, self._taxonomy = outcomes, taxonomy

    def __add__(self, other: Outcomes) -> Outcomes:
        return Outcomes([*self.all, *other.all], self._taxonomy)

    def where(self, test: Callable[[Outcome], object]) -> Outcomes:
        return Outcomes(list(filter(test, self.all)), self._taxonomy)

    @property
    def metal(self) -> Outcomes:
        return self.where(lambda each: each.truth)

    @property
    def other_music(self) -> Outcomes:
        return self.where(lambda each: not each.truth)

    def mean(self, value: Callable[[Outcome], float]) -> float:
        total = sum(each.weight for each in self.all) or math.nan
        return sum(each.weight * value(each) for each in self.all) / total

    def tagged(self) -> float:
        return self.mean(lambda each: bool(each.verdict.subgenre))

    def right(self) -> float:
        return self.mean(lambda each: self._is_right(each.verdict.subgenre, each))

    def strictly_right(self) -> float:
        return self.mean(
            lambda it: self._is_right(it.verdict.subgenre, it._replace(is_coarse=False))
        )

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

    def log_loss(self) -> float:
        """The mean surprise at the truth, on being metal and on the subgenre."""

        def surprise(each: Outcome) -> float:
            metal, names = each.verdict.steps[-1].metal, each.verdict.candidates
            right = sum(p for name, p in names.items() if self._is_right(name, each))
            # A label that no source names and the model lacks can have no chance.
            return -math.log(metal * max(right, 0.001) if each.truth else 1 - metal)

        return self.mean(surprise)

    def _is_right(self, name: str | None, outcome: Outcome) -> bool:
        taxonomy = self._taxonomy
        matches = taxonomy.are_kin if outcome.is_coarse else taxonomy.is_within
        return any(matches(name or "", truth) for truth in outcome.truth)

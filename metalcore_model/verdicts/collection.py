"""The prior: what a library mostly holds, by its labels, tables and genre tags."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from metalcore_model.verdicts.pooling import log_odds, probability
from metalcore_model.verdicts.posterior import metal_lift
from metalcore_model.verdicts.statements import NEVER_TAG, statements_on
from metalcore_model.verdicts.verdict import normalised

if TYPE_CHECKING:
    from metalcore_model.verdicts.evidence import AlbumEvidence
    from metalcore_model.verdicts.posterior import Chances
    from metalcore_model.verdicts.verdict import Policy


class Collection:
    """A library's mix of subgenres and its share of metal. Each band counts once.

    No sound and no verdict has a say, so it is the same before and after a run.
    """

    def __init__(
        self, bands: Iterable[Sequence[AlbumEvidence]], policy: Policy
    ) -> None:
        self._policy = policy
        self._counts: dict[tuple[int, str], float] = defaultdict(float)
        self._mixes: dict[int, Chances] = {}
        shares = [
            fmean(self._add(each, 1 / len(band)) for each in band) for band in bands
        ]
        usual, imagined = policy.constants.metal_share, policy.constants.prior_bands
        self.bands = len(shares)
        self.metal_share = (sum(shares) + imagined * usual) / (len(shares) + imagined)
        self.metal_lift = log_odds(self.metal_share) - log_odds(usual)

    def mix(self, year: int) -> Chances:
        """Each class's share among the bands near a year, or among all for 0."""
        if year not in self._mixes:
            usual = self._policy.usual_mix or self._policy.model_mix
            wider = self.mix(0) if year else usual
            self._mixes[year] = self._shrunk(year, wider)
        return self._mixes[year]

    def _add(self, album: AlbumEvidence, weight: float) -> float:
        """Count an album's subgenre, and return its chance of being metal."""
        if album.label == NEVER_TAG:
            return 0
        policy, usual = self._policy, self._policy.constants.metal_share
        said = statements_on(album, album.genres, (), policy.constants)
        metal = probability(log_odds(usual) + sum(map(metal_lift, said)))
        if named := [each for each in said if each.rows and not each.is_vague]:
            classes = policy.taxonomy.heard_as(named[-1].names[0], policy.model_mix)
            for heard_as in classes:
                self._counts[album.year, heard_as] += weight * metal / len(classes)
        return metal

    def _shrunk(self, year: int, wider: Mapping[str, float]) -> Chances:
        constants = self._policy.constants
        counts = {name: constants.prior_bands * share for name, share in wider.items()}
        for (other, name), count in self._counts.items():
            years_apart = abs(year - other) if year else 0
            counts[name] += count * math.exp(-years_apart / constants.prior_years)
        return normalised(counts)

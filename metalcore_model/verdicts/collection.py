"""The prior: what a library mostly holds, by its labels, tables and genre tags."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from metalcore_model.formats import percent
from metalcore_model.verdicts.evidence import AlbumEvidence
from metalcore_model.verdicts.odds import Chances, log_odds, normalised, probability
from metalcore_model.verdicts.statements import NEVER_TAG, BandEvidence, Statement
from metalcore_model.verdicts.verdict import Policy, Source


class Collection:
    """A library's mix of subgenres and its share of metal. Each band counts once.

    No sound and no verdict has a say, so it is the same before and after a run.
    """

    def __init__(
        self, bands: Iterable[Sequence[AlbumEvidence]], policy: Policy
    ) -> None:
        self._policy, self._no_band = policy, BandEvidence((), policy.constants)
        self._counts: dict[tuple[int, str], float] = defaultdict(float)
        self._mixes: dict[int, Chances] = {}
        shares = [
            fmean(self._add(each, 1 / len(band)) for each in band) for band in bands
        ]
        usual, imagined = policy.constants.metal_share, policy.constants.prior_bands
        self.metal_share = (sum(shares) + imagined * usual) / (len(shares) + imagined)
        self._lift = log_odds(self.metal_share) - log_odds(usual)

    def mix(self, year: int) -> Chances:
        """Give each class's share among the bands near a year, or among all for 0."""
        if year not in self._mixes:
            policy, constants = self._policy, self._policy.constants
            wider = self.mix(0) if year else policy.usual_mix or policy.model_mix
            counts = {name: constants.prior_bands * wider[name] for name in wider}
            for (other, name), count in self._counts.items():
                years_apart = abs(year - other) if year else 0
                counts[name] += count * math.exp(-years_apart / constants.prior_years)
            self._mixes[year] = normalised(counts)
        return self._mixes[year]

    def statement(self, year: int, others: Sequence[Statement]) -> Statement:
        """Say whether an album is metal, going by the library's share of metal."""
        commonest = max(self.mix(year), key=self.mix(year).__getitem__)
        fact = f"about {percent(self.metal_share)} metal, most often {commonest}"
        # Even a library of metal holds the odd album that is known to be jazz.
        is_denied = any(each.other_music == 1 for each in others)
        right = 0 if is_denied else 1 - math.exp(-max(self._lift, 0))
        return Statement(Source.COLLECTION, fact, right, {}, shift=min(self._lift, 0))

    def _add(self, album: AlbumEvidence, weight: float) -> float:
        """Count an album's subgenre, and return its chance of being metal."""
        if album.label == NEVER_TAG:
            return 0
        policy, usual = self._policy, self._policy.constants.metal_share
        said = self._no_band.statements_on(album, album.genres, None)
        metal = probability(log_odds(usual) + sum(each.lift for each in said))
        if named := [each for each in said if each.rows and not each.is_vague]:
            classes = policy.taxonomy.heard_as(named[-1].names[0], policy.model_mix)
            for heard_as in classes:
                self._counts[album.year, heard_as] += weight * metal / len(classes)
        return metal

"""The prior: what a library mostly holds, by its labels, tables and genre tags."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from metalcore_model.formats import counted
from metalcore_model.verdicts.constants import Constants
from metalcore_model.verdicts.evidence import AlbumEvidence
from metalcore_model.verdicts.odds import Chances, log_odds, normalised, probability
from metalcore_model.verdicts.statements import NEVER_TAG, BandEvidence, Statement
from metalcore_model.verdicts.verdict import Source
from metalcore_model.vocabulary import Taxonomy


class Collection:
    """A library's mix of subgenres and its share of metal. Each band counts once.

    No sound and no verdict has a say, so it is the same before and after a run.
    """

    def __init__(
        self,
        bands: Iterable[Sequence[AlbumEvidence]],
        usual_mix: Chances,
        taxonomy: Taxonomy,
        constants: Constants,
    ) -> None:
        self._usual, self._taxonomy, self._constants = usual_mix, taxonomy, constants
        self._no_band = BandEvidence((), taxonomy, constants)
        self._counts: dict[tuple[int, str], float] = defaultdict(float)
        self._mixes: dict[int, Chances] = {}
        shares = [
            fmean(self._add(each, 1 / len(band)) for each in band) for band in bands
        ]
        self._fact = f"the mix of {counted(len(shares), 'band')}"
        usual, imagined = constants.metal_share, constants.prior_bands
        self.metal_share = (sum(shares) + imagined * usual) / (len(shares) + imagined)

    def mix(self, year: int) -> Chances:
        """Give each class's share among the bands near a year, or among all for 0."""
        if year not in self._mixes:
            constants = self._constants
            wider = self.mix(0) if year else self._usual
            counts = {name: constants.prior_bands * wider[name] for name in wider}
            for (other, name), count in self._counts.items():
                years_apart = abs(year - other) if year else 0
                counts[name] += count * math.exp(-years_apart / constants.prior_years)
            self._mixes[year] = normalised(counts)
        return self._mixes[year]

    def statement(self, others: Sequence[Statement]) -> Statement:
        """Say whether an album is metal, going by the library's share of metal."""
        excess = log_odds(self.metal_share) - log_odds(self._constants.metal_share)
        # Even a library of metal holds the odd album that is known to be jazz.
        is_denied = any(each.denies_metal for each in others)
        right = 0 if is_denied else 1 - math.exp(-max(excess, 0))
        return Statement(
            Source.COLLECTION, self._fact, right, {}, offset=min(excess, 0)
        )

    def _add(self, album: AlbumEvidence, weight: float) -> float:
        """Count an album's subgenre, and return its chance of being metal."""
        if album.label == NEVER_TAG:
            return 0
        said = self._no_band.statements_on(album, album.genres, None)
        support = sum(each.support for each in said)
        metal = probability(log_odds(self._constants.metal_share) + support)
        if named := [each for each in said if each.rows and not each.is_vague]:
            classes = self._taxonomy.heard_as(named[-1].names[0], self._usual)
            for heard_as in classes:
                self._counts[album.year, heard_as] += weight * metal / len(classes)
        return metal

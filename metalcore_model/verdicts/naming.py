"""The second question: what do the sources that apply call the album?

The surest gives the names, in its own order. The sound chooses only among names that
have no order, or where no source applies.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from metalcore_model.verdicts.odds import Chances, log_odds, normalised, probability
from metalcore_model.verdicts.policy import Policy
from metalcore_model.verdicts.posterior import Account, Claim
from metalcore_model.verdicts.statements import Names
from metalcore_model.vocabulary import Taxonomy


class Naming(NamedTuple):
    """A subgenre, with the claims that give it. It supposes that the album is metal."""

    name: str
    claims: tuple[Claim, ...]
    confidence: float
    fit: float  # how well the sound suits the surest claim

    @property
    def further(self) -> Names:
        """The other names of the sources that apply."""
        claims = (claim for claim in self.claims if not claim.statement.is_vague)
        names = dict.fromkeys(name for claim in claims for name in claim.names)
        return tuple(name for name in names if name != self.name)


def name_album(
    accounts: Sequence[Account], stored: str | None, policy: Policy
) -> tuple[Chances, list[Naming]]:
    """Give each name's chance of coming first, and the best name with its ancestors.

    A `stored` name has a head start.
    """
    taxonomy, margin = policy.taxonomy, policy.constants.margin
    firsts = [(account, _first_names(account, taxonomy)) for account in accounts]
    chances: dict[str, float] = defaultdict(float)
    for account, shares in firsts:
        for name, share in shares.items():
            chances[name] += account.chance * share
    best = _best({n: p * margin ** (n == stored) for n, p in chances.items()}, taxonomy)
    chosen, _ = max(firsts, key=lambda it: it[0].chance * it[1].get(best, 0))
    return dict(chances), [
        Naming(name, chosen.claims, _confidence(name, accounts, policy), chosen.fit)
        for name in taxonomy.lineage(best)
    ]


def _best(chances: Chances, taxonomy: Taxonomy) -> str:
    """Go down the tree by the likeliest branch, so that kinds never split a vote."""
    within: dict[str, float] = defaultdict(float)
    for name, chance in chances.items():
        for ancestor in taxonomy.lineage(name):
            within[ancestor] += chance

    def path(name: str) -> list[float]:
        return [
            *(within[each] for each in reversed(taxonomy.lineage(name))),
            chances[name],
        ]

    return max(chances, key=path)


def _first_names(account: Account, taxonomy: Taxonomy) -> Chances:
    if not account.claims:
        return account.by_sound
    surest, *others = account.claims
    shares = {surest.names[0]: 1} if surest.statement.is_ordered else account.by_sound
    # A list's own kinds come before their ancestors, unless it has an order of its own.
    narrowing = others if surest.statement.is_ordered else account.claims
    offered = [name for claim in narrowing for name in claim.names]
    narrowed: dict[str, float] = defaultdict(float)
    for name, share in shares.items():
        narrowed[next((n for n in offered if taxonomy.is_within(n, name)), name)] += (
            share
        )
    return normalised(narrowed)


def _confidence(name: str, accounts: Sequence[Account], policy: Policy) -> float:
    """The chance that people would give the album this name, or a related one."""
    taxonomy, constants = policy.taxonomy, policy.constants

    def given(account: Account) -> float:
        if not account.claims:
            heard = account.by_sound.items()
            kinds = sum(p for other, p in heard if taxonomy.is_within(other, name))
            heard_right = log_odds(kinds * constants.heard_right)
            return probability(heard_right + policy.confidence_offset)
        witnesses = sum(
            any(taxonomy.are_related(name, other) for other in claim.names)
            for claim in account.claims
        )
        return witnesses and constants.stated_right ** (1 / witnesses)

    return sum(account.chance * given(account) for account in accounts)

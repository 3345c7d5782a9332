"""The first question: which sources are about this album?

Each rival account has one row of one source right, or none. docs/model-card.md writes
out the equation that weighs them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from metalcore_model.verdicts.constants import Constants
from metalcore_model.verdicts.odds import Chances, normalised, odds
from metalcore_model.verdicts.policy import Policy
from metalcore_model.verdicts.statements import Names, Statement
from metalcore_model.verdicts.verdict import Basis


class Claim(NamedTuple):
    """One row of a statement."""

    statement: Statement
    names: Names


class Account(NamedTuple):
    """The claims that apply, the surest first, and the chance that this is so.

    `by_sound` divides that chance among the first claim's names, or without a claim
    among the model's classes. `fit` is how well the sound suits those names.
    """

    claims: tuple[Claim, ...]
    chance: float
    by_sound: Chances
    fit: float = 1


def accounts_of(
    sound: Chances, prior: Chances, statements: Sequence[Statement], policy: Policy
) -> list[Account]:
    """Weigh the rival accounts of a metal album. The `statements` come surest last."""
    naming = [each for each in statements if each.rows]
    fits = _fits(sound, naming, policy)
    # A refit may have classes that the prior lacks.
    unstated = {name: prior.get(name, 1 / len(sound)) * fits[name] for name in sound}
    accounts = [Account((), sum(unstated.values()), normalised(unstated))]
    for place, statement in enumerate(naming):
        accounts += _led_by(statement, naming[:place], sound, fits, policy)
    total = sum(account.chance for account in accounts)
    return [account._replace(chance=account.chance / total) for account in accounts]


def _fits(sound: Chances, naming: Sequence[Statement], policy: Policy) -> Chances:
    """How well the sound fits each class and each stated name; 1 says nothing."""
    # The model's scores hold the mix that it learnt from, which must not count twice.
    trust, mix = policy.constants.sound, policy.model_mix
    fits = {n: 1 - trust + trust * sound[n] / mix.get(n, 1 / len(sound)) for n in sound}
    for name in (name for each in naming for name in each.names):
        heard_as = policy.taxonomy.heard_as(name, sound)
        fits[name] = max((fits[each] for each in heard_as), default=1)
    return fits


def _led_by(
    statement: Statement,
    less_sure: Sequence[Statement],
    sound: Chances,
    fits: Chances,
    policy: Policy,
) -> Iterator[Account]:
    """Give an account for each row, with the less sure sources that agree with it."""
    constants = policy.constants
    for names, weight in normalised(statement.rows).items():
        lead = Claim(statement, names)
        shares = normalised(_ranks(lead, constants))
        by_sound = {name: share * fits[name] for name, share in shares.items()}
        fit = sum(by_sound.values())
        chance = weight * _odds(lead, sound, policy) * fit
        agreeing = [*_agreeing(lead, less_sure, policy)]
        for claim, agreement in agreeing:
            # Sources that are about other albums agree only by luck, 1 time in K.
            chance *= 1 + _odds(claim, sound, policy) * len(sound) * agreement
        claims = lead, *(claim for claim, _ in agreeing)
        yield Account(claims, chance, normalised(by_sound), fit)


def _agreeing(
    lead: Claim, statements: Sequence[Statement], policy: Policy
) -> Iterator[tuple[Claim, float]]:
    """Give each statement's row that agrees best with a claim, if any agrees."""
    for statement in reversed(statements):
        claims = [Claim(statement, names) for names in statement.rows]
        scored = [(claim, _agreement(lead, claim, policy)) for claim in claims]
        claim, agreement = max(scored, key=lambda each: each[1])
        if agreement:
            yield claim, agreement


def _agreement(one: Claim, other: Claim, policy: Policy) -> float:
    """From 1 for the same first name, down to 0 if no names are even related."""
    constants, are_related = policy.constants, policy.taxonomy.are_related
    return max(
        rank * other_rank * (1 if name == other_name else constants.kinship)
        if are_related(name, other_name)
        else 0
        for name, rank in _ranks(one, constants).items()
        for other_name, other_rank in _ranks(other, constants).items()
    )


def _ranks(claim: Claim, constants: Constants) -> Chances:
    step = constants.next_name if claim.statement.is_ordered else 1
    return {name: step**place for place, name in enumerate(claim.names)}


def _odds(claim: Claim, sound: Chances, policy: Policy) -> float:
    """The odds that a claim is right, before any other claim has counted."""
    statement, constants = claim.statement, policy.constants
    for_metal = 1 - statement.other_music
    if statement.is_vague:
        return odds(constants.vague) * for_metal
    if statement.source.basis is not Basis.GENRE_TAG:
        return odds(statement.reliability) * for_metal
    guess = max(sound, key=sound.__getitem__)
    is_borne_out = any(policy.taxonomy.are_kin(name, guess) for name in claim.names)
    factor = constants.borne_out if is_borne_out else 1 / constants.borne_out
    return odds(statement.reliability) * for_metal * factor

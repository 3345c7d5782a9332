"""Whether a name is sure enough to be given, and whether it is worth a question."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from metalcore_model.verdicts.constants import (
    EVEN,
    MAX_ALTERNATIVES,
    MIN_ALTERNATIVE,
    WEAK_BELOW,
    Constants,
)
from metalcore_model.verdicts.naming import Naming
from metalcore_model.verdicts.odds import Chances, log_odds, probability, ranked
from metalcore_model.verdicts.policy import Policy
from metalcore_model.verdicts.pooling import Heard
from metalcore_model.verdicts.statements import Names, Statement
from metalcore_model.verdicts.verdict import NOT_MUSIC, Basis, Doubt, Status, Verdict
from metalcore_model.vocabulary import Reading


class Findings(NamedTuple):
    """What is stated of a track, and the names that it may get if it is metal."""

    statements: Sequence[Statement]
    candidates: Chances
    namings: Sequence[Naming]  # the best name, and then its ancestors

    def applies(self, statement: Statement) -> bool:
        """Whether a source agrees with the best name, or at least that it is metal."""
        is_claimed = any(each.statement is statement for each in self.namings[0].claims)
        return is_claimed or not (statement.rows or statement.denies_metal)


def as_labelled(label: Reading, policy: Policy, *, is_own: bool) -> Verdict:
    """Give the verdict that a label settles: the track's own, or its album's."""
    name, further = label.named[0] if label.named else None, label.named[1:]
    return Verdict(
        Status.KEPT if is_own else Status.TAGGED if name else Status.NOT_METAL,
        name,
        alternatives=further,
        confidence=policy.constants.stated_right if name and not is_own else None,
        reason="your own label" if name else "you said never to tag it",
        basis=Basis.LABELS,
        is_metal=label.metal is not False,
        further=further,
    )


def chance_of_metal(heard: Heard, findings: Findings, policy: Policy) -> float:
    """Add to the sound what the band, the library and the sources say of that."""
    statements = findings.statements
    support = heard.band_support + sum(each.support for each in statements)
    offset = sum(each.offset for each in statements)
    most = _most_support(findings, policy.constants)
    return probability(heard.metal + offset + min(support, most))


def _most_support(findings: Findings, constants: Constants) -> float:
    """Where only a band's name speaks for metal, the sound must also suit its row."""
    speaking = [
        s
        for s in findings.statements
        if s.source.basis is not Basis.SOUND and s.support > 0
    ]
    if not speaking or not all(each.is_by_name for each in speaking):
        return constants.max_support
    by_sound = constants.name_support + math.log(findings.namings[0].fit)
    return min(constants.max_support, by_sound)


def conclude(
    heard: Heard, metal: float, findings: Findings, stored: str | None, policy: Policy
) -> Verdict:
    """Give the narrowest name that is likely enough, or say why there is none."""
    # A stored verdict stands until another is clearly better.
    slack = 0 if stored is None else math.log(policy.constants.margin) / 2

    def reaches(chance: float, needed: float) -> bool:
        return log_odds(chance) + (slack if stored else -slack) >= log_odds(needed)

    is_music = heard.steps[0].fact != NOT_MUSIC
    metal = metal if policy.min_metal else float(is_music)
    if not reaches(metal, policy.min_metal or EVEN):
        return _without_subgenre(metal, is_music, findings.statements, policy)
    for naming in findings.namings:
        if reaches(confidence := metal * naming.confidence, policy.min_confidence):
            return _tagged(naming, confidence, heard.chances, findings, policy)
    best = findings.namings[0]
    guesses = _guesses(findings.candidates)[:MAX_ALTERNATIVES]
    unsure = Verdict(Status.UNSURE, None, guesses, metal * best.confidence)
    return replace(
        unsure,
        reason="no subgenre stands out",
        basis=_basis(best),
        is_metal=True,
        doubt=Doubt.UNSURE,
    )


def _without_subgenre(
    metal: float, is_music: bool, statements: Sequence[Statement], policy: Policy
) -> Verdict:
    denials = [each.source for each in statements if each.denies_metal]
    # The less other music a library holds, the less it takes to be worth a question.
    other_music = 1 - policy.collection.metal_share if policy.collection else 1
    if metal >= (min(EVEN, other_music**2) if is_music and not denials else EVEN):
        return Verdict(Status.UNSURE, reason="may not be metal", doubt=Doubt.UNSURE)
    if not is_music:
        return Verdict(Status.NOT_METAL, reason=NOT_MUSIC, basis=Basis.NO_MUSIC)
    if denials:
        reason = f"{denials[-1].value} says that it is not metal"
        return Verdict(Status.NOT_METAL, reason=reason, basis=denials[-1].basis)
    doubt = Doubt.DISPUTED if any(each.rows for each in statements) else None
    return Verdict(Status.NOT_METAL, reason="does not sound like metal", doubt=doubt)


def _tagged(
    naming: Naming,
    confidence: float,
    sound: Chances,
    findings: Findings,
    policy: Policy,
) -> Verdict:
    others = dict.fromkeys((*naming.further, *_guesses(findings.candidates)))
    doubt = Doubt.WEAK if confidence < WEAK_BELOW else None
    return Verdict(
        Status.TAGGED,
        naming.name,
        tuple(name for name in others if name != naming.name)[:MAX_ALTERNATIVES],
        confidence,
        basis=_basis(naming),
        is_metal=True,
        further=naming.further,
        doubt=Doubt.DISPUTED
        if _is_disputed(naming, sound, findings, policy)
        else doubt,
    )


def _is_disputed(
    naming: Naming, sound: Chances, findings: Findings, policy: Policy
) -> bool:
    """Whether a source does not apply, or the only one that does sounds far off."""
    statements, taxonomy = findings.statements, policy.taxonomy
    if not all(findings.applies(each) or each.is_vague for each in statements):
        return True
    if len(naming.claims) != 1 or _basis(naming) is Basis.LABELS:
        return False
    guess, chance = ranked(sound)[0]
    names = naming.claims[0].names
    near = {*names, *(each for n in names for each in taxonomy.heard_as(n, sound))}
    return chance > EVEN and not any(taxonomy.acceptable(n, guess) for n in near)


def _basis(naming: Naming) -> Basis:
    return naming.claims[0].statement.source.basis if naming.claims else Basis.SOUND


def _guesses(chances: Chances) -> Names:
    leading = ranked(chances)[: 1 + MAX_ALTERNATIVES]
    return tuple(name for name, chance in leading if chance >= MIN_ALTERNATIVE)

"""From the subgenres' probabilities to the name that a verdict gives."""

import math
from collections.abc import Sequence
from dataclasses import replace

from metalcore_model.verdicts.odds import Chances, log_odds, ranked
from metalcore_model.verdicts.statements import Names, Statement
from metalcore_model.verdicts.verdict import (
    NOT_MUSIC,
    Basis,
    Doubt,
    Policy,
    Source,
    Status,
    Step,
    Verdict,
)
from metalcore_model.vocabulary import HEAVY_METAL, Reading, Taxonomy

MAX_ALTERNATIVES = 3
MIN_ALTERNATIVE = 0.07
# A subgenre with less confidence is a weak guess, which `review` asks about.
WEAK_BELOW = 0.6


def as_labelled(label: Reading, policy: Policy, *, is_own: bool) -> Verdict:
    """Give the verdict that a label settles: the track's own, or its album's."""
    name, further = label.named[0] if label.named else None, label.named[1:]
    return Verdict(
        Status.KEPT if is_own else Status.TAGGED if name else Status.NOT_METAL,
        name,
        alternatives=further,
        confidence=policy.constants.ceiling if name and not is_own else None,
        reason="your own label" if name else "you said never to tag it",
        basis=Basis.LABELS,
        is_metal=label.metal is not False,
        further=further,
    )


def conclude(
    steps: Sequence[Step],
    statements: Sequence[Statement],
    answers: Sequence[Verdict],
    stored: str | None,
    policy: Policy,
) -> Verdict:
    """Give the narrowest answer that is likely enough, or say why there is none."""
    # A stored verdict stands until another is clearly better.
    slack = 0 if stored is None else math.log(policy.constants.margin) / 2

    def reaches(chance: float, needed: float) -> bool:
        return log_odds(chance) + (slack if stored else -slack) >= log_odds(needed)

    is_music = steps[0].fact != NOT_MUSIC
    metal = steps[-1].metal if policy.min_metal else float(is_music)
    denials = [s.source for s in statements if s.other_music == 1 and policy.min_metal]
    if not reaches(metal, policy.min_metal or 0.5):
        if metal >= 0.5:
            return Verdict(Status.UNSURE, reason="may not be metal", doubt=Doubt.UNSURE)
        if denials:
            reason = f"{denials[-1].value} says that it is not metal"
            return Verdict(Status.NOT_METAL, reason=reason, basis=denials[-1].basis)
        reason = "does not sound like metal" if is_music else NOT_MUSIC
        return Verdict(Status.NOT_METAL, reason=reason)

    for answer in answers:
        if reaches(metal * (answer.confidence or 0), policy.min_confidence):
            reason = answer.reason
            break
    else:
        answer, reason = answers[0], "no subgenre stands out"
    if Source.BAND_TABLE in denials:
        reason = "listed as not metal, but sounds like metal"
    confidence = metal * (answer.confidence or 0)
    if reason:
        guesses = _guesses(answer.candidates)[:MAX_ALTERNATIVES]
        unsure = Verdict(Status.UNSURE, None, guesses, confidence, reason)
        return replace(unsure, basis=answer.basis, is_metal=True, doubt=Doubt.UNSURE)
    doubt = answer.doubt or (Doubt.WEAK if confidence < WEAK_BELOW else None)
    doubt = Doubt.DISPUTED if denials else doubt
    return replace(answer, confidence=confidence, doubt=doubt)


def possible_answers(
    chances: Chances,
    sound: Chances,
    statements: Sequence[Statement],
    stored: str | None,
    policy: Policy,
) -> list[Verdict]:
    """Give verdicts for the likeliest name and its ancestors, supposing it is metal.

    A stored name has a head start. A verdict with a `reason` may not be given.
    """
    taxonomy, constants = policy.taxonomy, policy.constants
    best = max(chances, key=lambda n: chances[n] * constants.margin ** (n == stored))
    heard = max(sound, key=sound.__getitem__)
    naming = [each for each in statements if each.rows]

    def answer(name: str) -> Verdict:
        # Names that one source gives together are true together, so they are no rivals.
        together = {name}.union(*(r for each in naming for r in each.rows if name in r))
        kinds = {other for other in chances if taxonomy.is_within(other, name)}
        chance = sum(p for n, p in chances.items() if n in together or n in kinds)
        stating = [each.source.basis for each in naming if kinds & {*each.names}]
        against = [each for each in naming if not _has_kin(name, each, taxonomy)]
        if heard != HEAVY_METAL or taxonomy.acceptable(heard, name):
            against = [each for each in against if not each.is_vague]
        backed = [each for each in against if _has_kin(heard, each, taxonomy)]
        near = together.union(taxonomy.heard_as(name, sound))
        is_near = any(taxonomy.acceptable(each, heard) for each in near)
        sounds_far_off = sound[heard] > 0.5 and not is_near
        reason = ""
        if backed and not taxonomy.are_kin(heard, name):
            reason = f"{backed[0].source.value} and the sound say {heard}, not {name}"
        elif sounds_far_off and stating == [Basis.GENRE_TAG]:
            reason = f"tagged {name}, but sounds like {heard}"
        is_disputed = against or (sounds_far_off and stating == [Basis.BAND_TABLE])
        further = _further(name, naming, taxonomy)
        others = sorted(({*further} - {HEAVY_METAL} | {*_guesses(chances)}) - {name})
        return Verdict(
            Status.TAGGED,
            name,
            tuple(sorted(others, key=lambda n: -chances[n])[:MAX_ALTERNATIVES]),
            chance * constants.ceiling ** (1 / max(len(stating), 1)),
            reason,
            basis=stating[-1] if stating else Basis.SOUND,
            is_metal=True,
            candidates=chances,
            further=further,
            doubt=Doubt.DISPUTED if is_disputed else None,
        )

    return [answer(name) for name in taxonomy.lineage(best)]


def _guesses(chances: Chances) -> Names:
    leading = ranked(chances)[: 1 + MAX_ALTERNATIVES]
    return tuple(name for name, chance in leading if chance >= MIN_ALTERNATIVE)


def _further(name: str, naming: Sequence[Statement], taxonomy: Taxonomy) -> Names:
    """The other names of the sources that agree, those of the user's tag first.

    A genre tag is the user's, so even a neighbour of the name is reason to keep it.
    """
    found: list[str] = []
    for each in naming:
        if each.source.basis is Basis.GENRE_TAG:
            is_near = any(taxonomy.acceptable(other, name) for other in each.names)
            found += each.names if is_near or _has_kin(name, each, taxonomy) else ()
        # A table's rival rows are other eras or bands, so only what they share counts.
        elif rows := [row for row in each.rows if {*row} & {*taxonomy.lineage(name)}]:
            found += (n for n in rows[0] if all(n in row for row in rows))
    return tuple(each for each in dict.fromkeys(found) if each != name)


def _has_kin(name: str, statement: Statement, taxonomy: Taxonomy) -> bool:
    return any(taxonomy.are_kin(other, name) for other in statement.names)

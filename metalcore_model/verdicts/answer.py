"""From the subgenres' probabilities to the name that a verdict gives."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.verdicts.pooling import log_odds
from metalcore_model.verdicts.verdict import NOT_MUSIC, Basis, Doubt, Source, Status
from metalcore_model.vocabulary import HEAVY_METAL

if TYPE_CHECKING:
    from metalcore_model.verdicts.posterior import Chances
    from metalcore_model.verdicts.statements import Names, Statement
    from metalcore_model.verdicts.verdict import Policy, Ranking, Verdict
    from metalcore_model.vocabulary import Taxonomy

MAX_ALTERNATIVES = 3
MIN_ALTERNATIVE = 0.07
# A subgenre with less confidence is a weak guess, which `review` asks about.
WEAK_BELOW = 0.6


class Answer(NamedTuple):
    """A name for a track, supposing that it is metal."""

    name: str
    chance: float  # of being right
    basis: Basis
    further: Names  # as in `Verdict`
    is_disputed: bool  # whether a source or the sound clearly says something else
    objection: str  # why it may not be given, if so


def leading(chances: Chances) -> Ranking:
    ranked = sorted(chances.items(), key=itemgetter(1), reverse=True)
    return tuple(ranked[: 1 + MAX_ALTERNATIVES])


def conclude(
    found: Verdict,
    statements: Sequence[Statement],
    answers: Sequence[Answer],
    stored: str | None,
    policy: Policy,
) -> Verdict:
    """Give the narrowest answer that is likely enough, or say why there is none."""
    # A stored verdict stands until another is clearly better.
    slack = 0 if stored is None else math.log(policy.constants.margin) / 2

    def reaches(chance: float, needed: float) -> bool:
        return log_odds(chance) + (slack if stored else -slack) >= log_odds(needed)

    is_music = found.steps[0].fact != NOT_MUSIC
    metal = found.steps[-1].metal if policy.min_metal else float(is_music)
    denials = [s.source for s in statements if s.other_music == 1 and policy.min_metal]
    if not reaches(metal, policy.min_metal or 0.5):
        if metal >= 0.5:
            return _unsure(found, "may not be metal")
        if denials:
            reason = f"{denials[-1].value} says that it is not metal"
            return replace(found, basis=denials[-1].basis, reason=reason)
        reason = "does not sound like metal" if is_music else NOT_MUSIC
        return replace(found, reason=reason)

    likely = [a for a in answers if reaches(metal * a.chance, policy.min_confidence)]
    answer = (likely or answers)[0]
    reason = answer.objection if likely else "no subgenre stands out"
    if Source.BAND_TABLE in denials:
        reason = "listed as not metal, but sounds like metal"
    confidence = metal * answer.chance
    found = replace(found, confidence=confidence, basis=answer.basis, is_metal=True)
    guesses = [name for name, p in leading(found.candidates) if p >= MIN_ALTERNATIVE]
    if reason:
        return _unsure(found, reason, tuple(guesses[:MAX_ALTERNATIVES]))
    others = ({*answer.further} - {HEAVY_METAL} | {*guesses}) - {answer.name}
    ranked = sorted(others, key=lambda name: (-found.candidates[name], name))
    doubt = Doubt.WEAK if confidence < WEAK_BELOW else None
    return replace(
        found,
        status=Status.TAGGED,
        subgenre=answer.name,
        alternatives=tuple(ranked[:MAX_ALTERNATIVES]),
        further=answer.further,
        doubt=Doubt.DISPUTED if answer.is_disputed or denials else doubt,
    )


def _unsure(found: Verdict, reason: str, guesses: Names = ()) -> Verdict:
    found = replace(found, status=Status.UNSURE, doubt=Doubt.UNSURE)
    return replace(found, reason=reason, alternatives=guesses)


def possible_answers(
    chances: Chances,
    sound: Chances,
    statements: Sequence[Statement],
    stored: str | None,
    policy: Policy,
) -> list[Answer]:
    """The likeliest name, and then its ancestors. A stored name has a head start."""
    margin, lineage = policy.constants.margin, policy.taxonomy.lineage
    best = max(chances, key=lambda name: chances[name] * margin ** (name == stored))
    naming = [each for each in statements if each.rows]
    return [_answer(name, chances, sound, naming, policy) for name in lineage(best)]


def _answer(
    name: str,
    chances: Chances,
    sound: Chances,
    naming: Sequence[Statement],
    policy: Policy,
) -> Answer:
    taxonomy = policy.taxonomy
    # Names that one source gives together are true together, so they are no rivals.
    together = {name}.union(*(r for each in naming for r in each.rows if name in r))
    chance = sum(
        chance
        for other, chance in chances.items()
        if other in together or taxonomy.is_within(other, name)
    )
    stating = [
        each.source.basis
        for each in naming
        if any(taxonomy.is_within(other, name) for other in each.names)
    ]
    heard = max(sound, key=sound.__getitem__)
    against = [each for each in naming if not _row_with(name, each, taxonomy)]
    if heard != HEAVY_METAL or taxonomy.acceptable(heard, name):
        against = [each for each in against if not each.is_vague]
    backed = [each for each in against if _row_with(heard, each, taxonomy)]
    sounds_far_off = sound[heard] > 0.5 and not any(
        taxonomy.acceptable(each, heard) for each in together
    )
    objection = ""
    if backed and not taxonomy.are_kin(heard, name):
        objection = f"{backed[0].source.value} and the sound say {heard}, not {name}"
    elif sounds_far_off and stating == [Basis.GENRE_TAG]:
        objection = f"tagged {name}, but sounds like {heard}"
    return Answer(
        name,
        chance * policy.constants.ceiling ** (1 / max(len(stating), 1)),
        stating[-1] if stating else Basis.SOUND,
        _further(name, naming, taxonomy),
        bool(against) or (sounds_far_off and stating == [Basis.BAND_TABLE]),
        objection,
    )


def _further(name: str, naming: Sequence[Statement], taxonomy: Taxonomy) -> Names:
    """The other names of the sources that agree, those of the user's tag first.

    A genre tag is the user's, so even a neighbour of the name is reason to keep it.
    """
    found: list[str] = []
    for each in naming:
        row = _row_with(name, each, taxonomy)
        if each.source.basis is Basis.GENRE_TAG:
            is_near = any(taxonomy.acceptable(other, name) for other in each.names)
            row = each.names if row or is_near else ()
        found += row
    return tuple(each for each in dict.fromkeys(found) if each != name)


def _row_with(name: str, statement: Statement, taxonomy: Taxonomy) -> Names:
    """The statement's row that has the name or else a relative of it, if any."""
    rows = [r for r in statement.rows if any(taxonomy.are_kin(n, name) for n in r)]
    return max(rows, key=lambda row: name in row, default=())

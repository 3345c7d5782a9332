"""The equation that joins the prior, the sound and the statements.

docs/model-card.md writes it out. Every source may fail to apply, so none has the last
word, and two that agree outweigh a third.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from metalcore_model.verdicts.statements import Names, Statement, odds
from metalcore_model.verdicts.verdict import Basis, normalised
from metalcore_model.vocabulary import HEAVY_METAL

if TYPE_CHECKING:
    from metalcore_model.verdicts.verdict import Policy

Chances = Mapping[str, float]


def subgenre_chances(
    sound: Chances, prior: Chances, statements: Sequence[Statement], policy: Policy
) -> Chances:
    """Each name's probability, supposing that the track is metal. They sum to 1.

    The names are the model's classes, and any others that a statement gives.
    """
    naming = [each for each in statements if each.rows]
    stated = tuple(dict.fromkeys(name for each in naming for name in each.names))
    likelihood = _likelihood(sound, stated, policy)
    support = dict.fromkeys(likelihood, 1.0)
    prior = {**dict.fromkeys(sound, 1 / len(sound)), **prior}  # a refit may add classes
    for each in naming:
        reliability = policy.constants.vague if each.is_vague else each.reliability
        say = odds(reliability) * (1 - each.other_music) * len(sound)
        for name, share in _shares(each, stated, policy).items():
            support[name] *= 1 + say * share
    # The prior is for the case that no statement applies. Otherwise a library's main
    # subgenre would pull at every band that is listed as something rarer.
    return normalised(
        {
            name: fit * (prior.get(name, 0) + (support[name] - 1) / len(sound))
            for name, fit in likelihood.items()
        }
    )


def metal_lift(statement: Statement) -> float:
    """What a statement adds to the log odds of being metal."""
    say, against = odds(statement.reliability), statement.other_music
    return math.log((1 + say * (1 - against)) / (1 + say * against))


def _likelihood(sound: Chances, stated: Names, policy: Policy) -> Chances:
    """How much likelier this sound is under each name than under any."""
    trust = policy.constants.sound
    # The model's scores hold the mix that it learnt from, which must not count twice.
    fits = {
        name: 1 - trust + trust * chance / policy.model_mix.get(name, 1 / len(sound))
        for name, chance in sound.items()
    }
    for name in stated:
        heard_as = policy.taxonomy.heard_as(name, sound)
        fits[name] = max((fits[each] for each in heard_as), default=1)
    return fits


def _shares(statement: Statement, stated: Names, policy: Policy) -> Chances:
    """How a statement divides its support among the names that any has stated."""
    weights: dict[str, float] = defaultdict(float)
    for row, row_weight in statement.rows.items():
        listed = _ranked(row, statement, policy)
        for name in stated:
            # "Death Metal" allows a kind of it that another source names.
            line = policy.taxonomy.lineage(name)
            if allowed := next((each for each in line if each in listed), None):
                weights[name] += row_weight * listed[allowed]
    return normalised(weights)


def _ranked(row: Names, statement: Statement, policy: Policy) -> Chances:
    """A row's names with their weights, by which earlier ones count more."""
    step = policy.constants.next_name
    if statement.source.basis is not Basis.GENRE_TAG:
        return {name: step**place for place, name in enumerate(row)}
    # In a genre tag a name's ancestors add nothing, and nor does "Heavy Metal".
    broad = {HEAVY_METAL}.union(*(policy.taxonomy.lineage(name)[1:] for name in row))
    telling = [name for name in row if name not in broad] or row
    return {
        name: step**place if statement.is_ordered else 1
        for place, name in enumerate(telling)
    }

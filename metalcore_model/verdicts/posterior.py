"""The equation that joins the prior, the sound and the statements.

docs/model-card.md writes it out. Every source may fail to apply, so none has the last
word, and two that agree outweigh a third.
"""

from collections import defaultdict
from collections.abc import Sequence

from metalcore_model.verdicts.odds import Chances, normalised, odds
from metalcore_model.verdicts.statements import Statement
from metalcore_model.verdicts.verdict import Basis, Policy
from metalcore_model.vocabulary import HEAVY_METAL


def subgenre_chances(
    sound: Chances, prior: Chances, statements: Sequence[Statement], policy: Policy
) -> Chances:
    """Give each name's probability, supposing that the track is metal.

    The names are the model's classes, and any others that a statement gives.
    """
    naming = [each for each in statements if each.rows]
    stated = tuple(dict.fromkeys(name for each in naming for name in each.names))
    # The model's scores hold the mix that it learnt from, which must not count twice.
    trust, mix = policy.constants.sound, policy.model_mix
    fits = {n: 1 - trust + trust * sound[n] / mix.get(n, 1 / len(sound)) for n in sound}
    for name in stated:
        heard_as = policy.taxonomy.heard_as(name, sound)
        fits[name] = max((fits[each] for each in heard_as), default=1)
    support = dict.fromkeys(fits, 1.0)
    prior = {**dict.fromkeys(sound, 1 / len(sound)), **prior}  # a refit may add classes
    for each in naming:
        reliability = policy.constants.vague if each.is_vague else each.reliability
        say = odds(reliability) * (1 - each.other_music) * len(sound)
        for name, share in _shares(each, naming, policy).items():
            support[name] *= 1 + say * share
    # The prior is for the case that no statement applies. Otherwise a library's main
    # subgenre would pull at every band that is listed as something rarer.
    backing = {n: prior.get(n, 0) + (support[n] - 1) / len(sound) for n in support}
    return normalised({name: fit * backing[name] for name, fit in fits.items()})


def _shares(statement: Statement, said: Sequence[Statement], policy: Policy) -> Chances:
    """How a statement divides its support among its names, and kinds of them."""
    taxonomy, others = policy.taxonomy, [s for s in said if s is not statement]
    step = policy.constants.next_name if statement.is_ordered else 1
    weights: dict[str, float] = defaultdict(float)
    for row, weight in statement.rows.items():
        # In a genre tag a name's ancestors add nothing, and nor does "Heavy Metal".
        if statement.source.basis is Basis.GENRE_TAG:
            broad = {HEAVY_METAL}.union(*(taxonomy.lineage(name)[1:] for name in row))
            row = tuple(name for name in row if name not in broad) or row
        for place, name in enumerate(row):
            # "Thrash Metal" allows another source's groove metal, unless that source
            # has plain thrash metal as a rival, as in another era.
            narrower = (s for s in others if all(r[0] != name for r in s.rows))
            named = {each for s in narrower for each in s.names}.difference(row)
            for each in {name, *(n for n in named if taxonomy.is_kind_of(n, name))}:
                weights[each] += weight * step**place
    return normalised(weights)

"""How a claim counts, whatever its source.

The better the sound fits a claim, the more it is believed, and that share of the
probability moves to the names that it gives.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.verdicts.claims import Claim, Names
from metalcore_model.verdicts.pooling import probabilities
from metalcore_model.verdicts.verdict import Basis, Source
from metalcore_model.vocabulary import HEAVY_METAL

if TYPE_CHECKING:
    from metalcore_model.vocabulary import Taxonomy

Probabilities = Mapping[str, float]

# Any source is sometimes wrong about a track, however well the sound fits.
MAX_BELIEF = 0.9
# Twice the support gives a claim eight times the odds of being believed.
STEEPNESS = 3
# What each name weighs against the one before it.
NEXT_NAME = 0.2
# The model often takes a subgenre for its neighbour, and now and then for anything.
NEIGHBOUR_SUPPORT = 0.15
MIN_SUPPORT = 0.01


def believe(
    claim: Claim, sound: Probabilities, so_far: Probabilities, taxonomy: Taxonomy
) -> tuple[float, Probabilities]:
    """How well the album's `sound` fits a claim, and the probabilities after it.

    All the evidence `so_far` chooses among its names.
    """
    classes = tuple(sound)
    likeness = _likeness(claim, sound)
    fits, choices = {}, {}
    for names, weight in claim.rows.items():
        weights = _weights(names, claim.basis is Basis.GENRE_TAG)
        kin = {name: _kin(name, classes, taxonomy) for name in names}
        fit = sum(weights[name] * support(name, sound, taxonomy) for name in names)
        fits[names] = weight * max(fit, likeness)
        choices[names] = _choose(weights, kin, so_far)
    total = sum(fits.values())
    fit = min(1, total / sum(claim.rows.values()))
    # A vague sound cannot object much, so the fit counts against its best guess.
    odds = (fit / max(sound.values()) / claim.strength.half_believed) ** STEEPNESS
    belief = MAX_BELIEF * odds / (1 + odds)
    after = {name: (1 - belief) * chance for name, chance in so_far.items()}
    for names, choice in choices.items():
        for name, share in choice.items():
            after[name] = after.get(name, 0) + belief * share * fits[names] / total
    return fit, after


class _Kin(NamedTuple):
    """The model's classes that speak for a name, in full and in part."""

    is_class: bool
    stand_ins: Names
    neighbours: Names


@lru_cache(maxsize=4096)
def _kin(name: str, classes: Names, taxonomy: Taxonomy) -> _Kin:
    """A name that the model cannot hear borrows its parent's or neighbours' support."""
    heard = next((each for each in taxonomy.lineage(name) if each in classes), name)
    near = tuple(c for c in classes if c != heard and taxonomy.acceptable(heard, c))
    if heard in classes:
        return _Kin(heard == name, (heard,), near)
    return _Kin(False, near, ())


def support(name: str, sound: Probabilities, taxonomy: Taxonomy) -> float:
    """How well a sound fits a name."""
    return _support(_kin(name, tuple(sound), taxonomy), sound)


def _support(kin: _Kin, chances: Probabilities) -> float:
    if not kin.stand_ins:
        return 1  # The sound can say nothing against a name that it knows nothing of.
    near = sum(chances[name] for name in kin.neighbours)
    own = max(chances[name] for name in kin.stand_ins)
    return own + NEIGHBOUR_SUPPORT * near + MIN_SUPPORT


def _likeness(claim: Claim, sound: Probabilities) -> float:
    """How like the tracks that the user labelled a sound is, from 0 to 1."""
    if claim.basis is not Basis.LABELS:
        return 0
    if claim.example is None:
        return 1  # Nothing shows that it differs from them.
    example: list[float] = probabilities(claim.example.logs).tolist()
    return sum(map(min, example, sound.values())) ** 2


@lru_cache(maxsize=4096)
def _weights(names: Names, is_genre_tag: bool) -> dict[str, float]:
    """Earlier names weigh more, but a tag's "Heavy Metal" takes only half a place."""
    weights, place = {}, 0.0
    for name in names:
        weights[name] = NEXT_NAME**place
        place += 0.5 if is_genre_tag and name == HEAVY_METAL else 1
    return weights


def _choose(
    weights: Probabilities, kin: Mapping[str, _Kin], so_far: Probabilities
) -> Probabilities:
    """Each name's share of the belief. The favourite gets all of it.

    The sound can choose neither for nor against a name that the model cannot hear.
    """
    if not kin[next(iter(weights))].is_class:
        return weights
    heard = {
        name: weight * _support(kin[name], so_far)
        for name, weight in weights.items()
        if kin[name].is_class
    }
    most = max(heard.values())
    return {**weights, **{name: share / most for name, share in heard.items()}}


def lift(claim: Claim, fit: float) -> float:
    """What a claim adds to the log odds of being metal."""
    odds = claim.strength.metal_odds
    # The user's word counts from where the sound put the tracks that they labelled.
    example = claim.example.metal if claim.example else 0
    if not claim.says_metal:
        return -math.log(odds) - max(0, example)
    # A claim about the band may be about a namesake, or miss its one quiet album.
    if claim.source not in (Source.GENRE_TAG, Source.ALBUM_LABELS):
        odds *= math.sqrt(fit)
    return math.log(odds) - min(0, example)

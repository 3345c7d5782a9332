"""What genre tags, band tables and the user's labels claim, and how a claim counts.

All three count in one way. The better the sound fits a claim, the more it is
believed, and that share of the probability moves to the names that it gives.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metalcore_model.verdicts.pooling import Album, Sound, probabilities
from metalcore_model.verdicts.verdict import Basis, Source
from metalcore_model.vocabulary import HEAVY_METAL, Reading, words

if TYPE_CHECKING:
    from metalcore_model.vocabulary import Listing, Taxonomy

Names = tuple[str, ...]
Probabilities = Mapping[str, float]


class Strength(NamedTuple):
    """`odds` times the sound's support are the odds that a claim is believed.

    `metal_odds` multiplies the odds of being metal. The sound may choose between the
    names of a binding claim, but if it insists on another, the verdict is unsure.
    """

    odds: float
    metal_odds: float
    binds: bool


BAND_GENRES = Strength(odds=4, metal_odds=4, binds=False)
GENRE_TAG = Strength(odds=50, metal_odds=50, binds=True)
# Shops and lastgenre call all metal "Heavy Metal".
UMBRELLA_TAG = GENRE_TAG._replace(odds=1, binds=False)
LISTED = Strength(odds=1000, metal_odds=100, binds=True)
# Other acts may have the name, but what sounds like metal is still the listed band.
ONE_WORD_NAME = LISTED._replace(metal_odds=5)
SHARED_NAME = Strength(odds=200, metal_odds=4, binds=True)
LABELS = Strength(odds=100, metal_odds=100, binds=True)

# Any source is sometimes wrong about a track, however well the sound fits.
MAX_BELIEF = 0.9
# What each name weighs against the one before it.
NEXT_NAME = 0.2
# The model often takes a subgenre for its neighbour, and now and then for anything.
NEIGHBOUR_SUPPORT = 0.15
MIN_SUPPORT = 0.01
MAX_ROWS = 4

_VERBS = {
    Basis.GENRE_TAG: "tagged",
    Basis.BAND_TABLE: "listed as",
    Basis.LABELS: "you labelled other tracks",
}


class Claim(NamedTuple):
    """`rows` are rival lists of names, each with a weight. Often there is just one."""

    source: Source
    basis: Basis
    fact: str
    rows: Mapping[Names, int]
    strength: Strength
    says_metal: bool = True
    # How the labelled tracks sound. The model errs on other albums as it did there.
    example: Sound | None = None

    @property
    def objection(self) -> str:
        """The claim as a reason for giving no subgenre."""
        if self.basis is Basis.LABELS and not self.rows:
            return "you said never to tag such tracks"
        what = next(iter(self.rows))[0] if self.rows else "not metal"
        return f"{_VERBS[self.basis]} {what}"

    def names(self, subgenre: str) -> bool:
        return any(subgenre in names for names in self.rows)

    def narrowed(self, subgenre: str, taxonomy: Taxonomy) -> Claim:
        """This claim with `subgenre` in the place of any of its ancestors."""
        ancestors = taxonomy.lineage(subgenre)[1:]
        rows: Counter[Names] = Counter()
        for names, weight in self.rows.items():
            exact = (subgenre if name in ancestors else name for name in names)
            rows[tuple(dict.fromkeys(exact))] += weight
        return self._replace(rows=rows)


def of_genre_tag(genres: Reading) -> Iterator[Claim]:
    if genres.metal:
        names = genres.named
        strength = UMBRELLA_TAG if names == (HEAVY_METAL,) else GENRE_TAG
        rows = {names: 1} if names else {}
        yield Claim(Source.GENRE_TAG, Basis.GENRE_TAG, _spelt(names), rows, strength)


def of_band_genres(others: Sequence[Album]) -> Iterator[Claim]:
    tagged = [genres for album in others if (genres := album.genres).metal]
    if not tagged:
        return
    named = (each.named for each in tagged)
    rows = _commonest(Counter(n for n in named if n not in ((), (HEAVY_METAL,))))
    fact = f"{_either(rows)}, on {count(len(tagged), 'other album')}"
    # One album tagged as metal among many says little about the rest.
    share = len(tagged) / len(others)
    strength = Strength(BAND_GENRES.odds * share, BAND_GENRES.metal_odds**share, False)
    yield Claim(Source.BAND_GENRES, Basis.GENRE_TAG, fact, rows, strength)


def of_listings(listings: Sequence[Listing]) -> Iterator[Claim]:
    if not listings:
        return
    metal = [listing for listing in listings if listing.metal]
    if any(each.is_shared_name for each in listings) or 0 < len(metal) < len(listings):
        strength = SHARED_NAME
    else:
        strength = ONE_WORD_NAME if _is_one_word(listings[0].artist) else LISTED
    rows = {listing.subgenres: 1 for listing in metal if listing.subgenres}
    fact = f"{_either(rows) if metal else 'not metal'}, in {listings[0]}"
    yield Claim(Source.BAND_TABLE, Basis.BAND_TABLE, fact, rows, strength, bool(metal))


def of_labels(album: Album, others: Sequence[Album]) -> Iterator[Claim]:
    """The labels of the other albums that are nearest in year, then the album's."""
    years = {other: _years_apart(album, other) for other in others if other.labels}
    if years:
        least = min(years.values())
        nearest = [other for other in years if years[other] == least]
        where = count(len(nearest), "other album")
        yield _of_labelled(Source.BAND_LABELS, nearest, where)
    if album.labels:
        where = count(album.labels.total(), "track")
        yield _of_labelled(Source.ALBUM_LABELS, [album], where)


def _of_labelled(source: Source, albums: Sequence[Album], where: str) -> Claim:
    labels: Counter[Names] = Counter()
    for album in albums:
        labels.update(album.labels)
    rows = _commonest(Counter({names: n for names, n in labels.items() if names}))
    # A label on a few tracks of an album may well mark them as its exceptions.
    binds = any(2 * album.labels.total() >= len(album.tracks) for album in albums)
    sounds = [sound for album in albums if (sound := album.labelled_sound)]
    return Claim(
        source,
        Basis.LABELS,
        f"{_either(rows) if rows else 'never to be tagged'}, on {where}",
        rows,
        LABELS._replace(binds=binds),
        says_metal=bool(rows),
        example=Sound.mean(sounds) if sounds else None,
    )


def _years_apart(album: Album, other: Album) -> float:
    return abs(album.year - other.year) if album.year and other.year else math.inf


@lru_cache(maxsize=4096)
def _is_one_word(artist: str) -> bool:
    return len([word for word in words(artist) if word != "the"]) < 2


def _commonest(rows: Counter[Names]) -> dict[Names, int]:
    return dict(sorted(rows.items(), key=lambda row: (-row[1], row[0]))[:MAX_ROWS])


def _spelt(names: Names) -> str:
    return "; ".join(names) or "metal"


def _either(rows: Mapping[Names, int]) -> str:
    return " or ".join(map(_spelt, rows)) or "metal"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def believe(
    claim: Claim, sound: Probabilities, so_far: Probabilities, taxonomy: Taxonomy
) -> dict[str, float]:
    """The probabilities once the claim has counted.

    Only the `sound` decides how far it is believed. The evidence `so_far` chooses
    among its names.
    """
    classes = tuple(sound)
    likeness = _likeness(sound, claim.example)
    fits, choices = {}, {}
    for names, weight in claim.rows.items():
        weights = _weights(names, claim.basis is Basis.GENRE_TAG)
        kin = {name: _kin(name, classes, taxonomy) for name in names}
        fit = sum(weights[name] * _support(kin[name], sound) for name in names)
        fits[names] = weight * max(fit, likeness)
        choices[names] = _choose(weights, kin, so_far)
    total = sum(fits.values())
    odds = claim.strength.odds * total / sum(claim.rows.values())
    belief = MAX_BELIEF * odds / (1 + odds)
    after = {name: (1 - belief) * chance for name, chance in so_far.items()}
    for names, choice in choices.items():
        for name, share in choice.items():
            after[name] = after.get(name, 0) + belief * share * fits[names] / total
    return after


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


def _support(kin: _Kin, chances: Probabilities) -> float:
    if not kin.stand_ins:
        return 1  # The sound can say nothing against a name that it knows nothing of.
    near = sum(chances[name] for name in kin.neighbours)
    own = max(chances[name] for name in kin.stand_ins)
    return own + NEIGHBOUR_SUPPORT * near + MIN_SUPPORT


def _likeness(sound: Probabilities, example: Sound | None) -> float:
    """How far two sounds overlap, from 0 to 1."""
    if example is None:
        return 0
    return float(np.minimum(probabilities(example.logs), [*sound.values()]).sum()) ** 2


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

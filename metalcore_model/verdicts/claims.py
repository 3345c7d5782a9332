"""What genre tags, band tables and the user's labels claim, and how a claim counts.

The better the sound fits a claim, the more the claim is believed, and that share of
the probability moves to the names that it gives.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.formats import counted
from metalcore_model.model import softmax
from metalcore_model.verdicts.pooling import AlbumEvidence, Sound
from metalcore_model.verdicts.verdict import Basis, Source
from metalcore_model.vocabulary import HEAVY_METAL, Reading, words

if TYPE_CHECKING:
    from metalcore_model.vocabulary import Listing, Taxonomy

Names = tuple[str, ...]
Probabilities = Mapping[str, float]


class Strength(NamedTuple):
    """How much a kind of claim counts. `python -m rebuild.constants` checks these.

    A claim is half believed when the sound supports its names `half_believed` times as
    well as it supports its own best guess. A claim of metal multiplies the odds of
    metal by `metal_odds`, and a denial divides them. If a claim `binds` and the sound
    insists on another name, the verdict is unsure.
    """

    half_believed: float
    metal_odds: float
    binds: bool = True


BAND_GENRES = Strength(half_believed=0.7, metal_odds=10, binds=False)
GENRE_TAG = Strength(half_believed=0.27, metal_odds=50)
# Shops and lastgenre call all metal "Heavy Metal".
UMBRELLA_TAG = Strength(half_believed=1.5, metal_odds=50, binds=False)
LISTED = Strength(half_believed=0.005, metal_odds=150)
# Other acts may share a short name, so it says less about being metal. A track that
# does sound like metal is still taken to be by the listed band.
ONE_WORD_NAME = LISTED._replace(metal_odds=12)
SHARED_NAME = Strength(half_believed=0.03, metal_odds=9)
LABELS = Strength(half_believed=0.15, metal_odds=100)
NEVER = LABELS._replace(metal_odds=1000)

# If an album's year is unknown, each other era of a band weighs this much against the
# one that is listed first.
OTHER_ERA = 0.3
MAX_ROWS = 4

# Any source is sometimes wrong about a track, however well the sound fits.
MAX_BELIEF = 0.9
# Twice the support gives a claim eight times the odds of being believed.
STEEPNESS = 3
# Each name in a list weighs this much against the one before it.
NEXT_NAME = 0.2
# The model often takes a subgenre for its neighbour, and now and then for anything.
NEIGHBOUR_SUPPORT = 0.15
MIN_SUPPORT = 0.01

_VERBS = {
    Basis.GENRE_TAG: "tagged",
    Basis.BAND_TABLE: "listed as",
    Basis.LABELS: "you labelled other tracks",
}


class Claim(NamedTuple):
    """What one source says of a track.

    `rows` are rival lists of subgenres, each with a weight. Often there is just one.
    """

    source: Source
    basis: Basis
    fact: str
    rows: Mapping[Names, float]
    strength: Strength
    says_metal: bool = True
    # How the labelled tracks sound. The model is likely to make the same mistake on the
    # band's other albums as on those.
    example: Sound | None = None

    @property
    def binds(self) -> bool:
        """Whether a verdict must agree with it. A plain "Metal" names nothing."""
        return self.strength.binds and bool(self.rows or not self.says_metal)

    @property
    def as_reason(self) -> str:
        """The claim as a reason for giving no subgenre."""
        if self.basis is Basis.LABELS and not self.rows:
            return "you said never to tag such tracks"
        what = next(iter(self.rows))[0] if self.rows else "not metal"
        return f"{_VERBS[self.basis]} {what}"

    def has_name(self, subgenre: str) -> bool:
        return any(subgenre in names for names in self.rows)

    def narrowed(self, subgenre: str, taxonomy: Taxonomy) -> Claim:
        """This claim with `subgenre` in the place of any of its ancestors."""
        ancestors = taxonomy.lineage(subgenre)[1:]
        rows: dict[Names, float] = defaultdict(float)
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


def of_band_genres(others: Sequence[AlbumEvidence]) -> Iterator[Claim]:
    tagged = [genres for album in others if (genres := album.genres).metal]
    if not tagged:
        return
    named = (each.named for each in tagged)
    rows = _commonest(Counter(n for n in named if n not in ((), (HEAVY_METAL,))))
    fact = f"{_either(rows)}, on {counted(len(tagged), 'other album')}"
    # One album tagged as metal among many says little about the rest.
    share = len(tagged) / len(others)
    half_believed, metal_odds, binds = BAND_GENRES
    strength = Strength(half_believed / share, metal_odds**share, binds)
    yield Claim(Source.BAND_GENRES, Basis.GENRE_TAG, fact, rows, strength)


def of_listings(listings: Sequence[Listing]) -> Iterator[Claim]:
    if not listings:
        return
    metal = [listing for listing in listings if listing.metal]
    if any(each.is_shared_name for each in listings) or 0 < len(metal) < len(listings):
        strength = SHARED_NAME
    elif metal and _is_one_word(metal[0].artist):
        strength = ONE_WORD_NAME
    else:
        strength = LISTED
    rows: dict[Names, float] = defaultdict(float)
    for place, listing in enumerate(each for each in metal if each.subgenres):
        rows[listing.subgenres] += OTHER_ERA if place and listing.years else 1
    fact = f"{_either(rows) if metal else 'not metal'}, in {listings[0]}"
    yield Claim(Source.BAND_TABLE, Basis.BAND_TABLE, fact, rows, strength, bool(metal))


def of_labels(album: AlbumEvidence, others: Sequence[AlbumEvidence]) -> Iterator[Claim]:
    """The labels of the other albums that are nearest in year, then the album's."""
    years = {other: _years_apart(album, other) for other in others if other.labels}
    if years:
        least = min(years.values())
        nearest = [other for other in years if years[other] == least]
        where = counted(len(nearest), "other album")
        yield _of_labelled(Source.BAND_LABELS, nearest, where, others)
    if album.labels:
        where = counted(album.labels.total(), "track")
        yield _of_labelled(Source.ALBUM_LABELS, [album], where, [album])


def _of_labelled(
    source: Source,
    albums: Sequence[AlbumEvidence],
    where: str,
    examples: Sequence[AlbumEvidence],
) -> Claim:
    labels: Counter[Names] = Counter()
    for album in albums:
        labels.update(album.labels)
    rows = _commonest(Counter({names: n for names, n in labels.items() if names}))
    # A label on a few tracks of an album may well mark them as its exceptions.
    binds = any(2 * album.labels.total() >= len(album.tracks) for album in albums)
    alike = (album for album in examples if album.labels.keys() & labels.keys())
    sounds = [sound for album in alike if (sound := album.labelled_sound)]
    return Claim(
        source,
        Basis.LABELS,
        f"{_either(rows) if rows else 'never to be tagged'}, on {where}",
        rows,
        (LABELS if rows else NEVER)._replace(binds=binds),
        says_metal=bool(rows),
        example=Sound.mean(sounds) if sounds else None,
    )


def _years_apart(album: AlbumEvidence, other: AlbumEvidence) -> float:
    return abs(album.year - other.year) if album.year and other.year else math.inf


@lru_cache(maxsize=4096)
def _is_one_word(artist: str) -> bool:
    return len([word for word in words(artist) if word != "the"]) < 2


def _commonest(rows: Counter[Names]) -> dict[Names, int]:
    return dict(sorted(rows.items(), key=lambda row: (-row[1], row[0]))[:MAX_ROWS])


def _spelt(names: Names) -> str:
    return "; ".join(names) or "metal"


def _either(rows: Mapping[Names, float]) -> str:
    return " or ".join(map(_spelt, rows)) or "metal"


def believe(
    claim: Claim, sound: Probabilities, so_far: Probabilities, taxonomy: Taxonomy
) -> tuple[float, Probabilities]:
    """How well the album's `sound` fits a claim, and the probabilities after it.

    The probabilities `so_far` choose among the claim's names.
    """
    classes = tuple(sound)
    likeness = _likeness(claim, sound)
    fits, choices = {}, {}
    for names, weight in claim.rows.items():
        weights = _weights(names, claim.basis is Basis.GENRE_TAG)
        relatives = {name: _relatives(name, classes, taxonomy) for name in names}
        fit = sum(weights[name] * support(name, sound, taxonomy) for name in names)
        fits[names] = weight * max(fit, likeness)
        choices[names] = _choose(weights, relatives, so_far)
    total = sum(fits.values())
    fit = min(1, total / sum(claim.rows.values()))
    # The fit is measured against the sound's best guess, so that a vague sound cannot
    # object much.
    odds = (fit / max(sound.values()) / claim.strength.half_believed) ** STEEPNESS
    belief = MAX_BELIEF * odds / (1 + odds)
    after = {name: (1 - belief) * chance for name, chance in so_far.items()}
    for names, choice in choices.items():
        for name, share in choice.items():
            after[name] = after.get(name, 0) + belief * share * fits[names] / total
    return fit, after


class _Relatives(NamedTuple):
    """The model's classes that speak for a name, in full and in part."""

    is_class: bool
    stand_ins: Names
    neighbours: Names


@lru_cache(maxsize=4096)
def _relatives(name: str, classes: Names, taxonomy: Taxonomy) -> _Relatives:
    """A name that the model lacks borrows its parent's or neighbours' support."""
    nearest = next((each for each in taxonomy.lineage(name) if each in classes), name)
    near = tuple(c for c in classes if c != nearest and taxonomy.acceptable(nearest, c))
    if nearest in classes:
        return _Relatives(nearest == name, (nearest,), near)
    return _Relatives(False, near, ())


def support(name: str, sound: Probabilities, taxonomy: Taxonomy) -> float:
    """How well a sound fits a name."""
    return _support(_relatives(name, tuple(sound), taxonomy), sound)


def _support(relatives: _Relatives, chances: Probabilities) -> float:
    if not relatives.stand_ins:
        return 1  # The sound can say nothing against a name that it knows nothing of.
    near = sum(chances[name] for name in relatives.neighbours)
    own = max(chances[name] for name in relatives.stand_ins)
    return own + NEIGHBOUR_SUPPORT * near + MIN_SUPPORT


def _likeness(claim: Claim, sound: Probabilities) -> float:
    """How much a sound resembles the tracks that the user labelled, from 0 to 1."""
    if claim.basis is not Basis.LABELS:
        return 0
    if claim.example is None:
        return 1  # Nothing shows that it differs from them.
    example: list[float] = softmax(claim.example.logs).tolist()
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
    weights: Probabilities, relatives: Mapping[str, _Relatives], so_far: Probabilities
) -> Probabilities:
    """Each name's share of the belief, which is 1 for the likeliest.

    The sound can choose neither for nor against a name that the model lacks.
    """
    if not relatives[next(iter(weights))].is_class:
        return weights
    supported = {
        name: weight * _support(relatives[name], so_far)
        for name, weight in weights.items()
        if relatives[name].is_class
    }
    most = max(supported.values())
    return {**weights, **{name: share / most for name, share in supported.items()}}


def lift(claim: Claim, fit: float) -> float:
    """What a claim adds to the log odds of being metal."""
    odds = claim.strength.metal_odds
    # A label first makes up for how far the sound misjudged the labelled tracks.
    example = claim.example.metal if claim.example else 0
    if not claim.says_metal:
        return -math.log(odds) - max(0, example)
    # A claim about the band may be about a namesake, or miss its one quiet album.
    if claim.source not in (Source.GENRE_TAG, Source.ALBUM_LABELS):
        odds *= math.sqrt(fit)
    return math.log(odds) - min(0, example)

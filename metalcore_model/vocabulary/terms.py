"""Splitting a genre into its names, and what each of them means.

The taxonomy knows the subgenres. Two further files list other music and translations.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from metalcore_model.vocabulary.spelling import clean_name, compact, fold, words
from metalcore_model.vocabulary.taxonomy import Taxonomy, read_shipped
from metalcore_model.vocabulary.taxonomy_file import MAX_NAME_LENGTH

HEAVY_METAL = "heavy metal"
MAX_VALUE_LENGTH = 2000

_ID3_CODE = re.compile(r"\(([0-9]{1,3})\)|^\s*([0-9]{1,3})\s*$")
_ASIDE = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]?")
_LIST_SEPARATOR = re.compile(r"[,;|\\>→»:\0\n␀·•、，；]|\s[-–—]\s|---|\swith\s", re.I)  # noqa: RUF001
_CHAIN_SEPARATOR = re.compile(r"[/&+／＆]|\s(?:and|et|und|en|e|y|och|og|и)\s", re.I)  # noqa: RUF001
_INFLUENCES = {"influences", "influence", "elements"}
_FILLER = {*_INFLUENCES, "music"}
_COMPOUND = re.compile(r"(?<=\w{3})(?=(?:grind|grindcore|thrash|doom)$)")
# Scripts from this code point on may be written without spaces between words.
_FIRST_UNSPACED = "\u1100"


class Kind(Enum):
    SUBGENRE = auto()
    UMBRELLA = auto()  # "Heavy Metal", which many use for all metal
    SHORT_FORM = auto()  # "Gothic": a subgenre only if something else says metal
    METAL = auto()
    BORDER = auto()  # "Hardcore": may be metal, so the track is no negative
    NOT_METAL = auto()
    VAGUE = auto()
    UNKNOWN = auto()


class Term(NamedTuple):
    """One meaning of a name. `name` is a subgenre, and `key` any other genre."""

    kind: Kind
    name: str = ""
    key: str = ""
    # For a user's own class, the subgenre that its last words name. The taxonomy has no
    # ancestors for it.
    variety_of: str = ""


METAL_KINDS = {Kind.SUBGENRE, Kind.UMBRELLA, Kind.METAL}
PLAIN_METAL = Term(Kind.METAL, key="metal")


class OtherGenres(NamedTuple):
    """The lists of other_genres.yaml, with each name run together.

    `shelves` are the broad categories of shops, such as "Pop/Rock".
    """

    metal: frozenset[str]
    metal_adjectives: frozenset[str]
    adjectives: frozenset[str]
    everyday_words: frozenset[str]
    placeholders: frozenset[str]
    shelves: frozenset[str]
    metal_shelves: frozenset[str]
    vague: frozenset[str]
    not_metal: frozenset[str]


@cache
def other_genres() -> OtherGenres:
    groups = read_shipped("other_genres.yaml")
    groups["vague"] += groups["placeholders"] + groups["shelves"]
    return OtherGenres(
        **{group: frozenset(map(compact, names)) for group, names in groups.items()}
    )


def english_words(text: str) -> list[str]:
    """The folded words of a genre, in English: "デスメタル" gives "death", "metal"."""
    english, folded = _translations(), fold(text)
    if max(folded, default="") >= _FIRST_UNSPACED:
        folded = _unspaced_word().sub(lambda word: f" {english[word[0]]} ", folded)
    return " ".join(english.get(word, word) for word in words(folded)).split()


@cache
def _translations() -> dict[str, str]:
    groups = read_shipped("translations.yaml")
    return {fold(word): english for english, each in groups.items() for word in each}


@cache
def _unspaced_word() -> re.Pattern[str]:
    unspaced = [word for word in _translations() if word >= _FIRST_UNSPACED]
    return re.compile("|".join(sorted(unspaced, key=len, reverse=True)))


@lru_cache(maxsize=16384)
def read_terms(value: str, taxonomy: Taxonomy, own: bool) -> tuple[Term, ...]:
    """The meanings of a value's names. With `own`, an unknown one is a new class."""
    return tuple(
        term
        for links, is_aside in _chains(value, taxonomy)
        # Brackets hold remarks ("early") more often than names, so never a new class.
        for term in _read_chain(links, taxonomy, own and not is_aside)
    )


def split_names(value: str, taxonomy: Taxonomy) -> list[str]:
    return [link for links, _ in _chains(value, taxonomy) for link in links]


def is_alphabetical(values: Sequence[str]) -> bool:
    """Whether a list of genres, which may be joined into one value, looks sorted."""
    if len(values) == 1:
        values = _LIST_SEPARATOR.split(values[0][:MAX_VALUE_LENGTH])
    names = [value.strip() for value in values if words(value)]
    return len(names) > 1 and names in (sorted(names), sorted(names, key=fold))


def look_up(text: str, taxonomy: Taxonomy) -> list[Term]:
    """The meanings of a name that is known as a whole, in any language."""
    return next(filter(None, (_meanings(form, taxonomy) for form in _forms(text))), [])


def _chains(value: str, taxonomy: Taxonomy) -> Iterator[tuple[list[str], bool]]:
    """Each run of names, such as "Folk/Black Metal", and whether it is in brackets."""
    text = _expand_id3_codes(value[:MAX_VALUE_LENGTH])
    for place, part in enumerate(_ASIDE.split(text)):
        for chain in _LIST_SEPARATOR.split(part):
            links = [link for link in _CHAIN_SEPARATOR.split(chain) if words(link)]
            if len(links) > 1 and look_up(chain, taxonomy):
                links = [chain]
            if links:
                yield links, place % 2 == 1


def _expand_id3_codes(text: str) -> str:
    def genre(code: re.Match[str]) -> str:
        from mutagen.id3 import TCON

        number = int(code[1] or code[2])
        return f";{TCON.GENRES[number]};" if number < len(TCON.GENRES) else code[0]

    return _ID3_CODE.sub(genre, text)


def _read_chain(links: list[str], taxonomy: Taxonomy, own: bool) -> list[Term]:
    """Read names that share words, as those of "Folk/Melodic Death Metal" do."""
    parts = list(map(english_words, links))
    chain: list[list[Term]] = []
    ending: list[str] = []
    for link, name in zip(reversed(links), reversed(parts), strict=True):
        if ending and not _says_metal(name):
            terms = _read_half(name, ending, taxonomy)
            if terms[0].kind is Kind.SUBGENRE and len(name) > 1:
                ending = [*name, "metal"]
        else:
            terms = _read_name(link, taxonomy, own)
            ending = name if _says_metal(name) else []
        chain.insert(0, terms)
    # A bare "Metal" may be a shop's shelf. Beside more, "Crossover" is metal too.
    if parts[-1][-1] in _INFLUENCES or any(
        term.kind in METAL_KINDS and term != PLAIN_METAL
        for each in chain
        for term in each
    ):
        chain = [as_metal(terms, taxonomy) for terms in chain]
    # Some names span a slash: "Melodic Doom/Death Metal" is death-doom.
    halves = set()
    for terms, (left, right) in zip(chain, pairwise(parts), strict=False):
        if fusion := taxonomy.resolve(f"{left[-1]}/{right[0]}"):
            # "Funeral Doom/Death Metal" is still funeral doom before all else.
            is_akin = taxonomy.family(terms[0].name) == taxonomy.family(fusion)
            terms.insert(int(is_akin), Term(Kind.SUBGENRE, fusion))
            halves |= {taxonomy.resolve(left[-1]), taxonomy.resolve(right[0])}
    return [term for terms in chain for term in terms if term.name not in halves]


def _read_half(half: list[str], ending: list[str], taxonomy: Taxonomy) -> list[Term]:
    """Read a name that leaves its last words to a later one, which is `ending`."""
    terms = _read_name(" ".join(half), taxonomy, False)
    if terms[0].kind is Kind.SUBGENRE:
        return terms
    # The "Technical" of "Technical/Brutal Death Metal" is technical death metal.
    for start in range(1, len(ending) - 1):
        if whole := _meanings(half + ending[start:], taxonomy):
            return whole
    # "Progressive Rock/Metal" shares its first word instead.
    if half[-1] == "rock" and ending == ["metal"]:
        half = half[:-1]
    # Only a main subgenre is completed: "Pop/Death Metal" has no pop metal in it.
    main = half and taxonomy.neighbours(taxonomy.resolve(half[-1]) or "")
    if main and (len(half) > 1 or terms[0].key != half[0]):
        return _read_name(" ".join([*half, "metal"]), taxonomy, False)
    return terms


def _says_metal(parts: list[str]) -> bool:
    return "".join(parts).endswith("metal")


def as_metal(terms: list[Term], taxonomy: Taxonomy) -> list[Term]:
    """One name's terms where it is known to speak of metal: "Folk" is folk metal."""
    last = terms[-1]
    if last.kind is Kind.VAGUE and (name := taxonomy.resolve(last.key)):
        return [Term(Kind.SUBGENRE, name)]
    if last.kind is Kind.SHORT_FORM:
        return [Term(Kind.SUBGENRE, term.name) for term in terms if term.name]
    return terms


def _read_name(text: str, taxonomy: Taxonomy, own: bool) -> list[Term]:
    if len(text) > MAX_NAME_LENGTH:
        return [Term(Kind.UNKNOWN)]
    exact = look_up(text, taxonomy)
    terms = exact or _look_up_ending(_without_filler(english_words(text)), taxonomy)
    if not own:
        return terms
    if exact and exact[-1].kind is Kind.SHORT_FORM:
        return as_metal(exact, taxonomy)
    if terms[0].kind is Kind.NOT_METAL or (exact and exact[0].kind != Kind.BORDER):
        return terms
    head = terms[0].name
    return [Term(Kind.SUBGENRE, clean_name(text), variety_of=head), *terms]


def _without_filler(parts: list[str]) -> list[str]:
    return parts[:-1] if len(parts) > 1 and parts[-1] in _FILLER else parts


def _forms(text: str) -> Iterator[list[str]]:
    """The words of a name as they stand, then in ever more English forms."""
    yield words(text)
    parts = english_words(text)
    yield parts
    yield _without_filler(parts)
    # Romance languages put the adjective last: "Death metal melódico".
    for noun in ("metal", "rock"):
        if noun in parts[:-1]:
            end = parts.index(noun) + 1
            yield parts[end:] + parts[:end]


def _meanings(parts: list[str], taxonomy: Taxonomy) -> list[Term]:
    """What these very words mean. "Folk" has two meanings."""
    text, key, other = " ".join(parts), "".join(parts), other_genres()
    name = taxonomy.resolve(text)
    if name and key == compact(HEAVY_METAL):
        return [Term(Kind.UMBRELLA, name)]
    if name and (
        key.endswith("metal")
        or any(map(taxonomy.is_spelled_out, (text, parts[-1])))
        or not taxonomy.is_spelled_out(f"{text} metal")
    ):
        return [
            Term(Kind.SUBGENRE, each) for each in _both_halves(name, parts, taxonomy)
        ]
    if key in other.metal:
        return [PLAIN_METAL]
    terms = [Term(Kind.VAGUE, key=key)] if key in other.vague else []
    if taxonomy.bordered_by(text):
        terms.append(Term(Kind.BORDER, key=key))
    if terms:
        return terms
    if key not in other.not_metal:
        short = [Term(Kind.BORDER, key=key), Term(Kind.SHORT_FORM, name or "", key)]
        return short if name else []
    # "Metal; Folk" is folk metal, but "Metal; Pop" is only a shop's two shelves.
    if name and taxonomy.neighbours(name):
        return [Term(Kind.NOT_METAL, key=key), Term(Kind.SHORT_FORM, name, key)]
    return [Term(Kind.NOT_METAL, key=key)]


def _both_halves(name: str, parts: list[str], taxonomy: Taxonomy) -> list[str]:
    """The alias "stoner doom" is stoner metal, but it names doom metal too."""
    second = taxonomy.resolve(parts[0]) == name and taxonomy.resolve(
        " ".join(parts[1:])
    )
    return (
        [name, second] if second and not taxonomy.are_related(name, second) else [name]
    )


def _look_up_ending(parts: list[str], taxonomy: Taxonomy) -> list[Term]:
    """Read an unknown name by its last words: "raw black metal" is black metal."""
    parts = [*parts[:-1], *_COMPOUND.split(parts[-1], 1)]
    for start in range(1, len(parts)):
        terms = _meanings(parts[start:], taxonomy)
        if any(term.name for term in terms):
            return _qualified(parts[:start], parts[start:], terms, taxonomy)
        if terms and terms[0].kind is Kind.NOT_METAL:
            return [Term(Kind.NOT_METAL, key="".join(parts))]
        if terms and "metal" not in parts:
            return terms
    # The last word of "Black metal argentino" says nothing of the style.
    if "metal" in parts[:-1]:
        return _read_name(" ".join(parts[:-1]), taxonomy, False)
    return [Term(Kind.METAL if _says_metal(parts) else Kind.UNKNOWN)]


def _qualified(
    before: list[str], ending: list[str], terms: list[Term], taxonomy: Taxonomy
) -> list[Term]:
    """The `terms` of an ending, and what the words before it add: "Gothic Doom"."""
    other = other_genres()
    says_metal = other.metal_adjectives.intersection(before)
    if says_metal:
        terms = as_metal(terms, taxonomy)
    noun, added = " ".join(ending[1:]), []
    adjectives = [*before, *map("".join, pairwise(before))]
    for word in adjectives:
        # In "Technical Brutal Death Metal", the first word goes with the last two.
        name = taxonomy.resolve(f"{word} {noun}") or taxonomy.resolve(word)
        # Aliases would mislead: "New York Death Metal" is no nu metal.
        if not name or not (word in says_metal or compact(name).startswith(word)):
            continue
        is_remark = word in other.adjectives or word in other.not_metal
        is_akin = taxonomy.family(name) == taxonomy.family(terms[-1].name)
        if not is_remark or is_akin or taxonomy.neighbours(name):
            added.append(terms[-1]._replace(name=name))
    if added or says_metal:
        return terms + added
    # "Viking Folk" may be metal, but "Indie Folk" is not. Nor is "Flower Power".
    if terms[0].kind is Kind.NOT_METAL:
        return [Term(Kind.NOT_METAL, key="".join(before + ending))]
    if "".join(ending) in other.everyday_words and other.adjectives.isdisjoint(
        adjectives
    ):
        return [Term(Kind.UNKNOWN)]
    return terms

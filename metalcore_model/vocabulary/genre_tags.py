"""Understanding genre tags as people really write them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from metalcore_model.vocabulary.spelling import clean_name, compact, words
from metalcore_model.vocabulary.taxonomy import Taxonomy
from metalcore_model.vocabulary.taxonomy_file import (
    MAX_NAME_LENGTH,
    SHIPPED_FILE,
    read_shipped,
)

HEAVY_METAL = "heavy metal"
MAX_VALUE_LENGTH = 2000

_ID3_CODE = re.compile(r"\(([0-9]{1,3})\)|^\s*([0-9]{1,3})\s*$")
_ASIDE = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]?")
_LIST_SEPARATOR = re.compile(r"[,;|\\>:\0\n␀·•、，；]|\s[-–—]\s|---|\swith\s", re.I)  # noqa: RUF001
_CHAIN_SEPARATOR = re.compile(r"[/&+]|\sand\s", re.I)
_FILLER = {"influences", "influence", "elements", "music"}


@dataclass(frozen=True)
class Reading:
    """What a track's genres say. `metal` is None where they do not settle it.

    `named` is evidence for a verdict: every subgenre, in the order typed. `subgenres`
    is a label to learn from: the class, then the others that are also right.
    """

    metal: bool | None
    subgenres: tuple[str, ...] = ()
    named: tuple[str, ...] = ()

    def __iter__(self) -> Iterator:
        return iter((self.metal, self.subgenres))

    @property
    def specific(self) -> list[str]:
        """Those that limit a verdict: shops and lastgenre call all metal "Heavy"."""
        return [name for name in self.subgenres if name != HEAVY_METAL]


class _Kind(Enum):
    SUBGENRE = auto()
    UMBRELLA = auto()  # "Heavy Metal", which many use for all metal
    SHORT_FORM = auto()  # "Gothic": a subgenre only if something else says metal
    METAL = auto()
    BORDER = auto()  # "Hardcore": may be metal, so the track is no negative
    NOT_METAL = auto()
    VAGUE = auto()
    UNKNOWN = auto()


class _Term(NamedTuple):
    kind: _Kind
    name: str = ""
    # Stands in for the ancestors that the taxonomy cannot give a user's own class.
    variety_of: str = ""


def read_genres(values: Iterable[str], taxonomy: Taxonomy) -> Reading:
    """Read the values of a genre tag. The most specific subgenre comes first."""
    return _read(tuple(values), taxonomy, False)


def read_labels(values: Iterable[str], taxonomy: Taxonomy) -> Reading:
    """Read labels that the user chose: an unknown word is a class of their own."""
    return _read(tuple(values), taxonomy, True)


def read_styles(text: str, taxonomy: Taxonomy) -> Reading:
    """Read a band table's cell, in which "Folk" is folk metal, in the order typed."""
    terms = _terms(text, taxonomy, False)
    if names := _named(terms):
        return Reading(True, names, names)
    is_own = all(term.kind is _Kind.UNKNOWN for term in terms)
    return _read((text,), taxonomy, is_own)


def is_generic_metal(value: str) -> bool:
    """Whether a genre says "Metal" and no more."""
    return compact(_expand_id3_codes(value)) in _other_genres()["metal"]


def is_unknown_genre(value: str, taxonomy: Taxonomy) -> bool:
    """Whether no part of a genre is understood, as opposed to known but vague."""
    return all(term.kind is _Kind.UNKNOWN for term in _terms(value, taxonomy, False))


@cache
def _other_genres() -> dict[str, frozenset[str]]:
    groups = read_shipped(SHIPPED_FILE.with_name("other_genres.yaml"))
    return {group: frozenset(map(compact, names)) for group, names in groups.items()}


@lru_cache(maxsize=16384)
def _read(values: tuple[str, ...], taxonomy: Taxonomy, own: bool) -> Reading:
    terms = [term for value in values for term in _terms(value, taxonomy, own)]
    kinds = {term.kind for term in terms}
    if kinds & {_Kind.SUBGENRE, _Kind.UMBRELLA, _Kind.METAL}:
        return Reading(True, _rank(terms, taxonomy), _named(terms))
    if _Kind.NOT_METAL in kinds and _Kind.BORDER not in kinds:
        return Reading(False, ())
    return Reading(None, ())


def _named(terms: Iterable[_Term]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term.name for term in terms if term.name))


def _rank(terms: list[_Term], taxonomy: Taxonomy) -> tuple[str, ...]:
    """Keep the user's order, except that a child goes before its ancestors."""

    def of_kind(kind: _Kind) -> list[str]:
        return [term.name for term in terms if term.kind is kind]

    names = of_kind(_Kind.SUBGENRE) + of_kind(_Kind.SHORT_FORM)
    names = sorted(names or of_kind(_Kind.UMBRELLA), key=HEAVY_METAL.__eq__)
    first_seen = {name: place for place, name in enumerate(dict.fromkeys(names))}
    varieties = {term.name: term.variety_of for term in terms if term.variety_of}

    def order(name: str) -> tuple[int, int]:
        line = taxonomy.lineage(name)
        if name in varieties:
            line += taxonomy.lineage(varieties[name])
        place = min(first_seen[each] for each in line if each in first_seen)
        return place, -len(line)

    ranked = sorted(first_seen, key=order)
    blends = filter(None, map(taxonomy.blend, ranked))
    return tuple(dict.fromkeys([*ranked, *blends]))


@lru_cache(maxsize=16384)
def _terms(value: str, taxonomy: Taxonomy, own: bool) -> tuple[_Term, ...]:
    text = _expand_id3_codes(value[:MAX_VALUE_LENGTH])
    # Brackets hold remarks ("early") more often than names, so never a new class.
    parts = [(_ASIDE.sub(";", text), own)]
    parts += [(aside, False) for aside in _ASIDE.findall(text)]
    return tuple(
        term
        for part, coins_names in parts
        for chain in _LIST_SEPARATOR.split(part)
        for term in _read_chain(chain, taxonomy, coins_names)
    )


def _expand_id3_codes(text: str) -> str:
    def genre(code: re.Match[str]) -> str:
        from mutagen.id3 import TCON

        number = int(code[1] or code[2])
        return f";{TCON.GENRES[number]};" if number < len(TCON.GENRES) else code[0]

    return _ID3_CODE.sub(genre, text)


def _read_chain(chain: str, taxonomy: Taxonomy, own: bool) -> Iterator[_Term]:
    """Read names that may share their last word, as in "Folk/Black Metal"."""
    links = [link for link in _CHAIN_SEPARATOR.split(chain) if compact(link)]
    if len(links) > 1 and _is_listed(chain, taxonomy):
        links = [chain]
    shares_metal = len(links) > 1 and compact(links[-1]).endswith("metal")
    for link in links:
        # The "Melodic" of "Melodic/Symphonic Metal" is half a name, not a new class.
        is_half = shares_metal and not compact(link).endswith("metal")
        for term in _read_name(link, taxonomy, own and not is_half):
            if term.kind is _Kind.SHORT_FORM and shares_metal:
                term = _Term(_Kind.SUBGENRE, term.name)
            yield term


def _is_listed(text: str, taxonomy: Taxonomy) -> bool:
    key = compact(text)
    listed = any(key in group for group in _other_genres().values())
    return listed or taxonomy.resolve(text) is not None


def _read_name(text: str, taxonomy: Taxonomy, own: bool) -> list[_Term]:
    parts = words(text)
    if len(text) > MAX_NAME_LENGTH:
        return [_Term(_Kind.UNKNOWN)]
    if len(parts) > 1 and parts[-1] in _FILLER and not _is_listed(text, taxonomy):
        parts.pop()
    exact = _look_up(parts, taxonomy)
    terms = exact or _look_up_ending(parts, taxonomy)
    if not own:
        return terms
    if terms[-1].kind is _Kind.SHORT_FORM and exact:
        return [_Term(_Kind.SUBGENRE, terms[-1].name)]
    if terms[0].kind is _Kind.NOT_METAL or (exact and exact[0].kind != _Kind.BORDER):
        return terms
    return [_Term(_Kind.SUBGENRE, clean_name(text), terms[0].name), *terms]


def _look_up(parts: list[str], taxonomy: Taxonomy) -> list[_Term]:
    """The meanings of a name that is known as a whole. "Folk" has two."""
    text, key, other = " ".join(parts), "".join(parts), _other_genres()
    name = taxonomy.resolve(text)
    if name and key == compact(HEAVY_METAL):
        return [_Term(_Kind.UMBRELLA, name)]
    if name and (
        key.endswith("metal")
        or any(map(taxonomy.is_spelled_out, (text, parts[-1])))
        or not taxonomy.is_spelled_out(f"{text} metal")
    ):
        return [_Term(_Kind.SUBGENRE, name)]
    if key in other["metal"]:
        return [_Term(_Kind.METAL)]
    terms = [_Term(_Kind.VAGUE)] if key in other["vague"] else []
    if taxonomy.bordered_by(text):
        terms.append(_Term(_Kind.BORDER))
    if terms:
        return terms
    if key not in other["not_metal"]:
        return [_Term(_Kind.BORDER), _Term(_Kind.SHORT_FORM, name)] if name else []
    # "Metal; Folk" is folk metal, but "Metal; Pop" is only a shop's two shelves.
    if name and taxonomy.neighbours(name):
        return [_Term(_Kind.NOT_METAL), _Term(_Kind.SHORT_FORM, name)]
    return [_Term(_Kind.NOT_METAL)]


def _look_up_ending(parts: list[str], taxonomy: Taxonomy) -> list[_Term]:
    """Read an unknown name by its last words: "raw black metal" is black metal."""
    for start in range(1, len(parts)):
        for term in _look_up(parts[start:], taxonomy):
            if term.kind in (_Kind.SUBGENRE, _Kind.UMBRELLA, _Kind.NOT_METAL):
                return [term]
    if parts[-1].endswith("metal") or not _other_genres()["metal"].isdisjoint(parts):
        return [_Term(_Kind.METAL)]
    return [_Term(_Kind.UNKNOWN)]

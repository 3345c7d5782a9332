"""Understanding genre tags and labels as people really write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary.spelling import clean_name, compact, words
from metalcore_model.vocabulary.taxonomy import Taxonomy
from metalcore_model.vocabulary.taxonomy_file import MAX_NAME_LENGTH
from metalcore_model.vocabulary.terms import (
    HEAVY_METAL,
    MAX_VALUE_LENGTH,
    METAL_KINDS,
    PLAIN_METAL,
    Kind,
    Term,
    as_metal,
    english_words,
    is_alphabetical,
    look_up,
    other_genres,
    read_terms,
    split_names,
)

_NEVER_TAG = {"none", "notmetal", "nonmetal", "nometal"}
# Encyclopaedia Metallum writes "Death Metal (early); Progressive Rock (later)".
_END_OF_ERA = re.compile(r"\((?:early|mid|late|now|until|[12]\d{3})[^()]*\)", re.I)


@dataclass(frozen=True)
class Reading:
    """What a track's genres say. `metal` is None where they do not settle it.

    `subgenres` is a label to learn from: the class, then the others that are also
    right. The rest is evidence for a verdict. `named` has every subgenre, even one that
    is too outnumbered to settle `metal`. `other_music` counts names such as Jazz, and
    `vague` those that may be metal, such as Rock. A sorted list is not `is_ordered`,
    and a shop's shelf for two subgenres `is_either` of them.
    """

    metal: bool | None
    subgenres: tuple[str, ...] = ()
    named: tuple[str, ...] = ()
    other_music: int = 0
    vague: int = 0
    is_ordered: bool = True
    is_either: bool = False


class TypedLabel(NamedTuple):
    """The subgenres that a user typed, in order. There are none for "never tag this".

    `unknown` maps those that the taxonomy lacks to what they may be a misspelling of.
    """

    subgenres: tuple[str, ...]
    unknown: dict[str, str | None]


def read_tags(genres: Iterable[str], style: str, taxonomy: Taxonomy) -> Reading:
    """Read a track's `genres` and `style` together. A child precedes its ancestors."""
    return _read_tags(tuple(genres), style, taxonomy)


def read_genres(values: Iterable[str], taxonomy: Taxonomy) -> Reading:
    """Read the values of a genre tag, which shops and plugins fill."""
    return read_tags(values, "", taxonomy)


def read_labels(values: Iterable[str], taxonomy: Taxonomy) -> Reading:
    """Read labels that the user chose: an unknown word is a class of their own."""
    return _read_labels(tuple(values), taxonomy)


def read_cell(text: str, taxonomy: Taxonomy, is_metal_list: bool) -> list[Reading]:
    """Read a band table's subgenres, once for each era that the cell tells apart.

    In a list of metal bands "Folk" is folk metal. In any other it settles nothing.
    """
    eras = list(filter(words, _END_OF_ERA.split(text[:MAX_VALUE_LENGTH])))
    readings = [_read_styles(era, taxonomy, is_metal_list) for era in eras]
    if len(readings) > 1 and any(reading.metal for reading in readings):
        # After an era of metal, "Hard Rock (later)" is no longer vague.
        return [replace(each, metal=bool(each.metal)) for each in readings]
    return [reading for reading in readings if reading.metal is not None]


def is_other_music(text: str, taxonomy: Taxonomy) -> bool:
    """Whether a cell is out of place in a list of metal bands, as "Jazz" is."""
    terms = list(read_terms(text, taxonomy, False))
    is_metal = any(term.kind in METAL_KINDS for term in terms)
    short_forms = {term.key for term in terms if term.name}
    return not is_metal and bool(_other_music(terms) - short_forms - _NEVER_TAG)


def _read_styles(text: str, taxonomy: Taxonomy, is_metal_list: bool) -> Reading:
    terms = read_terms(text, taxonomy, False)
    kinds = {term.kind for term in terms}
    names = _named(each for term in terms for each in as_metal([term], taxonomy))
    # Only a cell that names nothing known is taken for a misspelling or, failing that,
    # for a class of the user's own.
    if is_metal_list and not names and kinds <= {Kind.UNKNOWN, Kind.METAL}:
        names = read_labels([text], taxonomy).named
        # "Atmospheric Metal" is spelt well, though it looks like a longer name.
        if compact(text).removesuffix("metal") not in other_genres().adjectives:
            names = tuple(dict.fromkeys(taxonomy.suggest(n) or n for n in names))
    if names and kinds & METAL_KINDS:
        return Reading(True, named=names)
    # Neither "Country, Folk" nor a shop's "Alternative & Punk" need be metal.
    is_plain = not is_other_music(text, taxonomy)
    is_shelf = _is_half_a_shelf("alternative", (term.key for term in terms))
    may_be_metal = is_plain or not kinds.isdisjoint({Kind.VAGUE, Kind.BORDER})
    if names and is_metal_list and may_be_metal and not is_shelf:
        return Reading(True, named=names)
    return Reading(None) if names and is_plain else read_genres([text], taxonomy)


def read_typed(text: str, taxonomy: Taxonomy) -> TypedLabel:
    """Read what a user typed to label tracks: "thrash", "black/death" or "none".

    No part is dropped in silence: one that cannot be a subgenre is a `LabelError`.
    """
    if compact(text) in _NEVER_TAG:
        return TypedLabel((), {})
    names: list[str] = []
    unknown = {}
    for part in split_names(text, taxonomy) or [text]:
        if len(part) > MAX_NAME_LENGTH:
            raise LabelError(f"a name has at most {MAX_NAME_LENGTH} characters")
        exact = look_up(part, taxonomy)
        if known := exact and _named(as_metal(exact, taxonomy)):
            names += known
        elif read := read_labels([part], taxonomy).named:
            names.append(name := clean_name(part))
            # "Raw Black Metal" is a kind of what its last words name.
            unknown[name] = taxonomy.suggest(name) or next(iter(read[1:]), None)
        else:
            raise LabelError(
                f"{part.strip()!r} is not a subgenre of metal; name one, or 'none'"
            )
    return TypedLabel(tuple(dict.fromkeys(names)), unknown)


def is_filler_genre(value: str) -> bool:
    """Whether a genre says nothing of a metal track: "Other", "Hard Rock & Metal"."""
    other = other_genres()
    keys = {"".join(english_words(name)) for name in split_names(value, Taxonomy())}
    rest = keys - other.metal - other.placeholders
    if keys.isdisjoint(other.metal):
        return not rest
    return all(key in other.shelves or _is_half_a_shelf(key, keys) for key in rest)


def is_unknown_genre(value: str, taxonomy: Taxonomy) -> bool:
    """Whether no part of a genre is understood, as opposed to known but vague."""
    return all(term.kind is Kind.UNKNOWN for term in read_terms(value, taxonomy, False))


@lru_cache(maxsize=16384)
def _read_tags(genres: tuple[str, ...], style: str, taxonomy: Taxonomy) -> Reading:
    terms = _read_field(genres, taxonomy, False)
    of_style = _read_field([style], taxonomy, False)
    listed = [style] if _named(of_style) and not _named(terms) else genres
    # Discogs puts its broadest genres into `style`, and beetcamp that of the record
    # label's page. Those add nothing to genres that speak for themselves.
    if _named(of_style) or _summary(terms, taxonomy).metal is None:
        terms += of_style
    reading = _summary(terms, taxonomy)
    if _is_outnumbered(reading, terms):
        reading = replace(reading, metal=None, subgenres=())
    named = _children_first(reading.named, taxonomy, {})
    return replace(
        reading,
        named=named,
        is_ordered=not is_alphabetical(listed),
        is_either=compact("/".join(listed)) in other_genres().metal_shelves,
    )


@lru_cache(maxsize=16384)
def _read_labels(values: tuple[str, ...], taxonomy: Taxonomy) -> Reading:
    return _summary(_read_field(values, taxonomy, True), taxonomy)


def _read_field(values: Iterable[str], taxonomy: Taxonomy, own: bool) -> list[Term]:
    """The terms of one field. "Metal; Folk" is folk metal, unless "Jazz" follows."""
    terms = [term for value in values for term in read_terms(value, taxonomy, own)]
    short = {term.key for term in terms if term.kind is Kind.SHORT_FORM}
    rest = [term for term in terms if not term.key or term.key not in short]
    if PLAIN_METAL in terms and not _other_music(rest):
        return rest + [Term(Kind.SUBGENRE, t.name) for t in terms if t.name and t.key]
    return [term for term in terms if term.kind is not Kind.SHORT_FORM]


def _summary(terms: list[Term], taxonomy: Taxonomy) -> Reading:
    kinds = {term.kind for term in terms}
    other = _other_music(terms)
    keys = {term.key for term in terms if term.kind not in METAL_KINDS} - {""}
    vague = keys - other - other_genres().placeholders
    metal = False if other and Kind.BORDER not in kinds else None
    if kinds & METAL_KINDS:
        metal = True
    return Reading(
        metal, _label(terms, taxonomy), _named(terms), len(other), len(vague)
    )


def _other_music(terms: list[Term]) -> set[str]:
    vague = {term.key for term in terms if term.kind is Kind.VAGUE}
    others = {term.key for term in terms if term.kind is Kind.NOT_METAL}
    return {key for key in others if not _is_half_a_shelf(key, vague)}


def _is_outnumbered(reading: Reading, terms: list[Term]) -> bool:
    """Whether the metal names may be stray votes, as MusicBrainz lists every one."""
    if not (reading.metal and reading.other_music):
        return False
    metal_names = len({term for term in terms if term.kind in METAL_KINDS})
    others = reading.other_music + reading.vague
    return others > metal_names or reading.named == (HEAVY_METAL,)


def _is_half_a_shelf(key: str, others: Iterable[str]) -> bool:
    """Whether a genre is one half of a shop's category, as "Pop" is of "Pop/Rock"."""
    shelves = other_genres().shelves
    return any({f"{key}/{other}", f"{other}/{key}"} & shelves for other in others)


def _named(terms: Iterable[Term]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term.name for term in terms if term.name))


def _label(terms: list[Term], taxonomy: Taxonomy) -> tuple[str, ...]:
    """The class to learn, then the rest. "Heavy Metal" beside more may mean metal."""
    names = _named(term for term in terms if term.kind is Kind.SUBGENRE)
    names = tuple(sorted(names or _named(terms), key=HEAVY_METAL.__eq__))
    varieties = {term.name: term.variety_of for term in terms if term.variety_of}
    ranked = _children_first(names, taxonomy, varieties)
    blends = filter(None, map(taxonomy.blend, ranked))
    return tuple(dict.fromkeys([*ranked, *blends]))


def _children_first(
    names: tuple[str, ...], taxonomy: Taxonomy, varieties: dict[str, str]
) -> tuple[str, ...]:
    """Keep the order, except that a child takes the place before its ancestors."""
    places = {name: place for place, name in enumerate(names)}
    # Many call all metal heavy metal, so it has no place to give to its children.
    if HEAVY_METAL in places:
        kinds = [name for name in names if taxonomy.is_within(name, HEAVY_METAL)]
        places[HEAVY_METAL] = places[kinds[-1]]

    def order(name: str) -> tuple[int, int]:
        line = taxonomy.lineage(name)
        if name in varieties:
            line += taxonomy.lineage(varieties[name])
        return min(places[each] for each in line if each in places), -len(line)

    return tuple(sorted(names, key=order))

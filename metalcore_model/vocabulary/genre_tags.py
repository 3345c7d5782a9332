"""Understanding genre tags and labels as people really write them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary.spelling import clean_name, compact
from metalcore_model.vocabulary.taxonomy import Taxonomy
from metalcore_model.vocabulary.taxonomy_file import MAX_NAME_LENGTH
from metalcore_model.vocabulary.terms import (
    HEAVY_METAL,
    Kind,
    Term,
    english_words,
    look_up,
    other_genres,
    read_terms,
    split_names,
)

_ALTERNATIVE = "alternative metal"
_NEVER_TAG = {"none", "notmetal", "nonmetal", "nometal"}


@dataclass(frozen=True)
class Reading:
    """What a track's genres say. `metal` is None where they do not settle it.

    `named` is evidence for a verdict: every subgenre, in the order typed. `subgenres`
    is a label to learn from: the class, then the others that are also right.
    """

    metal: bool | None
    subgenres: tuple[str, ...] = ()
    named: tuple[str, ...] = ()


class TypedLabel(NamedTuple):
    """The subgenres that a user typed, in order. There are none for "never tag this".

    `unknown` maps those that the taxonomy lacks to what they may be a misspelling of.
    """

    subgenres: tuple[str, ...]
    unknown: dict[str, str | None]


def read_genres(values: Iterable[str], taxonomy: Taxonomy) -> Reading:
    """Read the values of a genre tag, which shops and plugins fill."""
    return _read(tuple(values), taxonomy, False)


def read_labels(values: Iterable[str], taxonomy: Taxonomy) -> Reading:
    """Read labels that the user chose: an unknown word is a class of their own."""
    return _read(tuple(values), taxonomy, True)


def read_styles(text: str, taxonomy: Taxonomy) -> Reading:
    """Read a band table's cell, in which "Folk" is folk metal.

    Only a cell that names nothing known is taken for a misspelling or, failing that,
    for a class of the user's own.
    """
    terms = read_terms(text, taxonomy, False)
    kinds = {term.kind for term in terms}
    # Here "Alternative" is a subgenre too, except in a shop's "Alternative & Punk".
    if not _is_half_a_shelf("alternative", (term.key for term in terms)):
        terms = tuple(
            Term(Kind.SUBGENRE, _ALTERNATIVE) if term.key == "alternative" else term
            for term in terms
        )
    names = _named(terms)
    if not names and kinds <= {Kind.UNKNOWN, Kind.METAL}:
        own = read_labels([text], taxonomy).named
        names = tuple(dict.fromkeys(taxonomy.suggest(name) or name for name in own))
    return Reading(True, names, names) if names else read_genres([text], taxonomy)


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
        if not (read := read_labels([part], taxonomy).named):
            raise LabelError(
                f"{part.strip()!r} is not a subgenre of metal; name one, or 'none'"
            )
        if known := _named(look_up(part, taxonomy)):
            names += known
        else:
            names.append(name := clean_name(part))
            # "Raw Black Metal" is a kind of what its last words name.
            unknown[name] = taxonomy.suggest(name) or next(iter(read[1:]), None)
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
def _read(values: tuple[str, ...], taxonomy: Taxonomy, own: bool) -> Reading:
    terms = [term for value in values for term in read_terms(value, taxonomy, own)]
    kinds = {term.kind for term in terms}
    if kinds & {Kind.SUBGENRE, Kind.UMBRELLA, Kind.METAL}:
        return Reading(True, _rank(terms, taxonomy), _named(terms))
    vague = {term.key for term in terms if term.kind is Kind.VAGUE}
    others = {term.key for term in terms if term.kind is Kind.NOT_METAL}
    if Kind.BORDER in kinds or all(_is_half_a_shelf(key, vague) for key in others):
        return Reading(None)
    return Reading(False)


def _is_half_a_shelf(key: str, others: Iterable[str]) -> bool:
    """Whether a genre is one half of a shop's category, as "Pop" is of "Pop/Rock"."""
    shelves = other_genres().shelves
    return any({f"{key}/{other}", f"{other}/{key}"} & shelves for other in others)


def _named(terms: Iterable[Term]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term.name for term in terms if term.name))


def _rank(terms: list[Term], taxonomy: Taxonomy) -> tuple[str, ...]:
    """Keep the user's order, except that a child goes before its ancestors."""

    def of_kind(kind: Kind) -> list[str]:
        return [term.name for term in terms if term.kind is kind]

    names = of_kind(Kind.SUBGENRE) + of_kind(Kind.SHORT_FORM)
    names = sorted(names or of_kind(Kind.UMBRELLA), key=HEAVY_METAL.__eq__)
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

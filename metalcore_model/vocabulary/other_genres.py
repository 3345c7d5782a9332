"""Genre words that the taxonomy lacks: other music, shops' shelves and translations."""

import re
from functools import cache
from typing import NamedTuple

from metalcore_model.vocabulary.spelling import compact, fold, words
from metalcore_model.vocabulary.taxonomy_file import SHIPPED_FILE, read_shipped

# From here on, Unicode's scripts may run their words together.
_FIRST_UNSPACED = "\u1100"


class OtherGenres(NamedTuple):
    """The lists of other_genres.yaml, with each name run together."""

    metal: frozenset[str]
    metal_adjectives: frozenset[str]
    placeholders: frozenset[str]
    shelves: frozenset[str]
    vague: frozenset[str]
    not_metal: frozenset[str]


@cache
def other_genres() -> OtherGenres:
    groups = read_shipped(SHIPPED_FILE.with_name("other_genres.yaml"))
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
    groups = read_shipped(SHIPPED_FILE.with_name("translations.yaml"))
    return {fold(word): english for english, each in groups.items() for word in each}


@cache
def _unspaced_word() -> re.Pattern[str]:
    unspaced = [word for word in _translations() if word >= _FIRST_UNSPACED]
    return re.compile("|".join(sorted(unspaced, key=len, reverse=True)))

"""Fuzz genre tags and typed labels. It needs atheris; CORPUS is an empty folder.

python -m tests.fuzz.fuzz_genre_tags CORPUS -max_total_time=120 -timeout=5 \\
    -rss_limit_mb=1000
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["metalcore_model"]):
    from metalcore_model.errors import LabelError
    from metalcore_model.vocabulary import (
        Taxonomy,
        is_filler_genre,
        read_genres,
        read_labels,
        read_typed,
    )

TAXONOMY = Taxonomy.load()
KNOWN = set(TAXONOMY.names)
# Control characters stand for whole words, which chance would hardly spell.
WORDS = "metal rock death black folk pop heavy extreme and music melodic デス メタル ／"  # noqa: RUF001
EXPANSIONS = {code: f" {word} " for code, word in enumerate(WORDS.split(), start=14)}


def check(data):
    text = data.decode(errors="surrogateescape").translate(EXPANSIONS)
    genres, labels = read_genres([text], TAXONOMY), read_labels([text], TAXONOMY)
    assert {*genres.named, *genres.subgenres} <= KNOWN
    assert not (is_filler_genre(text) and genres.named)
    names = [*labels.named, *labels.subgenres]
    assert labels.metal or not names
    with suppress(LabelError):
        typed = read_typed(text, TAXONOMY)
        assert set(typed.subgenres) - KNOWN == set(typed.unknown)
        names += typed.subgenres
    assert all(name and name == TAXONOMY.normalise(name) for name in names)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()

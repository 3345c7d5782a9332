"""Discogs' styles in the terms of our taxonomy."""

from collections.abc import Collection, Sequence

from metalcore_model.vocabulary.labels import read_genres
from metalcore_model.vocabulary.taxonomy import Taxonomy

ANY_METAL = "any metal"
ANY_OTHER = "any other"

# Discogs files all metal under this genre. Its "Electronic---Doomcore" is not metal.
_ROCK = "Rock---"


def group_styles(
    styles: Sequence[str], subgenres: Collection[str], taxonomy: Taxonomy
) -> dict[str, list[int]]:
    """The positions of each subgenre's styles, then of the gate's two sides.

    A metal style counts as its nearest ancestor among `subgenres`, so "Technical
    Death Metal" speaks for death metal. With no such ancestor it is a class itself.
    """
    groups: dict[str, list[int]] = {}
    gate: dict[str, list[int]] = {ANY_METAL: [], ANY_OTHER: []}
    for position, style in enumerate(styles):
        name = _subgenre(style, taxonomy)
        gate[ANY_METAL if name else ANY_OTHER].append(position)
        if name:
            name = next((n for n in taxonomy.lineage(name) if n in subgenres), name)
            groups.setdefault(name, []).append(position)
    return dict(sorted(groups.items())) | gate


def _subgenre(style: str, taxonomy: Taxonomy) -> str | None:
    if not style.startswith(_ROCK):
        return None
    names = read_genres([style.removeprefix(_ROCK)], taxonomy).subgenres
    return names[0] if names else None

"""What the `genre` options want in a genre tag. Nothing here does any I/O."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from beetsplug.metalgenre.storage.albums import (
    music_of,
    prevailing_subgenre,
    subgenres_in,
)
from beetsplug.metalgenre.storage.genres import Genres, entries
from metalcore_model.verdicts import Basis
from metalcore_model.vocabulary import is_filler_genre, read_genres

if TYPE_CHECKING:
    from beetsplug.metalgenre.settings import Settings
    from beetsplug.metalgenre.storage.stored import Stored
    from metalcore_model.vocabulary import Taxonomy

Names = tuple[str, ...]


def genre_names(
    rows: Mapping[int, Stored],
    settings: Settings,
    taxonomy: Taxonomy,
    is_one_release: bool,
) -> dict[int, Names | None]:
    """Choose the subgenres for the genre tag of each of an album's tracks, by id.

    A track gets None if its genre tag is to stay as it is.
    """
    if settings.genres == "keep":
        return dict.fromkeys(rows)
    if not is_one_release or settings.genre_from != "album":
        return {id_: _names(row, None, settings, taxonomy) for id_, row in rows.items()}
    judged = music_of(row for row in rows.values() if row.status)
    shared = _album_names(judged, taxonomy)
    # Where other music is most of an album, it keeps its own genres.
    has_subgenre = {id_ for id_, row in rows.items() if row.tags.subgenre}
    is_metal = 2 * len(has_subgenre) >= len(judged)
    return {
        id_: _names(
            row, shared if is_metal or id_ in has_subgenre else (), settings, taxonomy
        )
        for id_, row in rows.items()
    }


def with_names(
    sides: Sequence[Genres], names: Sequence[str], mode: str, taxonomy: Taxonomy
) -> list[Genres]:
    """Put subgenres into a track's genre tags, as the option `genres` wants."""
    own = entries(value for side in sides for value in side.own)
    if mode == "add":
        present = {*read_genres(own, taxonomy).subgenres, *map(taxonomy.normalise, own)}
        names = [name for name in names if name not in present]
    if not names or (mode == "fill" and not all(map(is_filler_genre, own))):
        return [side.restored() for side in sides]
    titles = tuple(map(taxonomy.title, names))
    return [
        side.rewritten(side.own + titles if mode == "add" else titles) for side in sides
    ]


def _album_names(rows: Sequence[Stored], taxonomy: Taxonomy) -> Names:
    """The album's subgenre, and the further names that most of its tracks have."""
    main = prevailing_subgenre(rows, taxonomy, needs_majority=False)
    lists = Counter(subgenres_in(row.tags, taxonomy) + row.further for row in rows)
    return next((each for each, _ in lists.most_common() if each[:1] == (main,)), ())


def _names(
    row: Stored, shared: Names | None, settings: Settings, taxonomy: Taxonomy
) -> Names | None:
    own = subgenres_in(row.tags, taxonomy)
    if row.tags.is_users:
        names = own
    elif row.tags.source and not row.basis and row.genres.is_ours:
        # The verdict came with the file, which does not keep its further names.
        return None
    else:
        names = tuple(dict.fromkeys(_in_order(row, own, shared)))[
            : settings.genre_count
        ]
    if names and settings.genre_alternatives:
        names += own + tuple(map(taxonomy.normalise, row.tags.alternatives))
    if settings.genre_parents:
        names += tuple(each for name in names for each in taxonomy.filed_under(name))
    return tuple(dict.fromkeys(filter(None, names)))


def _in_order(row: Stored, own: Names, shared: Names | None) -> Names:
    """Put the album's `shared` subgenre first, then what is stated of the track."""
    if shared is None:
        return own + row.further if own else ()
    if not (own and shared):
        return shared
    is_stated = row.basis != Basis.SOUND.value
    return shared[:1] + (own if is_stated else ()) + row.further

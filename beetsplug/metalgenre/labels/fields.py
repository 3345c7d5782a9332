"""Reading labels from any beets field that the user names."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches

from beets.library import Album, Item, Library

from beetsplug.metalgenre.labels.ownership import user_genres, user_subgenre
from metalcore_model.errors import LabelError
from metalcore_model.vocabulary import Reading, Taxonomy, read_genres, read_labels

SUBGENRE = "subgenre"
GENRES = "genres"

Values = tuple[str, ...]


def find_field(lib: Library, typed: str) -> str:
    """The field that a typed name means, or an error that suggests one."""
    name = typed.strip().removeprefix("$").lower()
    if name in (SUBGENRE, GENRES):
        return name
    # beets 2.7 renamed the genre field, but habits and other tools keep the old name.
    if name == "genre":
        return GENRES
    with lib.transaction() as tx:
        rows = tx.query(
            "SELECT key FROM item_attributes UNION SELECT key FROM album_attributes"
        )
    known = {SUBGENRE, *Item.all_keys(), *(row[0] for row in rows)}
    if found := [field for field in (typed, name) if field in known]:
        return found[0]
    close = get_close_matches(name, sorted(known), n=1)
    hint = f"did you mean {close[0]!r}?" if close else "`beet fields` lists them"
    raise LabelError(f"no track has a field {typed!r}; {hint}")


def users_values(lib: Library, items: Sequence[Item], field: str) -> list[Values]:
    """Each track's values, without any that the plugin put there."""
    if field == SUBGENRE:
        return [_as_values(user_subgenre(item)) for item in items]
    if field == GENRES:
        return [_as_values(user_genres(item)) for item in items]
    return stored_values(lib, items, field)


def stored_values(lib: Library, items: Sequence[Item], field: str) -> list[Values]:
    """Each track's values, or else its album's."""
    # Left to beets, the fallback costs a database query for every track.
    albums: dict[int | None, Album] = {album.id: album for album in lib.albums()}

    def value(item: Item) -> object:
        own = item.get(field, with_album=False)
        return own or (item.album_id in albums and albums[item.album_id].get(field))

    return [_as_values(value(item)) for item in items]


def read_field(field: str, values: Values, taxonomy: Taxonomy) -> Reading:
    """Shops and plugins fill the genre tag; words anywhere else are the user's own."""
    return (read_genres if field == GENRES else read_labels)(values, taxonomy)


def _as_values(value: object) -> Values:
    values = value if isinstance(value, list) else [value]
    return tuple(str(each) for each in values if each)

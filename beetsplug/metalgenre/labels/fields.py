"""Reading labels from any beets field that the user names."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches

from beets.library import Item, Library

from beetsplug.metalgenre.database import Track, fetch_items, flexible_field_names
from beetsplug.metalgenre.labels.track_label import Label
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
    known = {SUBGENRE, *Item.all_keys(), *flexible_field_names(lib)}
    if found := [field for field in (typed, name) if field in known]:
        return found[0]
    close = get_close_matches(name, sorted(known), n=1)
    hint = f"did you mean {close[0]!r}?" if close else "`beet fields` lists them"
    raise LabelError(f"no track has a field {typed!r}; {hint}")


def users_values(
    lib: Library, tracks: Sequence[Track], labels: Sequence[Label], field: str
) -> list[Values]:
    """Each track's values, without any that the plugin put there."""
    if field == SUBGENRE:
        return [_as_values(label.subgenre) for label in labels]
    if field == GENRES:
        return [label.genres for label in labels]
    return stored_values(lib, tracks, field)


def stored_values(lib: Library, tracks: Sequence[Track], field: str) -> list[Values]:
    """Each track's values, or else its album's."""
    # beets' own fallback to the album costs a database query for every track.
    of_albums = {album.id: _as_values(album.get(field)) for album in lib.albums()}
    own = {
        item.id: _as_values(item.get(field, with_album=False))
        for item in fetch_items(lib, (track.id for track in tracks))
    }
    return [own.get(t.id) or of_albums.get(t.album_id, ()) for t in tracks]


def read_field(field: str, values: Values, taxonomy: Taxonomy) -> Reading:
    """Shops and plugins fill the genre tag; words anywhere else are the user's own."""
    return (read_genres if field == GENRES else read_labels)(values, taxonomy)


def _as_values(value: object) -> Values:
    values = value if isinstance(value, list) else [value]
    return tuple(str(each) for each in values if each)

"""Keeping the rules of ownership while beets itself reads, edits and writes.

beets has no events for reading a file, comparing it with its row, a typed edit, or
copying an album's fields to its tracks, so the functions that do so are wrapped.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

from beets import config, ui
from beets.library import Album, Item
from beets.ui.commands import modify

from beetsplug.metalgenre import database, settings
from beetsplug.metalgenre.storage.albums import (
    ALBUM_FIELDS,
    ALBUM_GENRE_EDIT,
    ALBUM_RECORD,
    ALBUM_SUBGENRE,
    album_genres,
    copied_genres,
)
from beetsplug.metalgenre.storage.genres import SEPARATOR, Genres, entries, overlap
from beetsplug.metalgenre.storage.reconcile import (
    IMPORT_SOURCE,
    RECORD,
    STATUS,
    Record,
    Stored,
    after_reading,
    assign,
    before_writing,
    short_hash,
)
from beetsplug.metalgenre.storage.tags import (
    ALTERNATIVES,
    BLANK,
    FIELDS,
    GENRE_EDIT,
    SUBGENRE,
    Tags,
)

if TYPE_CHECKING:
    from beets.library import Library

    from beetsplug.metalgenre.database import AlbumRow, Track

# What beets is about to put into each file, until it reports success.
_being_written: dict[bytes, Tags] = {}
# What `beet modify` is about to store on each album: by field, the names as typed.
_typed_for_album: dict[int | None, dict[str, list[str]]] = {}


def wrap_beets() -> None:
    """Doing so again changes nothing."""
    _wrap(Item, "read", _read_item)
    _wrap(Item, "store", _store_item)
    _wrap(Album, "store", _store_album)
    _wrap(modify, "modify_objects", _modify)
    _wrap(ui, "show_model_changes", _show_changes)


def _wrap(owner: object, name: str, wrapper: Callable[..., object]) -> None:
    original = getattr(owner, name)
    if getattr(original, "wrapper", None) is not wrapper:

        @functools.wraps(original)
        def wrapped(*args: Any, **kwargs: Any) -> object:
            return wrapper(original, *args, **kwargs)

        wrapped.wrapper = wrapper  # type: ignore[attr-defined]
        setattr(owner, name, wrapped)


def _read_item(
    read: Callable[..., None], item: Item, *args: Any, **kwargs: Any
) -> None:
    """On its own, beets would blank every value that is not in the file yet."""
    old = Stored.of_item(item)
    read(item, *args, **kwargs)
    new = after_reading(old, Tags.of_item(item), item.genres)
    _assign_for_display(item, new.fields(), old)


def _assign_for_display(item: Item, values: dict[str, Any], old: Stored) -> None:
    """beets cannot show a list that has gone. An empty one goes when it is stored."""
    assign(item, values)
    if old.tags.alternatives and not item.get(ALTERNATIVES, with_album=False):
        assign(item, {ALTERNATIVES: []})


def _store_item(
    store: Callable[..., None], item: Item, fields: Collection[str] | None = None
) -> None:
    get = functools.partial(item.get, with_album=False)
    assign(item, {field: None for field in FIELDS if get(field) in ("", [])})
    if get(STATUS):
        stored = Stored.of_item(item)
        if (new := stored.with_status()) != stored:
            assign(item, new.changes_from(stored))
    if get(IMPORT_SOURCE) and not _is_import_source(item):
        assign(item, {IMPORT_SOURCE: None})
    if fields is not None and "genres" not in fields and GENRE_EDIT in item._dirty:
        # The stored genres stay, as in `beet update -F title`, so their record must.
        for track in database.read_tracks(item.db, "id", [item.id]):
            assign(item, {GENRE_EDIT: track.fields.get(GENRE_EDIT)})
    store(item, fields)


def _modify(
    modify_objects: Callable[..., None],
    kind: type,
    models: Sequence[Item | Album],
    lib: Library,
    **options: Any,
) -> None:
    """A name that the user types is theirs, even if it is the one that we stored."""
    mods = options["mods"]
    if kind is Item and ALTERNATIVES in options["dels"]:
        mods[ALTERNATIVES] = modify.ModifyOperation(None, "")  # which beets can show
        options["dels"] = [name for name in options["dels"] if name != ALTERNATIVES]
    typed = {
        field: [] if mod.operator == "-" else _literal_names(mod.value)
        for field, mod in mods.items()
    }
    for model in models:
        if ALTERNATIVES in mods and mods[ALTERNATIVES].operator:  # it needs a list
            assign(model, {ALTERNATIVES: model.get(ALTERNATIVES) or []})
        if isinstance(model, Album):
            _claim_for_album(model, typed)
        else:
            _claim_for_item(model, typed)
    try:
        modify_objects(kind, models, lib, **options)
    finally:
        _typed_for_album.clear()


def _literal_names(template: str) -> list[str]:
    return [name.strip() for name in template.split(";") if name and "$" not in name]


def _claim_for_item(item: Item, typed: dict[str, list[str]]) -> None:
    old = new = Stored.of_item(item)
    if overlap(typed.get("genres", ()), old.tags.genre_edit.added):
        new = new.with_genres(Genres(old.genres.own))
    if any(map(old.tags.predicts, typed.get(SUBGENRE, ()))):
        new = new._replace(tags=new.tags.confirmed())
    _assign_for_display(item, new.changes_from(old), old)


def _claim_for_album(album: Album, typed: dict[str, list[str]]) -> None:
    _typed_for_album[album.id] = typed
    if typed.get(ALBUM_SUBGENRE):
        assign(album, {ALBUM_RECORD: None})
    if typed.get("genres"):
        genres = album_genres(*_read_album(album))
        if overlap(typed["genres"], genres.edit.added):
            assign(album, {"genres": list(genres.own), ALBUM_GENRE_EDIT: None})


def _read_album(album: Album) -> tuple[AlbumRow, list[Track]]:
    (row,) = database.read_albums(album.db, [album.id]).values()
    return row, database.read_tracks(album.db, "album_id", [album.id])


def _store_album(
    store: Callable[..., None],
    album: Album,
    fields: Collection[str] | None = None,
    inherit: bool = True,
) -> None:
    """beets copies an album's changed fields to its tracks. Ours must not mix."""
    if not inherit or not album._dirty:
        store(album, fields, inherit)
        return
    lib, typed = album.db, _typed_for_album.pop(album.id, {})
    with lib.transaction():
        before = database.read_tracks(lib, "album_id", [album.id])
        rows = database.read_albums(lib, [album.id])
        store(album, fields, inherit)
        after = database.read_tracks(lib, "album_id", [album.id])
        if not any(track.fields for track in (*before, *after)):
            return
        (row,), values = rows.values(), tuple(album.genres)
        genres = Genres(values, album_genres(row, before).edit)
        copied = None if "genres" in typed else copied_genres(values, before)
        if overlap(typed.get("genres", ()), genres.edit.added):
            genres = Genres(values)
        keeps_genres = copied and any(GENRE_EDIT in track.fields for track in before)
        for old, new in zip(before, after, strict=True):
            _mend_track(lib, old, new, None if keeps_genres else genres, typed)

        own_fields: dict[str, Any] = dict.fromkeys(typed.keys() & FIELDS)
        if values != row.genres and (fields is None or "genres" in fields):
            own_fields[ALBUM_GENRE_EDIT] = (copied or genres).edit.text() or None
        if own_fields:
            assign(album, own_fields)
            store(album, [], inherit=False)


def _mend_track(
    lib: Library,
    before: Track,
    after: Track,
    spread: Genres | None,
    typed: dict[str, list[str]],
) -> None:
    """Leave a track only what the user meant it to get from its album.

    The album's genres are `spread` with their own record, or else the track gets
    its own back: `beet update` merely copies the first track's to all the others.
    """
    old, now = Stored.of_track(before), Stored.of_track(after)
    new = now if typed.keys() & FIELDS else old
    if typed.get(SUBGENRE) and new.tags.source:
        new = new._replace(tags=new.tags.confirmed())

    genres = Genres(after.genres, old.tags.genre_edit)
    is_claimed = overlap(typed.get("genres", ()), genres.edit.added)
    if spread is None:
        genres = old.genres
    elif is_claimed or (spread.shows_ours and after.genres != before.genres):
        genres = spread

    changes = new.with_genres(genres).changes_from(now)
    changes |= dict.fromkeys(after.fields.keys() & ALBUM_FIELDS)
    if changes:
        (item,) = database.fetch_items(lib, [after.id])
        assign(item, changes)
        item.store()


def _show_changes(
    show: Callable[..., bool],
    new: object,
    old: object = None,
    *args: Any,
    **kwargs: Any,
) -> bool:
    """`beet write` must not rewrite a file that we spare for lacking our genre."""
    if isinstance(new, Item) and isinstance(old, Item) and old.id is None:
        stored = Stored.of_item(new)
        if stored.is_unwritten and _is_spared(new):
            genres = Stored.of_item(old).genres.following(stored.genres)
            old.genres = list(entries(genres.values))
    return show(new, old, *args, **kwargs)


def before_write(item: Item, path: bytes, tags: dict[str, Any]) -> None:
    """Give beets' write our changed tags only: no blanks, and no stale values."""
    for field in FIELDS:
        tags.pop(field, None)
    old = Stored.of_item(item)
    if old.tags == BLANK and not old.record.in_file:
        return
    from beetsplug.metalgenre.storage.files.tag_file import FileError, read_file

    try:
        file = read_file(os.fsdecode(path))
    except FileError:
        return  # beets is about to fail too, and will say why

    new = old
    # beets writes the genres regardless, so a record that is there must follow them.
    has_record = bool(file.tags.genre_edit.added)
    if path == item.path and old.is_unwritten and not has_record and _is_spared(item):
        genres = entries(old.genres.own)
    else:
        if path == item.path:
            new = before_writing(old, file.tags)
        new = new._replace(tags=new.tags.settled())
        assign(item, new.changes_from(old))
        tags.update(new.tags.changes_from(file.tags))
        genres = new.genre_values
        if path == item.path:
            _being_written[path] = new.tags

    # Another plugin, such as zero, may have set them; then its choice stands.
    if tags.get("genres") == list(old.genre_values):
        # beets would join them with slashes, which nothing can split again safely.
        joins = new.genres.shows_ours and _saves_as_id3v23(item, path)
        tags["genres"] = [SEPARATOR.join(genres)] if joins else list(genres)


def after_write(item: Item, path: bytes) -> None:
    if (written := _being_written.pop(path, None)) is not None:
        record = Record.in_step(written, written)
        assign(item, {RECORD: record.text() or None})


def _is_import_source(item: Item) -> bool:
    mark = item.get(IMPORT_SOURCE, with_album=False)
    return bool(mark == short_hash(os.fsdecode(item.path)))


def _is_spared(item: Item) -> bool:
    from beetsplug.metalgenre.storage.files.tag_file import is_linked

    path = os.fsdecode(item.path)
    if _is_import_source(item):
        return True
    library = os.fsencode(config["directory"].as_filename())  # an item may have none
    return is_linked(path, library) and not settings.read_option("write_linked")


def _saves_as_id3v23(item: Item, path: bytes) -> bool:
    choice = config["id3v23"]
    converting = config["convert"]["id3v23"]
    if path != item.path and converting.exists() and converting.get() != "inherit":
        choice = converting
    return path.lower().endswith(b".mp3") and choice.get(bool)

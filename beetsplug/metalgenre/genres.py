"""The `genres` option: which genres to put into a track's genre tag."""

from __future__ import annotations

from typing import TYPE_CHECKING

from beetsplug.metalgenre.storage.genre_edit import NO_EDIT, GenreEdit, entries
from metalcore_model.vocabulary import is_generic_metal, read_genres

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.storage.tag_file import TagFile
    from beetsplug.metalgenre.storage.tags import Tags


def plan_edit(
    context: Context, tags: Tags, item: Item, file: TagFile | None
) -> GenreEdit:
    """The edit that shows `tags` in the genre, in place of their present one."""
    settings, taxonomy = context.settings, context.taxonomy
    if settings.genres == "keep":
        return tags.genre_edit
    if not tags.subgenre:
        return NO_EDIT
    own = tags.genre_edit.removed_from(item.genres)
    filled = tags.genre_edit.stands_in(item.genres)
    if file:  # it may hold genres that the database has not seen
        own += entries(file.tags.genre_edit.removed_from(file.genres))
        filled = filled and (
            file.tags.genre_edit.stands_in(file.genres)
            or all(map(is_generic_metal, file.genres))
        )
    fills = settings.genres == "fill"
    if fills and not filled and not all(map(is_generic_metal, own)):
        return NO_EDIT

    wanted = tags.subgenre.split(";")
    if settings.genre_alternatives:
        wanted += tags.alternatives
    present = {*read_genres(own, taxonomy).subgenres, *map(taxonomy.normalise, own)}
    names = dict.fromkeys(filter(None, map(taxonomy.normalise, wanted)))
    added = tuple(taxonomy.title(name) for name in names if name not in present)
    if not added:
        return NO_EDIT
    replaced = dict.fromkeys(filter(is_generic_metal, own)) if fills else ()
    edit = GenreEdit(added, tuple(replaced))
    # A record too long to be read back could never be undone.
    return edit if GenreEdit.parse(edit.text()) == edit else NO_EDIT

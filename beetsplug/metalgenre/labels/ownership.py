"""What the user said about a track, as opposed to what the plugin put there."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING

from beetsplug.metalgenre.storage.reconcile import Stored
from beetsplug.metalgenre.storage.tags import Tags

if TYPE_CHECKING:
    from beets.library import Item


class Owner(Enum):
    NOBODY = "nobody"
    PLUGIN = "plugin"
    USER = "user"


def owner(item: Item) -> Owner:
    """Whose the subgenre is. The user's empty one means "never tag this"."""
    tags = Tags.of_item(item)
    if tags.is_users:
        return Owner.USER
    return Owner.PLUGIN if tags.source else Owner.NOBODY


def user_subgenre(item: Item) -> str | None:
    tags = Tags.of_item(item)
    return tags.subgenre if tags.is_users and tags.subgenre else None


def user_genres(item: Item) -> list[str]:
    """The genre tag as it would be without the plugin."""
    return list(Stored.of_item(item).genres.own)

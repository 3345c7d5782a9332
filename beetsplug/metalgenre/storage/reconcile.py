"""Deciding between a track's file and the database when they differ.

Each track has a record of what its file held when we last saw it. Whichever side
differs from the record has changed since: the file through another program, or
the database through a prediction or an edit that is not written yet.
"""

from __future__ import annotations

import hashlib
import json
from typing import TYPE_CHECKING

from beetsplug.metalgenre.storage.tags import BLANK, Tags, assign

if TYPE_CHECKING:
    from beets.library import Item

RECORD = "subgenre_record"
RECORD_VERSION = 1


def after_reading(item: Item, in_database: Tags) -> None:
    """beets has just put the file's values into `item`; bring back newer ones."""
    in_file = Tags.of_item(item)
    winner = _newer(in_database, in_file, recorded(item))
    if winner is None:
        winner = _users_first(in_file, in_database)
    _settle(item, winner, held=in_file)
    record(item, in_file)


def before_writing(item: Item, in_file: Tags) -> None:
    """`item` is about to be written; take in what changed in its file first."""
    in_database = Tags.of_item(item)
    # A file with none of our tags gets them back: that is how `scrub` leaves it.
    if in_file != BLANK:
        winner = _newer(in_database, in_file, recorded(item))
        if winner is None:
            winner = _users_first(in_database, in_file)
        if winner != in_database:
            _settle(item, winner, held=in_database)
    record(item, in_file)


def recorded(item: Item) -> str | None:
    return item.get(RECORD, with_album=False) or None


def record(item: Item, in_file: Tags) -> None:
    if _digest(in_file) != recorded(item):
        assign(item, {RECORD: _digest(in_file)})


def is_unwritten(item: Item, tags: Tags) -> bool:
    """Whether `tags` differ from what the item's file held when last seen."""
    return _digest(tags) != recorded(item)


def _newer(in_database: Tags, in_file: Tags, last_seen: str | None) -> Tags | None:
    """The side that changed, or None if both did."""
    if _digest(in_file) == last_seen:
        return in_database
    return in_file if _digest(in_database) == last_seen else None


def _users_first(preferred: Tags, other: Tags) -> Tags:
    return other if other.is_users and not preferred.is_users else preferred


def _settle(item: Item, tags: Tags, *, held: Tags) -> None:
    genres = tags.genre_edit.replacing(held.genre_edit, item.genres)
    assign(item, {**tags.fields(), "genres": genres})


def _digest(tags: Tags) -> str | None:
    if tags == BLANK:
        return None
    digest = hashlib.blake2b(json.dumps(tags).encode(), digest_size=8)
    return f"{RECORD_VERSION}:{digest.hexdigest()}"

"""Deciding between a track's file and the database when they differ.

Each track has a record of what its file held when we last saw it. Whichever side
differs from the record has changed since: the file through another program, or
the database through a prediction or an edit that is not written yet.
"""

from __future__ import annotations

import hashlib
import json
from typing import TYPE_CHECKING

from beetsplug.metalgenre.tags import BLANK, Tags, assign

if TYPE_CHECKING:
    from beets.library import Item

RECORD = "subgenre_record"
RECORD_VERSION = 1


def reconcile(item: Item, in_file: Tags) -> None:
    """Take what changed in the file into the item, unless it has newer values."""
    in_database = Tags.of_item(item)
    winner = choose(in_database, in_file, recorded(item))
    if winner != in_database:
        genres = winner.genre_edit.replacing(in_database.genre_edit, item.genres)
        assign(item, {**winner.fields(), "genres": genres})
    record(item, in_file)


def choose(in_database: Tags, in_file: Tags, last_seen: str | None) -> Tags:
    if _digest(in_file) == last_seen:
        return in_database
    if _digest(in_database) == last_seen:
        return in_file
    # Both changed. The user's word beats a prediction; else the file is the truth.
    return in_database if in_database.is_users and not in_file.is_users else in_file


def recorded(item: Item) -> str | None:
    return item.get(RECORD, with_album=False) or None


def record(item: Item, in_file: Tags) -> None:
    if _digest(in_file) != recorded(item):
        assign(item, {RECORD: _digest(in_file)})


def is_unwritten(item: Item, tags: Tags) -> bool:
    """Whether `tags` differ from what the item's file held when last seen."""
    return _digest(tags) != recorded(item)


def reconcile_for_writing(item: Item, in_file: Tags) -> None:
    """Like `reconcile`, but a file that lost all our tags is due to get them back.

    That is how `scrub` leaves a file just before it has the tags written again.
    """
    if in_file == BLANK:
        record(item, in_file)
    else:
        reconcile(item, in_file)


def _digest(tags: Tags) -> str | None:
    if tags == BLANK:
        return None
    digest = hashlib.blake2b(json.dumps(tags).encode(), digest_size=8)
    return f"{RECORD_VERSION}:{digest.hexdigest()}"

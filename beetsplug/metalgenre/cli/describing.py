"""Library tracks as the pages and the views know them."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from beetsplug.metalgenre.labels.ownership import user_genres, user_subgenre
from metalcore_model.report import NO_SUBGENRE, NOT_METAL, Track
from metalcore_model.vocabulary import read_genres, read_labels

if TYPE_CHECKING:
    from beets.library import Item

    from metalcore_model.vocabulary import Taxonomy


def as_track(item: Item) -> Track:
    path = os.fsdecode(item.path)
    return Track(item.artist, item.album, item.title or item.filepath.name, path)


def users_label(item: Item, taxonomy: Taxonomy) -> str:
    """The user's own subgenre, or else the one in their genre tag."""
    own = user_subgenre(item)
    reading = (
        read_labels([own], taxonomy)
        if own
        else read_genres(user_genres(item), taxonomy)
    )
    if reading.subgenres:
        return reading.subgenres[0]
    return NOT_METAL if reading.metal is False else NO_SUBGENRE

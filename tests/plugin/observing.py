"""Whose each label and genre is, worked out from what is stored without the plugin."""

import json
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tests.plugin.files import all_tags

TAGS = ("", "_alternatives", "_confidence", "_source", "_genre_edit")


class Side(NamedTuple):
    """A track's row, its file, or an album's row. `fields` are the plugin's."""

    genres: frozenset
    fields: dict
    prefix: str = "subgenre"

    def get(self, suffix=""):
        return self.fields.get(self.prefix + suffix, "").lower()

    @property
    def label(self):
        """The user's subgenre: empty for "never tag this", None if there is none."""
        name, source = self.get(), self.get("_source")
        if self.prefix == "album_subgenre":
            return name if name and name != self.get("_record") else None
        is_edited = name and not source.endswith(f":{name}")
        return name if source == "user" or is_edited else None

    @property
    def edit(self):
        record = json.loads(self.get("_genre_edit") or '{"added":[],"replaced":[]}')
        return names(*record["added"]), names(*record["replaced"])

    @property
    def own(self):
        """The user's genres."""
        added, replaced = self.edit
        return (self.genres - added) | replaced if self.genres & added else self.genres


class Seen(NamedTuple):
    path: Path
    album: str
    row: Side
    file: Side


def names(*values):
    """Genres in lower case, however a format or a program has joined them."""
    parts = (re.split(r"[/;\0]|\\␀", value.lower()) for value in values)
    return frozenset(filter(None, (name.strip() for each in parts for name in each)))


def observe(beet):
    """The tracks and the albums, by title."""
    with closing(sqlite3.connect(beet.database)) as database:

        def side(kind, row, genres):
            fields = database.execute(
                f"SELECT key, value FROM {kind}_attributes"
                " WHERE entity_id = ? AND key LIKE '%subgenre%'",
                (row,),
            )
            prefix = "album_subgenre" if kind == "album" else "subgenre"
            return Side(names(genres or ""), dict(fields), prefix)

        albums = {
            title: side("album", row, genres)
            for row, title, genres in database.execute(
                "SELECT id, album, genres FROM albums"
            )
        }
        tracks = {}
        for row, title, album, stored, genres in database.execute(
            "SELECT id, title, album, path, genres FROM items ORDER BY title"
        ):
            assert title not in tracks
            path = beet.music / os.fsdecode(stored)
            tracks[title] = Seen(path, album, side("item", row, genres), in_file(path))
    return tracks, albums


def in_file(path):
    tags = all_tags(path)
    ours = {k.lower(): "; ".join(v) for k, v in tags.items() if "SUBGENRE" in k}
    return Side(names(*tags.get("GENRE", ())), ours)

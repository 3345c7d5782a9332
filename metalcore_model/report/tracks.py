"""Tracks as the pages list them and save them in playlists."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from metalcore_model.report.colours import codes, colour, ink

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_NOT_UTF_8 = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class ShownTrack:
    """As much of a track as a page or a playlist shows."""

    artist: str
    album: str
    title: str
    path: str
    id: int = 0


def playlist_entry(path: str) -> str:
    """The path as one line of a UTF-8 M3U playlist.

    M3U has no escapes, so a path that a player would misread (a line break, bytes that
    are not UTF-8, a space at its end) becomes a percent-encoded URL. MPD skips such
    lines, so no other path does.
    """
    if path[:1].isspace() or path.startswith("#"):
        path = f"./{path}"
    if path.splitlines() == [path.strip()] and not _NOT_UTF_8.search(path):
        return path
    file = Path(path)
    return file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))


def playlist(tracks: Iterable[ShownTrack]) -> str:
    """An extended M3U playlist, the same as tracks.js saves from a page."""
    lines = ["#EXTM3U"]
    for track in tracks:
        name = " - ".join(filter(None, (track.artist, track.title)))
        lines += [f"#EXTINF:-1,{_CONTROLS.sub(' ', name)}", playlist_entry(track.path)]
    return "\n".join(lines) + "\n"


def track_table(tracks: Sequence[ShownTrack]) -> dict[str, Any]:
    """The tracks as tracks.js reads them: by column, albums and folders stored once."""
    albums: dict[tuple[str, str], int] = {}
    folders: dict[str, int] = {}
    album_of, folder_of, files = [], [], []
    for track in tracks:
        entry = playlist_entry(track.path)
        cut = max(entry.rfind("/"), entry.rfind(os.sep)) + 1
        album_of.append(albums.setdefault((track.artist, track.album), len(albums)))
        folder_of.append(folders.setdefault(entry[:cut], len(folders)))
        files.append(entry[cut:])
    return {
        "albums": list(albums),
        "folders": list(folders),
        "albumOf": album_of,
        "folderOf": folder_of,
        "titles": [track.title for track in tracks],
        "files": files,
    }


def label_table(names: Sequence[str]) -> list[dict[str, str]]:
    """What tracks.js needs to draw each subgenre's chip."""
    code = codes(names)
    return [
        {"name": name, "code": code[name], "colour": colour(name), "ink": ink(name)}
        for name in names
    ]

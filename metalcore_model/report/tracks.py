"""Tracks as the pages list them and save them in playlists."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from metalcore_model.report.colours import colour, ink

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


def page_data(
    tracks: Sequence[ShownTrack], codes: Mapping[str, str]
) -> dict[str, object]:
    """What tracks.js reads: the tracks, with each album stored once, and the chips."""
    albums: dict[tuple[str, str, str], int] = {}
    rows = []
    for track in tracks:
        entry = playlist_entry(track.path)
        cut = max(entry.rfind("/"), entry.rfind(os.sep)) + 1
        album = albums.setdefault((track.artist, track.album, entry[:cut]), len(albums))
        rows.append((album, track.title, entry[cut:]))
    chips = [(name, code, colour(name), ink(name)) for name, code in codes.items()]
    return {"albums": list(albums), "tracks": rows, "chips": chips}

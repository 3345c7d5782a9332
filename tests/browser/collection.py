"""A small library with awkward names, and a reader for its playlists."""

import os
import sys
from pathlib import Path
from urllib.parse import unquote_to_bytes

from tests import sounds

MARKUP = "</script><b>"
# Only Linux allows both in a file's name.
ODD_FILE = os.fsdecode(b"a\n#b\xff.flac") if sys.platform == "linux" else "a#b.flac"

# Sample, artist, genre. Pairs share a sample, so they share a cell and a guess.
TRACKS = [
    (0, MARKUP, "Death Metal"),
    (0, "Mgła", "Black Metal"),
    (1, "Tombless", "Death Metal"),
    (1, "Mötley", "Black Metal"),
    (2, "Slow", "Doom Metal"),
    (2, "Fast", "Death Metal"),
    (3, "Low", "Doom Metal"),
    (3, "High", "Black Metal"),
]


def fill(beet):
    beet.configure(bands=[])
    for number, (sample, artist, genre) in enumerate(TRACKS):
        awkward = artist == MARKUP
        beet.add(
            sounds.metal(sample, 20),
            ODD_FILE if awkward else f"{artist}.flac",
            artist=artist,
            album=f"Album {number}",
            title="Two\nlines" if awkward else f"Song {number}",
            genres=[genre],
        )


def save_playlist(page, within=None):
    """Click the visible button; return the playlist's files, as a player finds them."""
    with page.expect_download() as download:
        (within or page).get_by_role("button", name="Save as M3U").click()
    assert download.value.suggested_filename.endswith(".m3u")
    header, *lines = download.value.path().read_text("utf-8").splitlines()
    assert header == "#EXTM3U"
    assert all(line.startswith("#EXTINF:") for line in lines[::2])
    return [
        Path(os.fsdecode(unquote_to_bytes(line[7:])) if line[:7] == "file://" else line)
        for line in lines[1::2]
    ]

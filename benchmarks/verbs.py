"""The other verbs as whole commands, on a labelled library with a warm cache."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from benchmarks import large_library, tagging
from benchmarks.audio import write_tracks
from benchmarks.library import Library, temporary_library
from benchmarks.timing import Result, cpu_seconds

SIZES = (2000, 20_000)
COMMANDS = (
    "train",
    "evaluate --model shipped",
    "compare -m default",
    "agreement genres style",
    "features",
    "undo -W",
)
# One for each of the samples, whose features the bands take in turn.
GENRES = ("Death Metal", "Black Metal", "Heavy Metal", "Power Metal")


def run() -> Iterator[Result]:
    for size in SIZES:
        with temporary_library() as library:
            large_library.fill(library, size)
            label(library)
            library.beet("metalgenre", "-W")()
            listing = cpu_seconds(library.beet("ls"), 1)
            for words in COMMANDS:
                ours = cpu_seconds(library.beet("metalgenre", *words.split()), 1)
                yield Result(f"{words}, {size:,} tracks", ours, listing, "`beet ls`")
            peak = library.peak_megabytes("metalgenre", "train")
            yield Result(f"train, {size:,} tracks", peak, 1000, "the budget", 1, "MB")
    yield explaining()


def label(library: Library) -> None:
    with closing(sqlite3.connect(library.database)) as database, database:
        database.executemany(
            "UPDATE items SET genres = ?1, style = ?1 WHERE album_id / ?4 % ?2 = ?3",
            [
                (genre, len(GENRES), index, large_library.BAND_ALBUMS)
                for index, genre in enumerate(GENRES)
            ],
        )


def explaining() -> Result:
    with temporary_library() as library:
        tagging.fill(library, write_tracks(library.folder, ".mp3"), 1)
        tag = cpu_seconds(library.beet("metalgenre", "--force"))
        explain = cpu_seconds(library.beet("metalgenre", "explain", "album0"))
        return Result("explain, one 4.5-minute MP3", explain, tag, "tagging it")

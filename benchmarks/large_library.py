"""Commands and queries on a library whose tracks are all in the cache."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from mediafile import MediaFile

from benchmarks.library import Library, temporary_library
from benchmarks.timing import Result
from metalcore_model.analysis import FeatureCache, extract, stamp_of
from metalcore_model.features import SHIPPED_ENCODER
from tests import sounds

SIZES = (1000, 100_000)
ALBUM_TRACKS = 10
BAND_ALBUMS = 5
TEN_THOUSAND = "id:..10000"
# The bands take these in turn.
GENRES = ("Technical Death Metal/Grindcore", "Metal", "")
ONE_SAMPLER = """
UPDATE items SET album_id = 1, album = 'Sampler', comp = 1,
    albumartist = 'Various Artists', artist = 'Band ' || id;
DELETE FROM albums WHERE id > 1;
UPDATE albums SET album = 'Sampler', albumartist = 'Various Artists', comp = 1;
"""


def run() -> Iterator[Result]:
    yield from at_each_size(measure)
    yield many_artists()


def at_each_size(
    measure: Callable[[Library, int], Iterator[Result]],
) -> Iterator[Result]:
    for size in SIZES:
        with temporary_library() as library:
            fill(library, size)
            library.beet("metalgenre", "-W")()
            for result in measure(library, size):
                yield replace(result, name=f"{result.name}, {size:,} tracks")


def measure(library: Library, size: int) -> Iterator[Result]:
    def limit(ratio: float) -> float | None:
        """A small library shows little but the time to start."""
        return ratio if size == max(SIZES) else None

    seconds = library.seconds
    listing, status = seconds("ls"), seconds("metalgenre", "status")
    idle = seconds("metalgenre", "-W")
    yield Result("nothing to do", idle, listing, "`beet ls`", limit(1))
    yield Result("status", status, listing, "`beet ls`", limit(0.25))
    review = seconds("metalgenre", "review")
    yield Result("review, to its first question", review, status, "status", limit(1.5))

    library.beet("metalgenre", "set", "doom", "-yMW", "artist::^Band 1.?$")()
    yield Result("labels", seconds("metalgenre", "labels"), status, "status")
    # Both select those bands' tracks, since printing them is much of the cost.
    tracks, albums = (seconds("ls", f"{a}subgenre:doom") for a in ("", "album_"))
    yield Result("album_subgenre:doom", albums, tracks, "subgenre:doom", limit(2))

    # Each import finds a cold cache, as its songs are new.
    with_band = seconds("import", "-A", new_album(library, 0))
    plain = library.options(band_context=False, collection_context=False, bands=[])
    alone = seconds(*plain, "import", "-A", new_album(library, 1))
    yield Result("importing an album", with_band, alone, "sound and tags alone", 1.2)

    def pretending(**options: object) -> float:
        return seconds(*library.options(**options), "metalgenre", "-Wp", TEN_THOUSAND)

    one_genre = pretending(genres="replace")
    name = "--pretend with `genres: replace`, on up to 10,000"
    yield Result(name, one_genre, seconds("ls", TEN_THOUSAND), "listing them")
    for options in (
        {"genre_count": 3, "genre_parents": True},
        {"collection_context": False},
    ):
        ours = pretending(genres="replace", **options)
        yield Result(f"the same with {options}", ours, one_genre, "the defaults")


def many_artists() -> Result:
    def seconds(artists: int) -> float:
        with temporary_library() as library:
            fill(library, artists)
            with closing(sqlite3.connect(library.database)) as database:
                database.executescript(ONE_SAMPLER)
            return library.seconds("metalgenre", "-W")

    name = "an album of 5,000 artists"
    return Result(name, seconds(5000), seconds(1250), "one of 1,250", 4.5)


def new_album(library: Library, number: int) -> Path:
    """Ten one-minute songs by a band that the library has."""
    folder = library.folder / f"incoming{number}"
    for track in range(ALBUM_TRACKS):
        song = sounds.metal(track % 2, 60 + track + number / 2)
        tags = MediaFile(sounds.write(folder / f"{track}.mp3", song))
        tags.update({"artist": "Band 7", "album": "New", "title": f"Song {track}"})
        tags.save()
    return folder


def fill(library: Library, size: int) -> None:
    """Tiny files, with the samples' features and a little noise in the cache."""
    samples = [extract(str(path), [SHIPPED_ENCODER])[0] for path in sounds.SAMPLES]
    noise = np.random.default_rng(0)
    cache = FeatureCache(library.cache)
    tiny = sounds.write(library.folder / "tiny.mp3", sounds.metal(0, 0.1)).read_bytes()
    rows = []
    for number in range(size):
        album = number // ALBUM_TRACKS + 1
        band = album // BAND_ALBUMS
        path = library.music / str(album) / f"{number}.mp3"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(tiny)
        vector = np.asarray(samples[band % len(samples)])
        audio = os.urandom(16)
        cache.add_outcome(
            audio, SHIPPED_ENCODER.key, vector * noise.normal(1, 0.1, len(vector))
        )
        cache.add_path(bytes(path), stamp_of(str(path)), audio)
        if number % 500 == 0:
            cache.commit()
        names = f"Band {band}", f"Album {album}", path.stem, GENRES[band % len(GENRES)]
        rows.append((album, *names, bytes(path)))
    cache.close()
    with closing(sqlite3.connect(library.database)) as database, database:
        database.executemany(
            "INSERT INTO items (album_id, artist, album, title, genres, path, length) "
            "VALUES (?, ?, ?, ?, ?, ?, 240)",
            rows,
        )
        database.execute(
            "INSERT INTO albums (id, albumartist, album, genres) "
            "SELECT DISTINCT album_id, artist, album, genres FROM items"
        )

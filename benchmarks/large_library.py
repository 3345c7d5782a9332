"""Commands and queries on a library whose tracks are all in the cache."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from mediafile import MediaFile

from benchmarks.library import Library, temporary_library
from benchmarks.timing import Result, cpu_seconds
from metalcore_model import load_model
from metalcore_model.analysis import FeatureCache, extract, stamp_of
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.model import model_file
from tests import sounds

SIZES = (1000, 100_000)
ALBUM_TRACKS = 10
BAND_ALBUMS = 5
SAME_FIELDS = (
    "subgenre=doom metal",
    "subgenre_alternatives=sludge metal; stoner metal",
    "subgenre_confidence=0.5",
    "subgenre_source=other:doom metal",
)


def run() -> Iterator[Result]:
    for size in SIZES:
        with temporary_library() as library:
            fill(library, size)
            library.beet("metalgenre", "-W")()
            for result in measure(library, size):
                yield replace(result, name=f"{result.name}, {size:,} tracks")


def measure(library: Library, size: int) -> Iterator[Result]:
    def seconds(*words: object) -> float:
        with library.restored():
            return cpu_seconds(library.beet(*words), 1)

    listing = seconds("ls")
    limit = 0.25 if size == max(SIZES) else None
    yield Result(
        "nothing to do", seconds("metalgenre", "-W"), listing, "`beet ls`", limit
    )
    yield Result("status", seconds("metalgenre", "status"), listing, "`beet ls`", limit)

    band = "artist:=Band 7"
    modify = seconds("-P", "metalgenre", "modify", "-yMW", band, *SAME_FIELDS)
    for words in (("set", "doom"), ("unset",)):
        ours = seconds("metalgenre", *words, "-yMW", band)
        yield Result(f"{words[0]}, one band", ours, modify, "`beet modify -W`")
    yield Result(
        "taxonomy",
        seconds("metalgenre", "taxonomy"),
        seconds("version"),
        "`beet version`",
    )

    # Each import finds a cold cache, as its songs are new.
    with_band = seconds("import", "-A", new_album(library, 0))
    plain = library.folder / "plain.yaml"
    plain.write_text("metalgenre: {band_context: no, bands: []}")
    alone = seconds("-c", plain, "import", "-A", new_album(library, 1))
    yield Result("importing an album", with_band, alone, "no band evidence", 1.2)

    peak = library.peak_megabytes("metalgenre", "-W")
    yield Result(
        "memory", peak, library.peak_megabytes("stats"), "`beet stats`", unit="MB"
    )

    other = library.folder / "other.mgmodel"
    model_file.save(replace(load_model(), name="other"), other)
    ours = seconds("metalgenre", "-W", "--model", other)
    modify = seconds("-P", "metalgenre", "modify", "-yMW", *SAME_FIELDS)
    yield Result("a new model", ours, modify, "`beet modify -W`", 1)

    # All three select the same tracks, since printing them is much of the cost.
    flexible = seconds("-P", "metalgenre", "ls", "subgenre_source:death")
    for query in ("subgenre:death", "sounds_like:death"):
        yield Result(query, seconds("ls", query), flexible, "a flexible field", 1)
    flexible = seconds("ls", "-a", "album_subgenre_record:death")
    ours = seconds("ls", "-a", "subgenre:death")
    yield Result("-a subgenre:death", ours, flexible, "an album's flexible field")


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
        rows.append((album, f"Band {band}", f"Album {album}", path.stem, bytes(path)))
    cache.close()
    with closing(sqlite3.connect(library.database)) as database, database:
        database.executemany(
            "INSERT INTO items (album_id, artist, album, title, path, length) "
            "VALUES (?, ?, ?, ?, ?, 240)",
            rows,
        )
        database.execute(
            "INSERT INTO albums (id, albumartist, album) "
            "SELECT DISTINCT album_id, artist, album FROM items"
        )

"""A map of 50,000 tracks: from vectors to the page, and the whole command.

The tracks are made up: the samples' vectors, scattered by album and by track, and dummy
files that the cache has entries for. None is tagged yet, which is the slower case,
since the command then has to judge each one to colour it.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.timing import Result, cpu_seconds
from metalcore_model.analysis import Analyser, FeatureCache, stamp_of
from metalcore_model.arrays import Floats
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.learn import SelfOrganisingMap, default_shape
from metalcore_model.model import load_shipped
from metalcore_model.report import LibraryMap, ShownTrack, map_page
from tests.beet import Beet
from tests.sounds import SAMPLES

TRACKS = 50_000
ALBUM_TRACKS = 10
TARGET_SECONDS = 30
TARGET_MEGABYTES = 10


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        beet = Beet(Path(folder))
        tracks, vectors = _tracks(beet.music), _vectors()
        seconds = cpu_seconds(lambda: _page(tracks, vectors), repeats=1)
        yield Result("vectors to page, CPU", seconds, TARGET_SECONDS, "the target", 1)

        _fill_library(beet, tracks)
        _fill_cache(beet.folder / "metalgenre" / "cache.db", tracks, vectors)
        page = beet.folder / "map.html"
        seconds = cpu_seconds(lambda: beet("metalgenre", "map", "--html", page), 1)
        yield Result("map --html, CPU", seconds, TARGET_SECONDS, "the target", 1)
        megabytes = page.stat().st_size / 1e6
        yield Result("its page", megabytes, TARGET_MEGABYTES, "the target", 1, "MB")


def _tracks(music: Path) -> list[ShownTrack]:
    tracks = []
    for row in range(TRACKS):
        album, number = divmod(row, ALBUM_TRACKS)
        artist, name = f"Mörbid Artist {album // 4}", f"The Album Number {album}"
        title = f"A Song of Middling Length {row}"
        path = music / artist / name / f"{number + 1:02} {title}.flac"
        tracks.append(ShownTrack(artist, name, title, str(path)))
    return tracks


def _vectors() -> Floats:
    with Analyser(None, jobs=1) as analyser:
        analyses = analyser.analyse(map(str, SAMPLES), [SHIPPED_ENCODER])
        samples = np.array([analysis.features for analysis in analyses])
    generator = np.random.default_rng(0)
    blends = generator.dirichlet(np.ones(len(samples)), TRACKS // ALBUM_TRACKS)
    albums = generator.normal(blends @ samples, samples.std(axis=0) / 2)
    tracks = generator.normal(albums.repeat(ALBUM_TRACKS, 0), samples.std(axis=0) / 4)
    return tracks.astype(np.float32)


def _page(tracks: Sequence[ShownTrack], vectors: Floats) -> str:
    scores = load_shipped().predict(vectors)
    labels = [scores.labels[best] for best in scores.subgenres.argmax(axis=1)]
    som = SelfOrganisingMap(*default_shape(len(tracks))).fit(vectors)
    return map_page(LibraryMap(som, tracks, labels, "sound", "subgenre"))


def _fill_library(beet: Beet, tracks: Sequence[ShownTrack]) -> None:
    """By SQL, because adding this many through beets takes minutes."""
    with beet.library() as lib, lib.transaction() as tx:
        for row, track in enumerate(tracks):
            album = row // ALBUM_TRACKS + 1
            tx.mutate(
                "INSERT OR IGNORE INTO albums (id, albumartist, album) VALUES (?,?,?)",
                (album, track.artist, track.album),
            )
            tx.mutate(
                "INSERT INTO items (album_id, artist, album, title, path, length) "
                "VALUES (?, ?, ?, ?, ?, 300)",
                (
                    album,
                    track.artist,
                    track.album,
                    track.title,
                    os.fsencode(track.path),
                ),
            )


def _fill_cache(path: Path, tracks: Sequence[ShownTrack], vectors: Floats) -> None:
    cache = FeatureCache(path)
    for row, (track, vector) in enumerate(zip(tracks, vectors, strict=True)):
        file, fingerprint = Path(track.path), row.to_bytes(16, "big")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"\0")
        cache.add_path(os.fsencode(file), stamp_of(str(file)), fingerprint)
        cache.add_outcome(fingerprint, SHIPPED_ENCODER.key, vector)
        if row % 500 == 0:
            cache.commit()
    cache.close()

"""`compare --preset thesis` on 210 cached tracks, and folds for a huge library."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from beets.library import Item

from benchmarks.timing import Result, cpu_seconds, wall_seconds
from metalcore_model import features
from metalcore_model.analysis import FeatureCache, stamp_of
from metalcore_model.evaluation import artist_folds
from metalcore_model.model import load_shipped
from tests.beet import Beet

# The thesis's data set: 7 subgenres of 30 artists, with one track each.
CLASSES, TRACKS = 7, 210
BUDGET_SECONDS = 30


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        beet = _cached_library(Path(folder))
        command = partial(beet, "metalgenre", "compare", "--preset", "thesis", "-j")
        # The least of two runs, because the first ever also compiles the loops.
        two, one = (wall_seconds(partial(command, jobs), 2) for jobs in (2, 1))
    name = f"the thesis preset on {TRACKS} cached tracks, two jobs"
    yield Result(name, two, BUDGET_SECONDS, "the budget", limit=1)
    yield Result(name, two, one, "one job")

    large, small = (cpu_seconds(_folding(tracks)) for tracks in (200_000, 20_000))
    yield Result("folds for 200,000 tracks", large, small, "20,000")


def _cached_library(folder: Path) -> Beet:
    """Dummy files, with made-up features in the cache. The classes overlap widely."""
    beet, random = Beet(folder), np.random.default_rng(0)
    labels = load_shipped().labels[:CLASSES]
    sets = features.resolve(f"{features.DEFAULT_FEATURES}+tsatsishvili")
    centres = [0.35 * random.standard_normal((CLASSES, len(s.columns))) for s in sets]
    cache = FeatureCache(folder / "metalgenre" / "cache.db")
    with closing(cache), beet.library() as lib:
        for track in range(TRACKS):
            file, label = beet.music / f"{track}.flac", track % CLASSES
            file.write_text("never decoded")
            path = os.fsencode(file)
            lib.add(Item(path=path, artist=f"Band {track}", genres=[labels[label]]))
            for each, centre in zip(sets, centres, strict=True):
                cache.add_outcome(path, each.key, random.normal(centre[label]))
            cache.add_path(path, stamp_of(str(file)), fingerprint=path)
    return beet


def _folding(tracks: int) -> Callable[[], object]:
    artists = np.random.default_rng(0).integers(tracks // 20, size=tracks)
    return partial(artist_folds, (artists % 20).astype(str), artists.astype(str))

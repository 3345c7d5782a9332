"""Training on 20,000 tracks against 2,000, and the command's memory on 100,000."""

from __future__ import annotations

import sqlite3
import tracemalloc
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.large_library import fill
from benchmarks.library import Library, temporary_library
from benchmarks.relabelling import SAME_FIELDS
from benchmarks.timing import Result, cpu_seconds
from metalcore_model.evaluation import Examples
from metalcore_model.experiments import hold_contest
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.learn import Recipe, train
from metalcore_model.model import load_shipped
from metalcore_model.vocabulary import Taxonomy

SMALL, LARGE = 2_000, 20_000
WHOLE_LIBRARY, BUDGET_MEGABYTES = 100_000, 800
TRACKS_PER_ARTIST = 20
# "About ten times", with room for the few more iterations that more evidence takes.
LIMIT = 13.0


def run() -> Iterator[Result]:
    small, large = (partial(_train, _made_up(tracks)) for tracks in (SMALL, LARGE))
    name, reference = f"train on {LARGE:,} tracks", f"{SMALL:,} tracks"
    with threadpool_limits(1):
        yield Result(name, cpu_seconds(large), cpu_seconds(small), reference, LIMIT)
        peaks = _peak_megabytes(large), _peak_megabytes(small)
    yield Result(f"{name}, memory", *peaks, reference, LIMIT, unit="MB")

    with temporary_library() as library:
        fill_with_labels(library, WHOLE_LIBRARY)
        peak = library.peak_megabytes("metalgenre", "train")
    name = f"`train` on {WHOLE_LIBRARY:,} tracks, memory"
    yield Result(name, peak, BUDGET_MEGABYTES, "the budget", 1, unit="MB")


def fill_with_labels(library: Library, size: int) -> None:
    """A tagged library. A tenth is other music, and a quarter has two subgenres."""
    fill(library, size)
    labels = [*load_shipped().labels[:13], "djent", "jazz", "pop"]
    labels += ["black/death metal", "doom/death metal", "speed/thrash metal"] * 2
    with closing(sqlite3.connect(library.database)) as database, database:
        database.executemany(
            "UPDATE items SET genres = ? WHERE album_id % ? = ?",
            [(label, len(labels), index) for index, label in enumerate(labels)],
        )
        database.executemany(
            "INSERT INTO item_attributes (entity_id, key, value)"
            " SELECT id, ?, ? FROM items",
            [field.split("=") for field in SAME_FIELDS],
        )


def _train(examples: Examples) -> None:
    taxonomy = Taxonomy.load()
    hold_contest(
        train(examples, Recipe(), taxonomy), Recipe(), [load_shipped()], taxonomy
    )


def _peak_megabytes(work: partial[None]) -> float:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def _made_up(tracks: int) -> Examples:
    """Overlapping classes, a few of them new, and a quarter of other music."""
    random = np.random.default_rng(0)
    labels = np.array([*load_shipped().labels, "djent", "blackgaze", ""])
    artists, width = tracks // TRACKS_PER_ARTIST, len(SHIPPED_ENCODER.columns)
    label_of = np.arange(artists) % (len(labels) * 4 // 3)
    label_of = label_of.clip(max=len(labels) - 1)
    sounds = 0.3 * random.standard_normal((len(labels), width))[label_of]
    sounds += random.standard_normal((artists, width))
    artist_of = np.arange(tracks) // TRACKS_PER_ARTIST
    features = sounds[artist_of] + 0.5 * random.standard_normal((tracks, width))
    subgenres = labels[label_of][artist_of]
    return Examples(
        features.astype(np.float32),
        (SHIPPED_ENCODER,),
        subgenres,
        [frozenset()] * tracks,
        subgenres != "",
        artist_of.astype(str),
    )

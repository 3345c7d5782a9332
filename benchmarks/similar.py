"""`similar`: its cost on a large library, and its results beside bliss-audio's.

The second part needs the corpus in CORPUS, and in BLISS_PYTHON the interpreter of an
environment that has bliss-audio. Its seeds are the metal clips, and every artist
weighs the same. Nothing is fitted on the labels, but the encoder has heard the audio,
and the distance's constants were chosen on these clips.
"""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.large_library import SIZES, fill
from benchmarks.library import temporary_library
from benchmarks.timing import Result, cpu_seconds
from metalcore_model.analysis import Analyser
from metalcore_model.arrays import Floats
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.verdicts import sound_points
from rebuild.corpus import Clip, read_clips

NEAREST = 5


def run() -> Iterator[Result]:
    corpus, python = os.environ.get("CORPUS"), os.environ.get("BLISS_PYTHON")
    if corpus and python:
        yield from quality(read_clips(Path(corpus)), python)
    for size in SIZES:
        yield from cost(size)


def cost(size: int) -> Iterator[Result]:
    commands = {
        "similar": ("metalgenre", "similar", "id:7"),
        "similar -a": ("metalgenre", "similar", "-a", "id:7"),
        "ls similar:": ("ls", "similar:id:7"),
    }
    with temporary_library() as library:
        fill(library, size)
        listing = cpu_seconds(library.beet("ls"), 1)
        limit = 0.25 if size == max(SIZES) else None
        for name, words in commands.items():
            ours = cpu_seconds(library.beet(*words), 2)
            yield Result(f"{name}, {size:,} tracks", ours, listing, "`beet ls`", limit)


def quality(clips: Sequence[Clip], python: str) -> Iterator[Result]:
    """bliss-audio's share beside ours, so that here too a low ratio is good."""
    paths = [str(clip.path) for clip in clips]
    with Analyser(None, os.cpu_count() or 1) as analyser:
        ours = np.array(
            [each.features for each in analyser.analyse(paths, [SHIPPED_ENCODER])]
        )
    script = Path(__file__).with_name("_bliss.py")
    output = subprocess.check_output(
        [python, script], input="\n".join(paths), text=True
    )
    theirs = np.array([json.loads(line) for line in output.splitlines()])

    metal = [row for row, clip in enumerate(clips) if clip.is_metal]
    for pool, rows in {"metal": metal, "all": list(range(len(clips)))}.items():
        chosen, points = [clips[row] for row in rows], sound_points(ours[rows])
        our_shares = shares(chosen, -points @ points.T)
        for metric, limit in {"euclidean": 0.5, "seuclidean": None}.items():
            distances = cdist(theirs[rows], theirs[rows], metric)
            for test, share in shares(chosen, distances).items():
                name = f"{test}, among {len(rows)} clips ({pool}), bliss {metric}"
                yield Result(name, share, our_shares[test], "`similar`", limit, "%")


def shares(clips: Sequence[Clip], distances: Floats) -> dict[str, float]:
    """How good the nearest five are, in percent, by `distances` [clips, clips]."""
    artists = np.array([clip.artist for clip in clips])
    labels = np.array([clip.label for clip in clips])
    same_band = artists[:, None] == artists
    weights = np.array([clip.is_metal for clip in clips]) / same_band.sum(axis=1)

    others = np.where(np.eye(len(clips)), np.inf, distances)
    nearest = others.argsort(axis=1)[:, :NEAREST]
    finds_band = (artists[nearest] == artists[:, None]).any(axis=1)
    nearest = np.where(same_band, np.inf, distances).argsort(axis=1)[:, :NEAREST]
    alike = (labels[nearest] == labels[:, None]).mean(axis=1)
    has_mate = same_band.sum(axis=1) > 1
    return {
        "another clip of the band": 100
        * np.average(finds_band, None, weights * has_mate),
        "other bands of the subgenre": 100 * np.average(alike, None, weights),
    }

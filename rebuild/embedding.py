"""Running the encoder over the clips and the made-up sounds, once."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track

from metalcore_model.arrays import Floats, Ints, Strings
from metalcore_model.atomic_files import replacing
from metalcore_model.audio import MIN_SOUND_SECONDS, AudioFile, without_silence
from metalcore_model.errors import AudioError
from metalcore_model.features import EXCERPT_SECONDS, RATE, SHIPPED_ENCODER
from rebuild import effects, made_up
from rebuild.corpus import UNLABELLED, Clip

CACHE = Path(__file__).parents[1] / "build" / "rebuild"

# The views of a clip.
WHOLE = "whole"  # as `tag` hears it
WINDOW = "window"  # each 30 s of it
VARIED = "varied"
ROUGH = "rough"
SHIFTED = "shifted"  # only ever tested on
MADE_UP = "made up"

WINDOW_SECONDS = 30
# No longer than the non-metal clips, so that length says nothing about the label.
_COPY_SECONDS = 14

# For each vector: the position of the job that gave it, its view, and itself.
Embedded = tuple[Ints, Strings, Floats]
_Vectors = list[tuple[str, Floats]]


def embed_clips(clips: Sequence[Clip]) -> Embedded:
    return _embed("clips", _clip_views, [(clip,) for clip in clips])


def embed_made_up(sounds: Sequence[tuple[str, int]]) -> Embedded:
    """`sounds` are pairs of kind and seed."""
    return _embed("made-up sounds", _made_up_views, sounds, made_up)


def embed_lengths(clips: Sequence[Clip], counts: Sequence[int]) -> Embedded:
    """Each clip as `tag` would hear it in so many excerpts."""
    return _embed("long clips", _length_views, [(clip, *counts) for clip in clips])


def _clip_views(clip: Clip) -> _Vectors:
    try:
        with AudioFile(clip.path) as audio:
            whole = SHIPPED_ENCODER.extract(audio)
            sound = audio.read(0, audio.duration, RATE)
    except AudioError as error:
        raise AudioError(f"{clip.path}: {error}") from error
    size = WINDOW_SECONDS * RATE
    starts = range(0, max(len(sound) - size, 0) + 1, size)
    views = [(WINDOW, sound[start : start + size]) for start in starts]
    if clip.label != UNLABELLED:
        rng = np.random.default_rng([*clip.path.name.encode()])
        for view, effect, copies, seconds in (
            (VARIED, effects.vary, 6 if clip.is_metal else 2, _COPY_SECONDS),
            (ROUGH, effects.roughen, 2 if clip.is_metal else 1, _COPY_SECONDS),
            (SHIFTED, effects.shift, 2 if clip.is_metal else 1, WINDOW_SECONDS),
        ):
            size = seconds * RATE
            for start in rng.integers(max(len(sound) - size, 1), size=copies):
                views.append((view, effect(sound[start : start + size], rng)))
    return [(WHOLE, whole), *_describe(views)]


def _made_up_views(kind: str, seed: int) -> _Vectors:
    return _describe([(MADE_UP, made_up.make(kind, seed))])


def _length_views(clip: Clip, *counts: int) -> _Vectors:
    """Give the view "N" for N excerpts from across the clip, and "N shifted" too."""
    with AudioFile(clip.path) as audio:
        sound = audio.read(0, audio.duration, RATE)
    shifted = effects.shift(sound, np.random.default_rng([*clip.path.name.encode()]))
    return [
        (f"{count}{stress}", SHIPPED_ENCODER.describe(_excerpts(each, count)))
        for stress, each in (("", sound), (f" {SHIFTED}", shifted))
        for count in counts
    ]


def _excerpts(sound: Floats, count: int) -> list[Floats]:
    half = round(EXCERPT_SECONDS * RATE / 2)
    middles = ((np.arange(count) + 0.5) * len(sound) / count).astype(int)
    return [sound[max(middle - half, 0) : middle + half] for middle in middles]


def _describe(views: Sequence[tuple[str, Floats]]) -> _Vectors:
    """Leaves out what is too nearly silent to reach a model."""
    sounding = [(view, without_silence([sound], RATE)[0]) for view, sound in views]
    return [
        (view, SHIPPED_ENCODER.describe([sound]))
        for view, sound in sounding
        if len(sound) >= MIN_SOUND_SECONDS * RATE
    ]


def _embed(
    what: str,
    embed: Callable[..., _Vectors],
    jobs: Sequence[tuple[Any, ...]],
    *makers: ModuleType,
) -> Embedded:
    path = CACHE / f"{_fingerprint(jobs, makers)}.npz"
    if not path.exists():
        results = Parallel(-1, return_as="generator")(delayed(embed)(*j) for j in jobs)
        shown = track(results, what, len(jobs), console=Console(stderr=True))
        rows = [(job, *row) for job, vectors in enumerate(shown) for row in vectors]
        CACHE.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, *map(np.array, zip(*rows, strict=True)))
    with np.load(path) as stored:
        job, view, features = stored.values()
    return job, view, features


def _fingerprint(jobs: Sequence[tuple[Any, ...]], makers: Sequence[ModuleType]) -> str:
    """Changes with the jobs, their files, the encoder and the code that makes sound."""
    spacing = SHIPPED_ENCODER.description.seconds_per_excerpt
    digest = hashlib.sha256(f"{SHIPPED_ENCODER.key} {spacing}".encode())
    for module in (effects, *makers, sys.modules[__name__]):
        digest.update(Path(str(module.__file__)).read_bytes())
    for part in (part for job in jobs for part in job):
        if isinstance(part, Clip):
            part = (part.path.name, part.seconds, part.label)
        digest.update(repr(part).encode())
    return digest.hexdigest()[:16]

"""The audio that the encoder learns from: the corpus, or any folder of music."""

import logging
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from metalcore_model.arrays import Floats
from metalcore_model.audio import AudioFile, require_sound, without_silence
from metalcore_model.errors import AudioError, MetalgenreError
from metalcore_model.features.papers.passage import centred_start
from metalcore_model.vocabulary import NOT_METAL
from rebuild.corpus import read_clips

# The corpus's own rate and greatest length.
RATE = 24_000
CLIP_SECONDS = 160.0

NOT_METAL_WEIGHT = 0.45
SUFFIXES = {
    ".aac", ".aif", ".aiff", ".ape", ".dsf", ".flac", ".m4a", ".mp3",
    ".mpc", ".oga", ".ogg", ".opus", ".wav", ".wma", ".wv",
}  # fmt: skip

log = logging.getLogger(__name__)


class Recording(NamedTuple):
    samples: Floats
    odds: float
    """How often to draw from it, relative to the others."""


def read_music(folder: Path, most: int) -> list[Recording]:
    """The middles of at most `most` tracks, leaving out those that cannot be used."""
    tracks = list(_weighted_tracks(folder).items())
    if len(tracks) > most:
        log.info("using %d of %d tracks", most, len(tracks))
        tracks = random.Random(0).sample(tracks, most)
    with ThreadPoolExecutor() as pool:
        clips = pool.map(_read_middle, (path for path, _ in tracks))
        # A long clip has more to teach than a short one, but not in proportion.
        music = [
            Recording(clip, weight * len(clip) ** 0.75)
            for clip, (_, weight) in zip(clips, tracks, strict=True)
            if clip is not None
        ]
    if not music:
        raise MetalgenreError(f"{folder}: no usable music in it")
    return music


def _weighted_tracks(folder: Path) -> dict[Path, float]:
    if not folder.is_dir():
        raise MetalgenreError(f"{folder}: not a folder")
    if (folder / "clips.csv").exists():
        return {
            clip.path: NOT_METAL_WEIGHT if clip.label == NOT_METAL else 1.0
            for clip in read_clips(folder)
        }
    paths = sorted(folder.rglob("*"))
    return {path: 1.0 for path in paths if path.suffix.lower() in SUFFIXES}


def _read_middle(path: Path) -> Floats | None:
    try:
        with AudioFile(path) as audio:
            start = centred_start(audio.duration, CLIP_SECONDS)
            [clip] = without_silence([audio.read(start, CLIP_SECONDS, RATE)], RATE)
        require_sound(len(clip) / RATE)
    except AudioError as error:
        log.warning("left out %r: %s", str(path), error)
        return None
    return clip

"""Features from a neural network that reads mel spectrograms."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from metalcore_model.arrays import Floats, Ints
from metalcore_model.audio import sounding_excerpts
from metalcore_model.errors import ModelError, TooLittleSoundError
from metalcore_model.features.feature_sets import FeatureSet

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

    from metalcore_model.audio import AudioFile

# The mel spectrogram is the one that Essentia computes for MusiCNN.
RATE = 16_000
FRAME = 512
HOP = 256
MEL_BANDS = 96

# Slaney's scale is linear up to 1 kHz, which is 15 mel, and logarithmic above.
_KNEE_HZ = 1000.0
_KNEE_MEL = 15.0
_LOG_STEP = np.log(6.4) / 27

_WINDOW = np.hanning(FRAME).astype(np.float32) * FRAME  # undoes the normalising

EXCERPT_SECONDS = 576 * HOP / RATE  # 9.216: three of the shipped encoder's patches

_Patches = tuple[Floats, Floats]

_MIN_EXCERPTS = 3
_BATCH_FRAMES = 2048  # bounds the network's working memory
_NEGLIGIBLE_FRAMES = 16
_MIN_PROBABILITY = 1e-7


@dataclass(frozen=True, kw_only=True)
class Description:
    """All that differs between one ONNX encoder and another.

    The network takes rows of mel frames, [rows, frames, 96], and gives an embedding
    and style scores for each patch of each row. With one patch to a row, its outputs
    need no patch axis.
    """

    name: str
    version: str
    """Must change with the file, and with anything below except the last two."""
    file: Path
    mel_input: str
    embedding_output: str
    styles_output: str
    width: int
    styles: tuple[str, ...]
    patch_frames: int
    patch_hop: int
    """Frames from a row's last patch to the next row's first."""
    patches_per_row: int = 1
    log_gain: float | None = None
    """If set, the network takes log10(1 + log_gain * power) instead of power."""
    sigmoid_styles: bool = False
    """Whether the style scores are probabilities, to be turned back into logits."""
    style_groups: tuple[tuple[int, ...], ...] | None = None
    """If set, each of `styles` is the highest of these scores of the network."""
    seconds: float = 60
    """The most to analyse of one track, in whole excerpts of 9.216 s."""
    seconds_per_excerpt: float = 0
    """If set, a track gets an excerpt for each so many seconds, and at least three.

    The vector estimates the same mean either way, so its version stays the same.
    """


class Encoder(FeatureSet):
    """A track's mean embedding, followed by its mean style logits."""

    def __init__(self, description: Description) -> None:
        self.description = description
        self.excerpts = max(1, int(description.seconds / EXCERPT_SECONDS))
        self.name = description.name
        self.key = f"{self.name}-{description.version}-{self.excerpts}x9s"
        self.styles = description.styles
        self.columns = (
            *(f"{self.name}_{index}" for index in range(description.width)),
            *(f"{self.name}_{style.replace(' ', '_')}" for style in self.styles),
        )

    def extract(self, audio: AudioFile) -> Floats:
        """Describe a track by excerpts from across it."""
        count = self.excerpts
        if spacing := self.description.seconds_per_excerpt:
            count = min(count, max(_MIN_EXCERPTS, round(audio.duration / spacing)))
        return self.describe(
            sounding_excerpts(audio, count=count, seconds=EXCERPT_SECONDS, rate=RATE)
        )

    def describe(self, excerpts: Sequence[Floats]) -> Floats:
        """The vector of some 16 kHz mono excerpts, every instant weighing the same."""
        return _mean([self.patches(excerpt) for excerpt in excerpts])

    def patches(self, excerpt: Floats) -> _Patches:
        """Each patch's vector, [patches, columns], and the frames it stands for.

        Rows have one length whatever the excerpt's, because the network hears a
        row's edges. The last row reaches back for context, and patches that cover
        the same frames share their weight.
        """
        mel = mel_power(excerpt)
        if len(mel) < self.description.patch_frames:
            return np.empty((0, len(self.columns)), np.float32), np.empty(0)
        if self.description.log_gain is not None:
            mel = np.log10(1 + self.description.log_gain * mel)
        rows = self._rows(len(mel))
        batches = np.array_split(rows, -(-rows.size // _BATCH_FRAMES))
        vectors = np.concatenate([self._run(mel[batch]) for batch in batches])
        patches = rows.reshape(-1, self.description.patch_frames)
        return vectors, (1 / np.bincount(rows.ravel())[patches]).sum(axis=1)

    def _rows(self, frames: int) -> Ints:
        """The frame numbers in each row, [rows, frames of a row]."""
        patch = self.description.patch_frames
        length = patch * min(self.description.patches_per_row, frames // patch)
        last = frames - length
        starts = list(range(0, last + 1, length - patch + self.description.patch_hop))
        if last - starts[-1] > _NEGLIGIBLE_FRAMES:
            starts.append(last)
        return np.add.outer(starts, np.arange(length))

    def _run(self, rows: Floats) -> Floats:
        about = self.description
        embedding, styles = session(about.file).run(
            [about.embedding_output, about.styles_output], {about.mel_input: rows}
        )
        if about.sigmoid_styles:
            styles = styles.clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY)
            styles = np.log(styles / (1 - styles))
        if about.style_groups:
            best = [styles[..., list(group)].max(-1) for group in about.style_groups]
            styles = np.stack(best, axis=-1)
        vectors = np.concatenate([embedding, styles], axis=-1)
        return vectors.reshape(-1, len(self.columns))


def _mean(parts: Sequence[_Patches]) -> Floats:
    if not any(len(weights) for _, weights in parts):
        raise TooLittleSoundError("too short for the encoder")
    vectors, weights = map(np.concatenate, zip(*parts, strict=True))
    return np.average(vectors, axis=0, weights=weights).astype(np.float32)


def mel_power(samples: Floats) -> Floats:
    """Mel power [frames, 96] of 16 kHz mono samples; frame i is centred on 256 i."""
    padded = np.pad(samples.astype(np.float32, copy=False), FRAME // 2)
    frames = sliding_window_view(padded, FRAME)[: len(samples) : HOP]
    # Only a normalised transform stays in single precision, at four times the speed.
    spectrum = np.fft.rfft(frames * _WINDOW, norm="forward")
    return (spectrum.real**2 + spectrum.imag**2) @ mel_filters(RATE, FRAME, MEL_BANDS).T


@cache
def mel_filters(rate: int, fft_size: int, bands: int) -> Floats:
    """Triangles of equal area on Slaney's scale, up to rate / 2: [bands, bins]."""
    top = _KNEE_MEL + np.log(rate / 2 / _KNEE_HZ) / _LOG_STEP
    mels = np.linspace(0, top, bands + 2)[:, None]
    edges = _KNEE_HZ * np.where(
        mels < _KNEE_MEL, mels / _KNEE_MEL, np.exp((mels - _KNEE_MEL) * _LOG_STEP)
    )
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(fft_size, 1 / rate)
    rising, falling = (hertz - low) / (centre - low), (high - hertz) / (high - centre)
    triangles = np.minimum(rising, falling).clip(min=0)
    return (triangles * 2 / (high - low)).astype(np.float32)


@cache
def session(file: Path) -> InferenceSession:
    """Load a network once per process, on one thread: tracks run in parallel."""
    # onnxruntime would otherwise report usage to Microsoft; we promise to be offline.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(
            file.read_bytes(), options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # onnxruntime's errors have no common base
        raise ModelError(f"cannot load the encoder {file}: {error}") from error


SHIPPED_ENCODER = Encoder(
    Description(
        name="embedding",
        version="1",
        file=Path(__file__).parents[1] / "data" / "encoder.onnx",
        mel_input="mel",
        embedding_output="embedding",
        styles_output="styles",
        width=256,
        styles=(
            "black metal", "death metal", "deathcore", "doom metal", "folk metal",
            "glam metal", "grindcore", "hard rock", "hardcore", "industrial metal",
            "melodic death metal", "metalcore", "nu metal", "power metal",
            "progressive metal", "punk", "screamo", "stoner rock", "symphonic metal",
            "thrash metal",
        ),
        patch_frames=192,
        patch_hop=192,
        patches_per_row=3,
        seconds_per_excerpt=110,
    )
)  # fmt: skip

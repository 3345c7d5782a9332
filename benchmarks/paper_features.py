"""The thesis's 200 features beside librosa's calls for those that it offers."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import librosa
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import Result, cpu_seconds
from metalcore_model.arrays import Floats
from metalcore_model.audio import AudioFile
from metalcore_model.features.papers import tsatsishvili as thesis
from tests import sounds

TRACK_SECONDS = 150
REPEATS = 7
FRAMING: dict[str, Any] = {
    "n_fft": 1024,
    "win_length": thesis.FRAME,
    "hop_length": thesis.HOP,
    "window": "hamming",
}


def run() -> Iterator[Result]:
    stereo = np.stack([sounds.metal(index, TRACK_SECONDS) for index in (0, 1)])
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for suffix in (".mp3", ".flac"):
            track = sounds.write(Path(folder, "track" + suffix), stereo)
            ours = cpu_seconds(partial(_ours, track), REPEATS)
            name = f"200 features of a minute of {suffix}, decoding included"
            plain = cpu_seconds(partial(_librosa, track, share_stft=False), REPEATS)
            yield Result(name, ours, plain, "plain librosa calls")
            shared = cpu_seconds(partial(_librosa, track, share_stft=True), REPEATS)
            yield Result(name, ours, shared, "librosa sharing one STFT", limit=1.0)


def _ours(track: Path) -> Floats:
    with AudioFile(track) as audio:
        return thesis.FEATURES.extract(audio)


def _librosa(track: Path, *, share_stft: bool) -> list[Floats]:
    """Frame series only: no brightness, roughness, regularity or statistics."""
    y, sr = librosa.load(
        track, sr=thesis.RATE, offset=TRACK_SECONDS / 2, duration=thesis.SECONDS
    )
    magnitude = power = {"y": y, "sr": sr, **FRAMING}
    if share_stft:
        spectrum = np.abs(librosa.stft(y, **FRAMING))
        magnitude, power = {"S": spectrum, "sr": sr}, {"S": spectrum**2, "sr": sr}
    feature = librosa.feature
    mel = librosa.power_to_db(feature.melspectrogram(**power, n_mels=thesis.MEL_BANDS))
    return [
        feature.spectral_rolloff(**magnitude),
        feature.spectral_centroid(**magnitude),
        feature.chroma_stft(**power, tuning=0),
        np.diff(feature.mfcc(S=mel, n_mfcc=thesis.MFCCS + 1)),
        librosa.autocorrelate(librosa.onset.onset_strength(S=mel)),
        feature.rms(y=y, frame_length=thesis.RMS_FRAME, hop_length=thesis.RMS_HOP),
        feature.zero_crossing_rate(y, frame_length=thesis.FRAME, hop_length=thesis.HOP),
    ]

"""The 200 features of Tsatsishvili (2011), section 4.3."""

import librosa
import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.audio import AudioFile
from metalcore_model.features.feature_sets import FeatureSet
from metalcore_model.features.papers.passage import read_passage
from metalcore_model.features.papers.spectrum import (
    Partials,
    Spectrum,
    decibels,
    frames,
    ratio,
    rms,
)

RATE = 32_000
SECONDS = 60.0
FRAME = 800  # 25 ms
HOP = FRAME // 2
RMS_FRAME = 1600  # 50 ms
RMS_HOP = RMS_FRAME // 2

BRIGHTNESS_CUTOFF = 1500.0
# Music's roughness is a few of these; Weka's trees see no difference under 1e-5.
ROUGHNESS_UNIT = 1e-6
MEL_BANDS = 40
MFCCS = 13
PITCH_CLASSES = ("c", "cs", "d", "ds", "e", "f", "fs", "g", "gs", "a", "as", "b")
SLOWEST_BPM, FASTEST_BPM = 40, 200

MFCC_SERIES = tuple(f"dmfcc{number}" for number in range(1, MFCCS + 1))
CHROMA_SERIES = tuple(f"chroma_{pitch}" for pitch in PITCH_CLASSES)
# In Table 4's order.
SERIES = (
    *("rolloff", "brightness", "roughness", *MFCC_SERIES, "flux"),
    *("regularity", "centroid", "rms", *CHROMA_SERIES, "zerocross"),
)
STATISTICS = ("mean", "sd", "slope", "period_freq", "period_amp", "period_entropy")

# Below this, a correlation is the rounding error of single precision.
_LEAST_CORRELATION = 1e-6


class Tsatsishvili(FeatureSet):
    """33 series of frame values times six statistics, low energy and pulse clarity."""

    name = "tsatsishvili"
    key = "tsatsishvili-2"
    columns = (
        *(f"{series}_{statistic}" for series in SERIES for statistic in STATISTICS),
        "low_energy",
        "pulse_clarity",
    )

    def extract(self, audio: AudioFile) -> Floats:
        start = audio.duration / 2 if audio.duration >= 2 * SECONDS else 0.0
        return describe(read_passage(audio, start, SECONDS, RATE))


FEATURES = Tsatsishvili()


def describe(samples: Floats) -> Floats:
    """The 200 values for some seconds of 32 kHz mono samples."""
    series = frame_series(samples)
    summaries = [
        summarise(series[name], RATE / (RMS_HOP if name == "rms" else HOP))
        for name in SERIES
    ]
    low_energy = np.mean(series["rms"] < series["rms"].mean())
    overall = [low_energy, pulse_clarity(series["onsets"])]
    return np.concatenate([*summaries, overall], axis=None).astype(np.float32)


def frame_series(samples: Floats) -> dict[str, Floats]:
    """Each of SERIES, and the curve of "onsets" behind pulse clarity."""
    spectrum = Spectrum.of(samples, RATE, np.hamming(FRAME), HOP)
    partials = Partials(spectrum)
    power = np.square(spectrum.magnitudes)
    power[0] = 0  # an offset has no pitch, yet librosa's chroma would give it one
    mel = decibels(librosa.feature.melspectrogram(S=power, sr=RATE, n_mels=MEL_BANDS))
    # Coefficient 0 is the level, which RMS already gives.
    delta_mfccs = librosa.feature.mfcc(S=np.diff(mel), n_mfcc=MFCCS + 1)[1:]
    chroma = librosa.feature.chroma_stft(S=power, sr=RATE, tuning=0, norm=1)
    # librosa's rate of crossings takes many times as long.
    crossings = frames(np.diff(samples < 0), FRAME - 1, HOP).sum(axis=0)
    return {
        "rolloff": spectrum.rolloff(),
        "brightness": spectrum.brightness(BRIGHTNESS_CUTOFF),
        "roughness": partials.roughness() / ROUGHNESS_UNIT,
        **dict(zip(MFCC_SERIES, delta_mfccs, strict=True)),
        "flux": spectrum.flux(),
        "regularity": partials.irregularity(),
        "centroid": spectrum.centroid(),
        "rms": rms(samples, RMS_FRAME, RMS_HOP),
        **dict(zip(CHROMA_SERIES, chroma, strict=True)),
        "zerocross": crossings * (RATE / FRAME),
        "onsets": librosa.onset.onset_strength(S=mel, center=False)[1:],
    }


def pulse_clarity(onsets: Floats) -> float:
    """The onset curve's best correlation with itself, one beat later."""
    frames_a_minute = 60 * RATE // HOP
    beats = slice(frames_a_minute // FASTEST_BPM, frames_a_minute // SLOWEST_BPM + 1)
    return float(autocorrelation(onsets)[beats].max(initial=0))


def autocorrelation(series: Floats) -> Floats:
    """Correlate a series with itself, about its mean, at lags from 0 frames on.

    It is 1 at lag 0, except that a constant series gives 0 throughout.
    """
    centred = series - series.mean(dtype=np.float64)
    unit = ratio(centred, np.sqrt(centred @ centred))
    return librosa.autocorrelate(unit.astype(np.float32))


def summarise(series: Floats, frame_rate: float) -> tuple[float, ...]:
    """Give the STATISTICS of a series that has so many frames a second."""
    series = series.astype(np.float64)
    time = (np.arange(len(series)) - (len(series) - 1) / 2) / frame_rate
    slope = series @ time / (time @ time)
    correlation = autocorrelation(series)
    correlation *= correlation > _LEAST_CORRELATION
    # The plain maximum would nearly always be at lag 1, as frames overlap.
    rises = np.diff(correlation) > 0
    peaks = correlation[1:-1] * (rises[:-1] & ~rises[1:])
    hertz = frame_rate / (peaks.argmax() + 1) if peaks.any() else 0
    # From 0, for one lone peak, to 1, for a flat curve.
    shares = correlation[correlation > 0] / correlation.sum()
    entropy = -shares @ np.log(shares) / np.log(len(series)) if len(shares) else 1
    return series.mean(), series.std(), slope, hertz, peaks.max(), entropy

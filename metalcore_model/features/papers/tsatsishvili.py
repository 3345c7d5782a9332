"""The 200 features of Tsatsishvili (2011), section 4.3."""

from functools import cache

import numpy as np
import scipy.fft

from metalcore_model.arrays import Floats
from metalcore_model.audio import AudioFile
from metalcore_model.features.encoder import mel_filters
from metalcore_model.features.feature_sets import FeatureSet
from metalcore_model.features.papers.partials import Partials
from metalcore_model.features.papers.passage import read_passage
from metalcore_model.features.papers.spectrum import (
    Spectrum,
    decibels,
    frames,
    ratio,
    rms,
)
from metalcore_model.features.papers.summaries import (
    STATISTICS,
    autocorrelation,
    summarise,
)

RATE = 32_000
SECONDS = 60.0
FRAME = 800  # 25 ms
HOP = FRAME // 2
FFT_SIZE = 1024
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
# Table 4's order, in groups of one length and hop, which are summarised together.
_SERIES_GROUPS = (
    (("rolloff", "brightness", "roughness"), HOP),
    ((*MFCC_SERIES, "flux"), HOP),
    (("regularity", "centroid"), HOP),
    (("rms",), RMS_HOP),
    ((*CHROMA_SERIES, "zerocross"), HOP),
)
SERIES = tuple(name for names, _ in _SERIES_GROUPS for name in names)

_FRAMES_AT_ONCE = 600  # few enough to stay in the processor's cache
_MIDDLE_C = 440 * 2 ** (-9 / 12)
_CHROMA_CENTRE = 880.0
_CHROMA_OCTAVES = 2.0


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
        summarise(np.stack([series[name] for name in names]), RATE / hop)
        for names, hop in _SERIES_GROUPS
    ]
    low_energy = np.mean(series["rms"] < series["rms"].mean())
    overall = [low_energy, pulse_clarity(series["onsets"])]
    return np.concatenate([*summaries, overall], axis=None).astype(np.float32)


def frame_series(samples: Floats) -> dict[str, Floats]:
    """Each of SERIES, and the curve of "onsets" behind pulse clarity."""
    # Blocks share one frame, so that no change between two frames is lost.
    step = _FRAMES_AT_ONCE * HOP
    starts = range(0, len(samples) - FRAME - HOP + 1, step)
    blocks = [_spectral_series(samples[at : at + step + FRAME]) for at in starts]
    series = {
        name: np.concatenate(
            [block[name][:_FRAMES_AT_ONCE] for block in blocks[:-1]]
            + [blocks[-1][name]]
        )
        for name in blocks[0]
    }
    return series | {
        "rms": rms(frames(samples, RMS_FRAME, RMS_HOP)),
        "zerocross": _sign_changes(samples) * (RATE / FRAME),
    }


def _spectral_series(samples: Floats) -> dict[str, Floats]:
    spectrum = Spectrum.of(samples, RATE, np.hamming(FRAME), HOP)
    partials = Partials(spectrum)
    power = np.square(spectrum.magnitudes)
    mel = decibels(power @ mel_filters(RATE, FFT_SIZE, MEL_BANDS).T)
    mel_change = np.diff(mel, axis=0)
    # Coefficient 0 is the level, which RMS already gives.
    delta_mfccs = scipy.fft.dct(mel_change, norm="ortho")[:, 1 : MFCCS + 1]
    chroma = power @ _chroma_filters()
    chroma = ratio(chroma, chroma.sum(axis=1, keepdims=True))
    return {
        "rolloff": spectrum.rolloff(),
        "brightness": spectrum.brightness(BRIGHTNESS_CUTOFF),
        "roughness": partials.roughness() / ROUGHNESS_UNIT,
        **dict(zip(MFCC_SERIES, delta_mfccs.T, strict=True)),
        "flux": spectrum.flux(),
        "regularity": partials.irregularity(),
        "centroid": spectrum.centroid(),
        **dict(zip(CHROMA_SERIES, chroma.T, strict=True)),
        "onsets": np.maximum(mel_change, 0).mean(axis=1),
    }


def pulse_clarity(onsets: Floats) -> float:
    """The onset curve's best correlation with itself, one beat later."""
    frames_a_minute = 60 * RATE // HOP
    beats = slice(frames_a_minute // FASTEST_BPM, frames_a_minute // SLOWEST_BPM + 1)
    return float(autocorrelation(onsets)[beats].max(initial=0))


def _sign_changes(samples: Floats) -> Floats:
    changes = np.diff(samples < 0)
    return frames(changes, FRAME - 1, HOP).sum(axis=1, dtype=np.uint16).astype(float)


@cache
def _chroma_filters() -> Floats:
    """How much each bin counts for each pitch class, [bins, 12].

    A low bin is several semitones wide, so it is spread over as many classes, and
    octaves count for less the further they are from 880 Hz.
    """
    bins = np.arange(1, FFT_SIZE // 2 + 1)[:, None]
    hertz = bins * RATE / FFT_SIZE
    semitones = 12 * np.log2(hertz / _MIDDLE_C)
    distance = (semitones - np.arange(12) + 6) % 12 - 6
    width = np.maximum(12 * np.log2((bins + 1) / bins), 1)
    weights = np.exp(-2 * (distance / width) ** 2)
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    weights *= np.exp(-0.5 * (np.log2(hertz / _CHROMA_CENTRE) / _CHROMA_OCTAVES) ** 2)
    # Bin 0 has no pitch. Tiny weights become 0, as subnormal products are slow.
    return np.pad(weights.round(9), ((1, 0), (0, 0))).astype(np.float32)

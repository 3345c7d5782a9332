"""The 58 features of Mitri, Uitdenbogerd and Ciesielski (2004), Tables 6 and 9."""

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.audio import AudioFile
from metalcore_model.features.feature_sets import FeatureSet
from metalcore_model.features.papers.passage import centred_start, read_passage
from metalcore_model.features.papers.spectrum import (
    FLOOR_POWER,
    Spectrum,
    decibels,
    frames,
)

RATE = 44_100
START = 60.0
SECONDS = 10.0

BANDS = {"low": (0.0, 100.0), "hi": (12_000.0, 14_000.0)}
RHYTHM_FRAME = 2048  # long enough for five bins below 100 Hz
RHYTHM_HOP = 512

# Table 9 prints the third as "50000-50000".
WINDOWS = (5_000, 25_000, 50_000, 75_000)
WINDOW_SAMPLES = 5_000
FRAME = 512
HOP = 256

_SPREAD = ("mean", "std", "max", "min")
_LEVELS = ("maxamp", "minamp", "peak", "peakabs")


def _spacing_columns(band: str) -> list[str]:
    distances = [f"{name}{band}dist{kind}" for kind in ("", "_b") for name in _SPREAD]
    return [f"cons_peak{band}", *distances]


def _window_columns(*features: str) -> list[str]:
    return [
        f"{feature}{window}{statistic}"
        for window in range(1, len(WINDOWS) + 1)
        for feature in features
        for statistic in ("m", "std")
    ]


class Mitri(FeatureSet):
    """26 features of the rhythm in two bands, and 32 of four brief windows."""

    name = "mitri"
    key = "mitri-1"
    columns = (
        *(f"{level}{band}" for band in BANDS for level in _LEVELS),
        *(column for band in BANDS for column in _spacing_columns(band)),
        *_window_columns("cent", "roll", "flux"),
        *_window_columns("zerocross"),
    )

    def extract(self, audio: AudioFile) -> Floats:
        fits = audio.duration >= START + SECONDS
        start = START if fits else centred_start(audio.duration, SECONDS)
        return describe(read_passage(audio, start, SECONDS, RATE))


FEATURES = Mitri()


def describe(samples: Floats) -> Floats:
    """The 58 values for two seconds or more of 44.1 kHz mono samples."""
    spectrum = Spectrum.of(samples, RATE, np.hanning(RHYTHM_FRAME), RHYTHM_HOP)
    rhythms = np.array([_rhythm(spectrum.band_power(*band)) for band in BANDS.values()])
    textures = np.array([_texture(samples[at : at + WINDOW_SAMPLES]) for at in WINDOWS])
    parts = *np.hsplit(rhythms, [len(_LEVELS)]), textures[:, :-1], textures[:, -1]
    return np.concatenate(parts, axis=None).astype(np.float32)


def _rhythm(power: Floats) -> list[float]:
    """Table 6's levels and then its spacing, from one band's power in each frame."""
    level = decibels(power)
    # An empty band sits at its own maximum throughout, yet has no peaks.
    share = 10 ** ((level - level.max()) / 10) * (power > FLOOR_POWER)
    changes = np.flatnonzero(np.diff(share > 0.15, prepend=False, append=False))
    starts, ends = changes[::2], changes[1::2]
    peaks = np.sum(share >= 0.8), np.sum(share >= 0.1)  # "10 levels", read as 10 dB
    values = [level.max(), level.min(), *peaks, len(starts)]
    for distances in (np.diff(starts), starts[1:] - ends[:-1]):
        seconds = distances * RHYTHM_HOP / RATE if len(distances) else np.zeros(1)
        values += [seconds.mean(), seconds.std(), seconds.max(), seconds.min()]
    return values


def _texture(samples: Floats) -> list[tuple[float, float]]:
    """Table 9's means and standard deviations for one window."""
    spectrum = Spectrum.of(samples, RATE, np.hanning(FRAME), HOP)
    negative = frames(samples, FRAME, HOP) < 0
    # The paper counts only crossings from positive to negative.
    crossings = np.sum(negative[1:] & ~negative[:-1], axis=0)
    series = spectrum.centroid(), spectrum.rolloff(), spectrum.flux(), crossings
    return [(values.mean(), values.std()) for values in series]

"""Mitri's features against librosa, and against signals with known answers."""

import librosa
import numpy as np
import pytest
from pytest import approx

from metalcore_model.features.papers import mitri
from tests import sounds

RATE = 44_100
TIME = np.arange(10 * RATE) / RATE
FRAMES_A_SECOND = RATE / 512


def named(samples):
    return dict(zip(mitri.FEATURES.columns, mitri.describe(samples), strict=True))


def bursts(hertz, starts, seconds=0.2):
    """A tone that is switched on at each of `starts`."""
    on = np.any(
        [(start <= TIME) & (start + seconds > TIME) for start in starts], axis=0
    )
    return sounds.tone(10, hertz) * on


def test_the_columns_are_those_of_tables_6_and_9():
    columns = mitri.FEATURES.columns
    assert len(set(columns)) == 58
    assert [columns[index] for index in (0, 8, 13, 25, 26, 49, 50, 57)] == [
        *("maxamplow", "cons_peaklow", "meanlowdist_b", "minhidist_b"),
        *("cent1m", "flux4std", "zerocross1m", "zerocross4std"),
    ]


@pytest.mark.parametrize(
    ("window", "start"), [(1, 5_000), (2, 25_000), (3, 50_000), (4, 75_000)]
)
def test_each_window_against_librosa(window, start):
    music = sounds.metal(0, 3)
    samples = music[start : start + 5_000]
    hann = np.hanning(512)
    stft = librosa.stft(samples, n_fft=512, hop_length=256, window=hann, center=False)
    magnitudes = np.abs(stft) * 2 / hann.sum()
    framed = librosa.util.frame(samples, frame_length=512, hop_length=256)
    falling = librosa.zero_crossings(framed, axis=0, pad=False) & (framed < 0)
    expected = {
        "cent": librosa.feature.spectral_centroid(S=magnitudes, sr=RATE),
        "roll": librosa.feature.spectral_rolloff(S=magnitudes, sr=RATE),
        "flux": np.linalg.norm(np.diff(magnitudes), axis=0),
        "zerocross": falling.sum(axis=0),
    }
    values = named(music)
    for name, series in expected.items():
        assert values[f"{name}{window}m"] == approx(series.mean(), rel=1e-4)
        assert values[f"{name}{window}std"] == approx(series.std(), rel=1e-4)


def test_a_tone_crosses_zero_downwards_once_a_cycle():
    values = named(sounds.tone(3, RATE / 16))
    assert values["zerocross1m"] == approx(512 / 16, abs=1)
    assert values["cent1m"] == approx(RATE / 16, rel=0.01)


@pytest.mark.parametrize(("band", "hertz"), [("low", 60), ("hi", 13_000)])
def test_peaks_are_counted_and_their_distances_measured(band, hertz):
    values = named(bursts(hertz, starts=[1, 1.5, 2.5, 4]))
    assert values[f"cons_peak{band}"] == 4
    spacing = {"mean": 1, "std": np.std([0.5, 1, 1.5]), "max": 1.5, "min": 0.5}
    for name, seconds in spacing.items():
        trough = seconds if name == "std" else seconds - 0.2
        assert values[f"{name}{band}dist"] == approx(seconds, abs=0.02)
        assert values[f"{name}{band}dist_b"] == approx(trough, abs=2048 / RATE)


@pytest.mark.parametrize(("band", "hertz"), [("low", 60), ("hi", 13_000)])
def test_levels_of_a_tone_that_drops_by_6_and_then_by_14_decibels(band, hertz):
    gain = np.interp(TIME, [1.95, 2.05, 4.95, 5.05], [1, 0.5, 0.5, 0.1])
    values = named(sounds.tone(10, hertz) * gain)
    assert values[f"maxamp{band}"] - values[f"minamp{band}"] == approx(20, abs=0.2)
    assert values[f"peak{band}"] == approx(2 * FRAMES_A_SECOND, abs=6)
    assert values[f"peakabs{band}"] == approx(5 * FRAMES_A_SECOND, abs=6)


def test_the_level_follows_the_recording():
    music = sounds.metal(0, 3)
    quieter = named(music)["maxamplow"] - named(music / 10)["maxamplow"]
    assert quieter == approx(20, abs=0.01)


def test_an_empty_band_is_at_the_floor_and_has_no_peaks():
    values = named(sounds.tone(3, 440))
    assert [values.pop("maxamphi"), values.pop("minamphi")] == approx([-100, -100])
    assert {value for name, value in values.items() if "hi" in name} == {0}

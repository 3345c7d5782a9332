"""The thesis's features against signals with known answers."""

from itertools import combinations, pairwise

import numpy as np
import pytest
import scipy.signal
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

from metalcore_model.features.papers import tsatsishvili as thesis
from metalcore_model.features.papers.spectrum import Partials, Spectrum, dissonance
from metalcore_model.features.papers.tsatsishvili import (
    STATISTICS,
    autocorrelation,
    summarise,
)
from tests import sounds

RATE = 32_000
TIME = np.arange(6 * RATE) / RATE


def sines(*partials):
    """A sum of (hertz, amplitude). Multiples of 31.25 Hz lie exactly on a bin."""
    waves = [level * np.sin(2 * np.pi * hertz * TIME + 1) for hertz, level in partials]
    return np.sum(waves, axis=0).astype(np.float32)


def named(samples):
    return dict(zip(thesis.FEATURES.columns, thesis.describe(samples), strict=True))


def spectrum_of(samples):
    return Spectrum.of(samples, RATE, np.hamming(800), 400)


@pytest.fixture(scope="module")
def music():
    return sounds.metal(0, 8, RATE)


@pytest.fixture(scope="module")
def series(music):
    return thesis.frame_series(music)


def test_there_are_33_series_times_six_statistics_and_two_more():
    assert len(set(thesis.SERIES)) == 33
    assert len(set(thesis.FEATURES.columns)) == 200


@pytest.mark.parametrize("spare", [0, 399])
def test_every_whole_frame_counts_and_no_other(spare):
    series = thesis.frame_series(sounds.noise(1, RATE)[: 400 * 11 + spare])
    assert len(series["centroid"]) == len(series["zerocross"]) == 10
    assert len(series["flux"]) == len(series["onsets"]) == 9


def test_a_full_scale_sine_reads_one_in_its_bin():
    spectrum = spectrum_of(sines((2000, 1)))
    assert_allclose(spectrum.magnitudes[64], 1, rtol=1e-3)
    assert spectrum.frequencies[64] == approx(2000)


class TestKnownSignals:
    def test_a_steady_tone(self):
        values = named(sines((2000, 0.5)))
        assert values["rms_mean"] == approx(0.5 / np.sqrt(2), rel=1e-4)
        assert values["zerocross_mean"] == approx(4000, rel=0.01)
        assert values["flux_mean"] == approx(0, abs=1e-5)
        assert values["roughness_mean"] == approx(0, abs=1e-6)
        assert values["regularity_mean"] == approx(0, abs=1e-6)

    def test_brightness_is_the_share_above_1500_hz(self):
        values = named(sines((500, 0.1), (4000, 0.3)))
        assert values["brightness_mean"] == approx(0.75, abs=0.02)

    def test_white_noise_fills_the_spectrum_evenly(self):
        values = named(sounds.noise(6, RATE))
        assert values["centroid_mean"] == approx(8000, rel=0.01)
        assert values["rolloff_mean"] == approx(0.85 * 16_000, rel=0.01)
        assert values["brightness_mean"] == approx(1 - 1500 / 16_000, rel=0.01)

    @pytest.mark.parametrize(("semitones", "pitch"), list(enumerate(["c", "cs", "d"])))
    def test_a_note_lands_in_its_pitch_class(self, semitones, pitch):
        values = named(sines((1046.5 * 2 ** (semitones / 12), 0.5)))
        strongest = max(thesis.CHROMA_SERIES, key=lambda name: values[f"{name}_mean"])
        assert strongest == f"chroma_{pitch}"

    def test_flux_is_euclidean(self):
        spectrum = Spectrum(np.array([[0, 3, 3], [0, 4, 4.0]]), np.arange(2.0))
        assert spectrum.flux() == approx([5, 0])

    def test_dissonance_peaks_a_quarter_of_a_critical_band_apart(self):
        gaps = np.arange(1000.0)
        curve = dissonance(np.array(1000.0), 1000 + gaps)
        critical_band = 160
        assert gaps[curve.argmax()] == approx(critical_band / 4, abs=5)
        assert curve[0] == approx(0)
        assert curve[-1] < 1e-6

    def test_two_close_tones_are_rough_and_an_octave_is_not(self):
        close = named(sines((4000, 0.4), (4250, 0.2)))["roughness_mean"]
        octave = named(sines((4000, 0.4), (8000, 0.2)))["roughness_mean"]
        assert close == approx(0.4 * 0.2 * 1e6 * dissonance(4000.0, 4250.0), rel=0.03)
        assert octave < close / 1000

    @pytest.mark.parametrize(
        ("levels", "expected"), [((0.2, 0.2, 0.2), 0), ((0.3, 0.1, 0.2), 5 / 14)]
    )
    def test_regularity_of_three_partials(self, levels, expected):
        values = named(sines(*zip((1000, 3000, 5000), levels, strict=True)))
        assert values["regularity_mean"] == approx(expected, abs=0.01)

    def test_roughness_and_regularity_of_music_match_their_definitions(self, music):
        spectrum = spectrum_of(music)
        partials = Partials(spectrum)
        roughness, irregularity = partials.roughness(), partials.irregularity()
        for frame in (0, 100, -1):
            row = spectrum.magnitudes[:, frame].astype(float)
            peaks, _ = scipy.signal.find_peaks(row, height=row.max() / 100)
            pairs = [
                row[low] * row[high] * dissonance(low * 31.25, high * 31.25)
                for low, high in combinations(peaks, 2)
            ]
            steps = sum((a - b) ** 2 for a, b in pairwise(row[peaks]))
            assert roughness[frame] == approx(np.mean(pairs), rel=1e-4)
            assert irregularity[frame] == approx(steps / sum(row[peaks] ** 2), rel=1e-4)

    def test_low_energy_is_the_share_of_quiet_frames(self):
        loud_for_a_third = sines((500, 0.5)) * np.where(TIME < 2, 1, 0.1)
        assert named(loud_for_a_third)["low_energy"] == approx(2 / 3, abs=0.01)

    def test_a_steady_beat_is_clear_and_gives_its_frequency(self):
        noise = sounds.noise(6, RATE)
        beat = named(noise * np.exp(-20 * (TIME % 0.5)))
        assert beat["pulse_clarity"] > 0.8
        assert beat["rms_period_freq"] == approx(2)
        assert named(noise)["pulse_clarity"] < 0.2

    def test_a_crescendo_has_its_slope_per_second(self):
        crescendo = sines((500, np.sqrt(2))) * 0.1 * TIME
        assert named(crescendo)["rms_slope"] == approx(0.1, rel=0.01)


class TestStatistics:
    def summary(self, series):
        return dict(zip(STATISTICS, summarise(series, frame_rate=80), strict=True))

    def test_a_sine(self):
        values = self.summary(5 + 2 * np.sin(2 * np.pi * 4 * np.arange(4800) / 80))
        assert values["mean"] == approx(5)
        assert values["sd"] == approx(np.sqrt(2))
        assert values["period_freq"] == approx(4)
        assert values["period_amp"] == approx(1 - 20 / 4800, abs=1e-5)

    def test_a_constant_has_no_period_and_a_flat_curve(self):
        constant = np.full(500, 0.1, np.float32)
        assert list(self.summary(constant).values()) == approx([0.1, 0, 0, 0, 0, 1])

    def test_entropy_is_shannons_over_the_log_of_the_length(self, series):
        curve = autocorrelation(series["flux"]).clip(min=0)
        expected = scipy.stats.entropy(curve, base=len(curve))
        assert self.summary(series["flux"])["period_entropy"] == approx(expected, 1e-5)

    def test_one_lone_peak_has_no_entropy(self):
        impulse = np.eye(1, 500)[0]
        assert self.summary(impulse)["period_entropy"] == approx(0, abs=1e-6)

    @settings(derandomize=True, max_examples=50, deadline=None)
    @given(st.lists(st.integers(-1000, 1000), min_size=3, max_size=60))
    def test_any_series_stays_in_range(self, numbers):
        values = self.summary(np.array(numbers, np.float32))
        time = np.arange(len(numbers)) / 80
        assert values["slope"] == approx(np.polyfit(time, numbers, 1)[0], abs=1e-6)
        assert 0 <= values["period_freq"] <= 80
        assert 0 <= values["period_amp"] <= 1
        assert 0 <= values["period_entropy"] <= 1

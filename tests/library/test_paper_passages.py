"""Which part of a track the papers' feature sets hear, and awkward tracks."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from metalcore_model.audio.file import AudioFile
from metalcore_model.errors import TooLittleSoundError
from metalcore_model.features.feature_sets import resolve
from metalcore_model.features.papers import barbedo, mitri, tsatsishvili
from tests import sounds

RATE = 8_000
SETS = resolve("tsatsishvili+mitri+barbedo")
each_set = pytest.mark.parametrize("features", SETS, ids=lambda each: each.name)


def tone(seconds, hertz):
    return sounds.tone(seconds, hertz, RATE)


def silence(seconds):
    return sounds.silence(seconds, RATE)


@pytest.fixture
def extract(tmp_path):
    def named_values(features, *pieces, **options):
        path = tmp_path / "track.wav"
        sounds.write(path, np.concatenate(pieces), RATE, **options)
        with AudioFile(path) as audio:
            vector = features.extract(audio)
        assert np.isfinite(vector).all()
        return dict(zip(features.columns, vector, strict=True))

    return named_values


@pytest.mark.parametrize(("before", "after"), [(70, 10), (60, 0), (0, 59)])
def test_the_thesis_hears_the_minute_from_the_midpoint_or_the_first(
    extract, before, after
):
    track = tone(before, 3000), tone(60, 500), tone(after, 3000)
    values = extract(tsatsishvili.FEATURES, *track)
    assert values["zerocross_mean"] == approx(1000, rel=0.03)
    assert values["zerocross_sd"] < 50


@pytest.mark.parametrize(("before", "after"), [(60, 30), (60, 0), (25, 25), (0, 0)])
def test_mitri_hears_ten_seconds_at_one_minute_or_the_middle(extract, before, after):
    track = tone(before, 3000), tone(10, 60), tone(after, 3000)
    values = extract(mitri.FEATURES, *track)
    assert values["maxamplow"] - values["minamplow"] < 1
    assert values["cent1m"] < 200


def test_barbedo_gives_a_block_to_each_of_the_middle_32_seconds(extract):
    pitches = np.arange(40) * 50 + 500
    values = extract(barbedo.FEATURES, *(tone(1, hertz) for hertz in pitches))
    blocks = np.reshape(list(values.values()), (barbedo.FEATURES.segments, -1))
    assert blocks.shape == (32, 8)
    assert blocks[:, 0] == approx(pitches[4:36], abs=100)
    assert values["segment7_loudness_mean"] == approx(10 * np.log10(0.045), abs=0.1)


def test_barbedo_repeats_the_segments_of_a_short_track(extract):
    values = extract(barbedo.FEATURES, sounds.noise(8.5, RATE))
    blocks = np.reshape(list(values.values()), (32, 8))
    assert len(np.unique(blocks, axis=0)) == 8
    assert blocks[8:] == approx(blocks[:-8])


@pytest.mark.parametrize(
    ("features", "column", "expected"),
    [
        (tsatsishvili.FEATURES, "zerocross_mean", 2000),
        (mitri.FEATURES, "cent1m", 1000),
        (barbedo.FEATURES, "segment1_loudness_mean", -13.5),
    ],
    ids=["tsatsishvili", "mitri", "barbedo"],
)
def test_sound_from_elsewhere_stands_in_for_silence(
    extract, features, column, expected
):
    values = extract(features, tone(20, 1000), silence(130))
    assert values[column] == approx(expected, rel=0.05)


def test_a_pause_inside_the_passage_is_left_out(extract):
    values = extract(tsatsishvili.FEATURES, tone(5, 500), silence(4), tone(5, 500))
    assert values["rms_mean"] == approx(0.3 / np.sqrt(2), rel=0.01)


def test_rests_between_beats_are_kept(extract):
    beats = np.tile(np.concatenate([tone(0.1, 60), silence(0.65)]), 13)
    assert extract(mitri.FEATURES, beats)["meanlowdist"] == approx(0.75, abs=0.01)


@each_set
def test_six_seconds_are_enough(extract, features):
    assert any(extract(features, sounds.noise(6.1, RATE)).values())


@each_set
@pytest.mark.parametrize(
    ("pieces", "message"),
    [
        ([silence(20)], "silent"),
        ([silence(20) + 0.5], "silent|too short"),
        ([tone(0.01, 500)], "too short"),
        ([silence(10), tone(3, 500), silence(10)], "too short"),
    ],
    ids=["silence", "offset", "blip", "mostly silence"],
)
def test_too_little_sound_is_refused(extract, features, pieces, message):
    with pytest.raises(TooLittleSoundError, match=message):
        extract(features, *pieces)


@each_set
def test_a_float_file_far_beyond_full_scale_gives_finite_values(extract, features):
    samples = sounds.noise(7, RATE) * 2**24
    samples[::1000] = np.nan
    assert any(extract(features, samples, codec="pcm_f32le").values())


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.sampled_from([0, 1e-30, 1e-3, -1, 1e7]), min_size=1, max_size=8))
def test_any_staircase_gives_finite_values(levels):
    samples = np.repeat(np.float32(levels), 100_000 // len(levels))
    assert np.isfinite(tsatsishvili.describe(samples)).all()
    assert np.isfinite(mitri.describe(samples)).all()


def run_python(program, **environment):
    command = [sys.executable, "-c", program]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True
    )


def test_librosa_is_compiled_before_workers_can_race_to_do_it():
    result = run_python(
        "import sys; from metalcore_model.features import resolve; resolve('mitri');"
        "assert {'librosa.core.audio', 'librosa.core.pitch'} <= set(sys.modules)"
    )
    assert result.returncode == 0, result.stderr


def test_having_nowhere_to_keep_compiled_code_is_explained():
    result = run_python(
        "from metalcore_model.features import resolve; resolve('mitri')",
        NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator",
        NUMBA_CACHE_DIR="",
    )
    assert "ModelError: cannot load the mitri features" in result.stderr

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.verdicts import mean_point, same_recording, sound_points

WIDTH = len(SHIPPED_ENCODER.columns)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.integers(0, 300), st.sampled_from([0, 1e-6, 1, 50]))
def test_no_similarity_passes_one_however_small_or_uniform_the_library(
    seed, tracks, spread
):
    noise = np.random.default_rng(seed).normal(size=(tracks, WIDTH))
    points = sound_points((1 + spread * noise).astype(np.float32))
    assert len(points) == tracks
    assert (abs(points @ points.T) <= 1.0001).all()


def test_what_varies_most_does_not_drown_what_tells_bands_apart():
    generator = np.random.default_rng(0)
    bands = generator.normal(size=(40, WIDTH)).repeat(3, axis=0)
    vectors = bands + 0.3 * generator.normal(size=bands.shape)
    vectors[:, :3] += 30 * generator.normal(size=(len(vectors), 3))
    points = sound_points(vectors.astype(np.float32))
    nearest = (points @ points.T - 2 * np.eye(len(points))).argmax(axis=1)
    assert (nearest // 3 == np.arange(len(points)) // 3).all()
    assert mean_point(points[:1]) @ points[0] == pytest.approx(1, abs=1e-4)


def test_only_a_vector_that_hardly_moved_is_the_same_recording():
    vector = np.ones(WIDTH)
    found = same_recording(vector, np.outer([1, 1.05, 1.2, -1], vector))
    assert found.tolist() == [True, True, False, False]

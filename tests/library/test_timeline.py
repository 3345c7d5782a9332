import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from metalcore_model.features.encoder import EXCERPT_SECONDS, RATE, SHIPPED_ENCODER
from metalcore_model.model.model_file import load_shipped
from metalcore_model.verdicts import timeline
from metalcore_model.verdicts.timeline import hear_segments, label_segments, steadiest
from metalcore_model.vocabulary import NOT_METAL, SILENCE
from tests import sounds

SEGMENT = EXCERPT_SECONDS + 0.01


def timeline_of(folder, *parts):
    path = sounds.write(folder / "track.wav", np.concatenate(parts), RATE)
    return label_segments(hear_segments(str(path), [SHIPPED_ENCODER]), load_shipped())


def test_metal_silence_and_a_tone_are_told_apart(tmp_path):
    found = timeline_of(
        tmp_path,
        sounds.metal(0, 3 * SEGMENT, RATE),
        sounds.silence(2 * SEGMENT, RATE),
        sounds.tone(SEGMENT, rate=RATE),
    )
    assert found.labels[2] in load_shipped().labels
    assert found.labels[3:] == (SILENCE, SILENCE, NOT_METAL)
    assert found.passages[-2][:2] == pytest.approx((3 * SEGMENT, 5 * SEGMENT), abs=0.1)
    assert found.passages[-1].end == pytest.approx(found.segments.duration)
    assert sum(share for _, share in found.shares) == pytest.approx(1)
    assert all(not lane[3:].any() for lane in found.lanes.values())
    loudness = found.segments.spectrogram.max(axis=(1, 2))
    assert loudness[3] < loudness[0] - 60


@pytest.mark.parametrize("seconds", [7, 17])
def test_a_short_track_is_one_segment(tmp_path, seconds):
    found = timeline_of(tmp_path, sounds.metal(0, seconds, RATE))
    assert len(found.labels) == 1
    assert found.segments.heard_seconds == pytest.approx(seconds)


def test_a_silent_track_is_one_silent_passage(tmp_path):
    found = timeline_of(tmp_path, sounds.silence(30, RATE))
    assert found.shares == [(SILENCE, 1)]
    assert not found.lanes


def test_a_long_track_is_covered_to_its_end_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_SEGMENTS", 4)
    samples = np.concatenate([sounds.silence(1350, RATE), sounds.metal(0, 450, RATE)])
    path = sounds.write(tmp_path / "long.wav", samples, RATE)

    tracemalloc.start()
    segments = hear_segments(str(path), [SHIPPED_ENCODER])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert segments.duration == pytest.approx(1800)
    assert segments.sounding.tolist() == [3]
    assert peak < samples.nbytes / 4


def test_a_near_tie_does_not_flicker_but_a_real_change_shows():
    first = np.array([0.6, 0.45, 0.6, 0.45, 0.7, 0.1, 0.1])
    path = steadiest(np.column_stack([first, 1 - first]))
    assert path.tolist() == [0, 0, 0, 0, 0, 1, 1]


@given(arrays(float, (5, 3), elements=st.floats(0.01, 1)))
def test_no_path_beats_the_steadiest(probabilities):
    def worth(path):
        heard = np.log(probabilities[range(5), path]).sum()
        return heard - timeline.SWITCH_COST * np.count_nonzero(np.diff(path))

    best = max(map(worth, itertools.product(range(3), repeat=5)))
    assert worth(steadiest(probabilities)) == pytest.approx(best)

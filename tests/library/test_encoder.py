"""The mel front end, the choice of excerpts, and the encoder that they feed."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model import features
from metalcore_model.audio.excerpts import sounding_excerpts
from metalcore_model.errors import ModelError, TooLittleSoundError
from metalcore_model.features.encoder import RATE, SHIPPED_ENCODER, Encoder, mel_power
from metalcore_model.features.feature_sets import columns_of
from tests import sounds
from tests.listening import NEAR, distance, vector, vector_of
from tests.stunts import Stunt


def test_the_front_end_matches_essentia():
    reference = np.load(sounds.FIXTURES / "essentia_mel.npz")
    found = np.log10(1 + 10_000 * mel_power(reference["x"]))
    assert found == pytest.approx(reference["m"][:-1], abs=1e-4)


@pytest.mark.parametrize("sample", sounds.SAMPLES[:2], ids=lambda path: path.stem)
def test_the_encoder_hears_extreme_metal_in_muldjord(sample):
    logits = vector(sample)[-len(SHIPPED_ENCODER.styles) :]
    assert SHIPPED_ENCODER.styles[logits.argmax()] in ("death metal", "black metal")


@pytest.mark.parametrize("seconds", [6, 7, 9.216, 14, 30])
def test_every_frame_counts_once(seconds):
    vectors, weights = SHIPPED_ENCODER.patches(sounds.metal(0, seconds, RATE))
    assert vectors.shape == (len(weights), len(SHIPPED_ENCODER.columns))
    assert weights.sum() == pytest.approx(seconds * RATE / 256, abs=1)


def test_length_is_not_a_feature():
    riff = sounds.metal(0, 3.072, RATE)
    vectors = [
        SHIPPED_ENCODER.describe([np.tile(riff, times)]) for times in (2, 3, 5, 10, 18)
    ]
    assert all(distance(found, vectors[-1]) < 0.05 for found in vectors)


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (sounds.silence(70, 8000), "silent"),
        (sounds.silence(10, 8000) + 0.2, "under 6 seconds|silent"),
        (sounds.noise(10, 8000) / 3000, "silent"),
        (sounds.tone(1, rate=8000), "under 6 seconds"),
        (np.pad(sounds.tone(5, rate=8000), 400_000), "under 6 seconds"),
    ],
    ids=["silence", "offset", "dither", "short", "mostly silence"],
)
def test_too_little_sound_is_a_named_reason(samples, reason, tmp_path):
    with pytest.raises(TooLittleSoundError, match=reason):
        vector(sounds.write(tmp_path / "track.wav", samples, 8000))


def test_silence_around_a_short_piece_changes_little(tmp_path):
    track = np.pad(sounds.metal(0, 8, RATE), 100 * RATE)
    path = sounds.write(tmp_path / "track.flac", track, RATE)
    assert distance(vector(path), vector_of(0, 8)) < 2 * NEAR


class Numbered:
    """A track at 8 Hz whose sounding samples are numbered by their place."""

    def __init__(self, seconds, sounding):
        self.duration = seconds
        self.samples = np.zeros(8 * seconds)
        places = np.arange(8 * sounding.start, 8 * sounding.stop)
        self.samples[places] = (places + 1) * (-1.0) ** places

    def read(self, start, seconds, rate):
        return self.samples[2 * round(start * 4) :][: round(seconds * rate)]


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 700), st.integers(6, 400), st.integers(0, 700))
def test_excerpts_find_the_sound_and_never_overlap(before, sound, after):
    track = Numbered(before + sound + after, range(before, before + sound))
    excerpts = sounding_excerpts(track, count=6, seconds=9, rate=8)
    places = np.abs(np.concatenate(excerpts))
    assert places.all()
    assert (np.diff(places) > 0).all()
    assert min(sound, 36) <= len(places) / 8 <= 54
    assert np.ptp(places) / 8 > sound / 2


class Played:
    """A track of several parts, which counts the excerpts that are read."""

    def __init__(self, parts):
        self.samples = np.concatenate(parts)
        self.duration = len(self.samples) / RATE
        self.reads = 0

    def read(self, start, seconds, rate):
        self.reads += 1
        return self.samples[round(start * rate) :][: round(seconds * rate)]


def listen(parts, encoder=SHIPPED_ENCODER):
    track = Played(parts)
    return encoder.extract(track), track.reads


@pytest.mark.parametrize(("minutes", "excerpts"), [(1, 3), (5, 3), (8, 4), (20, 6)])
def test_a_longer_track_is_heard_in_more_places(minutes, excerpts):
    _, reads = listen([sounds.metal(0, 12, RATE)] * 5 * minutes)

    assert reads == excerpts


def test_vectors_of_six_excerpts_stay_valid():
    thorough = Encoder(replace(SHIPPED_ENCODER.description, seconds_per_excerpt=0))
    parts = [sounds.metal(0, 9.216, RATE)] * 12

    assert distance(listen(parts)[0], listen(parts, thorough)[0]) < 0.12
    assert SHIPPED_ENCODER.key == thorough.key == "embedding-1-6x9s"


def test_the_seconds_analysed_are_part_of_the_key():
    brief = Encoder(replace(SHIPPED_ENCODER.description, seconds=20))
    assert (brief.excerpts, SHIPPED_ENCODER.excerpts) == (2, 6)
    assert brief.key != SHIPPED_ENCODER.key
    assert pickle.loads(pickle.dumps(brief)).key == brief.key


def test_a_missing_network_is_a_model_error(tmp_path):
    encoder = Encoder(replace(SHIPPED_ENCODER.description, file=tmp_path / "gone.onnx"))
    with pytest.raises(ModelError, match=r"gone\.onnx"):
        encoder.describe([sounds.tone(7, rate=RATE)])


def test_sets_are_named_in_any_spelling():
    assert features.resolve(" Embedding, embedding") == (SHIPPED_ENCODER,)
    assert features.names_in("mitri+embedding") == ("mitri", "embedding")
    for spec in ("embeding", ""):
        with pytest.raises(ModelError, match="choose from embedding"):
            features.resolve(spec)


def test_a_set_is_found_within_a_joined_vector():
    assert columns_of([Stunt(), SHIPPED_ENCODER], "embedding") == slice(2, 278)

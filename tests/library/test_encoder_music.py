"""What the encoder's training reads. The training itself needs torch."""

import numpy as np
import pytest
from pytest import approx

from metalcore_model.errors import MetalgenreError
from rebuild.encoder.music import RATE, read_music
from tests import sounds

NOISE = sounds.noise(7)


def test_a_folder_is_searched_and_bad_tracks_are_left_out(tmp_path, caplog):
    sounds.write(tmp_path / "band" / "album" / "one.FLAC", NOISE)
    sounds.write(tmp_path / "two.wav", np.append(sounds.silence(5), NOISE))
    sounds.write(tmp_path / "quiet.wav", sounds.silence(7))
    (tmp_path / "broken.mp3").write_text("not audio")
    (tmp_path / "cover.jpg").write_text("not a track")

    music = read_music(tmp_path, most=10)

    assert [len(each.samples) / RATE for each in music] == approx([7, 7], abs=0.3)
    assert "broken.mp3" in caplog.text
    assert "quiet.wav" in caplog.text
    assert "cover.jpg" not in caplog.text


def test_a_large_folder_is_sampled_the_same_way_each_time(tmp_path):
    for seconds in range(7, 12):
        sounds.write(tmp_path / f"{seconds}.wav", sounds.noise(seconds))
    first, second = ([each.odds for each in read_music(tmp_path, 2)] for _ in range(2))
    assert len(first) == 2
    assert first == second


def test_the_corpus_draws_less_often_from_what_is_not_metal(tmp_path):
    for name in ("a.wav", "b.wav", "unlisted.wav"):
        sounds.write(tmp_path / "audio" / name, NOISE)
    (tmp_path / "clips.csv").write_text(
        "file,artist,title,label,also,seconds,source\n"
        "a.wav,A,,black metal,,7,\n"
        "b.wav,B,,not metal,,7,\n"
    )
    metal, other = read_music(tmp_path, most=10)
    assert other.odds / metal.odds == approx(0.45)


@pytest.mark.parametrize(
    ("name", "message"), [(".", "no usable music"), ("missing", "not a folder")]
)
def test_a_folder_without_music_is_refused(tmp_path, name, message):
    with pytest.raises(MetalgenreError, match=message):
        read_music(tmp_path / name, most=10)

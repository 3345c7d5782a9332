"""The same music gives the same vector, however it is stored."""

import av
import numpy as np
import pytest

from metalcore_model.audio.file import AudioFile
from tests import sounds
from tests.listening import NEAR, distance, vector, vector_of


@pytest.mark.parametrize("suffix", sounds.ALL_FORMATS)
def test_every_format_sounds_the_same(suffix, tmp_path, capfd):
    path = sounds.example(tmp_path / f"track{suffix}")
    assert distance(vector(path), vector_of(3, 7)) < NEAR
    assert capfd.readouterr() == ("", "")


def test_other_music_is_not_near():
    assert all(distance(vector_of(i, 7), vector_of(3, 7)) > 2 * NEAR for i in range(3))


# FFmpeg misplaces seeks into the first 7 s of a Musepack file by one packet.
@pytest.mark.parametrize("suffix", [s for s in sounds.ALL_FORMATS if s != ".mpc"])
def test_a_seek_lands_where_it_should(suffix, tmp_path):
    with AudioFile(sounds.example(tmp_path / f"track{suffix}")) as audio:
        assert audio.duration == pytest.approx(7, abs=0.1)
        piece = audio.read(4, 1, 8000)
        assert len(audio.read(5, 9, 8000)) == pytest.approx(16_000, abs=800)
        assert len(audio.read(9, 1, 8000)) == 0
    assert (piece.dtype, piece.shape) == (np.float32, (8000,))
    nearby = sounds.metal(3, 5.1, 8000)[31_200:]
    lag = np.correlate(nearby, piece).argmax() - 800
    assert abs(lag) / 8000 < 0.06


def test_lossless_reads_are_exact(tmp_path):
    music = sounds.metal(0, 8) / 2
    with AudioFile(sounds.write(tmp_path / "track.flac", music)) as audio:
        for second in (5, 0, 2):
            expected = music[second * sounds.RATE :][: sounds.RATE]
            assert audio.read(second, 1, sounds.RATE) == pytest.approx(
                expected, abs=1e-4
            )


@pytest.mark.parametrize("rate", [16_000, 22_050, 48_000, 96_000, 384_000])
def test_the_sample_rate_does_not_matter(rate, tmp_path):
    music = sounds.metal(3, 7, rate) / 2
    path = sounds.write(tmp_path / "track.wav", music, rate)
    assert distance(vector(path), vector_of(3, 7)) < 0.01


def test_telephone_quality_is_still_analysed(tmp_path):
    path = sounds.write(tmp_path / "track.wav", sounds.metal(3, 7, 8000), 8000)
    assert np.isfinite(vector(path)).all()


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s24le", "pcm_f32le", "pcm_f64le"])
def test_the_sample_format_does_not_change_the_level(codec, tmp_path):
    path = sounds.write(tmp_path / "track.wav", sounds.tone(1), codec=codec)
    with AudioFile(path) as audio:
        assert audio.read(0, 1, sounds.RATE) == pytest.approx(sounds.tone(1), abs=0.01)


@pytest.mark.parametrize(
    ("suffix", "gains"),
    [
        (".wav", [1, 1]),
        (".wav", [1, -1]),
        (".mp3", [1, -0.9]),
        (".wav", [0, 1]),
        (".flac", [1, 1, 0.5, 0, 0.3, 0.3]),
        (".flac", [0, 0, 1, 0, 0, 0]),
        (".flac", [0, 0, 0, 0, 1, -1]),
        (".wv", [1, 1, 1, 0, 1, 1, 1, 1]),
    ],
)
def test_the_channel_layout_does_not_matter(suffix, gains, tmp_path):
    channels = np.outer(gains, sounds.metal(3, 7) / 2)
    path = sounds.write(tmp_path / f"track{suffix}", channels)
    assert distance(vector(path), vector_of(3, 7)) < NEAR


def test_the_subwoofer_is_left_out(tmp_path):
    channels = np.zeros((6, sounds.RATE))
    channels[3] = sounds.tone(1, 50)
    with AudioFile(sounds.write(tmp_path / "track.flac", channels)) as audio:
        assert not audio.read(0, 1, 16_000).any()


@pytest.mark.parametrize("gain", [0.01, 32_768])
def test_loudness_does_not_matter(gain, tmp_path):
    music = gain * sounds.metal(3, 7)
    path = sounds.write(tmp_path / "track.wav", music, codec="pcm_f32le")
    assert distance(vector(path), vector_of(3, 7)) < 0.01


def test_the_format_may_change_in_mid_stream(tmp_path):
    first = sounds.write(tmp_path / "a.mp3", sounds.tone(2), write_xing=0)
    stereo = np.tile(sounds.tone(2, rate=48_000), (2, 1))
    second = sounds.write(tmp_path / "b.mp3", stereo, 48_000, write_xing=0)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    with AudioFile(first) as audio:
        samples = audio.read(0, 5, 8000)
    assert len(samples) / 8000 == pytest.approx(4, abs=0.2)
    assert np.abs(np.fft.rfft(samples[-12_000:-4000])).argmax() == 440


def test_embedded_video_is_ignored(tmp_path):
    path = tmp_path / "video.m4a"
    music = sounds.example(tmp_path / "music.m4a")
    with av.open(music) as source, av.open(path, "w", "mp4") as output:
        video = output.add_stream("mpeg4", 1, width=32, height=32)
        audio = output.add_stream_from_template(source.streams.audio[0])
        picture = np.zeros((32, 32, 3), np.uint8)
        for _ in range(7):
            output.mux(video.encode(av.VideoFrame.from_ndarray(picture)))
        output.mux(video.encode(None))
        for packet in source.demux():
            if packet.size:
                packet.stream = audio
                output.mux(packet)
    assert distance(vector(path), vector(music)) < NEAR

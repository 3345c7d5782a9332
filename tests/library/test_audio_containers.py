"""Files that play well elsewhere, but whose tags, timestamps or seeks mislead."""

import struct

import numpy as np
import pytest

from metalcore_model.audio import AudioFile
from metalcore_model.errors import AudioError, TooLittleSoundError
from tests import sounds
from tests.listening import vector

SECONDS = 20
LOW_RATE = 2000

ID3V1 = b"TAG" + b"Title".ljust(125, b"\0")
LYRICS3 = b"LYRICSBEGININD0000200000021LYRICS200"
APEV2 = b"APETAGEX" + struct.pack("<4I8x", 2000, 32, 0, 0)


def id3v2(length=2000):
    size = bytes(length >> shift & 127 for shift in (21, 14, 7, 0))
    return b"ID3\3\0\0" + size + b"TIT2\0\0\0\2\0\0\0x".ljust(length, b"\0")


def music(rate=32_000):
    return sounds.metal(0, SECONDS, rate) / 2


def wrap(path, before=b"", after=b""):
    path.write_bytes(before + path.read_bytes() + after)
    return path


def assert_reads_in_place(path):
    """Reads, forwards and backwards, give the music of the time that was asked for."""
    whole = music(LOW_RATE)
    with AudioFile(path) as audio:
        assert audio.duration == pytest.approx(SECONDS, abs=0.2)
        for start in (3, 12, 18, 7):
            piece = audio.read(start, 1, LOW_RATE)
            assert len(piece) == pytest.approx(LOW_RATE, rel=0.05)
            found = np.correlate(whole, piece).argmax() / LOW_RATE
            assert found == pytest.approx(start, abs=0.1)
        assert not audio.damaged


@pytest.mark.parametrize(
    ("container", "codec", "rate"),
    [
        ("wav", "adpcm_ms", 32_000),
        ("wav", "adpcm_ima_wav", 32_000),
        ("wav", "g722", 16_000),
        ("wav", "libmp3lame", 32_000),
        ("w64", "adpcm_ms", 32_000),
        ("aiff", "adpcm_ima_qt", 32_000),
        ("ogg", "flac", 32_000),
        ("au", "pcm_mulaw", 32_000),
        ("ac3", "ac3", 32_000),
        ("avi", "libmp3lame", 32_000),
        ("flv", "aac", 32_000),
        ("mpegts", "mp2", 32_000),
    ],
)
def test_any_codec_in_any_container_is_read_in_place(container, codec, rate, tmp_path):
    path = tmp_path / "track.mp3"
    sounds.write(path, music(rate), rate, codec=codec, container=container)
    assert_reads_in_place(path)


def test_seeks_that_prove_wrong_are_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr("metalcore_model.audio.demux._SEEKABLE_CODECS", {})
    path = sounds.write(tmp_path / "track.wav", music(), 32_000, codec="adpcm_ms")
    data = bytearray(path.read_bytes())
    data[28:32] = (4000).to_bytes(4, "little")  # the bytes a second
    path.write_bytes(data)
    assert_reads_in_place(path)


@pytest.mark.parametrize("suffix", [".ogg", ".opus"])
@pytest.mark.parametrize("cut", [5, 10, 15])
def test_every_link_of_a_chained_ogg_file_is_heard(suffix, cut, tmp_path):
    first, second = (
        sounds.write(tmp_path / f"{number}{suffix}", part, 32_000)
        for number, part in enumerate(np.split(music(), [cut * 32_000]))
    )
    assert_reads_in_place(wrap(first, after=second.read_bytes()))


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a", ".wv", ".aiff", ".wav"])
@pytest.mark.parametrize("tag", [id3v2(), id3v2(100) + id3v2(1_200_000)], ids=len)
def test_an_id3v2_tag_may_stand_before_any_format(suffix, tag, tmp_path):
    path = sounds.write(tmp_path / f"track{suffix}", music(), 32_000)
    assert_reads_in_place(wrap(path, before=tag))


@pytest.mark.parametrize("suffix", [".mp3", ".flac"])
def test_padding_may_follow_the_tag(suffix, tmp_path):
    path = sounds.write(tmp_path / f"track{suffix}", music(), 32_000)
    assert_reads_in_place(wrap(path, before=id3v2() + bytes(90_000)))


@pytest.mark.parametrize("stated_size", [None, 0, 20_000])
def test_an_mp3_may_have_a_riff_header_behind_its_tag(stated_size, tmp_path):
    path = tmp_path / "track.mp3"
    data = bytearray(sounds.write(path, music(), 32_000, container="wav").read_bytes())
    if stated_size is not None:
        struct.pack_into("<I", data, data.index(b"data") + 4, stated_size)
    path.write_bytes(id3v2() + data + ID3V1)
    assert_reads_in_place(path)


@pytest.mark.parametrize("suffix", sounds.FORMATS)
@pytest.mark.parametrize("tags", [ID3V1, APEV2 + LYRICS3 + ID3V1], ids=len)
def test_tags_behind_the_audio_are_not_damage(suffix, tags, tmp_path):
    path = sounds.write(tmp_path / f"track{suffix}", sounds.metal(0, 4))
    with pytest.raises(TooLittleSoundError, match="too short"):
        vector(wrap(path, after=tags))


def test_a_track_that_damage_has_shortened_is_damaged(tmp_path):
    path = sounds.write(tmp_path / "track.wv", sounds.metal(0, 12))
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 4].ljust(len(data), b"\x5a"))
    with pytest.raises(AudioError, match="too damaged"):
        vector(path)

"""A fingerprint follows the audio, not the tags."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mediafile import Image, MediaFile
from mutagen.apev2 import APEv2
from mutagen.id3 import ID3, TIT2

from metalcore_model.audio.payload import audio_spans, fingerprint
from tests import sounds


@pytest.mark.parametrize("suffix", sounds.ALL_FORMATS)
def test_tags_and_cover_art_do_not_count(suffix, tmp_path):
    path = sounds.example(tmp_path / f"track{suffix}")
    original, size = fingerprint(path), path.stat().st_size
    cover = Image(b"\xff\xd8\xff\xe0" + np.random.default_rng(0).bytes(150_001))
    for tags in ({"title": "Ä"}, {"images": [cover]}, {"images": [], "lyrics": "x"}):
        media = MediaFile(path)
        media.update(tags)
        media.save()
        assert fingerprint(path) == original
        assert not tags.get("images") or path.stat().st_size > size + 100_000
    MediaFile(path).delete()
    assert fingerprint(path) == original


def test_tags_at_both_ends_of_an_mp3_do_not_count(tmp_path):
    path = sounds.example(tmp_path / "track.mp3")
    original = fingerprint(path)
    ape, id3 = APEv2(), ID3()
    ape["MP3GAIN_UNDO"] = "+001,+001,N"
    ape.save(path)
    id3.add(TIT2(text="Title"))
    id3.save(path, v1=2, v2_version=3)
    assert path.read_bytes()[-128:].startswith(b"TAG")
    assert fingerprint(path) == original


@pytest.mark.parametrize("suffix", sounds.FORMATS)
def test_a_short_edit_in_the_middle_counts(suffix, tmp_path):
    music = sounds.metal(0, 6)
    before = fingerprint(sounds.write(tmp_path / f"track{suffix}", music))
    music[140_000:144_000] = 0
    assert fingerprint(sounds.write(tmp_path / f"track{suffix}", music)) != before


def test_tracks_that_are_mostly_silence_differ(tmp_path):
    prints = set()
    for index in range(4):
        track = sounds.silence(300, 8000)
        track[1_000_000:1_016_000] = sounds.metal(index, 2, 8000)
        prints.add(fingerprint(sounds.write(tmp_path / "track.wav", track, 8000)))
    assert len(prints) == 4


@pytest.mark.parametrize("suffix", [".wav", ".aiff", ".flac"])
def test_the_same_samples_at_another_rate_differ(suffix, tmp_path):
    path, tone = tmp_path / f"track{suffix}", sounds.tone(1)
    prints = {fingerprint(sounds.write(path, tone, rate)) for rate in (44_100, 48_000)}
    assert len(prints) == 2


MAGIC = [b"ID3", b"fLaC", b"OggS", b"RIFF", b"FORM", b"DSD ", b"\0\0\0\x08ftyp"]
MARKS = [b"data", b"fmt ", b"mdat", b"TAG", b"APETAGEX", bytes(4), b"\xff" * 4]


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(MAGIC), st.lists(st.sampled_from(MARKS) | st.binary()))
def test_spans_are_never_empty_or_outside_the_file(magic, parts):
    data = magic + b"".join(parts)
    spans = audio_spans(lambda offset, count: data[offset:][:count], len(data))
    assert spans
    assert all(0 <= span.start < span.stop <= len(data) for span in spans)


def test_a_flac_file_without_stream_info_counts_whole():
    data = b"fLaC\x81" + bytes(100)
    spans = audio_spans(lambda offset, count: data[offset:][:count], len(data))
    assert spans == [range(len(data))]

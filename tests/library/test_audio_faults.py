"""Damaged, misleading and unusual files give a sound result or a named reason."""

import os
import tracemalloc
from contextlib import suppress

import mutagen
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model.audio.file import AudioFile
from metalcore_model.audio.payload import fingerprint
from metalcore_model.errors import AudioError, TooLittleSoundError
from tests import sounds
from tests.listening import NEAR, distance, vector, vector_of
from tests.systems import needs_linux, needs_posix


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def duration(path):
    with AudioFile(path) as audio:
        return audio.duration


def bare_mp3(path, samples, rate=16_000, bit_rate=32_000):
    """The bytes of MP3 frames with no header, which can be joined freely."""
    options = {"bit_rate": bit_rate, "write_xing": 0, "id3v2_version": 0}
    return sounds.write(path, samples, rate, **options).read_bytes()


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".ogg", ".m4a", ".wav"])
@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "empty"), (b"Not music.\n" * 500, "audio"), (bytes(50_000), "audio")],
    ids=["empty", "text", "zeros"],
)
def test_what_is_not_audio_is_refused(suffix, content, reason, tmp_path, capfd):
    path = tmp_path / f"track{suffix}"
    path.write_bytes(content)
    with pytest.raises(AudioError, match=reason):
        vector(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["list.mp3", "list.m3u8", "list.ffconcat"])
@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:7\n#EXTINF:7,\nreal.mp3\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile real.mp3\n",
        "#EXTM3U\nreal.mp3\n",
    ],
    ids=["hls", "concat", "m3u"],
)
def test_a_playlist_is_not_followed(name, playlist, tmp_path):
    sounds.example(tmp_path / "real.mp3")
    (tmp_path / name).write_text(playlist)
    with pytest.raises(AudioError, match="audio"):
        vector(tmp_path / name)


@needs_posix("named pipes among files")
@pytest.mark.parametrize("read", [AudioFile, fingerprint])
def test_only_regular_files_are_opened(read, tmp_path):
    os.mkfifo(tmp_path / "pipe.mp3")
    reasons = {
        "pipe.mp3": "not a regular file",
        ".": "a folder",
        "gone.mp3": "no such file",
        "nul\0.mp3": "not a valid path",
    }
    for name, reason in reasons.items():
        with pytest.raises(AudioError, match=reason):
            read(tmp_path / name)


@needs_linux("any bytes in a name")
@pytest.mark.parametrize(
    "name",
    [b"concat:a|b.wav", b"pipe:0", b"a\nb.wav", b"caf\xe9.wav", b"%03d?#.wav", b"-"],
)
def test_any_name_is_only_a_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sounds.write("plain.wav", sounds.tone(1)).rename(os.fsdecode(name))
    assert duration(os.fsdecode(name)) == 1


@pytest.mark.parametrize("suffix", sounds.FORMATS)
def test_damage_in_the_middle_is_skipped(suffix, tmp_path, capfd):
    path = sounds.write(tmp_path / f"track{suffix}", sounds.metal(0, 15))
    overwrite(path, path.stat().st_size // 2, np.random.default_rng(0).bytes(3000))
    assert distance(vector(path), vector_of(0, 15)) < 2 * NEAR
    assert capfd.readouterr() == ("", "")


def test_a_file_with_no_sound_packet_is_damaged_not_silent(tmp_path):
    path = sounds.example(tmp_path / "track.alac.m4a")
    data = path.read_bytes()
    start, end = data.index(b"mdat") + 4, data.rindex(b"moov") - 4
    overwrite(path, start, b"\x5a" * (end - start))
    with pytest.raises(AudioError, match="damaged"):
        vector(path)


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".opus", ".wma", ".wv", ".wav"])
def test_a_truncated_file_is_as_long_as_what_is_left(suffix, tmp_path):
    path = sounds.write(tmp_path / f"track{suffix}", sounds.metal(0, 24))
    os.truncate(path, path.stat().st_size // 2)
    assert duration(path) == pytest.approx(12, abs=1.5)
    assert distance(vector(path), vector_of(0, 12)) < 2 * NEAR


@pytest.mark.parametrize("claimed", [0, 2, 3600])
def test_a_wrong_flac_duration_is_corrected(claimed, tmp_path):
    path = sounds.write(tmp_path / "track.flac", sounds.metal(0, 12))
    overwrite(path, 22, (claimed * sounds.RATE).to_bytes(4, "big"))
    assert duration(path) == pytest.approx(12, abs=0.1)
    assert distance(vector(path), vector_of(0, 12)) < 0.01


@pytest.mark.parametrize("frames", [40, 300, 700, 400_000])
def test_a_wrong_mp3_duration_is_corrected(frames, tmp_path):
    path = sounds.write(tmp_path / "track.mp3", sounds.metal(0, 12))
    overwrite(path, path.read_bytes().index(b"Info") + 8, frames.to_bytes(4, "big"))
    assert duration(path) == pytest.approx(12, abs=0.1)
    assert distance(vector(path), vector_of(0, 12)) < NEAR


@pytest.mark.parametrize(("ends", "middle"), [(16_000, 128_000), (160_000, 48_000)])
def test_a_variable_bit_rate_needs_no_index(ends, middle, tmp_path):
    path = tmp_path / "track.mp3"
    quiet = bare_mp3(path, sounds.silence(8, 16_000), bit_rate=ends)
    music = bare_mp3(path, sounds.metal(0, 20, 16_000), bit_rate=middle)
    path.write_bytes(quiet + music + quiet)
    assert duration(path) == pytest.approx(36, abs=0.5)
    assert distance(vector(path), vector_of(0, 20)) < 3 * NEAR


def test_samples_that_are_not_numbers_are_muted(tmp_path):
    music = sounds.metal(3, 7)
    music[[1000, 90_000, 200_000, 300_000]] = np.nan, np.inf, -np.inf, 1e30
    path = sounds.write(tmp_path / "track.wav", music, codec="pcm_f32le")
    assert distance(vector(path), vector_of(3, 7)) < 0.02
    sounds.write(path, music * np.nan, codec="pcm_f32le")
    with pytest.raises(TooLittleSoundError):
        vector(path)


def test_an_absurd_sample_rate_is_damage(tmp_path):
    path = sounds.write(tmp_path / "track.wav", sounds.tone(0.01))
    overwrite(path, 24, (1).to_bytes(4, "little"))
    with pytest.raises(AudioError, match="damaged"):
        vector(path)


@pytest.mark.parametrize("hiss", [0, 0.004])
def test_a_hidden_track_is_found(hiss, tmp_path):
    path = tmp_path / "track.mp3"
    gap = bare_mp3(path, hiss * sounds.noise(10, 16_000), bit_rate=64_000)
    music = bare_mp3(path, sounds.metal(0, 30, 16_000), bit_rate=64_000)
    path.write_bytes(60 * gap + music)
    assert distance(vector(path), vector_of(0, 30)) < 2 * NEAR


def bytes_read():
    with open("/proc/self/io") as counters:  # noqa: PTH123
        return int(counters.read().split()[1])


@needs_linux("/proc")
def test_three_hours_are_heard_throughout_but_hardly_read(tmp_path):
    path = tmp_path / "track.mp3"
    first, second = (bare_mp3(path, sounds.metal(i, 10, 16_000)) for i in (0, 2))
    path.write_bytes(540 * first + 540 * second)
    halves = vector_of(0, 10), vector_of(2, 10)
    before = bytes_read()
    tracemalloc.start()
    fingerprint(path)
    found = vector(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert bytes_read() - before < path.stat().st_size / 20
    assert peak < 30e6
    assert all(distance(found, sum(halves) / 2) < distance(found, h) for h in halves)


@pytest.mark.parametrize("seed", range(3))
def test_reads_of_a_flac_file_are_exact_however_its_bit_rate_varies(seed, tmp_path):
    rng = np.random.default_rng(seed)
    levels = rng.choice([0, 0.001, 1], 12).repeat(10 * 8000)
    track = (levels * sounds.noise(120, 8000, seed)).astype(np.float32)
    with AudioFile(sounds.write(tmp_path / "track.flac", track, 8000)) as audio:
        assert audio.duration == pytest.approx(120)
        for second in rng.integers(0, 120, 40):
            error = audio.read(second, 1, 8000) - track[second * 8000 :][:8000]
            assert np.abs(error).max() < 1e-4


@needs_linux("/proc")
def test_little_more_than_the_excerpts_is_read_from_a_flac_file(tmp_path):
    music = np.stack([sounds.metal(index, 120) / 2 for index in (0, 1)])
    path = sounds.write(tmp_path / "track.flac", music)
    before = bytes_read()
    with AudioFile(path) as audio:
        for start in (30, 70, 110, 90, 50, 10):
            audio.read(start, 4, 8000)
    assert bytes_read() - before < 0.45 * path.stat().st_size


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    suffixes = [suffix for suffix in sounds.ALL_FORMATS if suffix != ".dsf"]
    return {s: sounds.example(folder / f"track{s}") for s in suffixes}


@settings(derandomize=True, deadline=None, max_examples=100)
@given(data=st.data(), junk=st.binary(min_size=1, max_size=8))
def test_a_damaged_header_raises_nothing_but_audio_errors(examples, data, junk):
    original = examples[data.draw(st.sampled_from(sorted(examples)))]
    path = original.with_name(f"damaged-{original.name}")
    path.write_bytes(original.read_bytes())
    overwrite(path, data.draw(st.integers(0, 200)), junk)
    assert len(fingerprint(path)) == 16
    with suppress(AudioError), AudioFile(path) as audio:
        samples = audio.read(audio.duration / 2, 1, 8000)
        assert len(samples) <= 8000
        assert np.isfinite(samples).all()


def test_a_tag_that_is_not_utf8_does_not_matter(tmp_path):
    path = sounds.write(tmp_path / "song.flac", sounds.metal(seconds=7))
    audio = mutagen.File(path)
    audio["TITLE"] = "Motorhead"
    audio.save()
    path.write_bytes(path.read_bytes().replace(b"Motorhead", b"Mot\xf6rhead"))

    with AudioFile(path) as opened:
        assert opened.duration == pytest.approx(7)

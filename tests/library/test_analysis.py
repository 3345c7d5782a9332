"""The analyser and its cache, on real files and real workers."""

import itertools
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from mediafile import MediaFile

from metalcore_model.analysis import Analyser, stamp_of
from metalcore_model.audio import fingerprint
from metalcore_model.errors import AudioError, TooLittleSoundError
from metalcore_model.features.encoder import SHIPPED_ENCODER
from tests import sounds
from tests.stunts import Stunt
from tests.systems import needs_posix, no_such_file

STUNT = [Stunt()]


@pytest.fixture(scope="module")
def analyser(tmp_path_factory):
    with Analyser(tmp_path_factory.mktemp("cache") / "features.db", 2) as analyser:
        yield analyser


@pytest.fixture
def track(tmp_path, seeds=itertools.count()):  # noqa: B008
    """Make a file whose audio the shared analyser has never met."""

    def make(seconds=1, name=None):
        seed = next(seeds)
        path = tmp_path / (name or f"{seed}.wav")
        return str(sounds.write(path, sounds.noise(seconds, seed=seed)))

    return make


def one(analyser, path, sets=STUNT, **options):
    [result] = analyser.analyse([path], sets, **options)
    return result


def retitle(path):
    media = MediaFile(path)
    media.title = "A new title"
    media.save()


def test_results_come_in_order_and_a_bad_track_stops_nothing(analyser, track):
    paths = [track(3), "missing.wav", track(Stunt.BUG), track(Stunt.NAN), track(2)]
    results = list(analyser.analyse(paths, STUNT))
    assert [result.path for result in results] == paths
    assert [results[0].features[0], results[4].features[0]] == [3, 2]
    assert [str(result.error) for result in results[1:4]] == [
        no_such_file().lower(),
        "analysis failed: ZeroDivisionError('a bug')",
        "its stunt features are not finite",
    ]


def test_a_second_run_is_identical_and_loads_no_decoder(tmp_path):
    paths = [
        str(sounds.example(tmp_path / "music.m4a")),
        str(sounds.write(tmp_path / "silence.flac", sounds.silence())),
    ]
    with Analyser(tmp_path / "features.db", 1) as analyser:
        music, silence = analyser.analyse(paths, [SHIPPED_ENCODER])
    assert not music.cached
    assert isinstance(silence.error, TooLittleSoundError)
    retitle(paths[1])
    code = """if True:
        import sys, pathlib
        from metalcore_model.analysis.analyser import Analyser
        from metalcore_model.features import resolve
        with Analyser(pathlib.Path("features.db"), 1) as analyser:
            music, silence = analyser.analyse(sys.argv[1:], resolve("embedding"))
        assert music.cached and silence.cached
        assert not {"av", "onnxruntime", "soxr"} & set(sys.modules)
        print(music.features.tobytes().hex(), silence.error)
    """
    output = subprocess.check_output([sys.executable, "-c", code, *paths], cwd=tmp_path)
    assert output.decode().split() == [music.features.tobytes().hex(), "silent"]


def test_tag_edits_copies_and_moves_need_no_analysis(analyser, track, tmp_path):
    path = track()
    fresh = one(analyser, path)
    retitle(path)
    copy = shutil.copy(path, tmp_path / "copy.wav")
    moved = shutil.move(path, tmp_path / "moved.wav")
    for result in analyser.analyse([str(copy), str(moved)], STUNT):
        assert result.cached
        assert np.array_equal(result.features, fresh.features)


@needs_posix("a time of last change that programs cannot set")
def test_new_audio_is_noticed_despite_the_same_size_and_mtime(analyser, track):
    path = track(name="same.wav")
    before = os.stat(path)  # noqa: PTH116
    one(analyser, path)
    track(name="same.wav")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not one(analyser, path).cached


def test_refresh_ignores_the_cache(analyser, track):
    path = track()
    results = [one(analyser, path, refresh=refresh) for refresh in (False, False, True)]
    assert [result.cached for result in results] == [False, True, False]


class Spent(Stunt):
    def extract(self, audio):
        raise AssertionError("this set was cached")


def test_adding_a_set_computes_only_that_set(analyser, track):
    path = track(7)
    first = one(analyser, path, [SHIPPED_ENCODER])
    spent = Spent(SHIPPED_ENCODER.key)
    both = one(analyser, path, [*STUNT, spent])
    assert (both.error, both.cached) == (None, False)
    assert both.features[0] == 7
    assert np.array_equal(both.features[2:], first.features)


@pytest.fixture
def opened(monkeypatch):
    """The paths that have been fingerprinted."""
    paths = []
    monkeypatch.setattr(
        "metalcore_model.analysis.analyser.fingerprint",
        lambda path: paths.append(path) or fingerprint(path),
    )
    return paths


def test_only_a_new_or_edited_file_is_opened(analyser, track, opened):
    known, unknown, edited = track(), track(), track()
    list(analyser.analyse([known, edited], STUNT))
    retitle(edited)
    opened.clear()
    list(analyser.analyse([known, unknown, edited], STUNT))
    assert sorted(opened) == sorted([unknown, edited])


def test_retagging_keeps_an_entry_but_never_revives_a_stale_one(
    analyser, track, opened
):
    kept, replaced = track(), track(name="replaced.wav")
    list(analyser.analyse([kept, replaced], STUNT))
    track(2, name="replaced.wav")
    for path in (kept, replaced):
        with analyser.retagging(path):
            retitle(path)
    opened.clear()
    list(analyser.analyse([kept, replaced], STUNT))
    assert opened == [replaced]


def test_threads_prefetch_for_each_other(analyser, track):
    paths = [track(seconds) for seconds in range(1, 7)]
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda path: analyser.prefetch([path], STUNT), paths))
        results = list(threads.map(lambda path: one(analyser, path), paths))
    assert [result.features[0] for result in results] == [1, 2, 3, 4, 5, 6]
    assert len({result.features[1] for result in results}) <= 2


def test_a_relative_path_follows_the_working_folder(analyser, track, monkeypatch):
    for seconds, folder in enumerate("ab", 1):
        monkeypatch.chdir(os.path.dirname(track(seconds, f"{folder}/track.wav")))  # noqa: PTH120
        assert one(analyser, "track.wav").features[0] == seconds


def test_endless_input_is_streamed(analyser, track):
    path = track()
    one(analyser, path)
    results = analyser.analyse(itertools.repeat(path), STUNT)
    assert all(result.cached for result in itertools.islice(results, 1000))


def test_a_call_runs_in_a_worker(analyser):
    assert analyser.call(os.getpid) != os.getpid()
    assert analyser.call(os.getenv, "OPENBLAS_NUM_THREADS") == "1"
    with pytest.raises(AudioError, match="crashed"):
        analyser.call(os._exit, 1)


def test_cached_vectors_are_read_without_their_files(analyser, track, tmp_path):
    silent = str(sounds.write(tmp_path / "silent.wav", sounds.silence(7)))
    whole, half, unknown = track(7), track(8), track()
    sets = [SHIPPED_ENCODER, *STUNT]
    expected = one(analyser, whole, sets).features
    one(analyser, silent, sets)
    one(analyser, half)
    shutil.rmtree(tmp_path)
    paths = [unknown, whole, silent, half, os.fsencode(whole)] * 120

    vectors, found = analyser.cached_vectors(paths, sets)

    assert found.tolist() == [False, True, False, False, True] * 120
    assert vectors.dtype == np.float32
    assert np.array_equal(vectors, np.outer(found, expected))
    assert (
        list(analyser.analysed(paths, sets)) == [False, True, True, False, True] * 120
    )
    assert analyser.cached_vectors([], sets)[0].shape == (0, len(expected))


def test_cached_vectors_follow_moves(analyser, track):
    first, second, third, unknown = track(1), track(2), track(3), track(4)
    list(analyser.analyse([first, second, third], STUNT))
    moves = [(first, "aside"), ("aside", second), (second, second), (unknown, third)]
    analyser.moved(moves)
    vectors, found = analyser.cached_vectors([first, second, third, "aside"], STUNT)
    assert found.tolist() == [False, True, False, False]
    assert vectors[1, 0] == 1
    assert one(analyser, second).features[0] == 2  # the file itself has the last word


def test_a_stamp_changes_with_a_write_and_is_empty_without_a_file(track):
    path = track()
    before = stamp_of(path)
    assert before == stamp_of(os.fsencode(path))
    retitle(path)
    assert stamp_of(path) not in (before, b"")
    assert stamp_of("gone.wav") == b""

import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model.analysis.cache import FeatureCache
from metalcore_model.errors import TooLittleSoundError
from tests.systems import WINDOWS, needs_posix


def name(number):
    return b"%016d" % number


def track(number):
    return b"/music/" + name(number) * 6


def values(number):
    return np.random.default_rng(number).standard_normal(276, np.float32)


def fill(path, numbers):
    with closing(FeatureCache(path)) as cache:
        for number in numbers:
            cache.add_outcome(name(number), "set-1", values(number))
            cache.add_path(track(number), b"stamp", name(number))


def remembered(path, numbers):
    """How many come back; none may come back wrong."""
    with closing(FeatureCache(path)) as cache:
        found = {n: cache.by_fingerprint(name(n), "set-1") for n in numbers}
    found = {n: vector for n, vector in found.items() if vector is not None}
    assert all(v.tobytes() == values(n).tobytes() for n, v in found.items())
    return len(found)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "features.db"


def test_a_track_takes_under_three_kilobytes(path):
    fill(path, range(500))
    assert remembered(path, range(500)) == 500
    assert path.stat().st_size / 500 < 3000


def test_a_path_has_its_stamp_and_an_outcome_for_each_key(path):
    with closing(FeatureCache(path)) as cache:
        cache.add_outcome(name(1), "set-1", TooLittleSoundError("silent"))
        cache.add_path(b"caf\xe9", b"old", name(1))
        unknown, (stamp, outcome) = cache.by_path([b"cafe", b"caf\xe9"], "set-1")
        assert (unknown, stamp, str(outcome)) == ((b"", None), b"old", "silent")
        assert list(cache.by_path([b"caf\xe9"], "set-2")) == [unknown]
        assert cache.fingerprint_of(b"caf\xe9", b"old") == name(1)
        assert cache.fingerprint_of(b"caf\xe9", b"new") is None


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


DAMAGE = {
    "text": lambda path: path.write_bytes(b"not a database" * 100),
    "emptied": lambda path: path.write_bytes(b""),
    "halved": lambda path: path.write_bytes(path.read_bytes()[:30_000]),
    "zeroed": lambda path: path.write_bytes(path.read_bytes()[:4096] + bytes(99_000)),
    "no table": lambda path: run_sql(path, "DROP TABLE features"),
    "future": lambda path: run_sql(path, "PRAGMA user_version = 99; DROP TABLE files"),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("mid_run", [False, True])
def test_a_damaged_cache_is_rebuilt(path, damage, mid_run):
    if WINDOWS and mid_run and damage == "deleted":
        pytest.skip("Windows lets nobody delete an open file")
    fill(path, range(50))
    with closing(FeatureCache(path)) as cache:
        if mid_run:
            assert cache.by_fingerprint(name(1), "set-1") is not None
        DAMAGE[damage](path)
        cache.add_outcome(name(99), "set-1", values(99))
        cache.add_path(b"track", b"stamp", name(99))
    assert remembered(path, [99]) == 1


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    path = tmp_path_factory.mktemp("cache") / "healthy.db"
    fill(path, range(6))
    return path


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    page=st.integers(0, 5), offset=st.integers(-150, 150), junk=st.binary(min_size=1)
)
def test_changed_bytes_never_give_wrong_values(healthy, page, offset, junk):
    data = bytearray(healthy.read_bytes())
    start = abs(4096 * page + offset)
    data[start : start + len(junk)] = junk
    damaged = healthy.with_name("damaged.db")
    damaged.write_bytes(data)
    remembered(damaged, range(6))
    fill(damaged, [7])
    remembered(damaged, range(8))


def test_a_cache_that_cannot_be_created_warns_once(tmp_path, caplog):
    (tmp_path / "file").touch()
    fill(tmp_path / "file" / "features.db", range(3))
    assert len(caplog.records) == 1
    assert "features.db" in caplog.text


def fill_elsewhere(path, numbers, first=""):
    code = f"""if True:
        import sys, numpy as np
        from pathlib import Path
        from metalcore_model.analysis.cache import FeatureCache
        {first}
        cache = FeatureCache(Path(sys.argv[1]))
        for n in {numbers}:
            vector = np.random.default_rng(n).standard_normal(276, np.float32)
            cache.add_outcome(b"%016d" % n, "set-1", vector)
            if n % 10 == 0:
                cache.commit()
        cache.close()
    """
    return subprocess.Popen([sys.executable, "-c", code, path], stderr=subprocess.PIPE)


@needs_posix("a limit on file size")
def test_a_full_disk_loses_only_what_is_new(path):
    fill(path, range(20))
    size = path.stat().st_size
    limit = f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({size}, {size}))"
    writer = fill_elsewhere(path, range(20, 90), limit)
    assert writer.communicate()[1].count(b"cannot update the feature cache") == 1
    assert writer.returncode == 0
    assert remembered(path, range(20)) == 20


def test_two_runs_at_once_keep_all_their_work(path):
    writers = [fill_elsewhere(path, range(n, n + 200)) for n in (0, 150)]
    for writer in writers:
        writer.communicate()
    assert remembered(path, range(350)) == 350


def test_work_waits_for_a_lock_to_go(path, monkeypatch):
    monkeypatch.setattr("metalcore_model.analysis.cache._BUSY_SECONDS", 0)
    fill(path, [0])
    with closing(FeatureCache(path)) as cache, closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        cache.add_outcome(name(1), "set-1", values(1))
        cache.commit()
        other.rollback()
    assert remembered(path, [0, 1]) == 2


@pytest.fixture
def prune(path, monkeypatch):
    """Prune on a given day, for a library that has these tracks."""

    def run(day, numbers):
        monkeypatch.setattr("time.time", lambda: 1e9 + day * 24 * 3600)
        with closing(FeatureCache(path)) as cache:
            cache.prune({track(number) for number in numbers})

    return run


def test_tracks_are_dropped_ninety_days_after_they_left(path, prune):
    fill(path, range(100))
    size = path.stat().st_size
    prune(0, range(20))
    prune(89, range(10))
    assert remembered(path, range(100)) == 100
    prune(91, range(10))
    assert remembered(path, range(20)) == remembered(path, range(100)) == 20
    assert path.stat().st_size < size / 2
    prune(180, range(10))
    assert remembered(path, range(10)) == remembered(path, range(100)) == 10


def test_a_track_that_came_back_starts_its_days_again(path, prune):
    fill(path, [0])
    for day, numbers in ((0, []), (50, [0]), (60, []), (140, [])):
        prune(day, numbers)
    assert remembered(path, [0]) == 1


def test_pruning_follows_the_audio_of_a_moved_or_replaced_file(path, prune):
    fill(path, [0, 1, 2])
    with closing(FeatureCache(path)) as cache:
        cache.add_path(track(1), b"stamp", name(0))  # 0 was moved over 1
    prune(0, [1, 2])
    prune(91, [1, 2])
    assert [remembered(path, [number]) for number in range(3)] == [1, 0, 1]
    with closing(FeatureCache(path)) as cache:
        assert cache.fingerprint_of(track(0), b"stamp") is None
        assert cache.fingerprint_of(track(1), b"stamp") == name(0)

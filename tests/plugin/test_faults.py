"""Kills, full disks and two runs at once leave every file whole."""

import os
import random
import signal
import sqlite3
import subprocess
import time
from functools import partial

import pytest
from filelock import FileLock

from tests import sounds
from tests.plugin.files import all_tags, audio_digest, other_tags, our_tags
from tests.plugin.forked import ForkedBeet, song
from tests.plugin.preloaded import KILLED, die_at
from tests.systems import WINDOWS, needs_posix

TRACKS = 24


@pytest.fixture
def paths(beet, tmp_path):
    # Large, and without padding for tags, so that a write takes long enough to hit.
    wav = sounds.write(tmp_path / "song.wav", sounds.metal(seconds=30))
    return [beet.add(wav, genres=["Metal"]).filepath for _ in range(TRACKS)]


def start(beet, *words):
    return subprocess.Popen(
        beet.command("metalgenre", *words),
        env=beet.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def wait_for_a_write(run, paths):
    before = [path.stat().st_ino for path in paths]
    while run.poll() is None and [path.stat().st_ino for path in paths] == before:
        time.sleep(0.001)


def assert_complete(beet, paths):
    assert {verdict["status"] for verdict in beet.tag().values()} == {"tagged"}
    assert all(our_tags(path)["SUBGENRE"] == ["death metal"] for path in paths)
    assert sorted(beet.music.iterdir()) == sorted(paths)


def test_repeated_kills_leave_old_or_new_tags_and_the_same_audio(beet, paths):
    beet.configure(genres="fill")
    audio = audio_digest(paths[0])
    old = {path: all_tags(path) for path in paths}
    beet.tag()
    new = {path: all_tags(path) for path in paths}
    delays = random.Random(0)

    for verb in ["undo", "undo", "tag", "tag", "undo", "tag"]:
        run = start(beet, verb)
        wait_for_a_write(run, paths)
        time.sleep(delays.uniform(0, 0.02))
        run.kill()
        run.communicate()
        assert all(all_tags(path) in (old[path], new[path]) for path in paths)

    assert {audio_digest(path) for path in paths} == {audio}
    assert_complete(beet, paths)
    beet("metalgenre", "undo")
    assert {path: all_tags(path) for path in paths} == old


@needs_posix("a limit on file size")
def test_a_file_size_limit_changes_no_file_and_loses_no_verdict(beet, paths):
    import resource

    before = [path.read_bytes() for path in paths]
    limit = len(before[0]) // 2

    result = beet(
        "metalgenre",
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )

    assert result.returncode == 1
    assert result.stderr.count("File too large") == TRACKS
    assert [path.read_bytes() for path in paths] == before
    assert sorted(beet.music.iterdir()) == sorted(paths)
    os.utime(paths[0], (2**31, 2**31))
    beet("update", "-M")
    assert len(beet.titles("subgenre:death")) == TRACKS
    assert_complete(beet, paths)


def test_a_database_that_refuses_midway_stores_no_half_verdict(beet):
    beet.add(sounds.metal())
    with sqlite3.connect(beet.database) as database:
        database.execute(
            "CREATE TRIGGER refuse BEFORE INSERT ON item_attributes "
            "WHEN (SELECT count(*) FROM item_attributes) > 0 "
            "BEGIN SELECT RAISE(ABORT, 'disk is full'); END"
        )

    result = beet("metalgenre", check=False)

    assert result.returncode == 1
    assert "disk is full" in result.stderr
    assert not [key for key in beet.items()[0] if "subgenre" in key]


@needs_posix("process groups")
def test_ctrl_c_keeps_finished_work_and_exits_non_zero(beet, paths):
    run = start(beet)
    wait_for_a_write(run, paths)

    os.killpg(run.pid, signal.SIGINT)

    _, errors = run.communicate()
    assert run.returncode == 130
    assert errors == "metalgenre: interrupted; finished work is kept\n"
    assert beet.titles("subgenre:death")
    assert_complete(beet, paths)


def test_two_runs_at_once_agree(beet, paths):
    tags = other_tags(paths[0])

    runs = [start(beet), start(beet)]

    for run in runs:
        errors = run.communicate()[1].splitlines()
        # Windows lets neither replace a file while the other reads it.
        assert all(WINDOWS and "will try again" in line for line in errors), errors
        assert run.returncode == bool(errors)
    assert other_tags(paths[0]) == tags
    assert_complete(beet, paths)


def test_a_lock_that_cannot_be_taken_is_named(beet):
    path = beet.add(sounds.metal()).filepath
    (beet.folder / "metalgenre" / "write.lock").mkdir(parents=True)

    result = beet("metalgenre", check=False)

    assert result.returncode == 1
    assert "cannot lock" in result.stderr
    assert not our_tags(path)


def test_a_damaged_cache_is_rebuilt(beet):
    beet.add(sounds.metal())
    verdicts = beet.tag()
    (beet.folder / "metalgenre" / "cache.db").write_bytes(b"garbage" * 5000)

    assert beet.tag() == verdicts
    assert "rebuilding" not in beet("metalgenre").stderr


def test_a_draft_left_by_a_kill_is_not_imported_and_is_cleared_away(beet):
    path = beet.add(sounds.metal()).filepath
    draft = beet.music / "metalgenre-0123456789abcdef.part~"
    draft.write_bytes(path.read_bytes())

    assert draft.name not in beet("import", "--pretend", beet.music).stderr
    beet.tag()

    assert not draft.exists()


@pytest.fixture
def forked(tmp_path):
    return ForkedBeet(tmp_path / "beets")


@pytest.mark.parametrize("moment", range(1, 6))
def test_a_kill_does_not_make_update_revert_what_only_the_database_has(forked, moment):
    for title in ("one", "two"):
        path = forked.add(song("death.mp3"), f"{title}.mp3", album="Demo").filepath
        os.utime(path, (10**9, 10**9))
    with sqlite3.connect(forked.database) as database:
        database.execute("UPDATE items SET title = 'mine', mtime = 1e9")

    run = forked("metalgenre", prepare=[partial(die_at, moment)], check=False)
    forked("metalgenre")
    forked("update", "-M")

    assert run.returncode == KILLED
    assert forked.titles("subgenre:death") == ["mine", "mine"]


def test_a_run_says_that_it_waits_and_keeps_an_edit_made_meanwhile(forked):
    path = forked.add(song("death.mp3"), "song.mp3").filepath

    with FileLock(forked.folder / "metalgenre" / "write.lock"):
        run = start(forked)
        assert "waiting for another run" in run.stderr.readline()
        forked("modify", "-yMW", "subgenre=doom")
    run.communicate()

    assert run.returncode == 0
    assert forked.item("song").subgenre == "doom"
    assert forked.tag()["song"]["status"] == "kept"
    assert our_tags(path)["SUBGENRE"] == ["doom"]


ON_EXIT = """
from beets.plugins import BeetsPlugin

class OnExit(BeetsPlugin):
    def __init__(self):
        super().__init__()
        self.register_listener("cli_exit", lambda lib: print("players are told"))
"""


@pytest.mark.parametrize("words", [["tag"], ["undo"], ["set", "-y", "doom", ""]])
def test_other_plugins_hear_of_the_end_of_a_run_that_failed(forked, tmp_path, words):
    paths = [forked.add(song("death.mp3")).filepath for _ in range(2)]
    forked.tag()
    paths[0].unlink()
    (tmp_path / "onexit.py").write_text(ON_EXIT)
    plugins = ["onexit", "metalgenre"]
    forked.configure({"pluginpath": [str(tmp_path)], "plugins": plugins})

    result = forked("metalgenre", *words, check=False)

    assert result.returncode == 1
    assert result.stdout.count("players are told") == 1


@needs_posix("a limit on file size")
def test_set_says_what_it_stored_when_the_disk_is_full(beet, paths):
    import resource

    limit = paths[0].stat().st_size // 2

    result = beet(
        *["metalgenre", "set", "-yM", "doom", "id:1..2"],
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )

    assert result.returncode == 1
    assert "Changed 2 tracks.\nIn the database only, so far: 2 tracks" in result.stdout
    assert len(beet.titles("subgenre:doom")) == 2

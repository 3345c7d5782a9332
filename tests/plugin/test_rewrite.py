"""Replacing a file, with unnamed drafts and, as on a network drive, without."""

import os

import pytest

from beetsplug.metalgenre.storage.rewrite import rewriting


@pytest.fixture(params=["unnamed", "named"])
def song(request, tmp_path, monkeypatch):
    if request.param == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    path = tmp_path / "song.flac"
    path.write_bytes(b"old audio")
    path.chmod(0o640)
    yield path
    assert list(tmp_path.iterdir()) == [path]


def test_the_copy_takes_the_files_place(song):
    with rewriting(song, song.stat()) as copy:
        copy.write(b"new")
        assert song.read_bytes() == b"old audio"

    assert song.read_bytes() == b"new audio"
    assert song.stat().st_mode & 0o777 == 0o640


def test_an_interruption_leaves_the_file_as_it_was(song):
    with pytest.raises(KeyboardInterrupt), rewriting(song, song.stat()) as copy:
        copy.write(b"new")
        raise KeyboardInterrupt

    assert song.read_bytes() == b"old audio"


def test_another_programs_change_is_not_overwritten(song):
    with pytest.raises(OSError, match="another program"), rewriting(song, song.stat()):
        song.write_bytes(b"theirs")

    assert song.read_bytes() == b"theirs"

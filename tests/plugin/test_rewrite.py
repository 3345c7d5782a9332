"""Replacing a file, with unnamed drafts and, as on a network drive, without."""

import ctypes
import errno
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from beets.util import hidden

from beetsplug.metalgenre.storage.files import tag_file
from beetsplug.metalgenre.storage.files.rewrite import Edit, rewriting
from beetsplug.metalgenre.storage.tags import Tags
from tests import sounds
from tests.plugin.layouts import register_fields
from tests.systems import needs_posix

MTIME = 1_500_000_000
AUDIO = bytes(range(256)) * 400


@pytest.fixture(params=["unnamed", "named"])
def song(request, tmp_path, monkeypatch):
    if request.param == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    path = tmp_path / "song.flac"
    path.write_bytes(b"old" + AUDIO)
    path.chmod(0o640)
    yield path
    assert list(tmp_path.iterdir()) == [path]


def rewrite(song):
    with rewriting(song, song.stat(), MTIME) as (original, copy):
        Edit([b"newer", range(3, 3 + len(AUDIO))]).write(original, copy)
        assert song.read_bytes() == b"old" + AUDIO
    assert song.read_bytes() == b"newer" + AUDIO


def failing(number):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    return fail


def test_the_copy_takes_the_files_place(song):
    song.chmod(0o666)

    rewrite(song)

    assert song.stat().st_mode & 0o777 == 0o666
    assert song.stat().st_mtime == MTIME


def test_an_interruption_leaves_the_file_as_it_was(song):
    with pytest.raises(KeyboardInterrupt), rewriting(song, song.stat()) as (_, copy):
        copy.write(b"new")
        raise KeyboardInterrupt

    assert song.read_bytes() == b"old" + AUDIO


@pytest.mark.parametrize("trips", [False, True])
def test_another_programs_change_is_not_overwritten(song, trips):
    with pytest.raises(OSError, match="another program"), rewriting(song, song.stat()):
        song.write_bytes(b"theirs")
        if trips:
            raise ValueError

    assert song.read_bytes() == b"theirs"


@pytest.mark.parametrize("number", [errno.ENOTSUP, errno.EPERM])
@pytest.mark.parametrize(
    "call", ["chmod", "chown", "utime", "link", "fsync", "listxattr", "copy_file_range"]
)
def test_a_call_that_the_file_system_lacks_is_done_without(
    song, monkeypatch, call, number
):
    os.utime(song, (1e9, 1e9))
    mode = song.stat().st_mode
    monkeypatch.setattr(os, call, failing(number), raising=False)

    rewrite(song)

    assert song.stat().st_mtime > 1e9 + 1
    assert song.stat().st_mode == mode


@pytest.mark.parametrize("call", ["chown", "link", "listxattr", "copy_file_range"])
def test_a_call_that_the_system_lacks_is_done_without(song, monkeypatch, call):
    monkeypatch.delattr(os, call, raising=False)

    rewrite(song)


@needs_posix("pread")
def test_a_copy_that_the_kernel_leaves_half_done_is_finished(song, monkeypatch):
    def copy_a_little(source, target, count, source_offset, target_offset):
        data = os.pread(source, 1000, source_offset) if count > 9000 else b""
        return os.pwrite(target, data, target_offset)

    monkeypatch.setattr(os, "copy_file_range", copy_a_little, raising=False)

    rewrite(song)


def test_a_copy_that_did_not_reach_the_disk_replaces_nothing(song, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.EIO))

    with pytest.raises(OSError, match="Input/output"):
        rewrite(song)

    assert song.read_bytes() == b"old" + AUDIO


def test_the_file_does_not_end_up_hidden(song, monkeypatch):
    """Samba and Wine hide a file whose name starts with a dot, even once renamed."""
    drafts, replace = [], Path.replace
    monkeypatch.setattr(
        Path, "replace", lambda old, new: drafts.append(old.name) or replace(old, new)
    )

    rewrite(song)

    assert [name.startswith(".") for name in drafts] == [False]
    assert not hidden.is_hidden(bytes(song))


def test_extended_attributes_are_kept(song):
    try:
        os.setxattr(song, "user.rating", b"10")
    except (AttributeError, OSError):
        pytest.skip("no extended attributes here")

    rewrite(song)

    assert os.getxattr(song, "user.rating") == b"10"


@pytest.mark.parametrize("number", [0, errno.ENOTSUP])
def test_macos_is_asked_to_copy_finder_tags(song, monkeypatch, number):
    calls = []

    def copyfile(source, target, _, flags):
        calls.append((source, Path(os.fsdecode(target)).read_bytes(), flags))
        ctypes.set_errno(number)
        return -bool(number)

    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(
        ctypes, "CDLL", lambda *_, **__: SimpleNamespace(copyfile=copyfile)
    )

    rewrite(song)

    assert calls[0] == (bytes(song), b"newer" + AUDIO, 4)


def test_every_path_is_given_the_prefix_for_long_paths(tmp_path, monkeypatch):
    """The folder `tmp_path` stands in for the prefix that Windows needs."""
    register_fields()
    path = sounds.write(tmp_path / "music" / "song.flac", sounds.tone(1))
    monkeypatch.setattr(tag_file, "syspath", lambda p: f"{tmp_path}{os.fsdecode(p)}")

    file = tag_file.read_file("/music/song.flac")
    tag_file.check_writable(file)
    tag_file.write_file(file, Tags("doom metal"), [])
    os.link(path, tmp_path / "seeded.flac")

    assert b"SUBGENRE=doom metal" in path.read_bytes()
    assert tag_file.is_linked("/music/song.flac", Path("/music"))


def test_a_name_that_is_not_utf8_is_written(tmp_path):
    register_fields()
    path = sounds.write(tmp_path / "song.flac", sounds.tone(1))
    try:
        path = path.rename(tmp_path / os.fsdecode(b"caf\xe9.flac"))
    except (OSError, UnicodeError):
        pytest.skip("names must be UTF-8 here")

    tag_file.write_file(tag_file.read_file(str(path)), Tags("doom metal"), [])

    assert b"SUBGENRE=doom metal" in path.read_bytes()


@pytest.mark.parametrize(
    ("reparse_tag", "is_linked"),
    [(0xA0000003, True), (0x9000001A, False)],
    ids=["junction", "OneDrive folder"],
)
def test_a_junction_is_a_link(tmp_path, monkeypatch, reparse_tag, is_linked):
    (album := tmp_path / "Album").mkdir()
    (album / "song.flac").touch()
    folder = SimpleNamespace(st_mode=album.stat().st_mode, st_reparse_tag=reparse_tag)
    monkeypatch.setattr(
        Path, "lstat", lambda path: folder if path.name == "Album" else os.lstat(path)
    )

    assert tag_file.is_linked(str(album / "song.flac"), tmp_path) == is_linked

"""A library that version 0.3.0 tagged opens whole."""

import json
import os
import tarfile

import pytest

from tests import sounds
from tests.plugin.files import all_tags, snapshot
from tests.plugin.forked import ForkedBeet
from tests.plugin.observing import names, observe

RELEASE = sounds.FIXTURES / "release_3"
FIRST_TAGS = json.loads((RELEASE / "frozen.json").read_text("utf-8"))["tags"]
OPTIONS = {"genre_count": 5, "genre_parents": True}


@pytest.fixture
def beet(tmp_path):
    beet = ForkedBeet(tmp_path / "beets")
    with tarfile.open(RELEASE / "folder.tar.xz") as archive:
        archive.extractall(beet.folder, filter="data")
    beet.configure(bands=[str(beet.folder / "bands.csv")], **OPTIONS)
    return beet


def assert_is_undone(beet):
    tracks, _ = observe(beet)
    assert tracks.keys() == FIRST_TAGS.keys()
    for title, seen in tracks.items():
        first = names(*FIRST_TAGS[title]["GENRE"])
        assert seen.file.genres >= first, title
        assert seen.row.genres >= first, title
        if title not in ("label", "edited"):
            assert all_tags(seen.path) == FIRST_TAGS[title], title
    assert tracks["label"].row.label == "doom metal; sludge metal"


@pytest.mark.parametrize("mode", [None, "keep", "add", "replace"])
def test_undo_is_exact_with_or_without_a_run_before_it(beet, mode):
    if mode:
        beet.configure(genres=mode)
        beet.tag()

    beet("metalgenre", "undo")

    assert_is_undone(beet)
    tracks, albums = observe(beet)
    assert tracks.pop("edited").row.genres == {"rock", "live"}
    for title, seen in tracks.items():
        assert seen.row.genres == names(*FIRST_TAGS[title]["GENRE"]), title
    assert albums["Replaced"].genres == {"rock", "florida"}
    assert albums["Added"].genres == {"rock", "live"}


def test_update_loses_nothing(beet):
    for path in snapshot(beet.music):
        os.utime(path, (2**31, 2**31))

    beet("update", "-M")
    beet("metalgenre", "undo")

    assert_is_undone(beet)


def test_a_run_joins_the_genre_frames_of_id3v23(beet):
    path = observe(beet)[0]["v23"].path
    before = observe(beet)[0]["v23"].file.genres
    assert path.read_bytes().count(b"TCON") == len(before) == 3

    beet("metalgenre")

    assert path.read_bytes().count(b"TCON") == 1
    assert observe(beet)[0]["v23"].file.genres == before

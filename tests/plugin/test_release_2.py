"""A library that version 0.2.0 tagged opens whole."""

import json
import os
import tarfile

import pytest

from tests import sounds
from tests.beet import Beet
from tests.plugin.files import all_tags, other_tags, snapshot
from tests.plugin.forked import ForkedBeet
from tests.plugin.observing import names, observe

RELEASE = sounds.FIXTURES / "release_2"
FROZEN = json.loads((RELEASE / "frozen.json").read_text("utf-8"))
LABELS = {
    "label": "doom metal",
    "never": "",
    "two names": "black metal; death metal",
    "typed": "death metal",
    "elsewhere": "doom",
    "relabelled": "speed metal",
}
ALBUM_GENRES = {
    "Replaced": {"rock", "live"},
    "Added": {"rock"},
    "Filled": {"metal"},
    "Mine": {"rock"},
}


def unpack(beet):
    with tarfile.open(RELEASE / "folder.tar.xz") as archive:
        archive.extractall(beet.folder, filter="data")
    return beet


@pytest.fixture
def beet(tmp_path):
    return unpack(ForkedBeet(tmp_path / "beets"))


def assert_has_first_tags(title, seen):
    original = FROZEN["tags"][title]
    assert seen.file.genres == names(*original.get("GENRE", ())), title
    if title not in ("mine", "typed"):  # `beet modify` added its blank tags to these
        assert other_tags(seen.path) == original, title


def assert_is_undone(beet):
    tracks, albums = observe(beet)
    assert tracks.keys() == FROZEN["tags"].keys()
    for title, seen in tracks.items():
        original = FROZEN["tags"][title]
        assert seen.row.genres == names(*original.get("GENRE", ())), title
        assert_has_first_tags(title, seen)
        if title != "mine":  # its label was on its album
            assert seen.row.label == seen.file.label == LABELS.get(title), title
        if title not in (*LABELS, "mine"):
            assert all_tags(seen.path) == original, title
            assert seen.row.fields == {}, title
    assert {title: album.genres for title, album in albums.items()} == ALBUM_GENRES
    assert albums["Mine"].get() == "sludge metal"


@pytest.mark.parametrize("mode", [None, "keep", "add", "replace"])
def test_undo_is_exact_with_or_without_a_run_before_it(beet, mode):
    if mode:
        beet.configure(genres=mode)
        verdicts = beet.tag()
        assert {verdicts[title]["status"] for title in LABELS} == {"kept"}
        assert verdicts["mine"]["subgenre"] == "sludge metal"

    beet("metalgenre", "undo")

    assert_is_undone(beet)


def test_update_loses_nothing(beet):
    for path in snapshot(beet.music):
        os.utime(path, (2**31, 2**31))

    beet("update", "-M")

    assert "unwritten" in beet.titles("subgenre:death")
    assert beet.titles("subgenre:speed") == ["relabelled"]
    beet("metalgenre", "undo")
    tracks, _ = observe(beet)
    for title, seen in tracks.items():
        assert_has_first_tags(title, seen)


def test_another_library_can_undo_the_files(beet):
    beet.database.unlink()
    beet.configure(auto=False)
    beet("import", "-A", "-C", "-s", beet.music)

    beet("metalgenre", "undo")

    labels = LABELS | {"relabelled": "thrash metal"}
    for title, seen in observe(beet)[0].items():
        assert seen.row.label == seen.file.label == labels.get(title), title
        assert_has_first_tags(title, seen)
        assert seen.row.genres == seen.file.genres, title


def test_a_run_rewrites_no_file_that_is_right(beet):
    before = snapshot(beet.music / "Replaced")
    beet.configure(genres="replace", band_context=False)

    beet.tag()

    assert snapshot(beet.music / "Replaced") == before


def test_its_model_gives_the_same_scores_from_its_cache(tmp_path):
    beet = unpack(Beet(tmp_path / "beets"))
    words = "-p", "--json", "--model", "mine", "title:opus"

    result = beet("metalgenre", *words, env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert json.loads(result.stdout)["scores"] == pytest.approx(
        FROZEN["scores"], abs=1e-4
    )
    assert "onnxruntime" not in result.stderr

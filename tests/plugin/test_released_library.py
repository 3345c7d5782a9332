"""A library that version 0.1.0 tagged opens whole."""

import os
import tarfile
from pathlib import Path

import pytest

from beetsplug.metalgenre.database import read_tracks
from beetsplug.metalgenre.storage.stored import Stored
from tests import sounds
from tests.plugin.forked import ForkedBeet
from tests.plugin.observing import names, observe

FROZEN = sounds.FIXTURES / "release_1" / "library" / "folder.tar.xz"
GUESSES = ["added", "again", "flac", "m4a", "mine", "mp3", "opus", "unwritten"]
LABELS = {"label": "doom metal", "never": "", "thrash": "thrash", "corrected": "doom"}
AFTER_A_RUN = {**LABELS, "mine": "sludge metal"}  # its album's label
OWN_GENRES = {
    **dict.fromkeys(("mp3", "m4a"), "Metal"),
    **dict.fromkeys(("added", "label", "never", "unwritten", "Added"), "Rock"),
}


@pytest.fixture
def beet(tmp_path):
    beet = ForkedBeet(tmp_path / "beets")
    with tarfile.open(FROZEN) as archive:
        archive.extractall(beet.folder, filter="data")
    beet.configure({"paths": {"default": "$album/$title", "singleton": "$title"}})
    return beet


def assert_users_word_stands(beet, labels=LABELS):
    tracks, albums = observe(beet)
    assert len(tracks) == 14
    for title, seen in tracks.items():
        assert seen.row.label == seen.file.label == labels.get(title), title
        assert seen.row.own == seen.file.own == names(OWN_GENRES.get(title, "")), title
    assert albums["Mine"].get() == "sludge metal"
    return tracks, albums


def assert_is_undone(beet):
    tracks, albums = assert_users_word_stands(beet, AFTER_A_RUN)
    for title, seen in tracks.items():
        assert seen.row.genres == seen.file.genres == seen.row.own, title
        if title not in AFTER_A_RUN:
            assert seen.row.fields == seen.file.fields == {}, title
    for title, album in albums.items():
        assert album.genres == album.own, title
    assert albums["Filled"].fields == albums["Again"].fields == {}
    return albums


def test_queries_find_what_was_stored(beet):
    assert beet.titles("subgenre:death") == GUESSES
    assert beet.titles("subgenre:doom") == ["corrected", "label"]
    assert beet.titles("subgenre_source:unsure") == ["unsure"]
    assert beet.titles("subgenre_source:user") == sorted(LABELS)
    assert beet.titles("album_subgenre:sludge") == ["mine"]
    assert set(GUESSES) <= set(beet.titles("subgenre_confidence:0.5.."))


def test_its_records_still_tell_what_is_unwritten(beet):
    with beet.library() as lib:
        tracks = read_tracks(lib)

    unwritten = [Path(t.path).stem for t in tracks if Stored.of_track(t).is_unwritten]

    assert unwritten == ["unwritten"]


def test_update_changes_none_of_our_fields(beet):
    before, _ = observe(beet)
    for seen in before.values():
        os.utime(seen.path, (2**31, 2**31))

    assert "subgenre" not in beet("update").stdout

    after, _ = assert_users_word_stands(beet)
    for title, seen in after.items():
        assert seen.row.genres == before[title].file.genres
        for field in ("", "_source", "_confidence", "_alternatives", "_genre_edit"):
            assert seen.row.get(field) == before[title].row.get(field)


def test_undo_takes_all_of_it_back(beet):
    beet("metalgenre", "undo")

    albums = assert_is_undone(beet)
    assert [albums[title].genres for title in ("Filled", "Added")] == [set(), {"rock"}]


def test_another_library_can_undo_the_files(beet):
    beet.database.unlink()
    beet.configure(auto=False)
    beet("import", "-A", "-C", beet.music)

    beet("metalgenre", "undo")

    tracks, albums = observe(beet)
    for title, seen in tracks.items():
        assert seen.file.label == LABELS.get(title)
        assert seen.row.genres == seen.file.genres == names(OWN_GENRES.get(title, ""))
    assert albums["Added"].genres == {"rock"}


def test_a_run_clears_its_leftovers_and_can_be_undone(beet):
    beet.configure(genres="replace")

    verdicts = beet.tag()

    assert {t for t, v in verdicts.items() if v["status"] == "kept"} == {*AFTER_A_RUN}
    assert verdicts["mine"]["subgenre"] == "sludge metal"
    tracks, albums = assert_users_word_stands(beet, AFTER_A_RUN)
    assert "subgenre" not in albums["Spread"].fields
    for seen in tracks.values():
        assert seen.file.get() == seen.row.get()
        assert not [field for field in seen.row.fields if field.startswith("album")]
    beet("metalgenre", "undo")
    assert_is_undone(beet)

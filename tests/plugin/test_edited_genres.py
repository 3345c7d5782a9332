"""The user's genres come back from `undo`, whatever has edited our list."""

import os
import shutil

import mutagen
import pytest
from mediafile import MediaFile

from tests.beet import tag
from tests.plugin.files import all_tags, our_tags, snapshot
from tests.plugin.forked import ForkedBeet, song
from tests.plugin.observing import names, observe

FIRST = ["Rock", "Florida"]
OURS = ["Technical Death Metal", "Grindcore", "Death Metal"]


@pytest.fixture
def beet(tmp_path):
    beet = ForkedBeet(tmp_path / "beets")
    table = tmp_path / "bands.csv"
    table.write_text("artist,subgenre\nMuldjord,technical death metal/grindcore\n")
    beet.configure(
        genres="replace", genre_count=5, genre_parents=True, bands=[str(table)]
    )
    return beet


def rip(folder, **genres):
    """Make an album with these genres, by the suffix of each file."""
    folder.mkdir(exist_ok=True)
    for suffix, own in genres.items():
        path = shutil.copyfile(song(f"death.{suffix}"), folder / f"{suffix}.{suffix}")
        tag(path, title=suffix, artist="Muldjord", album="Demo", genres=own)
    return folder


@pytest.fixture
def tagged(beet):
    beet("import", "-AC", rip(beet.music / "Demo", mp3=FIRST, flac=FIRST))
    assert_genres(beet, OURS)
    return beet


def assert_genres(beet, genres):
    tracks, albums = observe(beet)
    sides = [side for seen in tracks.values() for side in (seen.row, seen.file)]
    assert {side.genres for side in (*sides, albums["Demo"])} == {names(*genres)}


def retag_elsewhere(beet, genres):
    for path in snapshot(beet.music):
        later = path.stat().st_mtime + 5
        tag(path, genres=genres)
        os.utime(path, (later, later))


@pytest.mark.parametrize("runs_between", [True, False])
@pytest.mark.parametrize(
    ("change", "after"),
    [
        ("genres+=Live", [*FIRST, "Live"]),
        ("genres-=Grindcore", FIRST),
        ("genres=Pop", ["Pop"]),
    ],
)
def test_an_edit_in_beets(tagged, change, after, runs_between):
    tagged("modify", "-ayM", change)
    if runs_between:
        tagged("metalgenre")

    tagged("metalgenre", "undo")

    assert_genres(tagged, after)


@pytest.mark.parametrize("updates", [True, False])
@pytest.mark.parametrize("left", [OURS[:1], OURS[-1:], [";".join(OURS)]])
def test_a_list_that_another_program_cut_or_joined_is_repaired(tagged, left, updates):
    retag_elsewhere(tagged, left)
    if updates:
        tagged("update", "-M")

    tagged("metalgenre")

    assert [MediaFile(path).genres for path in snapshot(tagged.music)] == [OURS] * 2
    tagged("metalgenre", "undo")
    assert_genres(tagged, FIRST)


def test_our_names_in_an_edited_list_are_no_evidence(tagged, tmp_path):
    tagged("modify", "-ayM", "genres+=Live")
    tagged.configure(bands=[])

    assert {each["basis"] for each in tagged.tag().values()} == {"sound"}


def test_update_after_an_unwritten_run_keeps_each_tracks_genre(beet):
    beet.configure(auto=False)
    beet("import", "-ACW", rip(beet.music / "Demo", mp3=["Rock"], flac=["Live"]))

    beet("metalgenre", "-W")
    beet("update", "-M")
    beet("metalgenre", "-w")
    beet("metalgenre", "undo")

    tracks, _ = observe(beet)
    assert (tracks["mp3"].file.genres, tracks["flac"].file.genres) == (
        {"rock"},
        {"live"},
    )
    assert "rock" in tracks["mp3"].row.genres
    assert "live" in tracks["flac"].row.genres


def test_a_restored_backup_does_not_bring_back_an_old_label(tagged, tmp_path):
    tagged("metalgenre", "set", "-yM", "thrash", "album:Demo")
    backup = shutil.copytree(tagged.music, tmp_path / "backup")
    tagged("metalgenre", "set", "-yM", "doom", "album:Demo")
    shutil.copytree(backup, tagged.music, dirs_exist_ok=True)

    tagged("metalgenre")

    for seen in observe(tagged)[0].values():
        assert seen.row.label == seen.file.label == "doom metal"


def test_a_database_rebuilt_without_the_plugin_rewrites_no_file(tagged):
    before = snapshot(tagged.music)
    tagged.database.unlink()
    tagged.configure(beets={"plugins": []})
    tagged("import", "-ACW", tagged.music)
    tagged.configure(beets={"plugins": ["metalgenre"]})

    assert {each["basis"] for each in tagged.tag().values()} == {"band table"}
    assert snapshot(tagged.music) == before
    tagged("metalgenre", "undo")
    assert_genres(tagged, FIRST)


def test_a_linked_file_gets_our_tags_only_once_it_is_real(beet, tmp_path):
    path = rip(beet.music / "Demo", flac=FIRST) / "flac.flac"
    os.link(path, tmp_path / "seeding.flac")
    beet("import", "-AC", path.parent)
    beet("metalgenre")

    beet("write", "-f")

    assert (all_tags(path)["GENRE"], our_tags(path)) == (FIRST, {})
    (tmp_path / "seeding.flac").unlink()
    beet("metalgenre")
    assert all_tags(path)["GENRE"] == OURS


def test_undo_keeps_a_label_of_the_users_own_coining(tagged):
    tagged("metalgenre", "set", "-yM", "caverncore", "album:Demo")

    tagged("metalgenre", "undo")

    assert "caverncore" in tagged("metalgenre", "labels").stdout


def test_undo_takes_our_genre_out_of_id3v1(beet):
    path = rip(beet.music / "Demo", mp3=FIRST) / "mp3.mp3"
    mutagen.File(path).save(v1=2)
    first = path.read_bytes()[-1]
    beet.configure(bands=[])
    beet("import", "-AC", path.parent)
    beet("modify", "-yM", "year=1999")
    assert path.read_bytes()[-1] != first

    beet("metalgenre", "undo")

    assert path.read_bytes()[-1] == first


def test_with_id3v23_an_mp3_gets_one_name_of_ours(beet):
    beet.configure(beets={"id3v23": True})
    path = rip(beet.music / "Demo", mp3=["Rock"]) / "mp3.mp3"
    beet("import", "-AC", path.parent)

    beet("modify", "-yM", "year=1999")

    assert all_tags(path)["GENRE"] == OURS[:1]
    assert "genre" not in beet("write", "-p").stdout
    beet("metalgenre", "undo")
    assert all_tags(path)["GENRE"] == ["Rock"]


def test_a_section_that_is_no_mapping_is_named_once_in_an_import(beet):
    beet.configure(beets={"metalgenre": True})

    result = beet("import", "-AC", rip(beet.music / "Demo", mp3=FIRST, flac=FIRST))

    assert result.stderr.count("importing without subgenres") == 1
    assert "Error" not in result.stderr
    assert beet.titles() == ["flac", "mp3"]

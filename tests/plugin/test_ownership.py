"""The user's word stands, and unwritten values survive."""

import os
import shutil
from dataclasses import replace

import pytest

from metalcore_model.model import ModelStore, model_file
from tests import sounds
from tests.plugin.files import (
    DEATH,
    all_tags,
    edit_elsewhere,
    editor_replacing,
    our_tags,
)
from tests.plugin.forked import ForkedBeet, song


@pytest.fixture
def beet(tmp_path):
    return ForkedBeet(tmp_path / "beets")


@pytest.fixture
def path(beet):
    return beet.add(DEATH, "song.ogg").filepath


def assert_kept(beet, path, subgenre):
    verdict = beet.tag("--force")["song"]
    assert (verdict["status"], verdict["subgenre"]) == ("kept", subgenre)
    assert (beet.item("song").get("subgenre") or None) == subgenre
    assert our_tags(path).get("SUBGENRE", [None]) == [subgenre]


@pytest.mark.parametrize("write", ["-w", "-W"])
def test_a_correction_by_modify_is_kept(beet, path, write):
    beet.tag()

    beet("modify", "-yM", write, "subgenre=Doom")
    edit_elsewhere(path, COMMENT="makes update read the file")
    beet("update", "-M")

    assert_kept(beet, path, "Doom")
    assert our_tags(path)["SUBGENRE_SOURCE"] == ["user"]
    assert "SUBGENRE_CONFIDENCE" not in our_tags(path)


@pytest.mark.parametrize(
    "then", [("update", "-M"), ("modify", "-yM", "year=1999"), ("version",)]
)
def test_an_edit_in_another_program_is_kept(beet, path, then):
    beet.tag()

    edit_elsewhere(path, SUBGENRE="doom metal")
    beet(*then)

    assert_kept(beet, path, "doom metal")


def test_the_next_run_shows_an_outside_edit(beet, path):
    beet.tag()
    edit_elsewhere(path, SUBGENRE="doom metal")

    assert "death metal -> doom metal" in beet("metalgenre", "-p").stdout
    assert beet.item("song").subgenre == "death metal"


def test_an_outside_edit_beats_an_unwritten_prediction(beet, path):
    beet.tag("-W")
    edit_elsewhere(path, SUBGENRE="doom metal")

    assert beet.tag()["song"]["status"] == "kept"
    assert our_tags(path) == {"SUBGENRE": ["doom metal"]}


def test_a_label_from_before_the_plugin_is_kept_with_all_its_values(beet, path):
    edit_elsewhere(path, SUBGENRE=["Doom", "Sludge"])
    before = path.read_bytes()

    assert beet.tag("-W")["song"]["subgenre"] == "Doom; Sludge"
    beet.tag()

    assert path.read_bytes() == before
    beet("write", "-f")
    assert our_tags(path) == {"SUBGENRE": ["Doom", "Sludge"]}
    assert beet.titles("subgenre:sludge") == ["song"]


def test_an_edit_shows_in_a_file_imported_elsewhere(beet, path, tmp_path):
    beet.tag()
    edit_elsewhere(path, SUBGENRE="doom metal")
    fresh = ForkedBeet(tmp_path / "fresh")

    fresh("import", "-A", "-s", path)

    (verdict,) = fresh.tag("--force").values()
    assert (verdict["status"], verdict["subgenre"]) == ("kept", "doom metal")


def test_confirming_forbidding_and_handing_back(beet, path):
    beet.tag()
    beet.configure(min_confidence=1)

    beet("modify", "-yM", "subgenre_source=user")
    assert_kept(beet, path, "death metal")

    beet.configure(min_confidence=None)
    beet("modify", "-yM", "subgenre=")
    shutil.rmtree(beet.folder / "metalgenre")
    assert_kept(beet, path, None)

    beet("modify", "-yM", "subgenre!", "subgenre_source!")
    assert beet.tag()["song"]["status"] == "tagged"
    assert our_tags(path)["SUBGENRE"] == ["death metal"]


def test_an_unwritten_prediction_survives_update_and_is_written_later(beet, path):
    beet.tag("-W")
    assert our_tags(path) == {}
    edit_elsewhere(path, COMMENT="makes update read the file")

    assert "subgenre" not in beet("update", "-M").stdout
    assert beet.item("song").subgenre == "death metal"
    beet.tag()
    assert our_tags(path)["SUBGENRE"] == ["death metal"]


def test_tagging_does_not_make_update_revert_anything(beet, path):
    mtime = beet.item("song").mtime

    beet.tag("-W")

    assert beet.item("song").mtime == mtime


def test_tracks_that_we_did_not_tag_gain_no_blank_tags_or_fields(beet, tmp_path):
    beet("import", "-A", "-s", sounds.write(tmp_path / "tone.flac", sounds.tone()))

    beet("write", "-f")
    beet("update")

    (item,) = beet.items()
    assert not [name for name in all_tags(item.filepath) if "SUBGENRE" in name]
    ours = {key for key in item if "subgenre" in key}
    assert ours <= {"subgenre_status", "subgenre_basis", "subgenre_record"}
    beet("metalgenre", "undo")
    assert not [key for key in beet.items()[0] if "subgenre" in key]


def test_modify_beats_an_earlier_edit_that_beets_never_saw(beet, path):
    beet.tag()
    edit_elsewhere(path, SUBGENRE="doom metal")

    beet("modify", "-yM", "subgenre=sludge metal")

    assert_kept(beet, path, "sludge metal")


def test_undo_writes_nothing_to_a_file_that_we_never_wrote(beet, path):
    before = path.read_bytes()
    beet.tag("-W")
    beet("modify", "-yMW", "subgenre=doom metal")

    beet("metalgenre", "undo")

    assert path.read_bytes() == before
    assert beet.item("song").subgenre == "doom metal"


def put_back(path, content):
    later = path.stat().st_mtime + 5
    path.write_bytes(content)
    os.utime(path, (later, later))


@pytest.mark.parametrize(
    "then", ["update -M", "modify -yM year=1999", "metalgenre -f", "write -f"]
)
@pytest.mark.parametrize("backup", ["with the guess", "without our tags"])
def test_a_restored_file_never_displaces_a_label(beet, path, backup, then):
    untagged = path.read_bytes()
    beet.tag()
    content = path.read_bytes() if backup == "with the guess" else untagged
    beet("modify", "-yM", "subgenre=doom metal")

    put_back(path, content)
    beet(*then.split())

    assert beet.item("song").subgenre == "doom metal"
    assert beet.tag()["song"]["status"] == "kept"
    assert our_tags(path)["SUBGENRE"] == ["doom metal"]


@pytest.mark.parametrize("words", [["-W"], ["-W", "-f"], ["review"], ["undo"]])
def test_a_label_that_beets_never_read_is_kept(beet, path, words):
    edit_elsewhere(path, SUBGENRE="My Own")
    beet.configure(min_confidence=1)

    beet("metalgenre", *words, input="1\n")

    assert beet.item("song").get("subgenre") in (None, "My Own")
    assert not beet.titles("subgenre_source:shipped")
    assert our_tags(path) == {"SUBGENRE": ["My Own"]}


def test_a_newer_label_in_the_file_beats_our_own_unwritten_changes(beet, path):
    beet("metalgenre", "set", "-yM", "doom", "song")
    beet.configure(genres="add")
    beet.tag("-W")

    edit_elsewhere(path, SUBGENRE="sludge metal")

    assert beet.tag()["song"]["subgenre"] == "sludge metal"


def test_an_old_label_in_the_file_does_not_return_with_another_edit(beet, path):
    beet("metalgenre", "set", "-yM", "doom", "song")
    beet("metalgenre", "set", "-yMW", "thrash", "song")

    edit_elsewhere(path, SUBGENRE="Doom Metal")
    beet("update", "-M")

    assert beet.item("song").subgenre == "thrash metal"


def test_a_colon_in_a_models_name_makes_no_label(beet, path, tmp_path):
    model = replace(ModelStore(tmp_path).load(), name="mine:2")
    model_file.save(model, tmp_path / "mine.mgmodel")

    beet.tag("--model", tmp_path / "mine.mgmodel")

    assert our_tags(path)["SUBGENRE_SOURCE"] == ["mine:2:death metal"]
    assert beet.tag()["song"]["status"] == "tagged"
    beet("metalgenre", "undo")
    assert our_tags(path) == {}


@pytest.mark.parametrize("then", ["update -M", "version"])
@pytest.mark.parametrize(
    "edit",
    [
        {"SUBGENRE": "Death Metal"},
        {"SUBGENRE": " DEATH METAL ", "SUBGENRE_SOURCE": "Shipped:Death Metal"},
        {"SUBGENRE_SOURCE": None},
    ],
)
def test_a_tidied_guess_is_still_a_guess(beet, path, edit, then):
    beet.tag()

    edit_elsewhere(path, **edit)
    beet(*then.split())

    assert beet.tag()["song"]["status"] == "tagged"
    beet("metalgenre", "undo")
    assert our_tags(path) == {}


@pytest.mark.parametrize("how", ["path", "-L"])
def test_an_albums_label_gives_way_to_a_tracks_own(beet, how):
    for title in ("one", "two", "three"):
        beet.add(song("death.ogg"), f"{title}.ogg", album="Demo")
    beet.tag()
    beet("modify", "-ayM", "subgenre=thrash")
    beet("modify", "-yM", "one", "subgenre=doom")
    beet("modify", "-yM", "two", "subgenre!", "subgenre_source!")
    beet.tag()
    assert beet("ls", "-af", "%ifdef{subgenre}").stdout.strip() == ""

    beet("import", "-A", *([beet.music] if how == "path" else ["-L", "Demo"]))

    for title, label in (("one", "doom"), ("three", "thrash")):
        item = beet.item(title)
        assert [item.subgenre] == our_tags(item.filepath)["SUBGENRE"] == [label]
    statuses = [verdict["status"] for verdict in beet.tag().values()]
    assert statuses.count("kept") == 2


@pytest.mark.parametrize("lost", ["all tags", "SUBGENRE_ALTERNATIVES", "SUBGENRE"])
def test_update_takes_a_file_that_has_lost_our_tags(beet, path, lost):
    untagged = path.read_bytes()
    beet.tag()
    beet("modify", "-yM", "subgenre_alternatives=doom metal; grindcore")

    if lost == "all tags":
        put_back(path, untagged)
    else:
        edit_elsewhere(path, **{lost: None})

    for command in ("update -p", "update -M", "update -M", "write", "metalgenre -f"):
        beet(*command.split())
    assert our_tags(path)["SUBGENRE"] == ["death metal"]


@pytest.mark.parametrize("album", [[], ["-a"]])
@pytest.mark.parametrize("had", [[], ["doom metal"]])
@pytest.mark.parametrize("edit", ["!", "=", "=djent; doom metal"])
def test_the_alternatives_can_be_modified(beet, had, edit, album):
    path = beet.add(song("death.ogg"), "song.ogg", album="Demo").filepath
    beet("modify", "-yM", "subgenre=thrash")
    if had:
        beet("modify", "-yM", f"subgenre_alternatives={had[0]}")

    result = beet("modify", "-yM", *album, f"subgenre_alternatives{edit}", check=False)

    if not album:
        wanted = ["djent", "doom metal"] if "djent" in edit else None
        assert result.returncode == 0
        assert our_tags(path).get("SUBGENRE_ALTERNATIVES") == wanted


def test_albums_are_found_by_their_tracks_source(beet):
    beet.add(DEATH, album="Demo")
    beet.add(song("quiet.flac"), album="Silence")
    beet.configure(min_confidence=1)
    beet.tag()

    assert beet("ls", "-af", "$album", "subgenre_source:unsure").stdout == "Demo\n"


def test_unset_hands_back_an_album_whose_tracks_do_not_change(beet):
    beet.add(DEATH, album="Demo")
    beet.tag()
    beet("modify", "-ayM", "album_subgenre=doom metal")

    beet("metalgenre", "unset", "-ayM", "Demo")

    assert beet("ls", "-af", "$album_subgenre").stdout == "death metal\n"


@pytest.mark.parametrize("is_tagged", [False, True])
@pytest.mark.parametrize("label", ["death metal", "doom metal"])
@pytest.mark.parametrize("field", ["subgenre", "album_subgenre"])
@pytest.mark.parametrize("inherit", [[], ["-I"]])
def test_an_albums_label_reaches_the_files_as_the_users(
    beet, field, label, inherit, is_tagged
):
    if is_tagged and (field, label) == ("album_subgenre", "death metal"):
        label = "Death"  # the very value that we stored would be no change
    paths = [beet.add(song("death.ogg"), album="Demo").filepath for _ in range(2)]
    if is_tagged:
        beet.tag()
    beet("modify", "-ayMW", *inherit, f"{field}={label}")

    beet.tag()
    beet("metalgenre", "undo")

    wanted = "death metal" if label == "Death" else label
    assert [our_tags(path) for path in paths] == [{"SUBGENRE": [wanted]}] * 2
    beet.database.unlink()
    beet("import", "-A", "-C", beet.music)
    assert {verdict["status"] for verdict in beet.tag().values()} == {"kept"}


def test_an_albums_label_leaves_a_tracks_other_label(beet):
    for title in ("one", "two", "three"):
        beet.add(song("death.ogg"), f"{title}.ogg", album="Demo")
    beet.tag()
    beet("modify", "-ayM", "album_subgenre=doom")
    beet("modify", "-yM", "title:two", "subgenre=thrash")

    beet.tag()

    assert [i.subgenre for i in beet.items()] == ["doom metal", "thrash", "doom metal"]


def test_beet_edit_does_not_turn_the_albums_guess_into_a_label(beet):
    beet.add(song("death.ogg"), "song.ogg", album="Demo")
    beet.configure({"plugins": ["edit", "metalgenre"]})
    beet.tag()

    editor = editor_replacing("title: song", "title: Song")
    beet("edit", "-f", "album_subgenre", input="a\n", env={"EDITOR": editor})

    assert beet.item("Song")
    assert [verdict["status"] for verdict in beet.tag().values()] == ["tagged"]
    assert "album_subgenre" not in beet.item("Song").keys(with_album=False)


def test_unset_works_on_a_file_that_cannot_be_decoded(beet):
    path = beet.add(song("death.flac"), "song.flac").filepath
    content = path.read_bytes()
    path.write_bytes(content[: content.index(b"\xff\xf8")] + bytes(100_000))
    beet("metalgenre", "set", "-yM", "doom", "song")
    assert beet.titles("subgenre:doom") == ["song"]

    beet("metalgenre", "unset", "-yM", "song")

    assert beet.titles("subgenre:doom") == []
    assert our_tags(path) == {}


def test_set_again_moves_what_a_stopped_one_left(beet):
    beet.configure({"paths": {"singleton": "$subgenre/$title"}})
    beet.add(song("death.ogg"), "song.ogg")
    beet("metalgenre", "set", "-yM", "doom", "song")

    assert "Moved 1 track" in beet("metalgenre", "set", "-y", "doom", "song").stdout

    assert beet.item("song").filepath == beet.music / "doom metal/song.ogg"
    assert "No changes" in beet("metalgenre", "set", "-y", "doom", "song").stdout


def test_a_drifted_confidence_is_neither_written_nor_reported(beet, path):
    beet.tag()
    before = path.read_bytes()
    beet("modify", "-yMW", "subgenre_confidence=0.01", "subgenre_alternatives=djent")

    assert "Changed 0 in the database and wrote 0" in beet("metalgenre").stdout

    assert path.read_bytes() == before
    assert float(beet.item("song").subgenre_confidence) > 0.2
    assert "Not yet" not in beet("metalgenre", "status").stdout


def test_an_albums_subgenre_reaches_the_rest_though_one_track_has_it(beet):
    for title in ("one", "two", "three"):
        beet.add(song("death.ogg"), f"{title}.ogg", album="Demo")
    beet("modify", "-yM", "title:one", "subgenre=doom metal")
    beet("modify", "-ayMI", "subgenre=doom metal")

    assert {verdict["status"] for verdict in beet.tag().values()} == {"kept"}


def test_a_reimport_does_not_keep_an_albums_subgenre_from_its_guessed_tracks(beet):
    for title, name in {"a": "death.ogg", "b": "quiet.flac", "c": "quiet.flac"}.items():
        beet.add(song(name), title=title, album="Demo")
    beet.tag()
    beet("modify", "-ayMI", "subgenre=doom metal")

    beet("import", "-A", "-C", beet.music)

    assert {verdict["status"] for verdict in beet.tag().values()} == {"kept"}

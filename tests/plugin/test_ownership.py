"""The user's word stands, and unwritten values survive."""

import shutil

import pytest

from tests import sounds
from tests.beet import Beet
from tests.plugin.files import DEATH, all_tags, edit_elsewhere, our_tags


@pytest.fixture
def path(beet):
    return beet.add(DEATH, "song.ogg").filepath


def assert_kept(beet, path, subgenre):
    verdict = beet.tag("--force")["song"]
    assert (verdict["status"], verdict["subgenre"]) == ("kept", subgenre)
    assert beet.item("song").get("subgenre") == subgenre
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


def test_update_shows_an_outside_edit(beet, path):
    beet.tag()
    edit_elsewhere(path, SUBGENRE="doom metal")

    assert "death metal -> doom metal" in beet("update", "-p").stdout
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
    fresh = Beet(tmp_path / "fresh")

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
    assert not [key for key in item if "subgenre" in key]


def test_an_edit_made_during_a_run_is_kept(beet, path):
    """The run has loaded its tracks by the time it writes the first one."""
    other = beet.add(DEATH, "other.ogg").filepath
    edit = " ".join(beet.command("-P", "hook", "modify", "-yMW", "subgenre=doom"))
    hook = {"hooks": [{"event": "after_write", "command": edit}]}
    beet.configure(beets={"plugins": ["metalgenre", "hook"], "hook": hook})

    beet("metalgenre")
    beet.configure(beets={"plugins": ["metalgenre"]})

    assert {verdict["subgenre"] for verdict in beet.tag().values()} == {"doom"}
    assert our_tags(path)["SUBGENRE"] == our_tags(other)["SUBGENRE"] == ["doom"]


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

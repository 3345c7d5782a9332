import os

import pytest

from tests import sounds
from tests.beet import tag
from tests.plugin.files import edit_elsewhere, our_tags, snapshot


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "incoming"
    for index in range(2):
        path = sounds.write(folder / f"{index}.flac", sounds.metal(index))
        tag(
            path, title=f"song{index}", artist="Muldjord", album="Demo", track=index + 1
        )
    return folder


def subgenres_in_files(beet):
    return [our_tags(item.filepath).get("SUBGENRE") for item in beet.items()]


@pytest.mark.parametrize("singletons", [[], ["-s"]])
@pytest.mark.parametrize("method", ["copy", "move", "link", "hardlink"])
def test_the_librarys_file_is_tagged_and_never_the_source(
    beet, source, method, singletons
):
    before = snapshot(source)
    beet.configure(beets={"import": {"copy": False, method: True}})

    result = beet("import", "-A", *singletons, source)

    assert [item.subgenre for item in beet.items()] == ["death metal"] * 2
    linked = "link" in method
    assert subgenres_in_files(beet) == [None if linked else ["death metal"]] * 2
    assert ("database only" in result.stderr) == linked
    assert snapshot(source) == ({} if method == "move" else before)


@pytest.mark.parametrize("threaded", [True, False])
def test_the_album_subgenre_is_there_before_files_move(beet, source, threaded):
    paths = {"default": "$album_subgenre/$title"}
    beet.configure(beets={"paths": paths, "threaded": threaded})

    beet("import", "-A", source)

    assert our_tags(beet.music / "death metal/song0.flac")["SUBGENRE"] == [
        "death metal"
    ]


def test_a_write_by_the_importer_itself_carries_our_tags(beet, source):
    beet("import", "-A", "-W", source)
    assert subgenres_in_files(beet) == [None, None]
    beet.configure(beets={"plugins": ["metalgenre", "scrub"]})

    beet("import", "-A", "-L", "Demo")

    assert subgenres_in_files(beet) == [["death metal"]] * 2
    assert "wrote 0" in beet("metalgenre").stdout


@pytest.mark.parametrize("singletons", [[], ["-s"]])
def test_importadded_and_permissions_have_the_last_word(beet, source, singletons):
    for path in source.iterdir():
        os.utime(path, (10**9, 10**9))
    beet.configure(
        beets={
            "plugins": ["importadded", "permissions", "metalgenre"],
            "importadded": {"preserve_mtimes": True},
            "permissions": {"file": 444},
        }
    )

    beet("import", "-A", *singletons, source)

    assert subgenres_in_files(beet) == [["death metal"]] * 2
    assert [item.filepath.stat().st_mtime for item in beet.items()] == [10**9] * 2


def test_import_write_no_is_respected_and_the_verdict_waits(beet, source):
    beet.configure(beets={"import": {"write": False}})

    beet("import", "-A", source)
    beet("update")
    beet("metalgenre")

    assert subgenres_in_files(beet) == [None, None]
    assert beet.titles("subgenre:death") == ["song0", "song1"]
    beet("metalgenre", "-w")
    assert subgenres_in_files(beet) == [["death metal"]] * 2


def test_auto_no_analyses_nothing(beet, source):
    beet.configure(auto=False)

    beet("import", "-A", source)

    assert beet.titles("subgenre:") == []
    assert not (beet.folder / "metalgenre").exists()


def test_a_bad_track_does_not_stop_the_import(beet, source):
    bad = source / "0.flac"
    header = bad.read_bytes()
    bad.write_bytes(header[: header.index(b"\xff\xf8")] + bytes(100_000))

    result = beet("import", "-A", source)

    assert "0.flac" in result.stderr
    assert subgenres_in_files(beet) == [None, ["death metal"]]
    assert all(beet.music in item.filepath.parents for item in beet.items())


def test_a_label_found_on_import_is_kept(beet, source):
    edit_elsewhere(source / "0.flac", SUBGENRE="Doom")

    beet("import", "-A", source)

    assert subgenres_in_files(beet) == [["Doom"], ["death metal"]]


def test_reimport_keeps_edits_from_both_sides(beet, source):
    beet("import", "-A", source)
    beet("modify", "-yW", "song0", "subgenre=doom metal")
    edit_elsewhere(beet.item("song1").filepath, SUBGENRE="sludge metal")

    beet("import", "-A", beet.music)

    assert [item.subgenre for item in beet.items()] == ["doom metal", "sludge metal"]
    assert subgenres_in_files(beet) == [["doom metal"], ["sludge metal"]]


def test_a_wrong_setting_stops_the_import_before_it_begins(beet, source):
    beet.configure(model="nonesuch")

    result = beet("import", "-A", source, check=False)

    assert result.returncode == 1
    assert "nonesuch" in result.stderr
    assert beet.items() == []

import os
import shutil
import signal
import subprocess
import time
from functools import partial

import pytest

from tests.beet import Beet, tag
from tests.plugin.files import edit_elsewhere, our_tags, snapshot
from tests.plugin.forked import ForkedBeet, song
from tests.plugin.preloaded import die_at
from tests.systems import needs_posix, needs_symlinks


@pytest.fixture
def beet(tmp_path):
    return ForkedBeet(tmp_path / "beets")


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "incoming"
    folder.mkdir()
    for index in range(2):
        path = shutil.copyfile(song("death.flac"), folder / f"{index}.flac")
        tag(
            path, title=f"song{index}", artist="Muldjord", album="Demo", track=index + 1
        )
    return folder


def subgenres_in_files(beet):
    return [our_tags(item.filepath).get("SUBGENRE") for item in beet.items()]


@pytest.mark.parametrize("singletons", [[], ["-s"]])
@pytest.mark.parametrize(
    "method", ["copy", "move", pytest.param("link", marks=needs_symlinks), "hardlink"]
)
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


def test_auto_no_analyses_nothing(tmp_path, source):
    beet = Beet(tmp_path / "beets")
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

    assert subgenres_in_files(beet) == [["Doom"], ["doom metal"]]
    assert beet.titles("subgenre_source:shipped") == ["song1"]


def test_reimport_keeps_edits_from_both_sides(beet, source):
    beet("import", "-A", source)
    beet("modify", "-yW", "song0", "subgenre=doom metal")
    edit_elsewhere(beet.item("song1").filepath, SUBGENRE="sludge metal")

    beet("import", "-A", beet.music)

    assert [item.subgenre for item in beet.items()] == ["doom metal", "sludge metal"]
    assert subgenres_in_files(beet) == [["doom metal"], ["sludge metal"]]


@pytest.mark.parametrize(
    "fault", ["unknown model", "damaged model", "wrong setting", "missing taxonomy"]
)
def test_what_stops_tagging_does_not_stop_the_import(beet, source, fault):
    models = beet.folder / "metalgenre" / "models"
    if fault == "damaged model":
        models.mkdir()
        (models / "nonesuch.mgmodel").write_text("garbage")
        (models / "active").write_text("nonesuch")
    else:
        option = fault.split()[1].replace("setting", "genres")
        beet.configure(**{option: "nonesuch"})

    result = beet("import", "-A", source)

    assert "nonesuch" in result.stderr
    assert subgenres_in_files(beet) == [None, None]
    assert all(beet.music in item.filepath.parents for item in beet.items())


@pytest.mark.parametrize("auto", [True, False])
@pytest.mark.parametrize("own", [None, "doom metal"])
def test_reimport_leaves_the_album_subgenre_on_the_album(beet, source, own, auto):
    beet("import", "-A", source)
    if own:
        beet("modify", "-ay", f"album_subgenre={own}")
    beet.configure(auto=auto)

    beet("import", "-A", "-L", "Demo")

    for item in beet.items():
        assert not [key for key in item.keys(with_album=False) if "album_sub" in key]
    assert len(beet.titles(f"album_subgenre:{own or 'death'}")) == 2
    beet("metalgenre", "undo")
    assert beet("ls", "-af", "%ifdef{album_subgenre}").stdout.strip() == (own or "")


ALBUMS = 60


def rows_at_source_after_ctrl_c(beet, folder):
    run = subprocess.Popen(
        beet.command("import", "-A", folder),
        env=beet.env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    while run.poll() is None and len(list(beet.music.rglob("*.mp3"))) < 5:
        time.sleep(0.005)
    os.killpg(run.pid, signal.SIGINT)
    run.wait(120)
    return [item for item in beet.items() if folder in item.filepath.parents]


@needs_posix("process groups")
def test_ctrl_c_leaves_few_rows_at_their_source_and_those_are_never_written(
    beet, tmp_path
):
    folder = tmp_path / "incoming"
    for number in range(ALBUMS):
        path = folder / f"{number:02}" / "song.mp3"
        path.parent.mkdir(parents=True)
        tag(shutil.copyfile(song("death.mp3"), path), album=f"Demo {number}")
    before = snapshot(folder)

    left = rows_at_source_after_ctrl_c(beet, folder)

    # beets' own queues hold some. Without a brake, all but the first five are left.
    assert len(left) < ALBUMS / 2
    result = beet("metalgenre", "-w")
    assert ("source of an import" in result.stdout) == bool(left)
    beet("metalgenre", "set", "-y", "doom", "")
    beet("metalgenre", "undo")
    assert snapshot(folder) == before


@pytest.mark.parametrize("method", ["copy", "move", "hardlink"])
def test_a_killed_imports_source_is_not_written_until_it_is_imported(
    beet, source, method
):
    before = snapshot(source)
    beet.configure({"import": {"copy": False, method: True}}, genres="replace")
    beet("import", "-A", source, prepare=[partial(die_at, 1)], check=False)
    assert [item.filepath.parent for item in beet.items()] == [source] * 2

    assert "source of an import" in beet("metalgenre").stdout
    beet("metalgenre", "set", "-y", "doom", "song0")

    assert snapshot(source) == before
    beet.configure(write_linked=True)
    beet("import", "-A", source)
    assert subgenres_in_files(beet) == [["doom metal"], ["death metal"]]
    assert snapshot(source) == ({} if method == "move" else before)


def test_a_killed_reimport_leaves_the_librarys_own_files_writable(beet, source):
    beet("import", "-A", source)
    reimport = ("import", "-A", beet.music)
    assert beet(*reimport, prepare=[partial(die_at, 1)], check=False).returncode

    beet("metalgenre", "set", "-y", "doom", "song0")

    assert subgenres_in_files(beet) == [["doom metal"], ["death metal"]]


def test_one_metal_track_does_not_name_a_sampler(beet, tmp_path):
    """As-is, beets takes "Various Artists" for one artist, and marks no compilation."""
    (tmp_path / "in").mkdir()
    for name, label in (("A", "doom"), ("B", "thrash"), ("C", "djent"), ("D", None)):
        path = shutil.copyfile(song("quiet.flac"), tmp_path / "in" / f"{name}.flac")
        tag(path, artist=name, albumartist="Various Artists", album="Sampler")
        if label:
            edit_elsewhere(path, SUBGENRE=label)

    beet("import", "-A", tmp_path / "in")

    assert beet("ls", "-af", "$comp %ifdef{album_subgenre}").stdout.strip() == "False"


@pytest.mark.parametrize("run_between", [True, False])
def test_reimport_takes_the_files_own_genres_from_under_ours(beet, source, run_between):
    beet.configure(genres="replace", genre_alternatives=True)
    for path in source.iterdir():
        tag(path, genres=["Rock"])
    beet("import", "-A", source)
    edit_elsewhere(beet.item("song0").filepath, GENRE="Danish")
    if run_between:
        beet("metalgenre")

    beet("import", "-A", beet.music)
    beet("metalgenre", "undo")

    # What we took out is forgotten only once the row and the file agree on a new tag.
    first = ["Rock", "Danish"] if run_between else ["Danish"]
    assert [item.genres for item in beet.items()] == [first, ["Rock"]]
    assert beet("ls", "-af", "$genres").stdout == f"{first[0]}\n"

"""With `relative_to`, playlists and pages do not give the folder away."""

import json
import shutil
from pathlib import Path

import pytest

from metalcore_model.model.model_file import SHIPPED_PATH
from tests import sounds
from tests.beet import Beet

FOLDER = "private-folder"
NAMES = ["#1/a.flac", "Mgła/b.flac", "c.flac", "../elsewhere/d.flac"]


@pytest.fixture(scope="module")
def relative(tmp_path_factory):
    beet = Beet(tmp_path_factory.mktemp("beets") / FOLDER)
    beet.configure(relative_to="music")
    for number, name in enumerate(NAMES):
        genres = ["Folk Metal" if number % 2 else "Power Metal"]
        beet.add(sounds.metal(number, 8), name, artist=f"Band {number}", genres=genres)
    (beet.folder / "mine.csv").write_text("artist,subgenre\nNobody,doom\nBand 0,power")
    beet("metalgenre", "-p")
    return beet


@pytest.mark.parametrize("words", [["similar", "id:3"], ["evaluate"]])
def test_a_playlist_starts_from_the_folder(relative, words):
    relative("metalgenre", *words, "--m3u", "saved.m3u")
    lines = (relative.folder / "saved.m3u").read_text("utf-8").splitlines()[2::2]
    assert lines and {Path(line) for line in lines} <= set(map(Path, NAMES))
    assert not any(line.startswith("#") for line in lines)


@pytest.mark.parametrize("verb", ["map", "evaluate", "compare -m knn:1"])
def test_no_page_names_the_folder(relative, verb):
    labels = "--labels", relative.folder / "mine.csv"
    relative("metalgenre", *verb.split(), *labels, "--html", "page.html")
    page = (relative.folder / "page.html").read_text("utf-8")
    assert "b.flac" in page and FOLDER not in page


@pytest.mark.parametrize("verb", ["evaluate", "compare"])
def test_no_page_names_the_folder_of_a_model_or_a_query(relative, verb):
    file = shutil.copy(SHIPPED_PATH, relative.folder)
    words = "--model", file, "--model", "shipped", f"^title:{FOLDER}"
    relative("metalgenre", verb, *words, "--html", "page.html")
    page = (relative.folder / "page.html").read_text("utf-8")
    assert "shipped (2)" in page and FOLDER not in page


def test_json_keeps_whole_paths(relative):
    found = json.loads(relative("metalgenre", "evaluate", "--json").stdout)
    paths = [Path(path) for each in found["disagreements"] for path in each["paths"]]
    assert paths and all(path.is_absolute() for path in paths)

import json
import shlex
import shutil

import pytest
from beets.library import Item

from tests import discogs_stand_in as stand_in
from tests import sounds
from tests.beet import Beet

HOSTILE = "[red]Odd\x1b[2J <b>"


def clip(sample, part):
    return sounds.metal(sample, seconds=30)[part * 4 * sounds.RATE :][: 7 * sounds.RATE]


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    """Two subgenres of four artists each, one wrongly tagged album and a ballad."""
    beet = Beet(tmp_path_factory.mktemp("beets"))
    for part in range(4):
        beet.add(clip(0, part), artist=f"Fast {part}", genres=["Tech Death"])
        beet.add(clip(2, part), artist=f"Slow {part}", subgenre="kvlt")
    for part in (4, 5):
        beet.add(clip(0, part), artist=HOSTILE, album="Wrong", subgenre="kvlt")
    beet.add(sounds.tone(7), artist="Crooner", genres=["Pop"])
    beet("metalgenre", "train", "--own-classes")
    beet("metalgenre", "models", "use", "mine")
    return beet


def said(result):
    return " ".join((result.stdout + result.stderr).split())


def test_json_sets_two_models_side_by_side_and_the_page_is_saved(labelled, tmp_path):
    page = tmp_path / "page.html"
    models = "--model", "mine", "--model", "shipped"
    result = labelled("metalgenre", "evaluate", *models, "--json", "--html", page)
    mine = json.loads(result.stdout)
    shipped = mine["versus"]
    assert (mine["refitted_folds"], shipped["refitted_folds"]) == (5, 0)
    assert mine["labels"] == ["death metal", "kvlt"]
    assert mine["counted_as"] == {"technical death metal": "death metal"}
    assert mine["confusion"] == [[4, 0], [2, 4]]
    assert mine["accuracy"] == pytest.approx(8 / 9)
    assert mine["classification_quality"] == 0
    assert mine["pooled"]["albums"] == 9
    assert mine["gate"]["other_stopped"] == 1
    assert mine["mcnemar"]["difference"] == pytest.approx(8 / 9 - shipped["accuracy"])
    assert "shipped cannot give kvlt (6 tracks)" in " ".join(mine["notes"])
    assert mine["disagreements"][0]["album"] == "Wrong"
    assert "Confusion matrix" in page.read_text() and HOSTILE not in page.read_text()


def test_the_terminal_shows_every_figure_and_nothing_is_changed(labelled):
    before = labelled.database.read_bytes()
    result = labelled("metalgenre", "evaluate")
    text = said(result)
    assert text.startswith("By sound alone, mine is right for ")
    assert "10 tracks by 9 artists" in text and "Accuracy 88.9%" in text
    for part in "95% interval", "Top-3", "Kept", "(now)", "Metal or not":
        assert part in text
    assert "Kv 2! 4=" in text
    assert "Only 9 artists" in text
    assert "\x1b" not in result.stdout
    assert labelled.database.read_bytes() == before


def test_disagreements_in_a_query_are_heard_by_a_model_of_the_whole_library(labelled):
    words = "--disagreements", "--m3u", "listen.m3u", "album:Wrong"
    result = labelled("metalgenre", "evaluate", *words)
    saved = (labelled.folder / "listen.m3u").read_text("utf-8").splitlines()[2::2]
    assert saved == [str(item.filepath) for item in labelled.items("album:Wrong")]
    assert "1 disagreement with your labels" in said(result)
    assert r"[red]Odd\x1b[2J <b> - Wrong (2 tracks) Your label is kvlt" in said(result)


def moved(beet, folder):
    shutil.copytree(beet.folder, folder, ignore=shutil.ignore_patterns("music"))
    copy = Beet(folder)
    copy.configure(beets={"directory": str(beet.music)})
    return copy


def test_each_command_for_a_disagreement_removes_its_row(labelled, tmp_path):
    beet = moved(labelled, tmp_path / "moved")
    beet.configure(beets={"import": {"write": False, "copy": False}})
    beet("modify", "-yWM", "artist:Crooner", "genres=Power Metal")

    def commands():
        lines = beet("metalgenre", "evaluate", "--disagreements").stdout.splitlines()
        return {line for line in lines if line.startswith("beet metalgenre set")}

    printed = commands()
    assert any(" none " in command for command in printed) and len(printed) > 1
    for command in printed:
        beet(*shlex.split(command)[1:], "-y")
    assert commands().isdisjoint(printed)


def test_a_moved_library_keeps_its_own_models(labelled, tmp_path):
    beet = moved(labelled, tmp_path / "moved")
    result = json.loads(beet("metalgenre", "evaluate", "--json").stdout)
    assert (result["refitted_folds"], result["artists"]) == (5, 9)
    assert "Too few of your bands are new to mine" in said(beet("metalgenre", "train"))


def test_a_model_of_other_artists_is_not_adopted(labelled, tmp_path):
    beet = moved(labelled, tmp_path / "other")
    beet("modify", "-yWM", "artist:Fast", "artist=New $artist")
    result = json.loads(beet("metalgenre", "evaluate", "--json").stdout)
    assert (result["refitted_folds"], result["artists"]) == (0, 4)


def test_compare_ranks_methods_and_saved_models(labelled, tmp_path):
    page = tmp_path / "page.html"
    words = "-m", "mitri/zeror", "-m", "KNN:1", "--model", "mine", "--model", "shipped"
    result = labelled("metalgenre", "compare", *words, "--json", "--html", page)
    found = json.loads(result.stdout)
    methods = {each["name"]: each for each in found["methods"]}
    assert methods.keys() == {"mitri/zeror", "embedding/knn:1", "mine", "shipped"}
    assert (found["tracks"], found["split"]) == (10, "5 folds by artist")
    assert methods["mitri/zeror"]["features_used"] == 58
    assert methods["mine"]["accuracy"] == pytest.approx(8 / 9)
    assert found["methods"][0]["against_best"] is None
    assert "shipped cannot give kvlt" in " ".join(found["notes"])
    assert "mine was trained in this library" in " ".join(found["notes"])
    assert "mitri/zeror" in page.read_text()


def test_compare_prints_one_table_for_a_half_split(labelled):
    text = said(labelled("metalgenre", "compare", "--half", "-m", "zeror", "-m", "knn"))
    assert text.startswith("embedding/knn does best of the 2: it is right for")
    assert "trained on half the artists" in text and "by 4 artists" in text
    assert "`beet metalgenre train --features embedding --classifier knn`" in text
    assert "embedding/zeror: A baseline that ignores the sound" in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["evaluate", "artist:nobody"], "no tracks match"),
        (["evaluate", "Crooner"], "no selected track has a known subgenre"),
        (["evaluate", *["--model", "mine"] * 3], "one or two models"),
        (["compare", "album:Wrong"], "too little to learn from"),
        (["compare", "--model", "discogs"], "models add discogs"),
        (["compare", "thesis"], "--preset thesis"),
        (["compare", "-m", "reference-voting"], "barbedo features"),
    ],
)
def test_what_cannot_be_measured_gets_a_message(labelled, words, cause):
    result = labelled("metalgenre", *words, check=False)
    assert result.returncode == 1 and not result.stdout
    assert cause in said(result)


def test_a_field_of_titles_is_refused_before_any_analysis(beet):
    with beet.library() as lib, lib.transaction():
        for number in range(251):
            lib.add(Item(path=b"gone.mp3", title=f"Song {number}"))
    result = beet("metalgenre", "evaluate", "--field", "title", check=False)
    assert "is this the right field?" in said(result) and "gone" not in said(result)


def test_the_discogs_model_stands_beside_the_shipped_one(beet, tmp_path):
    folder = stand_in.write(tmp_path / "d", stand_in.files({"Rock---Folk Metal": 0.9}))
    beet("metalgenre", "models", "add", "discogs", "--from", folder)
    for part in range(3):
        beet.add(clip(0, part), artist=f"Band {part}", genres=["Folk Metal"])
    beet.add(clip(0, 3), artist="Gone", genres=["Folk Metal"]).filepath.unlink()
    models = "--model", "discogs", "--model", "shipped", "--json"

    result = beet("metalgenre", "evaluate", *models, check=False)
    found = json.loads(result.stdout)
    assert result.returncode == 1 and "track4.flac" in result.stderr
    assert (found["tracks"], found["accuracy"]) == (3, 1)
    assert found["versus"]["model"] == "shipped"
    assert "discogs has not been calibrated" in " ".join(found["notes"])
    assert "Left out: 1 track with no sound" in " ".join(found["notes"])

    found = json.loads(beet("metalgenre", "compare", *models, check=False).stdout)
    assert [each["name"] for each in found["methods"]] == ["discogs", "shipped"]

import mutagen
import pytest

from tests import discogs_stand_in as stand_in
from tests import sounds


def clip(sample, part):
    return sounds.metal(sample, seconds=30)[part * 7 * sounds.RATE :][: 8 * sounds.RATE]


@pytest.fixture
def labelled(beet):
    """Two subgenres of four artists each, and an unlabelled track of the second."""
    for part in range(4):
        beet.add(clip(0, part), artist=f"Fast {part}", genres=["DEATH"])
        beet.add(clip(3, part), artist=f"Odd {part}", genres=["Metal", "Djent"])
    beet.add(clip(3, 2)[sounds.RATE :], artist="New", title="new", genres=["Metal"])
    return beet


def run(beet, *words, **options):
    """What the command printed, on one line."""
    result = beet("metalgenre", *words, **options)
    assert bool(result.returncode) == (options.get("check") is False)
    return " ".join((result.stdout + result.stderr).split())


def test_a_trained_model_takes_over_and_a_worse_one_does_not(labelled):
    labelled.add(clip(1, 1), artist="Lone", genres=["Technical Death Metal"])
    said = run(labelled, "train", "-v")
    assert "DEATH (4)" in said
    assert (
        "technical death metal has too few artists, so it is counted as death" in said
    )
    assert "On the same albums, shipped gets" in said
    assert "The gate was adapted to 10 artists" in said and "Metal or not" in said
    assert "mine is now the active model" in said

    labelled.configure(model="mine")
    said = run(labelled, "train", "--classifier", "zeror")
    assert "The previous one is kept as mine.1" in said
    assert "mine is not activated" in said and "mine.1 stays active" in said
    assert "`model: mine` overrides" in said
    assert labelled.tag("-p", "title:new")["track9"]["status"] == "unsure"

    labelled.configure(model=None)
    labelled.tag("title:new")
    assert mutagen.File(labelled.item("new").filepath)["SUBGENRE"] == ["djent"]


def test_selected_features_and_a_rule_are_printed_and_tag(labelled):
    options = "--features", "mitri", "--select", "cfs", "--classifier", "c45"
    said = run(labelled, "train", "--name", "Tree", *options)
    shown = run(labelled, "models", "show", "tree")
    workings = shown[shown.index("cfs chose") :]
    assert workings in said
    assert "<=" in workings and ": djent" in workings
    labelled.configure(min_confidence=0)
    verdict = labelled.tag("-p", "--model", "tree", "title:new")["track9"]
    assert verdict["subgenre"] in verdict["scores"].keys() == {"death metal", "djent"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "the labels have doom metal (1 artist). Label more"),
        (["--name", "../up"], "cannot name a model"),
        (["--classifier", "forest"], "choose from default, reference"),
        (["--features", "discogs"], "models add discogs"),
    ],
)
def test_train_refuses_before_it_analyses(beet, words, cause):
    beet.add(sounds.tone(1), artist="Lone", genres=["Doom"]).filepath.unlink()
    said = run(beet, "train", *words, check=False)
    assert cause in said and "track1" not in said


def test_discogs_tags_untrained_and_can_be_trained(labelled, tmp_path):
    def add(style):
        folder = stand_in.write(tmp_path / "files", stand_in.files({style: 0.9}))
        run(labelled, "models", "add", "discogs", "--from", folder)

    labelled.add(sounds.noise(8), name="noise.flac", genres=["Metal"], comments="x")
    labelled.add(sounds.silence(8), name="silence.flac", genres=["Metal"], comments="x")
    add("Rock---Thrash")
    run(labelled, "models", "use", "discogs")
    verdicts = labelled.tag("-p", "title::new|noise|silence")
    assert {name: each["subgenre"] for name, each in verdicts.items()} == {
        "track9": "thrash metal",
        "noise": None,
        "silence": None,
    }
    add("Rock---Sludge Metal")
    assert labelled.tag("-p", "title:new")["track9"]["subgenre"] == "sludge metal"

    assert "On the same albums, discogs gets" in run(
        labelled, "train", "--features", "discogs", "^comments:x"
    )
    said = run(labelled, "models", "show", "mine")
    assert "starting from the discogs model" in said and "sludge metal" in said
    assert " calibrated" in said
    assert "need its encoder: mine" in run(
        labelled, "models", "remove", "discogs", check=False
    )

import io
import json
from argparse import ArgumentParser
from types import SimpleNamespace

import pytest
from beets import config
from beets.library import Item
from rich.console import Console

from beetsplug.metalgenre.cli import terminal
from beetsplug.metalgenre.cli.label_input import (
    add_label_options,
    label_source,
    show_tally,
)
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.settings import DEFAULTS, read_settings
from beetsplug.metalgenre.tagging.teaching import LabelSource, collect_labels
from metalcore_model.errors import LabelError
from metalcore_model.vocabulary import Taxonomy

PREDICTED = {"subgenre": "doom metal", "subgenre_source": "shipped:doom metal"}
FILLED = {
    "genres": ["Doom Metal"],
    "subgenre_genre_edit": json.dumps({"added": ["Doom Metal"], "replaced": []}),
}


@pytest.fixture
def lib(beet):
    config["metalgenre"].add(DEFAULTS)
    with beet.library() as library:
        yield library


def collect(lib, rows, *words):
    for number, fields in enumerate(rows):
        lib.add(Item(path=f"/music/{number}.flac", title=str(number), **fields))
    parser = ArgumentParser()
    add_label_options(parser)
    args = parser.parse_args(list(map(str, words)))
    with Context(lib, read_settings(), terminal) as context:
        tracks, tally = collect_labels(context, ["id+"], label_source(args))
    return SimpleNamespace(tracks=tracks, tally=tally, file=args.labels)


def taught(labelled):
    return {int(t.track.title): t.subgenre or t.metal for t in labelled.tracks}


def report(labelled):
    console = Console(file=io.StringIO(), width=200, markup=False)
    show_tally(labelled.tally, Taxonomy.load(), console)
    return " ".join(console.file.getvalue().split())


def test_own_subgenre_then_genres(lib):
    labelled = collect(
        lib,
        [
            {"subgenre": "Cavernous", "genres": ["Death Metal"]},
            {"subgenre": "Metal", "genres": ["Black/Death Metal"]},
            {"genres": ["Metal"]},
            {"genres": ["Power Pop"]},
            {"genres": ["Hard Rock", "Wibble"]},
            {},
            {"subgenre": "deth metal"},
        ],
    )
    assert taught(labelled) == {
        0: "cavernous",
        1: "black metal",
        2: True,
        3: False,
        6: "deth metal",
    }
    assert labelled.tracks[1].subgenres == ("black metal", "death metal")
    for line in [
        "black metal (also death metal) Black/Death Metal (1)",
        "deth metal: your own class, or death metal misspelt",
        "not metal (teaches the gate) Power Pop (1)",
        "too vague (teaches nothing) Hard Rock (1)",
        "unknown (teaches nothing) Wibble (1)",
        "1 track without a label",
        "1 track with only vague or unknown labels",
    ]:
        assert line in report(labelled)


@pytest.mark.parametrize("words", [[], ["--field", "subgenre"], ["--field", "Genre"]])
def test_the_plugins_output_is_never_a_label(lib, words):
    labelled = collect(lib, [PREDICTED | FILLED], *words)
    assert taught(labelled) == {}
    assert "1 track with only the plugin's own output" in report(labelled)


def test_edited_and_confirmed_predictions_are_labels(lib):
    rows = [PREDICTED | {"subgenre": "sludge"}, PREDICTED | {"subgenre_source": "user"}]
    assert taught(collect(lib, rows)) == {0: "sludge metal", 1: "doom metal"}


def test_never_tag_is_not_metal_whatever_the_genres_say(lib):
    rows = [{"subgenre_source": "user", "genres": [g]} for g in ("Rock", "Metal")]
    assert taught(collect(lib, rows)) == {0: False, 1: False}


@pytest.mark.parametrize(
    ("other", "heavy"),
    [({"genres": ["Doom Metal"]}, "heavy metal"), ({"subgenre": "doom"}, True)],
)
def test_heavy_metal_is_a_class_only_beside_specific_genres(lib, other, heavy):
    labelled = collect(lib, [{"genres": ["Heavy Metal"]}, other])
    assert taught(labelled) == {0: heavy, 1: "doom metal"}
    assert ("counts as just metal" in report(labelled)) is (heavy is True)


def test_a_custom_field_on_a_track_or_its_album(lib):
    album = lib.add_album([Item(path="/music/a.flac", title="9")])
    album["shelf"] = "Murk"
    album.store(inherit=False)
    rows = [{"shelf": "grind"}, {"genres": ["Doom Metal"]}]
    assert taught(collect(lib, rows, "--field", "shelf")) == {9: "murk", 0: "grindcore"}


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("shelv", "did you mean 'shelf'"),
        ("subgenre_alternatives", "the plugin's own output"),
    ],
)
def test_unusable_fields(lib, field, message):
    rows = [{"shelf": "grind", "subgenre_alternatives": "doom metal"}]
    with pytest.raises(LabelError, match=message):
        collect(lib, rows, "--field", field)


def test_a_file_outranks_the_fields(lib, tmp_path):
    path = tmp_path / "mine.csv"
    text = "Haunted;;thrash\nOpeth;Damnation;not metal\nNobody;;doom\nX;;\n"
    path.write_text(f"artist;album;subgenre\n{text}")
    rows = [
        {"artist": "The Haunted", "genres": ["Death Metal"]},
        {"artist": "Opeth", "album": "Damnation", "genres": ["Metal"]},
        {"artist": "Opeth", "album": "Orchid", "genres": ["Death Metal"]},
    ]
    labelled = collect(lib, rows, "--labels", path)
    assert taught(labelled) == {0: "thrash metal", 1: False, 2: "death metal"}
    assert [t.band.key for t in labelled.tracks] == ["haunted", "opeth", "opeth"]
    assert "mine.csv: line 4 labels no track: Nobody" in report(labelled)
    assert "mine.csv: line 5 has no subgenre" in report(labelled)


def test_a_query_does_not_change_whose_a_track_is(lib):
    split = {"album": "Split", "albumartist": "Label", "genres": ["Doom Metal"]}
    lib.add_album([Item(path=f"/{n}", artist=n, **split) for n in ("Boris", "Sunn")])
    with Context(lib, read_settings(), terminal) as context:
        (labelled,), _ = collect_labels(context, ["artist:Sunn"], LabelSource())
    assert labelled.band.name == "Sunn"

import json

import pytest
from beets.library import Item


def add_rows(beet, *rows):
    """Agreement reads only the database, so these tracks need no files."""
    with beet.library() as lib:
        for number, fields in enumerate(rows):
            lib.add(Item(path=f"/music/{number}.flac", **fields))


def agreement(beet, *words):
    return json.loads(beet("metalgenre", "agreement", "--json", *words).stdout)


def test_spellings_agree_and_figures_are_printed(beet):
    pairs = [
        ("Melodeath", "Melodic Death Metal"),
        ("doom", "Metal, Doom"),
        ("heavy", "Power Metal"),
        ("doom", "Black Metal"),
        ("doom", "Metal"),
        ("", "Doom Metal"),
    ]
    add_rows(beet, *({"mine": mine, "genres": [theirs]} for mine, theirs in pairs))
    printed = beet("metalgenre", "agreement", "mine", "genre").stdout
    assert "mine and genres: 4 tracks labelled in both" in printed
    assert "Disagreement 50.0%, kappa 0.38" in printed
    assert "50% of disagreements are between close subgenres" in printed
    assert "doom metal 50% 1 2" in " ".join(printed.split())


def test_every_pair_of_fields_within_a_query(beet):
    add_rows(
        beet,
        {"a": "Pop", "b": "pop", "c": "Rock", "year": 1990},
        {"a": "doom", "b": "black", "year": 2020},
    )
    results = agreement(beet, "a", "b", "c", "year:..2000")
    assert [(each["fields"], each["disagreement"]) for each in results] == [
        (["a", "b"], 0),
        (["a", "c"], 1),
        (["b", "c"], 1),
    ]


def test_verdicts_count_but_not_the_genres_that_the_plugin_added(beet):
    verdict = {"subgenre": "doom metal", "subgenre_source": "shipped:doom metal"}
    edit = json.dumps({"added": ["Doom Metal"], "replaced": []})
    genres = ["Black Metal", "Doom Metal"]
    add_rows(beet, {**verdict, "genres": genres, "subgenre_genre_edit": edit})
    (result,) = agreement(beet, "genres", "subgenre")
    assert (result["tracks"], result["disagreement"]) == (1, 1)


def test_verdicts_that_follow_the_genre_tag_are_not_called_independent(beet):
    add_rows(beet, {"subgenre": "doom metal", "genres": ["Doom"], "year": 1990})
    words = "metalgenre", "agreement", "genres", "--json", "subgenre", "year:1990"
    assert "not independent" in beet(*words).stderr
    beet.configure(use_genres=False)
    assert not beet(*words).stderr


def test_control_characters_are_not_sent_to_the_terminal(beet):
    add_rows(beet, {"a\x1b[2J": "x\x1b[2J\u202ey", "b": "[bold]doom"})
    printed = beet("metalgenre", "agreement", "a\x1b[2J", "b").stdout
    assert not set(printed) & set("\x1b\u202e")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (["mine", "mine"], "at least two different fields"),
        (["mine", "genrse"], "did you mean 'genres'"),
        (["mine", "genres"], "mine on 1, genres on 0"),
    ],
)
def test_errors_name_the_cause(beet, fields, message):
    add_rows(beet, {"mine": "doom", "genres": ["Metal"]})
    result = beet("metalgenre", "agreement", *fields, check=False)
    assert result.returncode == 1
    assert message in result.stderr

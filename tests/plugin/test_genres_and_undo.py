import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutagen import id3

from beetsplug.metalgenre.storage.genre_edit import NO_EDIT, GenreEdit, entries
from tests import sounds
from tests.beet import Beet
from tests.plugin.files import (
    DEATH,
    OTHER_DEATH,
    all_tags,
    edit_elsewhere,
    our_tags,
    snapshot,
)


def genres(beet, title):
    """The track's genres, which must be the same in the database and the file."""
    item = beet.item(title)
    assert entries(all_tags(item.filepath).get("GENRE", [])) == item.genres
    return item.genres


@pytest.mark.parametrize(
    ("mode", "after"),
    [
        ("keep", [[], ["metal"], ["Rock"], ["death-metal"]]),
        ("fill", [["Death Metal"], ["Death Metal"], ["Rock"], ["death-metal"]]),
        (
            "add",
            [
                ["Death Metal"],
                ["metal", "Death Metal"],
                ["Rock", "Death Metal"],
                ["death-metal"],
            ],
        ),
    ],
)
def test_each_mode_and_its_undo(beet, mode, after):
    before = [[], ["metal"], ["Rock"], ["death-metal"]]
    items = [beet.add(DEATH, genres=each or None) for each in before]
    tags = [all_tags(item.filepath) for item in items]
    beet.configure(genres=mode)

    beet("metalgenre")
    assert [genres(beet, item.title) for item in items] == after
    files = snapshot(beet.music)
    beet("metalgenre")
    assert snapshot(beet.music) == files

    shutil.rmtree(beet.folder / "metalgenre")
    assert "Would undo 4 tracks" in beet("metalgenre", "undo", "-p").stdout
    assert snapshot(beet.music) == files
    beet("metalgenre", "undo")
    assert [genres(beet, item.title) for item in items] == before
    assert [all_tags(item.filepath) for item in items] == tags
    assert not [key for item in beet.items() for key in item if "subgenre" in key]


def test_a_later_verdict_replaces_only_our_genres(beet):
    beet.add(DEATH, "song.ogg", genres=["Metal"])
    beet.configure(genres="fill", genre_alternatives=True)
    verdict = beet.tag()["song"]
    names = [verdict["subgenre"], *verdict["alternatives"]]
    assert [genre.lower() for genre in genres(beet, "song")] == names
    beet("modify", "-yM", f"genres={'; '.join(genres(beet, 'song'))}; Danish")

    beet.configure(genre_alternatives=False)
    beet("modify", "-yM", "subgenre=doom")
    beet.tag()
    assert genres(beet, "song") == ["Danish", "Doom Metal"]

    beet("metalgenre", "undo")
    assert genres(beet, "song") == ["Metal", "Danish"]
    assert our_tags(beet.item("song").filepath) == {"SUBGENRE": ["doom"]}


def test_undo_leaves_a_genre_that_the_user_put_in_place_of_ours(beet):
    path = beet.add(DEATH, "song.ogg", genres=["Metal"]).filepath
    beet.configure(genres="fill")
    beet.tag()
    edit_elsewhere(path, GENRE="Black/Death Metal")

    beet("metalgenre", "undo")
    beet("update", "-M")

    assert genres(beet, "song") == ["Black/Death Metal"]


def test_fill_respects_a_genre_that_only_the_file_has(beet):
    path = beet.add(DEATH, "song.ogg").filepath
    edit_elsewhere(path, GENRE="Death Metal")
    beet.configure(genres="fill")

    beet.tag()
    beet("metalgenre", "undo")

    assert all_tags(path)["GENRE"] == ["Death Metal"]


def test_an_unwritten_genre_survives_update(beet):
    path = beet.add(DEATH, "song.ogg", genres=["Rock"]).filepath
    beet.configure(genres="add")
    beet.tag("-W")
    edit_elsewhere(path, GENRE=["Rock", "Live"])

    beet("update", "-M")
    beet.tag()

    assert genres(beet, "song") == ["Rock", "Live", "Death Metal"]


def test_update_does_not_spread_our_genre_over_the_album(beet):
    album = {"album": "Demo", "genres": ["Rock"]}
    path = beet.add(DEATH, "loud.ogg", track=1, **album).filepath
    beet.add(sounds.silence(), "quiet.flac", track=2, **album)
    beet.configure(genres="add")
    beet.tag()
    edit_elsewhere(path, COMMENT="a change")

    beet("update", "-M")

    assert genres(beet, "loud") == ["Rock", "Death Metal"]
    assert genres(beet, "quiet") == ["Rock"]
    beet("metalgenre", "undo", "-a", "Demo")
    assert beet("ls", "-a", "-f", "$genres").stdout == "Rock\n"


def test_a_pretended_update_changes_no_genre(beet):
    beet.configure(genres="fill")
    for _ in range(2):
        path = beet.add(DEATH, album="Demo").filepath
    beet.tag()
    edit_elsewhere(path, GENRE="Rock")

    beet("update", "--pretend")

    assert [item.genres for item in beet.items()] == [["Death Metal"]] * 2


def test_a_label_too_long_to_undo_does_not_become_a_genre(beet):
    beet.configure(genres="add")
    path = beet.add(DEATH, subgenre="long " * 500).filepath

    beet.tag()

    assert "GENRE" not in all_tags(path)


def test_another_library_can_undo_from_the_files_alone(beet, tmp_path):
    path = beet.add(sounds.metal(), "song.mp3", genres=["Rock"]).filepath
    tags = id3.ID3(path, v2_version=3)
    tags.save(v2_version=3)
    beet.configure(genres="add", beets={"id3v23": True})
    beet.tag()
    beet("write", "-f")
    fresh = Beet(tmp_path / "fresh")
    fresh("import", "-A", "-s", path)
    assert genres(fresh, "song") == ["Rock", "Death Metal"]

    fresh("metalgenre", "undo")

    assert genres(fresh, "song") == ["Rock"]


def test_undo_keeps_to_its_query_and_to_never_tag(beet):
    never, undone, other = (beet.add(OTHER_DEATH) for _ in range(3))
    beet.tag()
    beet("modify", "-yM", never.title, "subgenre=", "subgenre_source=user")

    beet("metalgenre", "undo", f"^title:{other.title}")

    assert our_tags(never.filepath) == {"SUBGENRE_SOURCE": ["user"]}
    assert our_tags(undone.filepath) == {}
    assert our_tags(other.filepath)["SUBGENRE"] == ["death metal"]


NAMES = st.sampled_from(["Rock", "Metal", "AC/DC", "Doom Metal", "Black/Death Metal"])
OURS = st.lists(st.sampled_from(["Death Metal", "Djent"]), unique=True, min_size=1)


@given(st.lists(NAMES, unique=True), OURS, OURS, st.booleans())
def test_any_series_of_edits_can_be_taken_back(own, first, second, as_one_value):
    replaced = ("Metal",) if own == ["Metal"] else ()
    one, two = GenreEdit(tuple(first), replaced), GenreEdit(tuple(second), replaced)
    edited = one.replacing(NO_EDIT, own)
    if as_one_value:
        edited = ["; ".join(edited)]

    edited = two.replacing(GenreEdit.parse(one.text()), edited)

    assert len(set(entries(edited))) == len(entries(edited))
    assert set(second) <= set(entries(edited))
    assert entries(two.removed_from(edited)) == own


@given(st.text() | st.sampled_from(['{"added": 1}', "[" * 1500, "null"]))
def test_a_damaged_record_claims_no_genre(text):
    assert GenreEdit.parse(text) == NO_EDIT

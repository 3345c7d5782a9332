"""A collector's jobs from end to end: correct, file, browse, and see what is left."""

import json
import shlex
from pathlib import Path

import av
import pytest

from tests import sounds
from tests.beet import tag
from tests.plugin.files import DEATH, OTHER_DEATH, all_tags, our_tags, snapshot

PATHS = {
    "album_subgenre_status:tagged": "Metal/%title{$album_subgenre}/$album/$title",
    "album_subgenre_status:unsure": "Metal/$album/$title",
    "default": "$album/$title",
}


@pytest.fixture
def demo(beet):
    """Two death metal tracks and a silent one."""
    album = {"artist": "Band", "albumartist": "Band", "album": "Demo"}
    for title, source in {"one": DEATH, "two": OTHER_DEATH}.items():
        beet.add(source, f"{title}.ogg", genres=["Other"], **album)
    beet.add(sounds.silence(), "outro.flac", genres=["Hard Rock & Metal"], **album)


def genre_in_player(item):
    with av.open(str(item.filepath)) as file:
        tags = file.metadata | file.streams.audio[0].metadata
    return {key.lower(): value for key, value in tags.items()}.get("genre")


def genres_in_player(beet):
    return [genre_in_player(item) for item in beet.items()]


def test_set_and_unset_correct_a_band_everywhere_in_one_step(beet, demo):
    beet.configure(genres="replace", beets={"paths": PATHS})
    beet("metalgenre")

    printed = beet(
        "metalgenre", "set", "trash metal", "artist:Band", input="y\n"
    ).stdout

    assert "Band - Demo (2 tracks): death metal -> thrash metal" in printed
    for item in beet.items():
        assert item.filepath.parent == beet.music / "Metal/Thrash Metal/Demo"
        assert our_tags(item.filepath)["SUBGENRE"] == ["thrash metal"]
        assert (item.subgenre_status, item.subgenre_source) == ("kept", "user")
    assert genres_in_player(beet) == ["Thrash Metal"] * 3
    assert beet("ls", "-af", "$genres $album_subgenre").stdout == (
        "Thrash Metal thrash metal\n"
    )

    beet("metalgenre", "unset", "-ay", "Demo")

    assert beet.titles("subgenre:death", "subgenre_status:tagged") == ["one", "two"]
    assert genres_in_player(beet) == ["Death Metal"] * 3
    assert (beet.music / "Metal/Death Metal/Demo/outro.flac").exists()


def test_set_makes_a_right_guess_the_users_too(beet, demo):
    beet("metalgenre")

    beet("metalgenre", "set", "-yM", "death", "title:one")
    beet("metalgenre", "undo")

    assert beet.titles("subgenre:death") == ["one"]


@pytest.mark.parametrize(
    ("words", "typed"),
    [
        (["-p", "doom"], ""),
        (["doom"], "n\n"),
        (["-y", "deth metal"], ""),
        (["-y", "jazz"], ""),
        (["-y", "artist:Band"], ""),
        (["-y", "doom", "metal"], ""),
    ],
)
def test_set_changes_nothing_when_pretending_declined_or_misspelt(
    beet, demo, words, typed
):
    before = snapshot(beet.music)

    result = beet("metalgenre", "set", *words, "Demo", input=typed, check=False)

    assert (result.returncode == 0) == ("-y" not in words)
    assert ("did you mean 'death metal'" in result.stderr) == ("deth metal" in words)
    assert beet.titles("subgenre:") == []
    assert snapshot(beet.music) == before


@pytest.mark.parametrize(
    ("name", "typed", "stored"),
    [
        ("deth metal", "y\ny\n", "death metal"),
        ("deth metal", "n\ny\n", "deth metal"),
        ("Black/Death", "y\n", "black metal; death metal"),
        ("none", "y\n", None),
    ],
)
def test_set_reads_names_as_people_type_them(beet, name, typed, stored):
    path = beet.add(DEATH, "song.ogg").filepath

    beet("metalgenre", "set", "-WM", name, "song", input=typed)

    item = beet.item("song")
    assert (item.get("subgenre"), item.subgenre_source) == (stored, "user")
    assert our_tags(path) == {}


def test_a_name_in_use_needs_no_question(beet, demo):
    beet.add(DEATH, subgenre="raw black metal")

    printed = beet("metalgenre", "set", "-yM", "Raw Black Metal", "title:one").stdout

    assert beet.item("one").subgenre == "raw black metal"
    assert "Did you mean" not in printed


def test_set_without_a_query_does_not_label_the_library(beet, demo):
    assert beet("metalgenre", "set", "-y", "doom", check=False).returncode == 1
    assert beet.titles("subgenre:") == []


def test_the_users_album_subgenre_reaches_its_tracks_and_can_be_changed(beet, demo):
    beet("metalgenre")
    for name in ("Doom", "sludge"):
        beet("modify", "-ayM", "Demo", f"album_subgenre={name}")
        beet("metalgenre")
        assert beet.titles(f"subgenre:{name}") == ["one", "outro", "two"]

    beet("metalgenre", "unset", "-ayM", "Demo")
    beet("metalgenre")
    assert beet.titles("subgenre:death") == ["one", "two"]


@pytest.mark.parametrize("mode", ["fill", "replace"])
def test_an_album_gets_one_genre_and_undo_restores_each_tracks_own(beet, demo, mode):
    before = [all_tags(item.filepath) for item in beet.items()]
    beet.configure(genres=mode)

    beet("metalgenre")

    assert genres_in_player(beet) == ["Death Metal"] * 3
    assert beet("ls", "-af", "$album", "genres:death").stdout == "Demo\n"

    beet("metalgenre", "undo")

    assert [all_tags(item.filepath) for item in beet.items()] == before
    assert [item.genres for item in beet.items()] == [tags["GENRE"] for tags in before]
    assert beet("ls", "-af", "$genres").stdout == "Other\n"
    assert not [key for item in beet.items() for key in item if "subgenre" in key]


def test_a_track_gets_its_own_genre_on_request_on_a_compilation_and_by_label(
    beet, demo
):
    various = {"album": "Sampler", "albumartist": "Various Artists", "comp": True}
    for artist in ("Slayer", "Obituary", "Deicide"):
        beet.add(DEATH, artist=artist, **various)
    beet.configure(genres="replace", genre_from="Track")
    sampler = ["Thrash Metal", "Death Metal", "Death Metal"]

    beet("metalgenre")
    assert genres_in_player(beet) == [
        *["Death Metal"] * 2,
        "Hard Rock & Metal",
        *sampler,
    ]

    beet.configure(genre_from="album")
    beet("metalgenre", "set", "-yM", "drone", "title:outro")
    assert genres_in_player(beet) == [*["Death Metal"] * 2, "Drone Metal", *sampler]


def test_the_interactive_importer_files_an_album_and_reports_it(beet, tmp_path):
    for folder, sound in {"Loud": sounds.metal(), "Quiet": sounds.tone()}.items():
        for number in (1, 2):
            path = sounds.write(tmp_path / f"in/{folder}/{number}.mp3", sound)
            tag(path, artist=folder, album=folder, title=number, genres=["Rock"])
    beet.configure(genres="replace", beets={"paths": PATHS})

    printed = beet("import", tmp_path / "in", input="u\nu\n").stdout

    assert "Loud - Loud (2 tracks): death metal" in printed
    assert "4 tracks: 2 tagged, 2 not metal" in printed
    assert "Quiet - Quiet (2 tracks)" not in printed
    assert genres_in_player(beet) == ["Death Metal"] * 2 + ["Rock"] * 2
    assert [
        str(item.filepath.parent.relative_to(beet.music)) for item in beet.items()
    ] == ([str(Path("Metal/Death Metal/Loud"))] * 2 + ["Quiet"] * 2)


def test_unsure_metal_has_its_folder_and_a_family_can_be_one(beet, demo):
    beet.configure(min_confidence=1, beets={"paths": PATHS})
    beet("metalgenre")
    beet("move")
    assert (beet.music / "Metal/Demo/outro.flac").exists()
    assert beet("ls", "-af", "$album", "subgenre_source:unsure").stdout == "Demo\n"

    beet.configure(beets={"paths": {"default": "$subgenre_family/$title"}})
    beet("metalgenre", "set", "-y", "sludge", "^title:outro")
    assert (beet.music / "doom metal/outro.flac").exists()
    assert beet("ls", "-f", "$subgenre_family", "title:one").stdout == "doom metal\n"


def test_a_run_reports_by_album_and_mentions_the_genre_tag_once(beet, demo):
    beet.add(sounds.tone(), "tone.flac")

    first, second = (beet("metalgenre", *words).stdout for words in ([], ["-v"]))

    album, outro, blank = first.splitlines()[:3]
    assert album.startswith("Band - Demo (3 tracks): death metal (0.")
    assert (outro, blank) == ("  outro: not metal", "")
    assert "genres: replace" in first
    assert all(f"{title}: " in second for title in ("one", "two", "outro", "tone"))
    assert "genres: replace" not in second


def test_status_counts_and_names_the_command_for_what_is_left(beet, demo):
    beet.add(DEATH, "listed.ogg", artist="Slayer")
    beet("metalgenre", "-W")
    beet.add(DEATH, "vague.ogg")
    beet.configure(min_confidence=1)
    beet("metalgenre", "title:vague")
    beet.add(DEATH, "new.ogg")

    status = json.loads(beet("metalgenre", "status", "--json").stdout)
    printed = beet("metalgenre", "status").stdout

    assert (status["albums"], status["tracks"]) == (4, 6)
    assert status["subgenres"] == {
        "death metal": {"albums": 1, "tracks": 3, "basis": {"sound": 1}},
        "thrash metal": {"albums": 1, "tracks": 1, "basis": {"band table": 1}},
    }
    to_do = {"unsure": 1, "unwritten": 3, "not_analysed": 1}
    assert {key: status[key]["tracks"] for key in to_do} == to_do
    assert all(status[key]["command"] in printed for key in to_do)


def test_the_commands_of_status_clear_what_they_name(beet, demo, tmp_path):
    beet.add(DEATH, "left out.ogg")
    linked = beet.add(DEATH, "linked.ogg")
    (tmp_path / "seeding.ogg").hardlink_to(linked.filepath)
    beet.configure(min_confidence=1, beets={"import": {"write": False}})

    def status():
        words = ["status", "--json", "--", "-title:left out"]
        return json.loads(beet("metalgenre", *words).stdout)

    before = status()
    for key in ("not_analysed", "unsure", "unwritten"):
        assert before[key]["tracks"]
        beet(*shlex.split(before[key]["command"])[1:], input="1\n1\n")
        before = status()
        assert not before[key]["tracks"]

    assert before["linked"]["tracks"] == 1
    assert beet.titles("^subgenre_status:") == ["left out"]


def test_status_counts_as_unsure_only_what_review_asks_about(beet):
    for status in ("not metal", "not metal", "unsure"):
        beet.add(DEATH, artist="Band", album="Ballads", subgenre_status=status)
    beet.add(DEATH, subgenre_source="user")

    status = json.loads(beet("metalgenre", "status", "--json").stdout)

    assert (status["unsure"]["tracks"], status["not_metal"]["tracks"]) == (0, 4)


def test_taxonomy_shows_the_tree_and_one_name(beet):
    tree = beet("metalgenre", "taxonomy").stdout
    name = beet("metalgenre", "taxonomy", "Melo", "Death").stdout
    typo = beet("metalgenre", "taxonomy", "trhash", check=False)

    assert "\ndeath metal\n" in tree
    assert "\n  brutal death metal\n    slam death metal\n" in tree
    assert all(
        part in name for part in ("melodic death metal", "melodeath", "metalcore")
    )
    assert "did you mean 'thrash metal'?" in typo.stderr

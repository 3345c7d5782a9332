import os
import shutil

import pytest
from mutagen import id3

from beetsplug.metalgenre.storage.genres import entries
from tests import sounds
from tests.plugin.files import (
    DEATH,
    OTHER_DEATH,
    all_tags,
    edit_elsewhere,
    our_tags,
    snapshot,
)
from tests.plugin.forked import ForkedBeet, song
from tests.systems import needs_symlinks


@pytest.fixture
def beet(tmp_path):
    return ForkedBeet(tmp_path / "beets")


def genres(beet, title):
    """The track's genres, which must be the same in the database and the file."""
    item = beet.item(title)
    assert list(entries(all_tags(item.filepath).get("GENRE", []))) == item.genres
    return item.genres


@pytest.mark.parametrize(
    ("mode", "after"),
    [
        ("keep", [[], ["metal"], ["Rock"], ["death-metal"]]),
        ("fill", [["Death Metal"], ["Death Metal"], ["Rock"], ["death-metal"]]),
        ("replace", [["Death Metal"]] * 4),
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

    beet.configure(genre_alternatives=False)
    beet("modify", "-yM", "subgenre=doom")
    beet.tag()
    assert genres(beet, "song") == ["Doom Metal"]

    beet("metalgenre", "undo")
    assert genres(beet, "song") == ["Metal"]
    assert our_tags(beet.item("song").filepath) == {"SUBGENRE": ["doom"]}


def test_undo_leaves_a_genre_that_the_user_put_in_place_of_ours(beet):
    path = beet.add(DEATH, "song.ogg", genres=["Metal"]).filepath
    beet.configure(genres="fill")
    beet.tag()
    edit_elsewhere(path, GENRE="Black/Death Metal")

    beet("metalgenre", "undo")
    beet("update", "-M")

    assert genres(beet, "song") == ["Metal", "Black/Death Metal"]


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


def test_a_run_takes_back_our_genre_where_update_spread_it(beet):
    album = {"album": "Demo", "genres": ["Rock"]}
    path = beet.add(DEATH, "loud.ogg", track=1, **album).filepath
    beet.add(sounds.silence(), "quiet.flac", track=2, **album)
    beet.configure(genres="add", genre_from="track")
    beet.tag()
    edit_elsewhere(path, COMMENT="a change")

    beet("update", "-M")
    beet.tag()

    assert genres(beet, "loud") == ["Rock", "Death Metal"]
    assert genres(beet, "quiet") == ["Rock"]
    beet("metalgenre", "undo", "-a", "Demo")
    assert beet("ls", "-a", "-f", "$genres").stdout == "Rock\n"


def test_genres_that_the_user_replaced_do_not_return_after_update(beet):
    path = beet.add(DEATH, "one.ogg", album="Demo", track=1, genres=["Metal"]).filepath
    beet.add(DEATH, "two.ogg", album="Demo", track=2, genres=["Rock"])
    beet.configure(genres="replace")
    beet.tag()
    beet("modify", "-yM", "title:two", "genres=Grindcore")
    edit_elsewhere(path, COMMENT="a change")

    beet("update", "-M")
    beet("metalgenre", "undo")

    assert genres(beet, "one") == ["Metal"]
    assert genres(beet, "two") == ["Grindcore"]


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
    path = beet.add(DEATH, subgenre="long " * 2500).filepath

    beet.tag()

    assert "GENRE" not in all_tags(path)


def test_another_library_can_undo_from_the_files_alone(beet, tmp_path):
    path = beet.add(sounds.metal(), "song.mp3", genres=["Rock"]).filepath
    tags = id3.ID3(path, v2_version=3)
    tags.save(v2_version=3)
    beet.configure(genres="add", beets={"id3v23": True})
    beet.tag()
    beet("write", "-f")
    fresh = ForkedBeet(tmp_path / "fresh")
    fresh("import", "-A", "-s", path)
    assert genres(fresh, "song") == ["Rock/Death Metal"]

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


@pytest.mark.parametrize("mode", ["add", "replace"])
@pytest.mark.parametrize(
    "values", [["Rock", "Live"], ["Rock; Live"], ["Rock/Live"], ["Rock", "A; B"]]
)
def test_undo_restores_the_values_of_an_id3v23_genre(beet, mode, values):
    path = beet.add(song("death.mp3"), "song.mp3").filepath
    tags = id3.ID3(path, v2_version=3)
    tags.add(id3.TCON(text=values))
    tags.save(v2_version=3, v23_sep=None)
    beet("update", "-M")
    beet.configure(genres=mode)

    beet.tag()
    assert "Death Metal" in entries(id3.ID3(path)["TCON"].text)
    beet("metalgenre", "undo")

    assert id3.ID3(path)["TCON"].text == values
    assert id3.ID3(path).version[:2] == (2, 3)


@pytest.mark.parametrize("mode", ["add", "replace"])
def test_a_converted_id3v23_copy_can_be_undone(beet, tmp_path, mode):
    beet.add(song("death.mp3"), "song.mp3", genres=["Rock"])
    convert = {"dest": str(tmp_path / "out"), "id3v23": True, "format": "mp3"}
    plugins = ["convert", "metalgenre"]
    beet.configure({"plugins": plugins, "convert": convert}, genres=mode)
    beet.tag()
    beet("convert", "-y")
    fresh = ForkedBeet(tmp_path / "fresh")
    fresh("import", "-A", "-s", tmp_path / "out")
    assert "Death Metal" in genres(fresh, "song")[0]

    fresh("metalgenre", "undo")

    assert genres(fresh, "song") == ["Rock"]


def album_genres(beet):
    return beet("ls", "-a", "-f", "$genres").stdout.strip()


@pytest.mark.parametrize("mode", ["add", "fill", "replace"])
@pytest.mark.parametrize("album", [["-a"], []])
def test_a_tag_that_is_typed_anew_is_the_users(beet, mode, album):
    typed = "Grindcore; Danish"
    beet.add(DEATH, "song.ogg", album="Demo", genres=["Metal"])
    beet.configure(genres=mode)
    beet.tag()

    beet("modify", "-yM", *album, f"genres={typed}")
    beet.tag()
    beet("metalgenre", "undo")

    assert genres(beet, "song") == typed.split("; ")
    assert album_genres(beet) == (typed if album else "Metal")


@pytest.mark.parametrize("words", [["-e", "genres"], ["-F", "title"]])
@pytest.mark.parametrize("album", ["", "Demo"])
def test_an_update_of_other_fields_keeps_an_unwritten_genre(beet, words, album):
    beet.add(DEATH, "song.ogg", album=album, genres=["Rock"])
    beet.configure(genres="add")
    beet.tag()
    beet("modify", "-yMW", "genres+=Live")

    beet("update", "-M", *words)

    assert beet.item("song").genres == ["Rock", "Death Metal", "Live"]
    beet("metalgenre", "undo")
    assert beet.item("song").genres == ["Rock", "Live"]
    assert all_tags(beet.item("song").filepath)["GENRE"] == ["Rock"]


@pytest.mark.parametrize("genre_from", ["track", "album"])
@pytest.mark.parametrize("then", ["write", "version"])
def test_a_genre_that_beets_spreads_is_still_ours(beet, genre_from, then):
    paths = [
        beet.add(song("death.ogg"), f"{title}.ogg", album="Demo", track=n).filepath
        for n, title in enumerate(("death", "doom", "gone"), 1)
    ]
    beet.configure(genres="fill", genre_from=genre_from)
    beet.tag()
    beet("metalgenre", "set", "-yM", "doom", "title:doom")

    beet("write", "-f")
    paths[2].unlink()
    beet("update", "-M")
    beet(then)
    beet("metalgenre", "undo")

    assert genres(beet, "death") == genres(beet, "doom") == []
    assert album_genres(beet) == ""


@pytest.mark.parametrize(
    "link", [os.link, pytest.param(os.symlink, marks=needs_symlinks)]
)
def test_undo_names_a_file_that_was_linked_after_tagging(beet, tmp_path, link):
    path = beet.add(DEATH, "song.ogg").filepath
    beet.tag()
    link(path.rename(tmp_path / "seeding.ogg"), path)
    before = path.read_bytes()

    assert "song.ogg: our tags stay" in beet("metalgenre", "undo").stderr

    assert path.read_bytes() == before
    beet.configure(write_linked=True)
    beet("metalgenre", "undo")
    assert our_tags(path) == {}


def test_undo_clears_a_restored_file_that_the_database_knows_nothing_of(beet):
    path = beet.add(DEATH, "song.ogg", genres=["Rock"]).filepath
    beet.configure(genres="replace")
    beet.tag()
    backup = path.read_bytes()
    beet("metalgenre", "undo")
    path.write_bytes(backup)

    beet("metalgenre", "undo")

    assert (our_tags(path), genres(beet, "song")) == ({}, ["Rock"])


def test_an_update_of_other_fields_keeps_the_record_of_our_genre(beet):
    path = beet.add(DEATH, "song.ogg", genres=["Rock"]).filepath
    untagged = path.read_bytes()
    beet.configure(genres="replace")
    beet.tag()
    path.write_bytes(untagged)
    os.utime(path, (2**31, 2**31))

    beet("update", "-M", "-F", "title")
    beet("metalgenre", "undo")

    assert genres(beet, "song") == ["Rock"]


@pytest.mark.parametrize("tidied", ["Rock;Death Metal", "DEATH METAL ; Rock"])
def test_our_genre_stays_ours_when_another_program_joins_the_list(beet, tidied):
    path = beet.add(DEATH, "song.ogg", genres=["Rock"]).filepath
    beet.configure(genres="add")
    beet.tag()
    edit_elsewhere(path, GENRE=tidied)

    beet("update", "-M")
    beet("metalgenre", "undo")

    assert genres(beet, "song") == ["Rock"]


@pytest.mark.parametrize(
    ("typed", "label", "after"),
    [
        ("not metal", "", ["Rock"]),
        ("Doom; Thrash", "doom metal; thrash metal", ["Doom Metal", "Thrash Metal"]),
        ("My Own", "my own", ["My Own"]),
    ],
)
def test_an_albums_label_is_read_before_it_becomes_a_genre(beet, typed, label, after):
    beet.add(DEATH, "song.ogg", album="Demo", genres=["Rock"])
    beet.configure(genres="replace")
    beet("modify", "-ayM", f"album_subgenre={typed}")

    verdict = beet.tag()["song"]

    assert (verdict["status"], verdict["subgenre"] or "") == ("kept", label)
    assert genres(beet, "song") == album_genres(beet).split("; ") == after
    is_tagged = beet("ls", "-a", "album_subgenre_status:tagged").stdout != ""
    assert is_tagged == (typed != "not metal")


@pytest.mark.parametrize("then", ["update -M", "metalgenre", "metalgenre -W", "ls"])
@pytest.mark.parametrize("mode", ["keep", "replace"])
def test_a_file_that_lost_our_tags_gets_its_undo_record_back(beet, mode, then):
    path = beet.add(DEATH, "song.ogg", genres=["Pop", "Live"]).filepath
    beet.configure(genres="replace")
    beet.tag()
    edit_elsewhere(path, **dict.fromkeys(our_tags(path)))
    beet.configure(genres=mode)

    beet(*then.split())
    beet("metalgenre", "undo")

    assert genres(beet, "song") == ["Pop", "Live"]


def test_a_name_that_another_tagger_adds_to_ours_is_the_users(beet):
    path = beet.add(DEATH, "song.ogg", genres=["Pop"]).filepath
    beet.configure(genres="replace")
    beet.tag()
    edit_elsewhere(path, GENRE=["death metal", "grindcore"])

    beet("update", "-M")
    beet.tag()
    beet("metalgenre", "undo")

    assert genres(beet, "song") == ["Pop", "grindcore"]


@pytest.mark.parametrize("then", ["update -M", "ls"])
def test_our_genre_stays_ours_when_another_program_saves_as_id3v23(beet, then):
    path = beet.add(song("death.mp3"), "song.mp3", genres=["Rock"]).filepath
    beet.configure(genres="add")
    beet.tag()
    tags = id3.ID3(path)
    tags.update_to_v23()
    tags.save(v2_version=3)
    os.utime(path, (2**31, 2**31))
    assert all_tags(path)["GENRE"] == ["Rock/Death Metal"]

    beet(*then.split())
    beet("metalgenre", "undo")

    assert genres(beet, "song") == ["Rock"]


@pytest.mark.parametrize("how", ["modify", "tagger"])
def test_a_genre_typed_to_match_the_rest_of_the_album_is_the_users(beet, how):
    beet.add(DEATH, "one.ogg", album="Demo", track=1)
    path = beet.add(DEATH, "two.ogg", album="Demo", track=2, genres=["Rock"]).filepath
    beet.configure(genres="fill")
    beet.tag()

    if how == "modify":
        beet("modify", "-yM", "title:two", "genres=Death Metal")
    else:
        edit_elsewhere(path, GENRE="Death Metal")
        beet("update", "-M")
    beet.tag()
    beet("metalgenre", "undo")

    assert [genres(beet, "one"), genres(beet, "two")] == [[], ["Death Metal"]]


def test_a_second_machine_on_keep_leaves_the_firsts_genres(beet, tmp_path):
    path = beet.add(DEATH, "song.ogg", genres=["Rock"]).filepath
    second = ForkedBeet(tmp_path / "second")
    second("import", "-A", "-C", "-s", path)
    beet.configure(genres="replace")
    beet.tag()
    before = snapshot(beet.music)

    for machine in (second, beet, second):
        machine.tag()

    assert all_tags(path)["GENRE"] == ["Death Metal"]
    assert snapshot(beet.music) == before


def test_pretend_shows_the_genres_that_would_go(beet):
    for _ in range(2):
        beet.add(DEATH, album="Demo", genres=["Rock", "Live"])
    beet.configure(genres="replace")

    assert "genre: Rock; Live -> Death Metal" in beet("metalgenre", "-p").stdout


@pytest.mark.parametrize("genre_from", ["album", "track"])
@pytest.mark.parametrize(
    ("mode", "own"), [("fill", []), ("replace", []), ("add", ["Metal"])]
)
def test_a_label_gives_all_its_names_and_then_their_parents(
    beet, mode, own, genre_from
):
    beet.add(DEATH, "song.ogg", album="Demo", genres=["Metal"])
    beet.configure(genres=mode, genre_from=genre_from, genre_parents=True)

    beet("metalgenre", "set", "-yM", "Technical Death Metal/Grindcore", "song")

    wanted = [*own, "Technical Death Metal", "Grindcore", "Death Metal"]
    assert genres(beet, "song") == album_genres(beet).split("; ") == wanted
    beet("metalgenre", "undo")
    assert genres(beet, "song") == [album_genres(beet)] == ["Metal"]


def test_various_artists_never_share_one_genre(beet):
    various = dict.fromkeys(("artist", "albumartist"), "Various Artists")
    for title in ("one", "two"):
        beet.add(DEATH, f"{title}.ogg", album="Sampler", genres=["Rock"], **various)
    beet.add(song("quiet.flac"), "dub.flac", album="Sampler", genres=["Dub"], **various)
    beet.configure(genres="replace")

    beet("metalgenre", "set", "-yM", "power", "^title:dub")
    beet.tag()

    assert [genres(beet, "one"), genres(beet, "dub")] == [["Power Metal"], ["Dub"]]
    assert album_genres(beet) == "Rock"


def test_another_programs_bare_word_makes_no_metal_genre(beet):
    path = beet.add(song("quiet.flac"), "song.flac", album="Demo").filepath
    edit_elsewhere(path, SUBGENRE="Folk")
    before = path.read_bytes()
    beet.configure(genres="replace")

    beet.tag()

    assert path.read_bytes() == before
    assert beet("ls", "-a", "album_subgenre_status:tagged").stdout == ""


@pytest.fixture
def pair(beet):
    """An album whose tracks have different genres, both ours and the user's."""
    for number, (title, own) in enumerate({"one": "Pop", "two": "Rock"}.items()):
        beet.add(DEATH, f"{title}.ogg", album="Demo", track=number, genres=[own])
    beet.configure(genres="add")
    beet.tag()


def test_update_may_spread_a_genre_that_only_the_file_still_has(beet, pair):
    beet("metalgenre", "set", "-yMW", "doom", "")
    edit_elsewhere(beet.item("one").filepath, COMMENT="makes update read the file")

    beet("update", "-M")
    beet("metalgenre", "undo")

    assert_own_genres_survive(beet, one="Pop", two="Rock")


def assert_own_genres_survive(beet, **own):
    """A row may also keep the first track's genre, which beets has spread."""
    for title, genre in own.items():
        item = beet.item(title)
        assert all_tags(item.filepath)["GENRE"] == [genre]
        assert item.genres[0] == genre
        assert set(item.genres) <= set(own.values())


@pytest.mark.parametrize("mode", ["add", "fill"])
def test_a_typed_genre_comes_back_from_under_a_spread_one(beet, pair, mode):
    beet("modify", "-yM", "title:one", "genres=Metal")
    beet.configure(genres=mode)
    beet.tag()
    beet("modify", "-yM", "title:two", "genres=Dub")
    edit_elsewhere(beet.item("one").filepath, COMMENT="a change")

    beet("update", "-M")
    beet("metalgenre", "undo")

    assert_own_genres_survive(beet, one="Metal", two="Dub")


@pytest.mark.parametrize("first", ["Death Metal", "Dub"])
def test_an_albums_own_genre_stays_though_we_wrote_the_same_on_a_track(beet, first):
    beet.add(DEATH, album="Demo", track=1, genres=["Death Metal"])
    beet.add(DEATH, album="Demo", track=2, genres=["Metal"])
    beet("modify", "-yM", "track:1", f"genres={first}")
    beet.configure(genres="fill")

    beet.tag()
    beet("metalgenre", "undo")

    assert album_genres(beet) == "Death Metal"


def test_a_files_own_spelling_of_our_genre_comes_back(beet):
    path = beet.add(DEATH, genres=["Rock"]).filepath
    edit_elsewhere(path, GENRE="death metal")
    beet.configure(genres="replace")
    beet.tag()
    assert all_tags(path)["GENRE"] == ["Death Metal"]

    beet("metalgenre", "undo")

    assert all_tags(path)["GENRE"] == ["death metal"]


def test_an_albums_own_genre_stays_when_its_list_is_added_to(beet):
    beet.add(DEATH, album="Demo", track=1, genres=["Death Metal"])
    beet.add(DEATH, album="Demo", track=2)
    beet.configure(genres="replace")
    beet.tag()
    beet("modify", "-yM", "-a", "genres+=Danish")
    beet("modify", "-yM", "track:1", "genres=Dub")

    beet("metalgenre", "undo")

    assert album_genres(beet) == "Death Metal; Danish"


@pytest.mark.parametrize("genre_from", ["album", "track"])
@pytest.mark.parametrize(
    ("options", "after"),
    [
        ({}, ["Technical Death Metal"]),
        ({"genre_count": 2}, ["Technical Death Metal", "Grindcore"]),
        ({"genre_parents": True}, ["Technical Death Metal", "Death Metal"]),
        (
            {"genre_count": 5, "genre_parents": True},
            ["Technical Death Metal", "Grindcore", "Death Metal"],
        ),
        (
            {"genre_count": 5, "genre_parents": True, "genres": "add"},
            ["Technical Death Metal/Grindcore", "Death Metal"],
        ),
    ],
)
def test_stated_names_fill_the_count_and_parents_follow(
    beet, options, after, genre_from
):
    own = ["Technical Death Metal/Grindcore"]
    for title in ("one", "two"):
        beet.add(DEATH, f"{title}.ogg", album="Demo", genres=own)
    beet.configure(**{"genres": "replace", "genre_from": genre_from, **options})

    beet.tag()

    assert genres(beet, "two") == album_genres(beet).split("; ") == after
    assert "Changed 0 in the database and wrote 0" in beet("metalgenre").stdout
    beet("metalgenre", "undo")
    assert genres(beet, "two") == [album_genres(beet)] == own


def test_a_guess_by_sound_is_never_a_further_name(beet):
    beet.add(DEATH, "song.ogg", genres=["Metal"])
    beet.configure(genres="fill", genre_count=5)

    assert beet.tag()["song"]["alternatives"]
    assert genres(beet, "song") == ["Death Metal"]


@pytest.mark.parametrize("mode", ["add", "replace"])
@pytest.mark.parametrize("then", ["strip", "modify"])
def test_genres_typed_over_ours_in_the_file_enter_the_undo_record(beet, mode, then):
    path = beet.add(DEATH, "song.ogg", genres=["Rock"]).filepath
    beet.configure(genres=mode)
    beet.tag()
    edit_elsewhere(path, GENRE="Dub")
    beet.tag()

    if then == "strip":
        edit_elsewhere(path, **dict.fromkeys(our_tags(path)))
    else:
        beet("modify", "-yM", "year=1999")
    beet("metalgenre", "undo")

    assert genres(beet, "song") == ["Rock", "Dub"]


def test_a_genre_typed_over_ours_counts_in_the_very_next_verdict(beet):
    path = beet.add(DEATH, "song.ogg", genres=["Rock"]).filepath
    beet.configure(genres="replace")
    beet.tag()
    edit_elsewhere(path, GENRE="Technical Death Metal")

    assert beet.tag()["song"]["subgenre"] == "technical death metal"


def test_our_genre_is_taken_back_from_a_track_that_no_run_had_selected(beet):
    path = beet.add(DEATH, "one.ogg", album="Demo", track=1, genres=["Pop"]).filepath
    beet.add(DEATH, "two.ogg", album="Demo", track=2, genres=["Rock"])
    beet.configure(genres="replace")
    beet("metalgenre", "set", "-yM", "doom", "title:one")
    edit_elsewhere(path, COMMENT="a change")

    beet("update", "-M")
    beet("metalgenre", "undo")

    assert [genres(beet, "one"), genres(beet, "two")] == [["Pop"], ["Rock"]]

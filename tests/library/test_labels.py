import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model.vocabulary.bands import (
    Credit,
    artist_groups,
    artist_hash,
    artist_key,
)
from metalcore_model.vocabulary.genre_tags import (
    is_generic_metal,
    read_genres,
    read_labels,
)
from metalcore_model.vocabulary.taxonomy import Taxonomy

TAXONOMY = Taxonomy.load()
quick = settings(derandomize=True, max_examples=150, deadline=None)

DEATH, BLACK, DOOM = "death metal", "black metal", "doom metal"


@pytest.mark.parametrize(
    ("value", "subgenres"),
    [
        *[
            (spelling, [DEATH])
            for spelling in [
                *[
                    "Death Metal",
                    "death-metal",
                    "DEATH",
                    "DeathMetal",
                    "Death\xa0Métal",
                ],
                *["(22)", "22", "(22)Death Metal", "(9)(22)", "Rock; Death Metal"],
                *[
                    "Metal - Death",
                    "Metal (Death)",
                    "Metal > Death",
                    "Rock/Death Metal",
                ],
                *["Heavy Metal; Death Metal", "Death Metal [1991]", "Jazz|Death"],
            ]
        ],
        ("Melodeath", ["melodic death metal"]),
        ("Black/Death Metal", [BLACK, DEATH]),
        ("Death & Black Metal", [DEATH, BLACK]),
        ("Black and Death Metal", [BLACK, DEATH]),
        ("Death Metal/Doom Metal", [DEATH, DOOM]),
        ("Death/Doom Metal", ["death-doom metal", DEATH]),
        ("Melodic Death/Doom Metal", ["melodic death metal", DOOM]),
        (
            "Thrash Metal (early); Groove Metal (later)",
            ["groove metal", "thrash metal"],
        ),
        ("Death Metal, Melodic Death Metal", ["melodic death metal", DEATH]),
        ("Thrash Metal; Speed Metal", ["thrash metal", "speed metal"]),
        ("Progressive Death Metal", ["progressive death metal", "progressive metal"]),
        ("Blackened Thrash", ["blackened thrash metal", BLACK]),
        ("Metal, Doom", [DOOM]),
        ("Nu-Metal", ["nu metal"]),
        ("Nü Metal", ["nu metal"]),
        ("Goth Metal", ["gothic metal"]),
        ("Raw Black Metal", [BLACK]),
        ("Folk/Black Metal", ["folk metal", BLACK]),
        ("Folk; Black Metal", [BLACK, "folk metal"]),
        ("Metal; Gothic", ["gothic metal"]),
        ("Doom Metal with Folk influences", [DOOM, "folk metal"]),
        ("Heavy Metal", ["heavy metal"]),
        ("Heavy/Power Metal", ["power metal", "heavy metal"]),
        ("Rock---Thrash", ["thrash metal"]),
        *[
            (generic, [])
            for generic in [
                *["Metal", "(9)", "Pirate Metal", "Hard Rock & Metal", "Metal; Pop"],
                *["Alternative/Metal", "Extreme Metal", "Метал", "Metal Extremo"],
            ]
        ],
    ],
)
def test_metal(value, subgenres):
    assert tuple(read_genres([value], TAXONOMY)) == (True, tuple(subgenres))


@pytest.mark.parametrize(
    "value",
    [
        *["Deathrock", "Power Pop", "Progressive Rock", "Folk", "Doom Jazz", "(8)"],
        *[
            "Black MIDI",
            "Black Music",
            "Death Industrial",
            "Speedcore",
            "R&B",
            "Drum & Bass",
        ],
        *["Hip-Hop/Rap", "Rock; Pop", "Classical Music", "Rock 'n' Roll", "Not Metal"],
    ],
)
def test_not_metal(value):
    assert tuple(read_genres([value], TAXONOMY)) == (False, ())


@pytest.mark.parametrize(
    "value",
    [
        *["Rock", "Hard Rock", "Alternative", "Pop/Rock", "Alternative & Punk"],
        *["Industrial", "Gothic", "Progressive", "Hardcore; Punk", "Soundtrack"],
        *[
            "Thrashcore",
            "Industrial; Electronic",
            "Metallica",
            "seen live",
            "(255)",
            "",
            " / ",
            "(17)",
        ],
    ],
)
def test_teaches_nothing(value):
    assert tuple(read_genres([value], TAXONOMY)) == (None, ())


def test_several_values_read_as_one_list():
    assert read_genres(["Metal", "Symphonic"], TAXONOMY).subgenres == (
        "symphonic metal",
    )


@pytest.mark.parametrize(
    ("value", "reading"),
    [
        ("Cavernous", (True, ("cavernous",))),
        ("Pirate Metal", (True, ("pirate metal",))),
        ("Raw Black Metal (early)", (True, ("raw black metal", BLACK))),
        ("black metal; raw black metal", (True, ("raw black metal", BLACK))),
        ("folk", (True, ("folk metal",))),
        ("crust", (True, ("crust",))),
        ("Melodic/Symphonic Metal", (True, ("symphonic metal",))),
        ("Metal", (True, ())),
        ("jazz", (False, ())),
        ("not metal", (False, ())),
        ("Hard Rock", (None, ())),
    ],
)
def test_the_users_own_words_are_classes(value, reading):
    assert tuple(read_labels([value], TAXONOMY)) == reading


def test_a_users_taxonomy_outranks_the_other_genres(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("dungeon synth: {parent: black}\nhard rock:\n")
    mine = Taxonomy.load(path)
    assert tuple(read_genres(["Dungeon Synth"], mine)) == (True, ("dungeon synth",))
    assert tuple(read_genres(["Hard Rock"], mine)) == (True, ("hard rock",))


def test_every_name_reads_as_itself():
    for name in TAXONOMY.names:
        assert read_genres([TAXONOMY.title(name)], TAXONOMY).subgenres[0] == name


def test_is_generic_metal():
    assert all(map(is_generic_metal, ["Metal", " METAL ", "(9)"]))
    assert not any(map(is_generic_metal, ["Heavy Metal", "Metal; Doom", "Rock", ""]))


pieces = st.sampled_from(
    [*TAXONOMY.names[::9], "metal", "folk", "rock", "and", "22", *" /;,&()[]-"]
)


@quick
@given(st.lists(st.lists(pieces | st.text(max_size=4)).map("".join), max_size=3))
def test_any_text_gives_distinct_storable_names(values):
    assert set(read_genres(values, TAXONOMY).subgenres) <= set(TAXONOMY.names)
    metal, names = read_labels(values, TAXONOMY)
    assert metal or not names
    assert len(set(names)) == len(names)
    assert all(name and not set(name) & set("/;") for name in names)


@quick
@given(st.lists(st.sampled_from(TAXONOMY.names), min_size=1), st.sampled_from(";,|"))
def test_separator_and_case_do_not_matter(names, separator):
    joined = separator.join(names).upper()
    assert read_genres([joined], TAXONOMY) == read_genres(names, TAXONOMY)


@pytest.mark.parametrize(
    "names",
    [
        ["Motörhead", "MOTORHEAD", "Moto\u0308rhead ", "Motörhead feat. Ice-T"],
        ["The Haunted", "Haunted, The", "haunted", "The Haunted (ft. Someone)"],
        ["AC/DC", "AC-DC", "acdc"],
        ["Demons & Wizards", "Demons and Wizards"],
        ["Møl", "Mol"],
    ],
)
def test_one_artist_however_typed(names):
    assert len({artist_key(name) for name in names}) == 1
    assert {artist_hash(name) for name in names} == {artist_hash(artist_key(names[0]))}


def test_different_artists_stay_apart():
    names = ["Ария", "Алиса", "陰陽座", "!!!", "†††", "The The", "Therion", "Rion"]
    names += ["Little Feat", "Little"]
    assert len({artist_key(name) for name in names} - {""}) == len(names)


@pytest.mark.parametrize(
    ("album_artist", "artists", "compilation", "groups"),
    [
        ("Sunn", ["Sunn", "Sunn & Boris"], False, ["sunn", "sunn"]),
        ("Ozzy Osbourne", ["Blizzard of Ozz"], False, ["ozzyosbourne"]),
        ("Earache", ["Carcass"], True, ["carcass"]),
        ("Various Artists", ["Carcass"], False, ["carcass"]),
        ("Emperor / Enslaved", ["Enslaved"], False, ["enslaved"]),
        ("Emperor", ["Emperor", "Enslaved"], False, ["emperor", "enslaved"]),
        ("", ["Carcass", "[unknown]"], False, ["carcass", "carcass"]),
    ],
)
def test_whose_track_it_is(album_artist, artists, compilation, groups):
    credits = [Credit(name, album_artist, "LP", "lp", compilation) for name in artists]
    assert artist_groups(credits) == groups


def test_tracks_without_an_artist_are_grouped_by_album_or_folder():
    places = [("A", "cd1"), ("A", "cd2"), ("B", "cd1"), ("", "x"), ("", "x"), ("", "y")]
    groups = artist_groups([Credit("Unknown Artist", "", *place) for place in places])
    assert [groups.index(group) for group in groups] == [0, 0, 2, 3, 3, 5]

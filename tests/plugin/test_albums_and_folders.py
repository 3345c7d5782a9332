"""What an album and a band are called, and where path formats put them."""

import pytest

from tests.plugin.files import snapshot
from tests.plugin.forked import ForkedBeet, song

RECIPE = {
    "band_subgenre::.": "Metal/%subgenre_title{$band_subgenre}/$album/$title",
    "default": "Other/$album/$title",
    "singleton": "Singles/$title",
}


@pytest.fixture
def beet(tmp_path):
    beet = ForkedBeet(tmp_path / "beets")
    beet.configure(genres="replace", genre_count=5, genre_parents=True)
    return beet


def add_album(beet, band, album, *songs, **fields):
    for name in songs or ["death.mp3"]:
        beet.add(song(name), artist=band, albumartist=band, album=album, **fields)


def listing(beet, format, *query):
    return beet("ls", "-a", "-f", format, *query).stdout.splitlines()


def test_silence_has_no_vote_on_its_album(beet):
    add_album(beet, "Obituary", "Demo", *["death.mp3"] * 2, *["quiet.flac"] * 3)

    beet.tag()

    assert listing(beet, "$album_subgenre") == ["death metal"]
    assert {item.genres[0] for item in beet.items()} == {"Death Metal"}


def test_a_longer_disc_of_other_music_keeps_its_genre_and_takes_none_away(beet):
    add_album(beet, "Obituary", "Demo", *["death.mp3"] * 3, genres=["Metal"])
    add_album(beet, "Obituary", "Demo", *["other.ogg"] * 7, genres=["Metal"], disc=2)
    table = beet.folder / "bands.csv"
    table.write_text("artist,subgenre\nObituary,death metal\n")
    beet.configure(bands=[str(table)])
    beet("metalgenre", "set", "-yM", "death", "disc:0")
    beet("metalgenre", "set", "-yM", "none", "disc:2")

    assert listing(beet, "$album_subgenre") == ["death metal"]
    assert [i.genres for i in beet.items()] == [["Death Metal"]] * 3 + [["Metal"]] * 7


def test_groove_metal_is_not_filed_under_thrash_and_sounds_like_finds_every_name(beet):
    add_album(beet, "Nobody", "Demo", genres=["Technical Death Metal/Groove Metal"])

    beet.tag()

    (item,) = beet.items()
    assert item.genres == ["Technical Death Metal", "Groove Metal", "Death Metal"]
    assert all(beet.titles(f"sounds_like:{genre}") for genre in item.genres)


def test_stoner_doom_names_both(beet):
    add_album(beet, "Nobody", "Demo")

    beet("metalgenre", "set", "-yM", "stoner doom", "album:Demo")

    assert beet.items()[0].genres == ["Stoner Metal", "Doom Metal"]


def test_a_bands_folder_is_its_main_style_until_the_user_labels_most_of_it(beet):
    add_album(beet, "Darkthrone", "Soulside Journey", year=1991, original_year=1991)
    beet.tag()
    assert listing(beet, "$album_subgenre: $band_subgenre") == [
        "death metal: black metal"
    ]

    beet("metalgenre", "set", "-yM", "doom", "artist:Darkthrone")

    assert listing(beet, "$band_subgenre") == ["doom metal"]


def test_the_recipe_leaves_out_singletons_and_acts_of_other_music(beet):
    beet.configure({"paths": RECIPE})
    add_album(beet, "Obituary", "Loud")
    beet.add(song("death.mp3"), artist="Obituary", albumartist="Obituary")
    add_album(beet, "Nobody", "Stray", genres=["Death Metal"])
    for album in ("One", "Two"):
        add_album(beet, "Nobody", album, "quiet.flac")
    beet.tag()

    beet("move")

    folders = {
        path.parent.relative_to(beet.music).as_posix() for path in snapshot(beet.music)
    }
    others = {f"Other/{album}" for album in ("Stray", "One", "Two")}
    assert folders == {"Metal/Death Metal/Loud", "Singles", *others}


@pytest.mark.parametrize("command", ["move", "modify -y year=1999"])
@pytest.mark.parametrize(
    ("option", "text"),
    [("taxonomy", "cavern:\n  parent: deth metal\n"), ("bands", "no header")],
)
def test_a_fault_in_the_set_up_moves_no_file(beet, option, text, command):
    add_album(beet, "Obituary", "Loud")
    beet.tag()
    before = snapshot(beet.music)
    (beet.folder / "faulty").write_text(text)
    beet.configure({"paths": RECIPE}, **{option: str(beet.folder / "faulty")})

    result = beet(*command.split(), check=False)

    assert result.returncode == 1 and "faulty" in result.stderr
    assert snapshot(beet.music) == before


@pytest.mark.parametrize(
    ("credit", "fields", "basis"),
    [
        *(
            (f"Obituary{joiner}The Norwegian Radio Orchestra", {}, "band table")
            for joiner in (" & ", " and ", " with ", ", ", " / ", "; ")
        ),
        ("Obituary - Topic", {}, "band table"),
        ("ObituaryVEVO", {}, "band table"),
        ("Обитуари", {"albumartist_sort": "Obituary"}, "band table"),
        ("Obituary & Garfunkel", {}, "sound"),
    ],
)
def test_a_credit_finds_its_band(beet, credit, fields, basis):
    add_album(beet, credit, "Demo", **fields)

    assert [each["basis"] for each in beet.tag().values()] == [basis]

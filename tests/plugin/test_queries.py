import pytest

from tests import sounds
from tests.beet import Beet
from tests.plugin.files import DEATH

TRACKS = {
    "death": ("death metal", "thrash metal; black metal", 0.8),
    "melodeath": ("melodic death metal", "", 0.7),
    "deathcore": ("deathcore", "death metal", 0.4),
    "thrash": ("thrash metal", "", 0.5),
    "typed": ("Melo-Death", "", None),
    "both": ("black metal; doom metal", "", None),
    "own": ("cave_metal 100%", "", None),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    beet = Beet(tmp_path_factory.mktemp("queries"))
    for title, (subgenre, alternatives, confidence) in TRACKS.items():
        fields = {
            "subgenre_alternatives": alternatives,
            "subgenre_confidence": confidence,
        }
        fields = {key: value for key, value in fields.items() if value}
        beet.add(DEATH, title=title, album=title, subgenre=subgenre, mood="x", **fields)
    beet.add(DEATH, title="none", album="none", mood="x")
    return beet


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("subgenre:death", ["death"]),
        ("subgenre:MELODEATH", ["melodeath", "typed"]),
        ("subgenre:cave_metal 100%", ["own"]),
        ("subgenre:Doom/black", ["both"]),
        ("^subgenre:", ["none"]),
        ("sounds_like:thrash", ["death", "thrash"]),
        ("subgenre_alternatives:death", ["deathcore"]),
        ("subgenre_family:death", ["death", "melodeath", "typed"]),
        ("subgenre_confidence:0.7..", ["death", "melodeath"]),
        ("subgenre_confidence:..0.5", ["deathcore", "thrash"]),
    ],
)
def test_a_query_finds_the_same_in_sql_in_python_and_by_album(library, query, titles):
    albums = library("ls", "-a", "-f", "$album", query).stdout.split()

    assert library.titles(query) == titles
    assert library.titles(query, "mood:x") == titles  # a flexible field needs Python
    assert sorted(albums) == titles


def test_regular_expressions_still_match_parts(library):
    assert library.titles("subgenre::^death") == ["death", "deathcore"]


def test_an_unknown_name_suggests_the_nearest(library):
    result = library("ls", "subgenre:trhash")

    assert result.stdout == ""
    assert "did you mean 'thrash metal'?" in result.stderr


def test_albums_get_a_subgenre_for_paths_and_the_users_stays(beet):
    layout = "%ifdef{album_subgenre,$album_subgenre,Unsorted}/$album/$title"
    beet.configure(beets={"paths": {"default": layout}})
    beet.add(DEATH, title="loud", album="A")
    beet.add(sounds.silence(), title="quiet", album="B")
    beet("metalgenre")
    assert (beet.music / "track1.ogg").exists()

    beet("move")

    assert (beet.music / "death metal/A/loud.ogg").exists()
    assert (beet.music / "Unsorted/B/quiet.flac").exists()
    assert beet.titles("album_subgenre:death") == ["loud"]
    beet("modify", "-ayMW", "album:A", "album_subgenre=doom metal")
    beet("metalgenre")
    beet("metalgenre", "undo")
    assert beet.titles("album_subgenre:doom") == ["loud"]


def test_album_subgenre_is_negated_and_combined_like_any_field(beet):
    beet.add(sounds.silence(1), title="doom", album="Slow", subgenre="doom")
    beet.add(sounds.silence(1), title="plain", album="Other")
    beet.add(sounds.silence(1), title="single", subgenre="doom")
    beet("metalgenre", "-W")

    assert beet.titles("album_subgenre:doom") == ["doom"]
    assert beet.titles("^album_subgenre:doom") == ["plain", "single"]
    assert beet.titles("album_subgenre:doom", "subgenre_status::.") == ["doom"]
    assert beet("ls", "-af", "$album", "^album_subgenre:doom").stdout == "Other\n"


def test_a_bands_albums_share_a_folder_that_is_spelt_as_the_genre(beet):
    albums = [
        ("Band", "First", "nwobhm"),
        ("Band", "Second", "nwobhm"),
        ("Band", "Third", "doom"),
        ("Band", "Acoustic", ""),
        ("Singer", "Songs", ""),
        ("Various Artists", "Fast", "thrash"),
        ("Various Artists", "Hits", ""),
    ]
    for band, album, label in albums:
        fields = {
            "artist": band,
            "albumartist": band,
            "album": album,
            "subgenre": label,
        }
        beet.add(sounds.silence(1), title="song", **fields)
    default = "$albumartist/$album/$title"
    paths = {
        "band_subgenre::.": "Metal/%subgenre_title{$band_subgenre}/" + default,
        "default": default,
    }
    beet.configure({"paths": paths})

    beet("metalgenre", "-W")
    beet("move")

    folders = [
        i.filepath.parent.relative_to(beet.music).as_posix() for i in beet.items()
    ]
    assert folders == [
        *(f"Metal/NWOBHM/Band/{album}" for _, album, _ in albums[:4]),
        "Singer/Songs",
        "Metal/Thrash Metal/Various Artists/Fast",
        "Various Artists/Hits",
    ]

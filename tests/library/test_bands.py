import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model.vocabulary import Credit, artist_hash, artist_key, bands_of

ONE, TWO = (f"{digit * 8}-0000-4000-8000-000000000000" for digit in "12")
VARIOUS = "89ad4ac3-39f7-470e-963a-56509c546377"
SUNN = "Sunn O)))"


def groups(*credits):
    """For each credit, the place of the first by the same band."""
    bands = bands_of(credits)
    return [bands.index(band) for band in bands]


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


def test_hashes_are_those_that_model_cards_hold():
    assert artist_hash("The Motörhead & Co. feat. X") == "9014a9b73a8fcc86"


@pytest.mark.parametrize(
    ("album_artist", "artists", "compilation", "names"),
    [
        (SUNN, [SUNN, f"{SUNN} & Boris", f"Boris with {SUNN}"], False, [SUNN] * 3),
        ("", [SUNN, f"{SUNN} & Boris"], False, [SUNN, SUNN]),
        ("", ["Ghost feat. X", "Ghost, Y"], False, ["Ghost", "Ghost"]),
        ("Death", ["Death", "Death Angel"], False, None),
        ("", ["Death", "Death Angel"], False, None),
        ("Earth", ["Earth", "Earth, Wind & Fire"], False, None),
        ("Various Artists", ["Demons", "Demons & Wizards"], False, None),
        ("Ozzy Osbourne", ["Blizzard of Ozz"], False, ["Ozzy Osbourne"]),
        ("Earache", ["Carcass"], True, None),
        ("Verschiedene Interpreten", ["Carcass"], False, None),
        ("Emperor / Enslaved", ["Enslaved"], False, None),
        ("Emperor", ["Emperor", "Enslaved"], False, None),
        ("", ["Carcass", "[unknown]"], False, ["Carcass", "Carcass"]),
        ("Carcass", [""], False, ["Carcass"]),
    ],
)
def test_whose_track_it_is(album_artist, artists, compilation, names):
    credits = [Credit(name, album_artist, "LP", "lp", compilation) for name in artists]
    bands = bands_of(credits)
    assert [band.name for band in bands] == (names or artists)
    assert [band.key for band in bands] == list(map(artist_key, names or artists))


@pytest.mark.parametrize(
    "name", ["", "Unknown Artist", "V.A.", "Artiste inconnu", "Разные исполнители"]
)
def test_tracks_by_nobody_are_grouped_by_album_or_folder(name):
    places = [("A", "cd1"), ("A", "cd2"), ("B", "cd1"), ("", "x"), ("", "x"), ("", "y")]
    credits = [Credit(name, name, *place) for place in places]
    assert groups(*credits) == [0, 0, 2, 3, 3, 5]
    assert not any(band.is_real for band in bands_of(credits))
    assert groups(*(Credit(name, name, "Hits", album_key=n) for n in (1, 2))) == [0, 1]


def test_a_loose_track_is_not_by_the_band_beside_it():
    assert groups(Credit("Slayer", folder="mix"), Credit("", folder="mix")) == [0, 1]


def test_an_id_outranks_the_name():
    swedish, norwegian = (Credit("Shining", artist_id=each) for each in (ONE, TWO))
    assert groups(swedish, Credit("SHINING")) == [0, 0]
    assert groups(swedish, norwegian, Credit("Shining")) == [0, 1, 2]
    assert groups(swedish, Credit("Шайнинг", artist_id=ONE.upper())) == [0, 0]


def test_ids_that_name_no_band():
    assert groups(Credit("A", artist_id="194"), Credit("B", artist_id="194")) == [0, 1]
    assert not bands_of([Credit("Eri esittäjät", artist_id=VARIOUS)])[0].is_real
    assert bands_of([Credit("Unknown", artist_id=ONE)])[0].is_real


def test_a_split_does_not_take_the_id_of_its_first_band():
    album = {
        "album_artist": "Emperor / Enslaved",
        "album": "LP",
        "album_artist_id": ONE,
    }
    emperor = Credit("Emperor", artist_id=ONE, **album)
    assert groups(emperor, Credit("Enslaved", **album)) == [0, 1]


names = st.sampled_from(["Death", "DEATH", "Death Angel", "Death & X", "X", "VA", ""])
credited = st.tuples(names, st.sampled_from(["", "", ONE, TWO]))
albums = st.tuples(credited, st.lists(credited, min_size=1, max_size=3), st.booleans())


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(albums, min_size=1, max_size=5))
def test_an_import_gets_the_answer_of_the_whole_library(library):
    credits = [
        Credit(artist, owner, "LP", "", mixed, artist_id, owner_id, key)
        for key, ((owner, owner_id), tracks, mixed) in enumerate(library)
        for artist, artist_id in tracks
    ]

    def keys(credit):
        return {artist_key(credit.artist), artist_key(credit.album_artist)}

    imported = [credit for credit in credits if credit.album_key == 0]
    wanted = set().union(*map(keys, imported))
    related = {credit.album_key for credit in credits if keys(credit) & wanted}
    few = [credit for credit in credits if credit.album_key in related]
    count = len(imported)
    assert bands_of(few)[:count] == bands_of(credits)[:count]
    assert bands_of(credits[::-1])[::-1] == bands_of(credits)

import pytest
from beets.library import Item

from beetsplug.metalgenre.tagging.albums import is_one_work


@pytest.mark.parametrize(
    ("artists", "expected"),
    [
        (["Sunn O)))", "Sunn O))) & Boris", "SUNN O))) feat. Attila"], True),
        (["The Sword", "Sword, The", ""], True),
        (["Blood and Iron", "Blood & Iron with Guest"], True),
        (["Death", "Death Angel"], False),
        (["Sodom", "Kreator", ""], False),
    ],
)
def test_guests_and_spellings_make_no_split_but_other_bands_do(artists, expected):
    tracks = [Item(album="Album", artist=artist) for artist in artists]

    assert is_one_work(tracks) == expected

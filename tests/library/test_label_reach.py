from dataclasses import replace

import pytest

from metalcore_model.verdicts import Basis, Status
from tests.library.evidence import (
    DEATH,
    DOOM,
    FLAT,
    MELODIC,
    NEVER,
    album,
    label,
    listed,
    row,
    subgenres,
    verdict,
)

SONGS = [DEATH] * 4


def test_a_label_holds_for_its_track_with_all_its_names():
    found = verdict(album(DOOM, metal=0.001, label=label("black metal", "speed metal")))

    assert (found.status, found.subgenre) == (Status.KEPT, "black metal")
    assert found.further == ("speed metal",)


def test_a_label_speaks_for_its_album_only_from_half_of_it():
    power = label("power metal")
    one_cover = album(*[FLAT] * 4, genre="Doom Metal", label=[power, *[None] * 3])
    half = album(*[FLAT] * 4, genre="Doom Metal", label=[power, power, None, None])

    assert subgenres(one_cover) == ["power metal", *["doom metal"] * 3]
    assert verdict(album(*[MELODIC] * 4), one_cover).subgenre != "power metal"
    assert subgenres(half) == ["power metal"] * 4


@pytest.mark.parametrize("name", ["power metal", "thrash metal", "my own"])
def test_a_label_takes_the_place_of_its_eras_row(name):
    known = {"genre": "Death Metal", "table": listed("death metal")}

    found = verdict(album(*SONGS, **known), album(*SONGS, label=label(name), **known))

    assert (found.subgenre, found.basis) == (name, Basis.LABELS)


def test_a_label_leaves_other_eras_alone():
    early = listed(row("death metal", years="-1991"))
    late = listed(row("black metal", years="1992-"))
    labelled = album(*SONGS, label=label("death metal"), year=1991, table=early)

    found = verdict(album(*[FLAT] * 4, year=1992, table=late), labelled)

    assert (found.subgenre, found.basis) == ("black metal", Basis.BAND_TABLE)


def test_an_unlisted_bands_albums_follow_the_label_nearest_in_year():
    early = album(*SONGS, label=label("black metal"), year=1990)
    late = album(*SONGS, label=label("thrash metal"), year=2010)

    assert verdict(album(*SONGS, year=1992), early, late).subgenre == "black metal"
    assert verdict(album(*SONGS, year=2005), early, late).subgenre == "thrash metal"


def test_a_single_never_moves_a_band_that_has_albums():
    single = album(DEATH, label=label("power metal"))

    assert verdict(album(*SONGS), single).subgenre == "death metal"
    assert verdict(album(DEATH), single).subgenre == "power metal"


def test_a_few_labelled_songs_move_no_album_even_as_most_of_their_own():
    covers = album(*[DEATH] * 3, label=[label("power metal")] * 2 + [None])

    assert subgenres(covers) == ["power metal"] * 3
    assert verdict(album(*SONGS), covers).subgenre == "death metal"


def test_a_label_leaves_alone_an_album_that_clearly_sounds_different():
    confirmed = album(*SONGS, label=label("death metal"))

    assert verdict(album(*[DOOM] * 4), confirmed).subgenre == "doom metal"
    assert verdict(album(*[FLAT] * 4), confirmed).subgenre == "death metal"


def test_a_label_does_not_make_metal_of_an_album_tagged_as_other_music():
    unplugged = album(*[FLAT] * 4, metal=0.01, label=label("folk metal"))

    pop = verdict(album(*[FLAT] * 4, metal=0.01, genre="Pop"), unplugged)

    assert pop.status is Status.NOT_METAL


def test_a_label_on_an_album_that_was_not_heard_counts():
    unheard = replace(album(*SONGS, label=label("power metal")), scores=None)

    assert verdict(album(*SONGS), unheard).subgenre == "power metal"


def test_a_label_lifts_albums_that_the_gate_misses_in_the_same_way():
    drone = label("drone metal")
    soft = album(*[FLAT] * 4, metal=0.005)

    assert verdict(soft, album(*[FLAT] * 4, metal=0.005, label=drone)).subgenre
    assert not verdict(soft, album(*[FLAT] * 4, label=drone)).subgenre


def test_never_tag_spreads_only_from_most_of_the_band():
    interview = album(FLAT, label=NEVER)
    long_talk = album(*[FLAT] * 9, music=0.01, label=NEVER)
    most = album(*SONGS, DEATH, label=NEVER)

    assert verdict(album(*SONGS), long_talk).subgenre == "death metal"
    assert verdict(album(*SONGS), interview).subgenre == "death metal"
    denied = verdict(album(*SONGS, table=listed("death metal")), most)
    assert (denied.status, denied.basis) == (Status.NOT_METAL, Basis.LABELS)


def test_a_bare_word_means_metal_only_on_what_sounds_like_metal():
    word = album(*[FLAT] * 4, metal=0.2, label=label("folk metal", metal=None))

    assert verdict(album(*[FLAT] * 4, metal=0.2), word).status is Status.NOT_METAL
    assert verdict(album(*[FLAT] * 4, metal=0.999), word).subgenre == "folk metal"


def test_an_exported_label_settles_its_album_unless_the_user_has_changed_it():
    table = listed(label=label("power metal", "speed metal"))
    relabelled = [None, None, *[label("doom metal")] * 2]

    found = verdict(album(*SONGS, metal=0.001, genre="Jazz", table=table))

    assert (found.status, found.subgenre) == (Status.TAGGED, "power metal")
    assert (
        verdict(album(*SONGS, label=relabelled, table=table)).subgenre == "doom metal"
    )

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model.model import Scores
from metalcore_model.verdicts import (
    AlbumEvidence,
    Basis,
    Doubt,
    Source,
    Status,
    TrackEvidence,
    band_sample,
    verdicts_by_sound,
)
from rebuild.libraries import judge
from tests.library.evidence import (
    DEATH,
    DOOM,
    FLAT,
    LABELS,
    LEANS_DEATH,
    LEANS_THRASH,
    MELODIC,
    NEVER,
    POLICY,
    album,
    among,
    label,
    listed,
    row,
    subgenres,
    verdict,
)

NO_GATE = replace(POLICY, min_metal=0)


def test_below_the_floor_there_are_only_alternatives():
    unsure = verdict(album(FLAT))

    assert (unsure.status, unsure.subgenre) == (Status.UNSURE, None)
    assert unsure.alternatives == ("black metal", "death metal", "thrash metal")
    assert unsure.is_metal and unsure.doubt is Doubt.UNSURE


def test_a_weak_guess_is_tagged_and_doubted():
    assert verdict(album(LEANS_THRASH)).doubt is Doubt.WEAK
    assert verdict(album(DOOM)).doubt is None


def test_a_parent_is_given_where_none_of_its_kinds_is_likely_enough():
    found = verdict(album((0.1, 0.3, 0.35, 0.1, 0.1, 0.05)))

    assert found.subgenre == "death metal"


def test_between_metal_and_other_music_it_is_unsure():
    between = verdict(album(DEATH, metal=0.6))

    assert (between.status, between.is_metal) == (Status.UNSURE, False)
    assert between.alternatives == ()
    assert verdict(album(DEATH, metal=0.4)).status is Status.NOT_METAL


def test_without_the_gate_only_noise_is_not_metal():
    soft = album(DEATH, metal=0.001, table=listed(row()))

    assert verdict(soft, policy=NO_GATE).subgenre == "death metal"
    assert verdict(album(DEATH, music=0.1), policy=NO_GATE).status is Status.NOT_METAL


def test_agreement_makes_a_verdict_of_vague_guesses():
    alone = verdict(album(LEANS_DEATH))
    one_album = verdict(album(*[LEANS_DEATH] * 4))
    four_albums = verdict(*(album(LEANS_DEATH) for _ in range(4)))

    assert alone.status is Status.UNSURE
    assert one_album.subgenre == four_albums.subgenre == "death metal"
    assert one_album.confidence < four_albums.confidence


def test_an_album_sways_a_close_call_but_not_a_track_that_clearly_differs():
    found = subgenres(album(DEATH, DEATH, DEATH, LEANS_THRASH, DOOM))

    assert found == ["death metal"] * 4 + ["doom metal"]


def test_a_whole_album_in_another_style_outweighs_any_discography():
    others = [album(DEATH, DEATH) for _ in range(30)]

    assert verdict(album(*[DOOM] * 8), *others).subgenre == "doom metal"
    assert verdict(album(LEANS_THRASH), *others).subgenre == "death metal"


def test_an_interlude_takes_its_albums_but_a_long_pop_cover_does_not():
    rows, metal = (DEATH, DEATH, DEATH, DOOM, DOOM), [1, 1, 1, 0.05, 0.05]

    found = subgenres(album(*rows, metal=metal, seconds=[240, 240, 240, 60, 240]))

    assert found == ["death metal"] * 4 + [None]


def test_a_second_more_or_less_makes_next_to_no_difference():
    chances = [
        verdict(album(*[DEATH] * 4, metal=[0.1, 1, 1, 1], seconds=s)).metal_chance
        for s in range(120, 300)
    ]

    assert max(np.abs(np.diff(chances))) < 0.01 < chances[0] - chances[-1]


def test_one_loud_song_does_not_make_an_album_metal():
    assert subgenres(album(*[DEATH] * 3, metal=[0.9, 0.05, 0.05])) == [None] * 3


def test_a_spoken_intro_gets_nothing_from_its_album():
    own = album(*[DEATH] * 4, metal=[0.01, 1, 1, 1], music=[0.1, 1, 1, 1], seconds=30)

    assert subgenres(own) == [None] + ["death metal"] * 3


@pytest.mark.parametrize(
    ("genre", "sound", "subgenre"),
    [
        ("Black Metal", FLAT, "black metal"),
        ("Death Metal", LEANS_THRASH, "death metal"),
        ("Power Metal; Thrash Metal", LEANS_THRASH, "thrash metal"),
        ("Thrash Metal; Speed Metal", LEANS_THRASH, "thrash metal"),
        ("Death/Thrash Metal", LEANS_THRASH, "death metal"),
        ("Black Metal; Depressive Black Metal", FLAT, "depressive black metal"),
        ("Technical Death Metal", DEATH, "technical death metal"),
        ("Sludge Metal", DOOM, "sludge metal"),
        ("Heavy Metal", DEATH, "death metal"),
    ],
)
def test_a_genre_tag_names_the_candidates(genre, sound, subgenre):
    assert verdict(album(sound, genre=genre)).subgenre == subgenre


def test_what_the_sound_contradicts_is_put_to_the_user():
    assert verdict(album(DEATH, genre="Power Metal")).doubt is Doubt.DISPUTED
    assert verdict(album(DEATH, table=listed("power metal"))).doubt is Doubt.DISPUTED


@pytest.mark.parametrize(
    ("genre", "metal", "is_tagged"),
    [
        ("Rock", 0.3, False),
        ("Metal", 0.3, True),
        ("Death Metal", 0.01, False),
        ("", 0.9, True),
        ("Jazz", 0.9, False),
        ("Jazz", 0.9999, True),
        ("rock; pop rock; hard rock; heavy metal", 0.5, False),
    ],
)
def test_a_genre_tag_speaks_for_or_against_metal(genre, metal, is_tagged):
    assert bool(verdict(album(DEATH, genre=genre, metal=metal)).subgenre) == is_tagged


def test_the_bands_other_tags_settle_a_close_call_and_no_more():
    tagged = replace(album(FLAT, genre="Death Metal"), scores=None)

    close = verdict(album(LEANS_THRASH), tagged)

    assert (close.subgenre, close.basis) == ("death metal", Basis.GENRE_TAG)
    assert verdict(album(*[DOOM] * 4), tagged).subgenre == "doom metal"


@pytest.mark.parametrize("name", ["power metal", "gothic metal", "djent", "my own"])
def test_a_listed_band_gets_its_subgenre_though_it_is_hard_to_hear(name):
    found = verdict(album(FLAT, metal=0.3, table=listed(name)))

    assert (found.subgenre, found.basis) == (name, Basis.BAND_TABLE)


@pytest.mark.parametrize("sound", [DOOM, DEATH, FLAT])
def test_the_sound_never_reorders_a_row(sound):
    found = verdict(album(*[sound] * 8, table=listed(row("death metal", "doom metal"))))

    assert (found.subgenre, found.further) == ("death metal", ("doom metal",))


def test_the_sound_chooses_among_rival_rows():
    assert verdict(album(DOOM, table=listed("djent", "sludge"))).subgenre != "djent"


def test_an_ordered_tag_keeps_its_order_and_a_sorted_one_has_none():
    ordered, in_order = "Thrash Metal; Death Metal", "Death Metal; Thrash Metal"

    assert verdict(album(DEATH, genre=ordered)).subgenre == "thrash metal"
    assert verdict(album(LEANS_THRASH, genre=in_order)).subgenre == "thrash metal"


@pytest.mark.parametrize(
    ("name", "genre", "further", "doubt"),
    [
        ("thrash metal", "Speed Metal", ("speed metal",), None),
        ("thrash metal", "Power Metal", (), Doubt.DISPUTED),
        ("thrash metal", "Heavy Metal", (), None),
        ("death metal", "Death Metal/Black Metal", (), None),
        ("death metal", "Death/Black Metal", ("black metal",), None),
        ("death metal", "Death Metal; Heavy Metal; Rock", (), None),
    ],
)
def test_a_table_names_the_album_and_a_tag_stays_if_it_applies(
    name, genre, further, doubt
):
    sound = DEATH if name == "death metal" else LEANS_THRASH

    found = verdict(album(*[sound] * 8, genre=genre, table=listed(name)))

    assert (found.subgenre, found.further, found.doubt) == (name, further, doubt)


@pytest.mark.parametrize("sound", [DEATH, LEANS_DEATH])
@pytest.mark.parametrize("title", ["", "The Album"])
def test_no_row_overrules_a_tag_and_a_sound_that_agree(sound, title):
    table = listed(row("power metal", album=title))

    found = verdict(album(sound, genre="Death Metal", table=table))

    assert found.subgenre in ("death metal", None)
    assert found.doubt in (Doubt.DISPUTED, Doubt.UNSURE)


def test_a_row_and_a_sound_that_agree_overrule_a_tag():
    found = verdict(album(DEATH, genre="Power Metal", table=listed("death metal")))

    assert (found.subgenre, found.further) == ("death metal", ())


def test_a_narrower_tag_that_the_table_allows_is_kept():
    table = listed("death metal")

    assert verdict(album(MELODIC, table=table)).subgenre == "death metal"
    narrower = verdict(album(DEATH, genre="Brutal Death Metal", table=table))
    assert narrower.subgenre == "brutal death metal"


def test_further_names_are_stated_and_never_guessed():
    assert verdict(album(LEANS_THRASH)).further == ()
    found = verdict(album(DEATH, genre="Technical Death Metal/Grindcore"))
    assert (found.subgenre, found.further) == ("technical death metal", ("grindcore",))


def test_heavy_metal_stays_only_beside_its_neighbours():
    assert verdict(album(DOOM, genre="Doom/Heavy Metal")).further == ("heavy metal",)
    assert verdict(album(DEATH, genre="Heavy/Death Metal")).further == ()


def test_the_sound_alone_does_not_dispute_a_tag_and_a_table_that_agree():
    agreed = album(DEATH, genre="Power Metal", table=listed("power metal"))

    assert verdict(agreed).doubt is None


def test_a_reissue_can_belong_to_an_earlier_era():
    late = listed(row("black metal", years="1992-"))
    reissue = late._replace(earlier=[row("death metal", years="-1991")])

    assert verdict(album(*[DEATH] * 4, table=reissue)).subgenre == "death metal"
    assert verdict(album(LEANS_DEATH, table=reissue)).subgenre == "black metal"


def test_a_tag_and_a_sound_choose_an_earlier_era_over_a_kind_of_its_style():
    late = listed(row("groove metal", "nu metal"))
    reissue = late._replace(earlier=[row("thrash metal")])
    facts = {"genre": "Thrash Metal"}

    found = verdict(album(LEANS_THRASH, table=reissue, **facts))

    assert (found.subgenre, found.further) == ("thrash metal", ())
    assert verdict(album(LEANS_THRASH, table=late, **facts)).subgenre == "groove metal"


@pytest.mark.parametrize("sound", [DEATH, DOOM, (0.1, 0.1, 0.6, 0.1, 0.05, 0.05)])
@pytest.mark.parametrize("rows", [[], ["death metal"], ["doom metal"]])
def test_a_blend_is_heard_as_either_half_and_narrows_only_its_parent(sound, rows):
    own = album(sound, genre="Death/Doom Metal", table=listed(*rows))

    found = verdict(own)

    is_other_half = rows == ["death metal"]
    assert found.subgenre == ("death metal" if is_other_half else "death-doom metal")
    assert "death-doom metal" in (found.subgenre, *found.further)


def test_a_gentle_metal_album_is_listed_but_an_acoustic_one_is_not_metal():
    table, band = listed("doom metal"), [album(DOOM, DOOM)] * 2

    assert verdict(album(*[DOOM] * 8, metal=0.15, table=table)).subgenre == "doom metal"
    acoustic = album(*[FLAT] * 8, metal=0.01, table=table)
    assert verdict(acoustic, *band).status is Status.NOT_METAL


def test_dense_metal_that_is_heard_as_noise_is_tagged_for_a_listed_band():
    dense = {"metal": 0.3, "music": 0.3}

    assert verdict(album(DEATH, **dense)).status is Status.NOT_METAL
    assert verdict(album(DEATH, **dense, table=listed(LABELS[1]))).subgenre == LABELS[1]


@pytest.mark.parametrize(
    "table",
    [
        listed("death metal"),
        listed(row("death metal", shared=True)),
        listed("death metal", has_namesake=True),
        listed("death metal", table_bands=1_000_000),
    ],
)
def test_a_name_alone_needs_support_from_the_sound(table):
    assert verdict(album(DOOM, metal=0.25, table=table)).subgenre is None
    assert verdict(album(FLAT, metal=0.08, table=table)).subgenre is None
    assert verdict(album(FLAT, metal=0.7, table=table)).subgenre == "death metal"


def test_a_known_namesake_gets_what_it_sounds_like():
    sound, table = [DOOM] * 8, listed("power metal")

    assert verdict(album(*sound, table=table)).subgenre == "power metal"
    namesake = table._replace(has_namesake=True)
    assert verdict(album(*sound, table=namesake)).subgenre == "doom metal"


def test_in_a_library_of_metal_a_soft_album_is_asked_about():
    metal, soft = among(*[album(FLAT, genre="Metal")] * 200), album(DEATH, metal=0.01)

    assert verdict(soft).status is Status.NOT_METAL
    assert verdict(soft, policy=metal).status is Status.UNSURE


def test_a_table_can_say_that_a_band_is_not_metal():
    denied = verdict(album(DEATH, metal=0.9, table=listed(row())))

    assert (denied.status, denied.basis) == (Status.NOT_METAL, Basis.BAND_TABLE)
    loud = verdict(album(DEATH, genre="Death Metal", table=listed(row(shared=True))))
    assert (loud.subgenre, loud.doubt) == ("death metal", Doubt.DISPUTED)


def test_the_collection_settles_a_close_call_but_not_a_listed_band():
    policy = among(*[album(FLAT, genre="Black Metal")] * 60)

    assert verdict(album(FLAT), policy=policy).subgenre == "black metal"
    assert verdict(album(DOOM), policy=policy).subgenre == "doom metal"
    power = album(FLAT, table=listed("power metal"))
    assert verdict(power, policy=policy).subgenre == "power metal"


def test_one_label_does_not_sway_a_small_library():
    policy = among(album(FLAT, label=label("power metal")), album(FLAT))

    assert verdict(album(FLAT), policy=policy).subgenre is None


def test_bands_near_in_year_count_more():
    thrash = [album(FLAT, genre="Thrash Metal", year=1986)] * 80
    policy = among(*thrash, *[album(FLAT, genre="Doom Metal", year=2016)] * 80)

    assert verdict(album(FLAT, year=1988), policy=policy).subgenre == "thrash metal"
    assert verdict(album(FLAT, year=2014), policy=policy).subgenre == "doom metal"


def test_the_collection_says_how_likely_metal_is():
    metal, jazz = (among(*[album(FLAT, genre=g)] * 200) for g in ("Metal", "Jazz"))
    borderline = album(DEATH, metal=0.5)
    namesake = album(DEATH, metal=0.3, table=listed("death metal"))

    assert verdict(borderline, policy=metal).subgenre == "death metal"
    assert verdict(namesake).subgenre == "death metal"
    assert verdict(namesake, policy=jazz).subgenre is None
    known_jazz = album(DEATH, metal=0.5, genre="Jazz", table=listed("death metal"))
    assert verdict(known_jazz, policy=metal).subgenre is None


def test_a_models_own_liking_for_a_class_does_not_count_twice():
    mix = dict(zip(LABELS, (0.5, 0.1, 0.1, 0.1, 0.1, 0.1), strict=True))
    library = [album(FLAT, genre=name) for name in (*LABELS, *LABELS[:1] * 4)] * 50
    policy = replace(among(*library), model_mix=mix)

    found = verdict(album(tuple(mix.values())), policy=policy)

    assert found.candidates["black metal"] == pytest.approx(0.5, abs=0.03)


def test_a_stored_verdict_stands_until_another_is_clearly_better():
    close = (0.02, 0.42, 0.01, 0.53, 0.01, 0.01)
    borderline = (0.49, 0.13, 0.03, 0.13, 0.13, 0.09)

    assert verdict(album(close)).subgenre == "thrash metal"
    assert verdict(album(close, stored="death metal")).subgenre == "death metal"
    assert verdict(album(DOOM, stored="death metal")).subgenre == "doom metal"
    assert verdict(album(borderline, stored="black metal")).subgenre == "black metal"
    assert verdict(album(borderline, stored="")).subgenre is None


def test_a_model_may_have_classes_that_the_taxonomy_lacks():
    classes = ("mine", "yours")
    scores = Scores(classes, np.array([[0.9, 0.1]] * 2), np.ones(2), np.ones(2))
    policy = replace(POLICY, model_mix=dict.fromkeys(classes, 0.5))

    for name in (None, "yours", "death metal"):
        table = listed(*filter(None, [name]))
        own = AlbumEvidence([TrackEvidence()] * 2, scores, listed=table)
        assert verdict(own, policy=policy).subgenre == (name or "mine")


def test_the_sample_of_a_band_is_bounded_and_spread_out():
    sample = band_sample(range(600))

    assert len(sample) == 12
    assert {track // 100 for track in sample} == set(range(6))
    assert band_sample("abc") == ["a", "b", "c"]


def test_rows_are_pooled_only_within_their_band():
    scores = album(DEATH, DOOM, LEANS_THRASH, LEANS_THRASH).scores

    found = verdicts_by_sound(scores, POLICY, bands="abac")

    assert [each.subgenre for each in found[2:]] == ["death metal", "thrash metal"]


seeded = settings(derandomize=True, max_examples=60, deadline=None)
SOUND = st.lists(st.floats(0.001, 1), min_size=6, max_size=6, unique=True).map(
    lambda sound: tuple(np.divide(sound, sum(sound)))
)
NAME = st.sampled_from([*LABELS, "speed metal", "sludge metal", "my own"])
TRACK = st.fixed_dictionaries(
    {
        "sound": SOUND,
        "metal": st.floats(0, 1),
        "music": st.sampled_from([0.99, 0.99, 0.99, 0.1]),
        "seconds": st.sampled_from([60, 240]),
        "genre": st.sampled_from(["", "Jazz", "Metal", "Doom", "Djent; Death Metal"]),
        "label": st.none() | st.none() | st.just(NEVER) | NAME.map(label),
    }
)
ALBUM = st.lists(TRACK, min_size=1, max_size=4)
TABLE = st.lists(st.lists(NAME, max_size=2, unique=True), max_size=2).map(
    lambda rows: listed(*(row(*names) for names in rows))
)


def album_of(tracks, year=2000, table=None):
    facts = {key: [track[key] for track in tracks] for key in tracks[0]}
    return album(*facts.pop("sound"), **facts, year=year, table=table)


@seeded
@given(ALBUM, st.lists(ALBUM, max_size=3), TABLE)
def test_the_order_of_tracks_and_albums_changes_nothing(own, others, table):
    band = [album_of(each, year, table) for year, each in enumerate(others, 2001)]

    forward = judge(album_of(own, table=table), band, POLICY)
    backward = judge(album_of(own[::-1], table=table), band[::-1], POLICY)

    for one, other in zip(forward, backward[::-1], strict=True):
        assert one.candidates == pytest.approx(other.candidates)
        assert one.metal_chance == pytest.approx(other.metal_chance)


@seeded
@given(ALBUM, st.lists(ALBUM, max_size=3), TABLE)
def test_verdicts_are_well_formed(own, others, table):
    verdicts = judge(album_of(own, table=table), [*map(album_of, others)], POLICY)

    for track, found in zip(own, verdicts, strict=True):
        sources = [step.source for step in found.steps]
        assert sources == [source for source in Source if source in sources]
        assert sum(found.candidates.values()) == pytest.approx(1)
        assert (found.status is Status.KEPT) == bool(track["label"])
        assert (found.status is Status.TAGGED) == (not found.reason)
        assert len(found.alternatives) <= 3
        assert found.subgenre not in (*found.alternatives, *found.further)
        if found.status is Status.TAGGED:
            assert POLICY.min_confidence <= found.confidence <= found.metal_chance
            assert found.metal_chance >= POLICY.min_metal


@seeded
@given(st.lists(SOUND, min_size=2, max_size=5), st.lists(SOUND, min_size=1, max_size=5))
def test_a_verdict_ignores_which_other_bands_are_judged(band, strangers):
    together = verdicts_by_sound(
        album(*strangers, *band).scores,
        POLICY,
        bands="a" * len(strangers) + "b" * len(band),
    )

    apart = verdicts_by_sound(album(*band).scores, POLICY, bands="b" * len(band))

    assert together[len(strangers) :] == apart


@seeded
@given(SOUND, st.floats(0.5, 1), st.integers(1, 9))
def test_more_agreeing_evidence_never_makes_a_name_less_likely(sound, metal, tracks):
    name, rows = LABELS[np.argmax(sound)], [sound] * tracks
    other = album(sound, metal=metal)
    growing = [
        [other],
        [album(*rows, metal=metal)],
        [album(*rows, metal=metal), other],
        [album(*rows, metal=metal, genre=name), other],
        [album(*rows, metal=metal, genre=name, table=listed(name)), other],
    ]

    chances = [verdict(*evidence).candidates[name] for evidence in growing]

    assert min(np.diff(chances)) > -1e-4

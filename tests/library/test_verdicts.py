from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model.model import Scores
from metalcore_model.verdicts import (
    AlbumEvidence,
    Basis,
    Policy,
    Source,
    Status,
    TrackEvidence,
    band_sample,
    claims,
    judge,
    judge_by_sound,
)
from metalcore_model.vocabulary import Listing, Taxonomy, read_genres

TAXONOMY = Taxonomy.load()
POLICY = Policy(TAXONOMY, min_confidence=0.35, min_metal=0.78)
NO_GATE = replace(POLICY, min_metal=0)
NAMES = ("black", "death", "melodic death", "thrash", "power", "doom")
LABELS = tuple(f"{name} metal" for name in NAMES)

DEATH = (0.05, 0.8, 0.05, 0.08, 0.01, 0.01)
LEANS_DEATH = (0.15, 0.33, 0.12, 0.2, 0.1, 0.1)
LEANS_THRASH = (0.05, 0.35, 0.05, 0.45, 0.05, 0.05)
MELODIC = (0.1, 0.2, 0.5, 0.1, 0.05, 0.05)
DOOM = (0.02, 0.04, 0.02, 0.01, 0.01, 0.9)
FLAT = (0.2, 0.18, 0.17, 0.15, 0.15, 0.15)
NEVER = ()


def album(*rows, metal=0.99, music=0.99, seconds=240, genre="", label=None, year=None):
    """Each option is one value for all tracks, or a list with one for each."""

    def each(value):
        return value if isinstance(value, list) else [value] * len(rows)

    tracks = [
        TrackEvidence(length, read_genres([tag], TAXONOMY), names)
        for length, tag, names in zip(*map(each, (seconds, genre, label)), strict=True)
    ]
    scores = Scores(LABELS, *map(np.array, (rows, each(metal), each(music))))
    return AlbumEvidence(tracks, scores, year)


def listed(*subgenres, artist="Two Words", shared=False):
    return Listing(subgenres, bool(subgenres), shared, None, 1, artist, "", "")


def verdict(own, *evidence, policy=POLICY):
    """On the album's first track, given other albums and listings."""
    others = [each for each in evidence if isinstance(each, AlbumEvidence)]
    listings = [each for each in evidence if isinstance(each, Listing)]
    return judge(own, others, listings, policy)[0]


def subgenres(own):
    return [each.subgenre for each in judge(own, [], [], POLICY)]


def test_a_stranger_needs_more_support_than_a_neighbour():
    weak, strong = (0, 0.84, 0, 0.08, 0.08, 0), (0, 0.6, 0, 0.1, 0.3, 0)

    assert verdict(album(weak)).alternatives == ("thrash metal",)
    assert verdict(album(strong)).alternatives == ("power metal", "thrash metal")


def test_below_the_floor_there_are_only_alternatives():
    unsure = verdict(album(FLAT))

    assert (unsure.status, unsure.subgenre) == (Status.UNSURE, None)
    assert unsure.alternatives == LABELS[:3]
    assert unsure.is_metal


def test_between_metal_and_other_music_it_is_unsure():
    between = verdict(album(DEATH, metal=0.6))

    assert (between.status, between.is_metal) == (Status.UNSURE, False)
    assert between.alternatives == ()
    assert verdict(album(DEATH, metal=0.4)).status is Status.NOT_METAL


def test_without_the_gate_only_noise_is_not_metal():
    soft = verdict(album(DEATH, metal=0.001), listed(), policy=NO_GATE)

    assert (soft.subgenre, soft.confidence) == ("death metal", 0.8)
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


def test_one_loud_song_does_not_make_an_album_metal():
    assert subgenres(album(*[DEATH] * 3, metal=[0.9, 0.05, 0.05])) == [None] * 3


@pytest.mark.parametrize(
    ("genre", "row", "subgenre"),
    [
        ("Black Metal", FLAT, "black metal"),
        ("Death Metal", LEANS_THRASH, "death metal"),
        ("Death Metal", MELODIC, "melodic death metal"),
        ("Power Metal; Thrash Metal", LEANS_THRASH, "thrash metal"),
        ("Death Metal; Thrash Metal", LEANS_THRASH, "death metal"),
        ("Thrash Metal; Speed Metal", LEANS_THRASH, "thrash metal"),
        ("Speed Metal; Thrash Metal", LEANS_THRASH, "speed metal"),
        ("Technical Death Metal", DEATH, "technical death metal"),
        ("Sludge Metal", DOOM, "sludge metal"),
        ("Heavy Metal", DEATH, "death metal"),
        ("Power Metal", DEATH, None),
    ],
)
def test_a_genre_tag_names_the_candidates(genre, row, subgenre):
    assert verdict(album(row, genre=genre)).subgenre == subgenre


def test_a_later_name_that_the_model_cannot_hear_is_an_alternative():
    tagged = verdict(album(LEANS_THRASH, genre="Thrash Metal; Speed Metal"))

    assert "speed metal" in tagged.alternatives


def test_a_metal_tag_helps_through_the_gate_but_only_so_far():
    assert verdict(album(DEATH, genre="Rock", metal=0.1)).status is Status.NOT_METAL
    assert verdict(album(DEATH, genre="Metal", metal=0.1)).status is Status.TAGGED
    assert verdict(album(DEATH, genre="Death Metal", metal=0.01)).subgenre is None


def test_the_bands_other_tags_settle_a_close_call_and_no_more():
    tagged = [
        TrackEvidence(genres=read_genres(["Death Metal"], TAXONOMY), is_heard=False)
    ]

    close = verdict(album(LEANS_THRASH), AlbumEvidence(tagged))

    assert (close.subgenre, close.basis) == ("death metal", Basis.GENRE_TAG)
    assert verdict(album(DOOM), AlbumEvidence(tagged)).subgenre == "doom metal"


@pytest.mark.parametrize("row", [FLAT, DEATH, DOOM])
@pytest.mark.parametrize("name", ["power metal", "gothic metal", "djent", "my own"])
def test_a_listed_band_gets_its_subgenre_whatever_metal_it_sounds_like(row, name):
    found = verdict(album(row, metal=0.3), listed(name))

    assert (found.subgenre, found.basis) == (name, Basis.BAND_TABLE)


def test_the_sound_chooses_among_a_tables_names_and_rows():
    assert (
        verdict(album(DOOM), listed("death metal", "doom metal")).subgenre == LABELS[5]
    )
    assert (
        verdict(album(DOOM), listed("djent"), listed("sludge metal")).subgenre
        == "sludge metal"
    )


def test_without_a_year_the_first_era_leads():
    eras = [listed(name)._replace(years="1990-") for name in LABELS[3::-1]]

    assert verdict(album(FLAT), *eras).subgenre == "thrash metal"


def test_a_table_outranks_a_tag_but_takes_a_narrower_name_from_it():
    table = listed("death metal")

    assert verdict(album(DOOM, genre="Doom Metal"), table).subgenre == "death metal"
    assert verdict(album(MELODIC), table).subgenre == "death metal"
    narrower = verdict(album(DEATH, genre="Brutal Death Metal"), table)
    assert narrower.subgenre == "brutal death metal"


def test_a_gentle_metal_album_is_listed_but_an_acoustic_one_is_not_metal():
    band = listed("doom metal"), album(DOOM, DOOM), album(DOOM, DOOM)

    assert verdict(album(*[FLAT] * 8, metal=0.1), band[0]).subgenre == "doom metal"
    assert verdict(album(*[FLAT] * 8, metal=0.01), *band).status is Status.NOT_METAL


@pytest.mark.parametrize(
    "listing",
    [
        listed("death metal", artist="Slayer"),
        listed("death metal", artist="The Haunted"),
        listed("death metal", shared=True),
    ],
)
def test_a_name_that_others_may_have_needs_support_from_the_sound(listing):
    assert verdict(album(FLAT, metal=0.15), listing).subgenre is None
    assert verdict(album(FLAT, metal=0.7), listing).subgenre == "death metal"


def test_a_table_can_say_that_a_band_is_not_metal():
    denied = verdict(album(DEATH, metal=0.95), listed())

    assert (denied.status, denied.basis) == (Status.NOT_METAL, Basis.BAND_TABLE)
    assert verdict(album(DEATH, metal=0.9999), listed()).status is Status.UNSURE


@pytest.mark.parametrize("name", ["power metal", "thrash metal", "my own"])
def test_albums_that_sound_like_the_labelled_one_follow_it(name):
    own = album(DEATH, genre="Death Metal")

    found = verdict(own, album(DEATH, label=(name,)), listed("death metal"))

    assert (found.subgenre, found.basis) == (name, Basis.LABELS)


def test_a_label_lifts_a_band_that_the_gate_stops():
    labelled = album(FLAT, metal=0.005, label=("drone metal",))

    assert verdict(album(FLAT, metal=0.005), labelled).subgenre == "drone metal"


def test_the_albums_own_label_comes_first_and_then_the_nearest_year():
    early = album(DEATH, label=("black metal",), year=1990)
    late = album(DEATH, label=("thrash metal",), year=2010)
    own = album(DEATH, DEATH, label=[None, ("my own",)], year=1992)

    assert verdict(album(DEATH, year=1992), early, late).subgenre == "black metal"
    assert verdict(album(DEATH, year=2005), early, late).subgenre == "thrash metal"
    assert verdict(own, early, late).subgenre == "my own"


def test_a_label_on_an_album_that_was_not_heard_counts():
    unheard = AlbumEvidence([TrackEvidence(label=("power metal",), is_heard=False)])

    assert verdict(album(DEATH), unheard).subgenre == "power metal"
    assert judge(unheard, [], [], POLICY) == []


def test_an_album_that_flatly_differs_is_unsure_unless_something_else_names_it():
    own, labelled = album(*[DEATH] * 8), album(DOOM, label=("doom metal",))

    escaped = verdict(own, labelled)

    assert (escaped.status, escaped.basis) == (Status.UNSURE, Basis.LABELS)
    assert verdict(own, labelled, listed("death metal")).subgenre == "death metal"
    assert verdict(album(FLAT, metal=0.005), labelled).status is Status.UNSURE


def test_a_label_on_the_odd_track_out_leaves_its_album_alone():
    own = album(DEATH, DEATH, DEATH, DOOM, label=[None, None, None, ("doom metal",)])

    assert subgenres(own)[:3] == ["death metal"] * 3


@pytest.mark.parametrize("policy", [POLICY, NO_GATE])
def test_never_spreads_from_an_album_but_not_from_an_intro(policy):
    never = album(DEATH, DEATH, label=NEVER)
    intro = album(DEATH, DEATH, DEATH, label=[NEVER, None, None])

    denied = verdict(album(DEATH), never, listed("death metal"), policy=policy)

    assert (denied.status, denied.basis) == (Status.NOT_METAL, Basis.LABELS)
    assert verdict(album(DEATH), intro, policy=policy).subgenre == "death metal"


def test_plain_metal_escapes_a_never_on_soft_music_as_unsure():
    own = album(*[DEATH] * 8, metal=0.9999)

    assert verdict(own, album(FLAT, metal=0.05, label=NEVER)).status is Status.UNSURE


def test_a_model_may_have_classes_that_the_taxonomy_lacks():
    scores = Scores(
        ("mine", "yours"), np.array([[1.0, 0.0]] * 2), np.ones(2), np.ones(2)
    )
    own = AlbumEvidence([TrackEvidence()] * 2, scores)

    assert verdict(own).subgenre == "mine"
    assert verdict(own, listed("yours")).subgenre == "yours"
    assert verdict(own, listed("death metal")).subgenre == "death metal"


def test_the_sample_of_a_band_is_bounded_and_holds_labelled_tracks():
    sample = band_sample(range(600), lambda track: track == 7)

    assert len(sample) == 13
    assert 7 in sample
    assert {track // 100 for track in sample} == set(range(6))
    assert len(band_sample(range(600), lambda _: True)) <= 16
    assert band_sample("abc", lambda _: False) == ["a", "b", "c"]


def test_rows_are_pooled_only_within_their_band():
    scores = album(DEATH, DOOM, LEANS_THRASH, LEANS_THRASH).scores

    found = judge_by_sound(scores, POLICY, bands="abac")

    assert [each.subgenre for each in found[2:]] == ["death metal", "thrash metal"]


seeded = settings(derandomize=True, max_examples=60, deadline=None)
ROW = st.lists(st.floats(0.001, 1), min_size=6, max_size=6).map(
    lambda row: tuple(np.divide(row, sum(row)))
)
NAME = st.sampled_from([*LABELS, "speed metal", "sludge metal", "my own"])
TRACK = st.fixed_dictionaries(
    {
        "row": ROW,
        "metal": st.floats(0, 1),
        "music": st.sampled_from([0.99, 0.99, 0.99, 0.1]),
        "seconds": st.sampled_from([60, 240]),
        "genre": st.sampled_from(["", "Rock", "Metal", "Doom", "Djent; Death Metal"]),
        "label": st.none() | st.none() | st.just(NEVER) | st.tuples(NAME),
    }
)
ALBUM = st.lists(TRACK, min_size=1, max_size=4)
LISTINGS = st.lists(st.lists(NAME, max_size=2, unique=True), max_size=2).map(
    lambda rows: [listed(*row) for row in rows]
)


def album_of(tracks):
    options = {key: [track[key] for track in tracks] for key in tracks[0]}
    return album(*options.pop("row"), **options)


@seeded
@given(ALBUM, st.lists(ALBUM, max_size=3), LISTINGS)
def test_the_order_of_tracks_and_albums_changes_nothing(own, others, listings):
    forward = judge(album_of(own), [*map(album_of, others)], listings, POLICY)
    backward = judge(
        album_of(own[::-1]), [album_of(o[::-1]) for o in others[::-1]], listings, POLICY
    )

    for one, other in zip(forward, backward[::-1], strict=True):
        assert one.status is other.status
        assert one.candidates == pytest.approx(other.candidates)
        assert one.steps[-1].metal == pytest.approx(other.steps[-1].metal)


@seeded
@given(ALBUM, st.lists(ALBUM, max_size=3), LISTINGS)
def test_verdicts_are_well_formed_and_their_steps_end_in_them(own, others, listings):
    verdicts = judge(album_of(own), [*map(album_of, others)], listings, POLICY)

    for track, found in zip(own, verdicts, strict=True):
        sources = [step.source for step in found.steps]
        assert sources == [source for source in Source if source in sources]
        assert (
            (found.status is Status.TAGGED)
            == bool(found.subgenre)
            != bool(found.reason)
        )
        assert len(found.alternatives) <= 3
        assert found.subgenre not in found.alternatives
        assert track["music"] > 0.5 or found.status is Status.NOT_METAL
        if found.subgenre:
            (name, chance), metal = found.steps[-1].leading[0], found.steps[-1].metal
            assert (name, chance * metal) == (found.subgenre, found.confidence)
            assert POLICY.min_confidence <= found.confidence <= 1
            assert metal >= POLICY.min_metal


@seeded
@given(st.lists(ROW, min_size=2, max_size=5), st.lists(ROW, min_size=1, max_size=5))
def test_a_verdict_ignores_which_other_bands_are_judged(band, strangers):
    together = judge_by_sound(
        album(*strangers, *band).scores,
        POLICY,
        bands="a" * len(strangers) + "b" * len(band),
    )

    apart = judge_by_sound(album(*band).scores, POLICY, bands="b" * len(band))

    assert together[len(strangers) :] == apart


@seeded
@given(ROW, st.floats(0.5, 1), st.integers(1, 9))
def test_more_agreeing_evidence_never_lowers_the_confidence(row, metal, tracks):
    name = LABELS[np.argmax(row)]
    plain = album(*[row] * tracks, metal=metal)
    tagged = album(*[row] * tracks, metal=metal, genre=name)
    other, labelled = album(row, metal=metal), album(row, metal=metal, label=(name,))
    growing = [
        [album(row, metal=metal)],
        [plain],
        [plain, other],
        [tagged, other],
        [tagged, other, listed(name)],
        [tagged, labelled, listed(name)],
    ]

    confidences = [verdict(*evidence).confidence for evidence in growing]

    assert min(np.diff(confidences)) > -1e-4


@seeded
@given(ROW, st.sampled_from(TAXONOMY.names))
def test_a_name_that_the_model_cannot_hear_has_no_more_support_than_its_parent(
    row, name
):
    sound = dict(zip(LABELS, row, strict=True))
    parent = next((each for each in TAXONOMY.lineage(name) if each in LABELS), name)

    assert claims.support(name, sound, TAXONOMY) <= claims.support(
        parent, sound, TAXONOMY
    )
    child, elder = (verdict(album(row), listed(each)) for each in (name, parent))
    assert child.candidates[name] <= elder.candidates[parent]

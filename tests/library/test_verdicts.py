import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metalcore_model.model.fitted import Scores
from metalcore_model.verdicts.evidence import Policy, Status, judge_album, judge_tracks
from metalcore_model.vocabulary.genre_tags import read_genres
from metalcore_model.vocabulary.taxonomy import Taxonomy

TAXONOMY = Taxonomy.load()
POLICY = Policy(TAXONOMY, min_confidence=0.35, min_metal=0.7)
NAMES = ("black", "death", "melodic death", "thrash", "power", "doom")
LABELS = tuple(f"{name} metal" for name in NAMES)

DEATH = (0.05, 0.8, 0.05, 0.08, 0.01, 0.01)
LEANS_THRASH = (0.05, 0.35, 0.05, 0.45, 0.05, 0.05)
DOOM = (0.02, 0.04, 0.02, 0.01, 0.01, 0.9)
FLAT = (0.2, 0.18, 0.17, 0.15, 0.15, 0.15)


def scores(*rows, metal=None, music=None):
    ones = [0.99] * len(rows)
    return Scores(
        LABELS, np.array(rows), np.array(metal or ones), np.array(music or ones)
    )


def judge(row, *genres, **gate):
    reading = read_genres(genres, TAXONOMY)
    return judge_tracks(scores(row, **gate), POLICY, [reading])[0]


def album(*rows, seconds=None, **gate):
    lengths = seconds or [240] * len(rows)
    return [v.subgenre for v in judge_album(scores(*rows, **gate), POLICY, lengths)]


def test_a_stranger_needs_more_support_than_a_neighbour():
    assert judge((0, 0.84, 0, 0.08, 0.08, 0)).alternatives == ("thrash metal",)
    assert judge((0, 0.6, 0, 0.1, 0.3, 0)).alternatives == (
        "power metal",
        "thrash metal",
    )


def test_below_the_floor_there_are_only_alternatives():
    verdict = judge(FLAT)

    assert (verdict.status, verdict.subgenre) == (Status.UNSURE, None)
    assert verdict.alternatives == LABELS[:3]


@pytest.mark.parametrize(
    ("genres", "row", "subgenre"),
    [
        (["Black Metal"], FLAT, "black metal"),
        (["Death Metal"], LEANS_THRASH, "death metal"),
        (["Death Metal"], (0.1, 0.2, 0.5, 0.1, 0.05, 0.05), "melodic death metal"),
        (["Power Metal; Thrash Metal"], LEANS_THRASH, "thrash metal"),
        (["Technical Death Metal"], DEATH, "technical death metal"),
        (["Sludge Metal"], DOOM, "sludge metal"),
        (["Heavy Metal"], DEATH, "death metal"),
        (["Power Metal"], DEATH, None),
    ],
)
def test_a_genre_tag_limits_the_verdict(genres, row, subgenre):
    assert judge(row, *genres).subgenre == subgenre


def test_a_metal_tag_passes_the_gate_but_never_for_noise():
    assert judge(DEATH, "Rock", metal=[0.1]).status is Status.NOT_METAL
    assert judge(DEATH, "Metal", metal=[0.1]).status is Status.TAGGED
    assert judge(DEATH, "Metal", music=[0.1]).status is Status.NOT_METAL


def test_an_album_sways_a_close_call_but_not_a_track_that_clearly_differs():
    found = album(DEATH, DEATH, DEATH, LEANS_THRASH, DOOM)

    assert found == ["death metal"] * 4 + ["doom metal"]


def test_an_interlude_takes_its_albums_but_a_long_pop_cover_does_not():
    rows = (DEATH, DEATH, DEATH, DOOM, DOOM)

    found = album(*rows, metal=[1, 1, 1, 0.05, 0.05], seconds=[240, 240, 240, 60, 240])

    assert found == ["death metal"] * 4 + [None]


def test_one_loud_song_does_not_make_an_album_metal():
    assert album(DEATH, DEATH, DEATH, metal=[0.75, 0.05, 0.05]) == [None] * 3


ROW = st.lists(st.floats(0.001, 1), min_size=6, max_size=6)
TRACK = st.tuples(ROW, st.floats(0, 1), st.sampled_from(["", "Metal", "Doom", "Djent"]))


@given(st.lists(TRACK, min_size=1, max_size=6))
def test_verdicts_are_well_formed_and_ignore_the_order_of_tracks(tracks):
    def verdicts(tracks):
        rows, metal, genres = zip(*tracks, strict=True)
        given = scores(*(np.divide(row, sum(row)) for row in rows), metal=list(metal))
        readings = [read_genres([genre], TAXONOMY) for genre in genres]
        return judge_album(given, POLICY, [100] * len(rows), readings)

    forward, backward = verdicts(tracks), verdicts(tracks[::-1])[::-1]

    for verdict, again in zip(forward, backward, strict=True):
        assert verdict.status is again.status
        assert (verdict.status is Status.TAGGED) == bool(verdict.subgenre)
        assert len(verdict.alternatives) <= 3
        assert verdict.subgenre not in verdict.alternatives
        if verdict.subgenre:
            assert POLICY.min_confidence <= verdict.confidence <= 1

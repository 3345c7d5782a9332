import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model import report
from metalcore_model.model import Scores
from metalcore_model.verdicts import AlbumEvidence, Policy, Status, TrackEvidence
from metalcore_model.vocabulary import TableRows, Taxonomy, load_band_table, read_genres
from rebuild.libraries import judge

TAXONOMY = Taxonomy.load()
TABLE = load_band_table(None, TAXONOMY)
CLASSES = ("thrash metal", "death metal", "black metal", "power metal")
POLICY = Policy(TAXONOMY, 0.3, 0.6, dict.fromkeys(CLASSES, 0.25))
SONG = report.ShownTrack("Artist", "Album", "Title", "/music/track.flac")


def explain(
    own, *, metal=0.99, music=1, mates=(), genres=(), band="", stored="", policy=POLICY
):
    rows = np.array([own, *mates], float)
    others = np.ones(len(mates))
    scores = Scores(CLASSES, rows, np.r_[metal, 0.99 * others], np.r_[music, others])
    tracks = [TrackEvidence(300, read_genres(genres, TAXONOMY))] * len(rows)
    album = AlbumEvidence(tracks, scores, listed=TableRows.find([TABLE], [band]))
    verdict, *_ = judge(album, [], policy)
    return report.Explanation(SONG, stored, verdict, policy)


def test_it_opens_with_what_is_stored_what_a_run_says_and_what_decided():
    thrash = (0.9, 0.05, 0.03, 0.02)
    now = "thrash metal (82% sure), going by the sound."
    assert (
        explain(thrash).summary == f"Nothing is stored yet; a run now would say {now}"
    )
    assert explain(thrash, stored="nu metal").summary == (
        f"Stored as nu metal; a run now would say {now}"
    )
    assert f"would also say {now}" in explain(thrash, stored="thrash metal").summary


def test_a_verdict_that_differs_from_the_sound_shows_the_step_that_turned_it():
    it = explain((0.5, 0.3, 0.1, 0.1), genres=["Death Metal"])
    assert [(step.title, step.guesses[0][0]) for step in it.steps] == [
        ("The track's sound", "thrash metal"),
        ("The genre tag", "death metal"),
    ]
    assert it.summary.endswith("going by genre tags.")
    assert it.scored[0] == "death metal"


def test_the_shipped_table_is_said_to_be_model_labelled():
    it = explain((0.3, 0.5, 0.1, 0.1), band="Slayer")
    assert it.summary.endswith("going by the band table.")
    assert "model-labelled" in it.steps[-1].fact


def test_a_table_gets_no_credit_for_what_the_sound_said_too():
    it = explain((0.97, 0.01, 0.01, 0.01), band="Slayer")
    assert it.summary.endswith("on which the sound and the band table agree.")


def test_a_conflict_is_not_blamed_on_the_threshold():
    it = explain((0.2, 0.2, 0.35, 0.25), genres=["Black Metal", "Jazz"], band="Sabaton")
    assert it.verdict.confidence > POLICY.min_confidence
    assert it.summary.endswith("the sound say black metal, not power metal.")
    assert it.conclusion == "The evidence is in conflict, so no subgenre is given."


def test_a_narrow_miss_is_not_rounded_away():
    it = explain((0.9, 0.05, 0.03, 0.02), metal=0.5997)
    assert it.conclusion == (
        "It is 59.97% likely to be metal, and tagging needs 60.00%."
    )


@pytest.mark.parametrize("music", [0, 1], ids=["noise", "other music"])
def test_what_is_not_metal_gets_no_subgenre_scores(music):
    it = explain((0.01, 0.005, 0.98, 0.005), metal=0.01, music=music)
    page = report.explain_page([it], "shipped")
    assert "would say not metal" in page
    assert "black metal" not in page


def test_alternatives_say_how_they_are_related():
    assert explain((0.5, 0.3, 0.01, 0.19)).alternatives["death metal"] == (
        "a neighbour of thrash metal"
    )
    assert explain((0.01, 0.01, 0.7, 0.28)).alternatives == {
        "power metal": "not a neighbour of black metal"
    }


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10_000),
    metal=st.floats(0, 1),
    mates=st.integers(0, 3),
    genres=st.lists(st.sampled_from(["Metal", "Speed Metal", "Black Metal", "Pop"])),
    band=st.sampled_from(["", "Slayer", "Death"]),
    min_metal=st.sampled_from([0, 0.3, 0.6, 0.9]),
)
def test_the_words_never_contradict_the_verdict(
    seed, metal, mates, genres, band, min_metal
):
    own, *others = np.random.default_rng(seed).dirichlet([0.5] * 4, 1 + mates)
    policy = replace(POLICY, min_metal=min_metal, min_confidence=seed % 9 / 10)
    it = explain(
        own, metal=metal, mates=others, genres=genres, band=band, policy=policy
    )
    is_tagged = it.verdict.status is Status.TAGGED
    shares = [float(share) for share in re.findall(r"([\d.]+)%", it.conclusion)]
    if "needs" in it.conclusion:
        assert (shares[-2] >= shares[-1]) == is_tagged
    if is_tagged:
        assert it.steps[-1].guesses[0][0] == it.scored[0]
        assert f"({it.verdict.confidence:.0%} sure)" in it.summary
    assert it.headline in report.explain_page([it], "shipped")

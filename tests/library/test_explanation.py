import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model import report
from metalcore_model.model import Scores
from metalcore_model.verdicts import AlbumEvidence, Policy, Status, TrackEvidence, judge
from metalcore_model.vocabulary import Taxonomy, load_band_table, read_genres

TAXONOMY = Taxonomy.load()
POLICY = Policy(TAXONOMY, min_confidence=0.3, min_metal=0.6)
CLASSES = ("thrash metal", "death metal", "black metal", "power metal")
SONG = report.ShownTrack("Artist", "Album", "Title", "/music/track.flac")


def explain(
    own, *, metal=0.99, music=1, mates=(), genres=(), band="", stored="", policy=POLICY
):
    rows = np.array([own, *mates], float)
    others = np.ones(len(mates))
    scores = Scores(CLASSES, rows, np.r_[metal, 0.99 * others], np.r_[music, others])
    tracks = [TrackEvidence(300, read_genres(genres, TAXONOMY))] * len(rows)
    listings = load_band_table(None, TAXONOMY).find(band) if band else ()
    verdict, *_ = judge(AlbumEvidence(tracks, scores), [], listings, policy)
    return report.Explanation(SONG, stored, verdict, policy)


def test_it_opens_with_what_is_stored_what_a_run_says_and_what_decided():
    thrash = (0.9, 0.05, 0.03, 0.02)
    now = "thrash metal (89% sure), decided by the sound."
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
    assert it.summary.endswith("decided by genre tags.")
    assert it.scored[0] == "death metal"


def test_the_shipped_table_is_said_to_be_model_labelled():
    it = explain((0.3, 0.5, 0.1, 0.1), band="Slayer")
    assert it.summary.endswith("decided by the band table.")
    assert "model-labelled" in it.steps[-1].fact


def test_a_disagreement_is_not_blamed_on_the_threshold():
    it = explain((0.001, 0.001, 0.001, 0.997), genres=["Black Metal"])
    assert it.verdict.confidence > POLICY.min_confidence
    assert it.conclusion == (
        "The evidence disagrees (tagged black metal, but sounds like power metal), "
        "so no subgenre is given."
    )


def test_a_narrow_miss_is_not_rounded_away():
    it = explain((0.2997, 0.25, 0.25, 0.2003), metal=1)
    assert it.conclusion.endswith("29.97% sure, and a subgenre needs 30.00%.")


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
    if "leads with" in it.conclusion:
        assert shares[0] * shares[1] / 100 == pytest.approx(shares[2], abs=1.5)
    if is_tagged:
        assert it.steps[-1].guesses[0][0] == it.scored[0] == it.verdict.subgenre
        assert f"({it.verdict.confidence:.0%} sure)" in it.summary
    assert it.headline in report.explain_page([it], "shipped")

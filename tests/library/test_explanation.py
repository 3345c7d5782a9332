from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model import report
from metalcore_model.model import Scores
from metalcore_model.verdicts import AlbumEvidence, Basis, Policy, Status, TrackEvidence
from metalcore_model.vocabulary import TableRows, Taxonomy, load_band_table, read_genres
from rebuild.libraries import POLICY as SHIPPED_POLICY
from rebuild.libraries import Album, careless_tags, judge, judged, play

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
    return report.Explanation(SONG, stored, verdict)


def test_it_opens_with_what_is_stored_what_a_run_says_and_what_decided():
    thrash = (0.9, 0.05, 0.03, 0.02)
    sure = f"{explain(thrash).verdict.confidence:.0%} sure"
    now = f"thrash metal ({sure}), going by the sound."
    assert (
        explain(thrash).summary == f"Nothing is stored yet; a run now would say {now}"
    )
    assert explain(thrash, stored="nu metal").summary == (
        f"Stored as nu metal; a run now would say {now}"
    )
    assert f"would also say {now}" in explain(thrash, stored="thrash metal").summary


def test_each_source_says_its_own_and_whether_it_counted():
    it = explain((0.5, 0.3, 0.1, 0.1), genres=["Power Metal"], band="Megadeth")

    assert it.summary.endswith("going by the band table.")
    sound, tag, table = it.steps
    assert sound.says == "99% metal; thrash metal 50%, death metal 30%"
    assert tag == ("The genre tag", "power metal", False)
    assert table.counts and "model-labelled" in table.says


@pytest.mark.parametrize("music", [0, 1], ids=["noise", "other music"])
def test_what_is_not_metal_gets_no_subgenre_scores(music):
    it = explain((0.01, 0.005, 0.98, 0.005), metal=0.01, music=music)
    page = report.explain_page([it], "shipped")
    assert "would say not metal" in page
    assert "black metal" not in page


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
    assert_consistent(it)
    assert it.headline in report.explain_page([it], "shipped")


def assert_consistent(it):
    """The source that the opening sentence names has counted, and gives the name."""
    verdict = it.verdict
    if verdict.status is not Status.TAGGED:
        return
    assert f"({verdict.confidence:.0%} sure)" in it.summary
    counted = [step for step in verdict.steps if step.counts]
    assert verdict.basis in [step.source.basis for step in counted]
    if verdict.basis is not Basis.SOUND:
        facts = " ".join(step.fact for step in counted)
        kinds = filter(
            lambda n: TAXONOMY.is_within(n, verdict.subgenre), TAXONOMY.names
        )
        assert any(name in facts for name in kinds)


def test_the_words_agree_with_the_verdict_on_the_corpuss_clips():
    random = Random(0)
    bands = random.sample([row.artist for row in TABLE.rows], 300)
    albums = [
        Album(band, (random.choice(CLASSES),), listed=TableRows.find([TABLE], [band]))
        for band in bands
    ]

    for outcome in judged(play(albums, careless_tags), SHIPPED_POLICY).all:
        assert_consistent(report.Explanation(SONG, "", outcome.verdict))

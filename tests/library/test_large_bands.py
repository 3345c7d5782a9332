"""A band's evidence is gathered once, however many albums it has."""

import cProfile
from dataclasses import replace

import pytest

from metalcore_model.verdicts import BandEvidence, judge_tracks
from rebuild.libraries import judge
from tests.library.evidence import DEATH, FLAT, POLICY, album, label

KINDS = {
    "tags": [{"genre": ["", "Doom", "Doom"]}, {"genre": "Thrash"}, {}],
    "labels": [{"label": label("doom metal")}, {"label": label("black metal")}, {}],
}


def discography(size, kind):
    """As in a run, only a few albums are heard for the others' sake."""
    albums = [
        album(DEATH, FLAT, FLAT, year=2000 + number % 5, **KINDS[kind][number % 3])
        for number in range(size)
    ]
    return albums, [*albums[:4], *(replace(each, scores=None) for each in albums[4:])]


def judge_all(albums, sampled):
    band = BandEvidence(sampled, POLICY.taxonomy, POLICY.constants)
    return [
        list(judge_tracks(own.tracks, heard.scores, own, band, POLICY))
        for heard, own in zip(albums, sampled, strict=True)
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_each_album_is_judged_as_it_is_against_the_others(kind):
    albums, sampled = discography(45, kind)

    assert judge_all(albums, sampled) == [
        judge(each, sampled[:place] + sampled[place + 1 :], POLICY)
        for place, each in enumerate(albums)
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_the_work_grows_no_faster_than_the_band(kind):
    def calls(size):
        profile = cProfile.Profile()
        profile.runcall(judge_all, *discography(size, kind))
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(480) < 4.2 * calls(120)

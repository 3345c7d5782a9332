"""The verdicts on the corpus's held-out scores, in a made-up library."""

from dataclasses import replace
from random import Random

import pytest

from metalcore_model.model import Scores
from metalcore_model.verdicts import Constants
from metalcore_model.vocabulary import TableRows
from rebuild import libraries, verdicts
from rebuild.constants import scaled
from rebuild.held_out import read_players
from rebuild.libraries import POLICY, Album
from tests.library.evidence import listed, row

OLD = ["heavy metal", "thrash metal", "thrash metal", "power metal", "death metal"]
NEW = ["black metal", "black metal", "death metal", "doom metal", "metalcore"]
EASY = [each for each in read_players() if each.is_easy]
# After a deliberate change, check `make accuracy`, and then record the new figures.
RECORDED = {
    "log loss": 0.73438,
    "confidence": 0.72051,
    "metal": 0.87829,
    "tagged": 0.81548,
}


def made_up_album(number, random):
    year = random.randrange(1982, 2022)
    name, other = random.choice(OLD if year < 2000 else NEW), random.choice(OLD + NEW)
    tables = {
        listed(name): 6,
        listed(row(name, other)): 2,
        listed(row(name, album="Title")): 1,
        listed(row(other, shared=True)): 1,
        listed(other, earlier=(row(name),)): 1,
        TableRows(): 6,
    }
    (table,) = random.choices([*tables], [*tables.values()])
    return Album(str(number), (name,) if number % 4 else (), "Jazz", year, table)


@pytest.fixture(scope="module")
def library():
    """Albums with interludes, covers, all kinds of tags, and stored verdicts."""
    random = Random(0)
    albums = [made_up_album(number, random) for number in range(240)]

    def some_tags(album, random):
        taggers = [
            *verdicts.TAGS.values(),
            libraries.untagged,
            lambda *_: ["Heavy Metal"],
        ]
        return random.choice(taggers)(album, random)

    def varied(album, evidence):
        stored = random.choice([None, None, "", "death metal"])
        seconds = random.choice([90, 300])
        tracks = [t._replace(seconds=seconds, stored=stored) for t in evidence.tracks]
        scores = evidence.scores
        if random.random() < 0.3:
            cover = random.choice(
                libraries.players_of("death metal", False) + EASY
            ).clips
            scores = Scores.joined([cover.take([0]), *[scores] * 4])
            tracks = tracks[:1] + tracks * 4
        return album, replace(evidence, tracks=tracks, scores=scores)

    played = libraries.play(albums, some_tags, stressed=False)
    played += libraries.corpus_bands(stressed=False)[::2]
    return [[varied(*each) for each in band] for band in played]


def figures(library, constants):
    outcomes = libraries.judged(library, replace(POLICY, constants=constants))
    return {
        "log loss": outcomes.log_loss(),
        "confidence": outcomes.mean(lambda it: it.verdict.confidence or 0),
        "metal": outcomes.mean(lambda it: it.verdict.steps[-1].metal),
        "tagged": outcomes.tagged(),
    }


def test_the_verdicts_are_as_recorded(library):
    assert figures(library, Constants()) == pytest.approx(RECORDED, abs=5e-5)


@pytest.mark.parametrize("name", Constants._fields)
@pytest.mark.parametrize("factor", [0.5, 2])
def test_every_constant_matters(library, name, factor):
    changed = figures(library, scaled(Constants(), name, factor))

    assert changed != pytest.approx(RECORDED, abs=5e-5)


def test_unlisted_bands_and_other_music_meet_their_targets():
    shares = verdicts.in_corpus(POLICY, stressed=False)

    assert shares["two or more clips of a band: right"] > 0.6
    assert shares["the same: not even a neighbour"] < 0.12
    assert abs(shares["the same: confidence less accuracy"]) < 0.08
    assert shares["later albums follow the user's label"] > 0.85
    assert shares["other music: tagged"] < 0.03
    assert shares["the same, with one stray metal name among its tags"] < 0.06

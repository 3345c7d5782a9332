"""What a collector should get, from the corpus's held-out scores under stress.

The library is made up: seven in ten of its bands are listed, with a true row.
"""

from random import Random

import pytest

from metalcore_model.verdicts import Basis, Doubt, Status
from metalcore_model.vocabulary import TableRows
from rebuild import libraries, verdicts
from rebuild.libraries import POLICY, Album
from tests.library.evidence import listed, row

STYLES = ["heavy", "thrash", "power", "death", "melodic death", "black", "doom", "nu"]
NAMES = [f"{style} metal" for style in STYLES]


def made_up_albums(count, table):
    random = Random(0)
    for number in range(count):
        name, other = random.sample(NAMES, 2)
        rows = table(name, other, random)
        yield Album(
            str(number), (name,), year=random.randrange(1982, 2022), listed=rows
        )


def mostly_listed(name, other, random):
    tables = [listed(name), listed(row(name, other)), TableRows()]
    return random.choices(tables, [5, 2, 3])[0]


def judged(tags, table=mostly_listed):
    return verdicts.played([*made_up_albums(120, table)], POLICY, tags)


@pytest.fixture(scope="module")
def untagged():
    return judged(libraries.untagged)


def test_a_listed_album_gets_the_first_name_of_its_row(untagged):
    known = untagged.where(lambda each: each.album.listed.rows)

    assert known.mean(lambda each: each.verdict.subgenre == each.truth[0]) > 0.95
    assert known.wrong() < 0.01


def test_an_unlisted_album_is_more_often_right_than_wrong(untagged):
    unlisted = untagged.where(lambda each: not each.album.listed.rows)

    assert unlisted.right() > max(0.3, 1.5 * unlisted.wrong())
    assert unlisted.mean(lambda it: it.verdict.status is Status.NOT_METAL) < 0.03
    assert unlisted.by(Basis.SOUND).overconfidence() < 0.07


def test_a_wrong_tag_on_a_listed_album_goes_and_is_disputed():
    known = judged(libraries.wrong_tags, lambda name, *_: listed(name))
    mistagged = known.where(lambda each: each.album.genres.named)

    assert mistagged.right() > 0.8
    assert mistagged.mean(lambda each: bool(each.verdict.further)) == 0
    assert mistagged.mean(lambda each: each.verdict.doubt is Doubt.DISPUTED) > 0.6


def test_a_crowds_first_name_wins():
    crowd = judged(libraries.ordered_tags, lambda *_: TableRows())

    assert crowd.right() > 0.85


def test_a_tag_and_a_sound_that_agree_outweigh_a_namesakes_row():
    namesakes = judged(libraries.true_tags, lambda _, other, __: listed(other))

    heard_right = namesakes.where(lambda it: it.verdict.heard.leading[0][0] in it.truth)
    # A bare "Heavy Metal" says next to nothing.
    assert heard_right.where(lambda it: it.truth != ("heavy metal",)).wrong() < 0.03


def test_other_music_under_a_listed_name_is_seldom_tagged():
    random = Random(0)
    albums = [
        Album(str(n), (), listed=listed(random.choice(NAMES))) for n in range(120)
    ]

    assert verdicts.played(albums, POLICY).tagged() < 0.2
    assert verdicts.played(albums, POLICY, libraries.true_tags).tagged() < 0.06


def test_unlisted_bands_and_other_music_meet_their_targets():
    shares = verdicts.in_corpus(POLICY, stressed=False)

    assert shares["two or more clips of a band: right"] > 0.55
    assert shares["the same: not even a neighbour"] < 0.12
    assert shares["later albums follow the user's label"] > 0.85
    assert shares["other music: tagged"] < 0.03
    assert shares["the same, with one stray metal name among its tags"] < 0.06

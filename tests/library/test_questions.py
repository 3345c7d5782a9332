import pytest

from metalcore_model.verdicts.evidence import Status, Verdict
from metalcore_model.verdicts.questions import Doubt, ask_about, asking_order


def album(artist, status=Status.UNSURE, doom=0.5, tracks=8, metal=0.9):
    scores = {"stoner metal": 1 - doom, "doom metal": doom}
    return ask_about(artist, [Verdict(status, metal=metal, scores=scores)] * tracks)


def test_guesses_are_the_albums_mean_scores():
    verdicts = [
        Verdict(Status.TAGGED, metal=1, scores={"a": 0.6, "b": 0.4}),
        Verdict(Status.TAGGED, metal=1, scores={"a": 0.0, "b": 1.0}),
        Verdict(Status.NOT_METAL, reason="silent"),
    ]
    question = ask_about("band", verdicts)
    assert question.guesses == (("b", pytest.approx(0.7)), ("a", pytest.approx(0.3)))
    assert question.doubt is Doubt.TAGGED


def test_silence_raises_no_question():
    assert ask_about("band", [Verdict(Status.NOT_METAL, reason="silent")]) is None


@pytest.mark.parametrize(
    ("later", "sooner"),
    [
        (album("a", Status.TAGGED), album("b", doom=0.9, tracks=1)),
        (album("a", Status.NOT_METAL), album("b", Status.TAGGED, doom=0.99)),
        (album("a", doom=0.7), album("b", doom=0.55)),
        (album("a", tracks=2), album("b", tracks=10)),
        (album("a", Status.NOT_METAL, metal=0.01), album("b", Status.NOT_METAL)),
    ],
)
def test_the_more_informative_album_comes_first(later, sooner):
    assert asking_order([later, sooner], []) == [1, 0]


def test_every_artist_has_a_turn_before_any_has_two():
    questions = [album("a", doom=0.55), album("a"), album("b", doom=0.9)]
    assert asking_order(questions, []) == [1, 2, 0]
    assert asking_order(questions, ["a"]) == [2, 1, 0]

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metalcore_model.evaluation import (
    ancestors_to_count,
    evaluate,
    evaluate_gate,
    find_disagreements,
)
from metalcore_model.experiments.held_out import HeldOut, evaluate_alike
from metalcore_model.report import ShownTrack, evaluation_json, result_text
from metalcore_model.verdicts import Policy
from metalcore_model.vocabulary.taxonomy import Taxonomy
from tests.marked_tracks import guessing, labelled, scoring

TAXONOMY = Taxonomy.load()
BLACK, DEATH, DOOM = "black metal", "death metal", "doom metal"
HEAVY, POWER, STONER = "heavy metal", "power metal", "stoner metal"
TECHNICAL = "technical death metal"


def marked(guesses, subgenres, known=(), **labels):
    scores = guessing(guesses, known)
    return evaluate("it", scores, labelled(subgenres, **labels), TAXONOMY)


def test_a_big_discography_weighs_as_much_as_one_track():
    result = marked([DOOM] * 10, [DOOM] * 9 + [BLACK], artists="aaaaaaaaab")
    assert result.accuracy == pytest.approx(0.5) == result.majority
    assert (result.tracks, result.artists) == (10, 2)
    assert result.confusion.tolist() == [[0, 1], [0, 9]]


def test_quality_is_the_share_of_errors_that_are_acceptable():
    result = marked([HEAVY, POWER, POWER, DEATH, DEATH], [HEAVY] * 4 + [DEATH])
    assert result.classification_quality == pytest.approx(2 / 3)
    quality = {each.name: each.classification_quality for each in result.classes}
    assert quality[HEAVY] == pytest.approx(2 / 3)
    assert math.isnan(quality[DEATH])


def test_further_names_are_right_too_and_raise_the_baselines():
    result = marked([BLACK, BLACK], [DEATH, BLACK], [DEATH], also=[[BLACK], []])
    assert (result.accuracy, result.strict_accuracy) == (1, 0.5)
    assert result.confusion.tolist() == [[1, 0], [0, 1]]
    assert (result.majority_label, result.majority, result.chance) == (BLACK, 1, 0.75)


def test_a_label_that_the_model_lacks_counts_as_its_ancestor():
    result = marked([DEATH, DEATH], [TECHNICAL, BLACK], also=[[], [TECHNICAL]])
    assert result.accuracy == 1
    assert result.counted_as == {TECHNICAL: DEATH}


def test_a_finer_model_is_asked_no_harder_question_than_its_rival():
    examples = labelled([TECHNICAL])
    finer = scoring([BLACK, DEATH, TECHNICAL], [[0.4, 0.35, 0.25]])
    counted_as = ancestors_to_count(examples, [finer.labels, [BLACK, DEATH]], TAXONOMY)
    assert evaluate("it", finer, examples, TAXONOMY).accuracy == 0
    assert (
        evaluate("it", finer, examples, TAXONOMY, counted_as=counted_as).accuracy == 1
    )


def test_the_finer_model_need_not_know_the_ancestor():
    vocabularies = [TECHNICAL, DOOM], [DEATH], [BLACK]
    counted_as = ancestors_to_count(labelled([TECHNICAL, DOOM]), vocabularies, TAXONOMY)
    assert counted_as == {TECHNICAL: DEATH}


def test_labels_that_the_model_cannot_give_are_errors_and_are_named():
    rows, examples = np.ones(3, bool), labelled([DOOM, "kvlt", "kvlt"])
    held = {
        "it": HeldOut(guessing([DOOM] * 3), rows, rows, Policy(TAXONOMY, 0.3, 0.5, {}))
    }
    (result,), notes = evaluate_alike(held, examples, rows, TAXONOMY)
    assert result.accuracy == pytest.approx(1 / 3)
    assert "it cannot give kvlt (2 tracks)" in " ".join(notes)


def test_the_third_guess_is_in_the_top_three_and_the_fourth_is_not():
    scores = scoring([BLACK, DEATH, DOOM, HEAVY], [[0.1, 0.2, 0.3, 0.4]] * 2)
    result = evaluate("it", scores, labelled([BLACK, DEATH]), TAXONOMY)
    assert result.top3_accuracy == 0.5


def test_a_class_without_probability_is_not_in_the_top_three():
    assert marked([DOOM], [BLACK], [BLACK]).top3_accuracy == 0


def test_a_relative_is_in_the_family():
    result = marked([STONER, BLACK, DOOM], [DOOM] * 3)
    assert (result.accuracy, result.family_accuracy) == pytest.approx((1 / 3, 2 / 3))


def test_the_gate_is_judged_on_every_track_and_subgenres_whatever_it_says():
    examples = labelled([DOOM, "", "", ""], metal=[True, True, False, False])
    scores = scoring([DOOM], [[1]] * 4, metal=[0.3, 0.9, 0.1, 0.2])
    result = evaluate("it", scores, examples, TAXONOMY)
    gate = evaluate_gate(scores, examples, 0.5, np.ones(4, bool))
    assert (gate.metal_passed, gate.other_stopped) == (0.5, 1)
    assert (result.tracks, result.accuracy) == (1, 1)


def disagreements(scores, examples, albums=None):
    rows, policy = np.ones(len(examples), bool), Policy(TAXONOMY, 0.3, 0.5, {})
    examples = replace(examples, albums=np.array(list(albums or range(len(rows)))))
    return find_disagreements(scores, examples, rows, policy)


def in_words(found, *tracks):
    return result_text.disagreement(
        found, tracks or [ShownTrack("A", "", "Song", "a", 7)]
    )


def test_other_music_with_a_metal_label_sounds_like_no_subgenre():
    scores = scoring([DEATH, HEAVY], [[0.19, 0.81]], metal=[0.06])
    (found,) = disagreements(scores, labelled([DEATH]))
    name, chances, command = in_words(found)
    assert (found.sounds_like, name) == ("not metal", "A - Song")
    assert "metal is 6%" in chances and HEAVY not in chances
    assert command == "beet metalgenre set none id:7"


def test_metal_labelled_as_other_music_is_a_disagreement():
    scores = scoring([DEATH, HEAVY], [[0.9, 0.1]] * 2, metal=[0.99, 0.1])
    (found,) = disagreements(scores, labelled(["", ""], metal=[False, False]))
    assert (found.rows, found.label, found.sounds_like) == ([0], "not metal", DEATH)


def test_a_label_that_the_model_lacks_is_checked_against_its_neighbours():
    scores = scoring([DOOM, "nu metal"], [[0.1, 0.9], [0.9, 0.1]])
    (found,) = disagreements(scores, labelled(["sludge metal"] * 2))
    assert (found.rows, found.sounds_like) == ([0], "nu metal")
    assert "the model lacks sludge metal" in in_words(found)[1]


def test_the_command_of_a_disagreement_names_just_its_tracks():
    (found,) = disagreements(
        guessing([HEAVY] * 4, [DEATH]), labelled([DEATH] * 4), "aaaa"
    )
    name, _, command = in_words(
        found, *(ShownTrack("A", "B", "", "", n) for n in (4, 9, 2, 3))
    )
    assert name == "A - B (4 tracks)"
    assert command == "beet metalgenre set 'heavy metal' id:2..4 , id:9"


def test_disagreements_are_whole_albums_and_the_plainest_come_first():
    examples = labelled([HEAVY] * 7 + ["kvlt"])
    heavy, power, death = np.eye(3)
    sound = [heavy, heavy, death, power, power, death, (3 * death + heavy) / 4, death]
    scores = scoring([HEAVY, POWER, DEATH], sound)
    found = disagreements(scores, examples, "aaabbccd")
    assert [(each.rows, each.sounds_like, each.acceptable) for each in found] == [
        ([5, 6], DEATH, False),
        ([3, 4], POWER, True),
    ]


def test_a_near_tie_is_no_disagreement():
    scores = scoring([BLACK, DEATH, DOOM], [[0.3, 0.35, 0.35], [0.1, 0.42, 0.48]] * 2)
    examples = labelled([BLACK] * 4, also=[[], [DEATH], [], []])
    assert [each.rows for each in disagreements(scores, examples)] == [[3]]


NAMES = st.sampled_from([BLACK, DEATH, TECHNICAL, DOOM, STONER, "kvlt"])


@given(st.lists(st.tuples(NAMES, NAMES, st.sets(NAMES), st.integers(1, 5)), min_size=1))
def test_the_figures_are_consistent_and_valid_json(tracks):
    guesses, truths, also, artists = zip(*tracks, strict=True)
    result = marked(guesses, truths, also=also, artists=artists)
    assert result.confusion.sum() == len(tracks)
    assert np.trace(result.confusion) == result.outcomes.right.sum()
    assert {result.outcomes.classes[c] for c in result.outcomes.column} <= {
        *result.labels
    }
    accuracy = pytest.approx(result.accuracy)
    assert result.top3_accuracy == accuracy
    low, high = result.interval
    assert low - 1e-9 <= result.accuracy <= min(high, result.family_accuracy) + 1e-9
    assert result.strict_accuracy <= result.accuracy + 1e-9
    examples = labelled(truths, also=also, artists=artists)
    held = HeldOut(
        guessing(guesses), *[examples.labelled] * 2, Policy(TAXONOMY, 0.3, 0.5, {})
    )
    result = replace(result, pooled=held.on_albums(examples, examples.labelled))
    assert result.albums.right + result.albums.wrong <= 1 + 1e-9
    saved = json.loads(json.dumps(evaluation_json([result], [], []), allow_nan=False))
    assert saved["confusion"] == result.confusion.tolist()

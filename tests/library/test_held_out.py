from dataclasses import astuple, replace
from unittest import mock

import numpy as np
import pytest

from metalcore_model.errors import LabelError
from metalcore_model.evaluation.splits import artist_folds
from metalcore_model.experiments import evaluate_models, held_out
from metalcore_model.experiments.comparison import compare
from metalcore_model.experiments.held_out import HeldOut
from metalcore_model.experiments.methods import parse_method
from metalcore_model.learn.recipe import Recipe
from metalcore_model.learn.training import train
from metalcore_model.report import result_text
from metalcore_model.verdicts import Policy
from metalcore_model.vocabulary.taxonomy import Taxonomy
from tests.made_up_examples import NOT_METAL, library
from tests.marked_tracks import labelled, scoring

TAXONOMY = Taxonomy.load()
FOUR_CLASSES = dict.fromkeys("abcd", 25)


def trained(examples, method="default", name="mine"):
    recipe = replace(parse_method(method), own_classes_only=True)
    return train(examples, recipe, TAXONOMY, name=name, library="home").model


def shuffled():
    examples = library(FOUR_CLASSES)
    labels = np.random.default_rng(0).permutation(examples.subgenres)
    return replace(examples, subgenres=labels)


def only_artists_differ():
    return library(FOUR_CLASSES, signal=0)


@pytest.mark.parametrize("make", [shuffled, only_artists_differ])
@pytest.mark.parametrize("method", ["default", "knn:1"])
def test_labels_that_the_sound_does_not_predict_evaluate_at_chance(make, method):
    examples = make()
    model = trained(examples, method)
    (result,), _ = evaluate_models([model], examples, TAXONOMY, library="home")
    assert result.refitted_folds == 5
    assert result.chance == pytest.approx(0.25)
    assert result.accuracy == pytest.approx(0.25, abs=0.1)
    assert result.interval.low <= 0.25


def test_folds_that_ignored_artists_would_be_fooled():
    examples = only_artists_differ()

    def accuracy(artists):
        folds = artist_folds(examples.subgenres, artists)
        methods = {"knn": Recipe(classifier="knn")}
        return compare(methods, examples, folds, TAXONOMY).best.accuracy

    assert accuracy(np.arange(len(examples))) > 0.75
    assert accuracy(examples.artists) < 0.35


@pytest.fixture(scope="module")
def model():
    return trained(library({"a": 3, "b": 3, NOT_METAL: 2}))


def test_artists_that_a_visiting_model_has_learnt_are_left_out_and_counted(model):
    examples = library({"a": 5, "b": 4, NOT_METAL: 3}, seed=1)
    (result,), notes = evaluate_models([model], examples, TAXONOMY, library="away")
    assert set(result.outcomes.artists) == {"a3", "a4", "b3"}
    assert (examples.artists[result.outcomes.rows] == result.outcomes.artists).all()
    assert (result.gate.metal_tracks, result.gate.other_tracks) == (9, 3)
    assert "18 tracks by 6 artists that mine has learnt" in " ".join(notes)
    assert result.accuracy == 1


def test_it_says_why_when_no_artist_is_left(model):
    with pytest.raises(LabelError, match=r"no artist is left.*mine has learnt"):
        evaluate_models([model], library({"a": 2, "b": 3}), TAXONOMY)


def test_two_models_are_scored_on_the_artists_that_neither_has_learnt(model):
    rival = trained(library({"a": ["a3", "x"], "b": ["y", "z"]}), "zeror", "rival")
    examples = library({"a": 12, "b": 11})
    (first, second), _ = evaluate_models([model, rival], examples, TAXONOMY)
    assert first.artists == second.artists == 16
    assert second.accuracy == pytest.approx(0.5)
    assert first.against(second).p == pytest.approx(2 / 2**8, abs=0.002)


def test_a_refit_learns_from_more_than_the_selection(model):
    examples = library({"a": 5, "b": 5})
    mislabelled = examples.artists == "b0"
    examples = replace(
        examples, subgenres=np.where(mislabelled, "a", examples.subgenres)
    )
    (result,), _ = evaluate_models(
        [model], examples, TAXONOMY, library="home", selected=mislabelled
    )
    assert (result.tracks, result.accuracy) == (3, 0)


def test_a_refit_knows_no_more_than_the_model_that_it_stands_for(model):
    examples = library({"a": 3, "b": 3, "labelled since": 6})
    (result,), _ = evaluate_models([model], examples, TAXONOMY, library="home")
    assert (result.refitted_folds, result.artists) == (5, 12)
    assert result.accuracy == pytest.approx(0.5)


def test_a_model_of_this_library_faces_new_artists_as_it_is(model):
    examples = library({"a": 5, "b": 5})
    new = np.isin(examples.artists, ["a3", "a4", "b3", "b4"])
    (result,), _ = evaluate_models(
        [model], examples, TAXONOMY, library="home", selected=new
    )
    assert (result.refitted_folds, result.artists, result.accuracy) == (0, 4, 1)


def with_scores(model, scores, examples, **options):
    mix = dict.fromkeys(scores.labels, 1 / len(scores.labels))
    policy = Policy(TAXONOMY, model.min_confidence, model.min_metal, mix)
    held = HeldOut(scores, *np.ones((2, len(examples)), bool), policy)
    with mock.patch.object(held_out, "_hold_out", return_value=held):
        return evaluate_models([model], examples, TAXONOMY, **options)[0][0]


def test_pooled_sound_is_reported_beside_the_tracks_own(model):
    scores = scoring("ab", [[0.9, 0.1]] * 3 + [[0.4, 0.6]])
    examples = labelled(["a"] * 4, artists="xxxx")
    result = with_scores(model, scores, examples)
    assert result.accuracy == 0.75
    assert (result.pooled.accuracy, result.pooled.coverage) == (1, 1)


def test_pooled_sound_knows_no_table_and_no_label(model):
    """The shipped table lists Slayer, and the label is no secret either."""
    scores = scoring(
        ["doom metal", "thrash metal"],
        [[0.99, 0.01]] * 2 + [[0.01, 0.99]] * 2,
        metal=[1, 1, 1, 0.01],
    )
    artists = ["slayer", "slayer", "loud", "quiet"]
    pooled = with_scores(model, scores, labelled(["thrash metal"] * 4, artists)).pooled
    assert astuple(pooled)[:6] == pytest.approx((3, 3, 1 / 3, 1 / 3, 2 / 3, 1 / 2))


def test_the_headline_on_two_models_keeps_to_one_measure(model):
    """The timid model always guesses right, but is too unsure to tag."""
    examples = labelled(["doom metal"] * 12)
    labels = ["doom metal", "thrash metal"]
    bold = scoring(labels, [[1, 0]] * 9 + [[0, 1]] * 3)
    timid = scoring(labels, [[0.51, 0.49]] * 12)
    first, second = (
        with_scores(replace(model, name=name, min_confidence=0.7), scores, examples)
        for name, scores in (("timid", timid), ("bold", bold))
    )
    assert first.accuracy > second.accuracy
    summary = result_text.summary([first, second])
    assert "timid is right for 0%" in summary
    assert "bold is right for 75% of the albums and wrong for 25%" in summary
    assert "bold does better than timid" in summary

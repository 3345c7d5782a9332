import json
import os
import signal
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metalcore_model.errors import LabelError, ModelError
from metalcore_model.evaluation.splits import artist_folds
from metalcore_model.experiments.comparison import compare
from metalcore_model.experiments.methods import (
    PRESETS,
    describe,
    method_name,
    parse_method,
)
from metalcore_model.features import FEATURE_SETS
from metalcore_model.features.feature_sets import resolve
from metalcore_model.learn import CLASSIFIERS, SELECTORS
from metalcore_model.learn.recipe import Recipe
from metalcore_model.learn.training import train
from metalcore_model.report import comparison_json
from metalcore_model.vocabulary.taxonomy import Taxonomy
from tests.made_up_examples import library
from tests.systems import needs_posix

TAXONOMY = Taxonomy.load()


def compared(methods, examples, folds=3, **options):
    if not isinstance(methods, dict):
        methods = {text: parse_method(text) for text in methods}
    folds = artist_folds(examples.subgenres, examples.artists, folds)
    return compare(methods, examples, folds, TAXONOMY, **options)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("default", "embedding/default"),
        ("Mitri/CFS/C45", "mitri/cfs/c45"),
        ("knn:5, mitri + embedding", "mitri+embedding/knn:5"),
        ("tsatsishvili//adaboost:025", "tsatsishvili/adaboost:25"),
    ],
)
def test_methods_are_read_as_people_type_them(text, name):
    assert method_name(parse_method(text)) == name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "there are features: embedding"),
        ("adabost", "did you mean adaboost"),
        ("thesis", "did you mean --preset thesis"),
        ("knn,c45", "both knn and c45"),
        ("c45:3", "c45 takes no number"),
        ("knn:0", "from 1 to 500"),
        ("knn:k=3", "as in knn:5"),
        ("adaboost:" + "9" * 5000, "from 1 to 500"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_method_is_explained(text, cause):
    with pytest.raises(ModelError, match=cause):
        parse_method(text)


@given(st.lists(st.sampled_from(["mitri", "cfs", "knn", *"/+:, 3²x"]), max_size=8))
def test_any_text_is_refused_or_has_a_name_that_reads_back(pieces):
    try:
        recipe = parse_method("".join(pieces))
    except ModelError:
        return
    assert parse_method(method_name(recipe)) == recipe


@pytest.mark.parametrize(("preset", "features"), [("thesis", 200), ("mitri", 58)])
def test_the_papers_experiments_run(preset, features):
    sets = resolve("embedding+tsatsishvili+mitri")
    examples = library({"a": 12, "b": 12, "c": 12}, tracks=1, signal=2, sets=sets)
    result = compared(PRESETS[preset].methods, examples, folds=2)
    assert len(result.methods) == 6 and not result.failures
    for method in result.methods:
        assert (method.evaluation.accuracy > 0.7) == ("zeror" not in method.name)
        selects = parse_method(method.name).select is not None
        assert (method.features_used < features) == selects == bool(method.features)


@pytest.mark.parametrize("part", [*FEATURE_SETS, *SELECTORS, *CLASSIFIERS])
def test_every_part_of_a_method_has_its_own_plain_words(part):
    is_default = part in ("embedding", "default")
    assert (describe(parse_method(part)) == describe(Recipe())) == is_default


def test_selection_cannot_find_a_signal_in_noise():
    examples = library({"a": 40, "b": 40}, tracks=2, signal=0)
    assert compared(["cfs/knn"], examples).best.interval.low < 0.5


def test_methods_are_ranked_and_tested_against_the_best():
    result = compared(["zeror", "knn"], library({"a": 9, "b": 9}))
    best, worst = result.methods
    assert (best.name, best.against_best) == ("knn", None)
    assert worst.against_best == worst.evaluation.albums.against(best.evaluation.albums)
    assert worst.against_best.difference < 0
    saved = json.loads(json.dumps(comparison_json(result), allow_nan=False))
    assert [each["accuracy"] for each in saved["methods"]] == pytest.approx([1, 0.5])


def test_only_the_tested_half_is_scored():
    examples = library({"a": 6, "b": 6})
    half = artist_folds(examples.subgenres, examples.artists, 2)[1:]
    result = compare({"knn": Recipe(classifier="knn")}, examples, half, TAXONOMY)
    assert result.best.outcomes.rows.tolist() == half[0][1].tolist()


def test_a_saved_model_takes_its_artists_out_for_all_or_stands_aside():
    model = train(library({"a": 3, "b": 3}), Recipe(), TAXONOMY).model
    methods = {"saved": model, "knn": Recipe(classifier="knn")}
    result = compared(methods, library({"a": 5, "b": 5}))
    assert [each.evaluation.artists for each in result.methods] == [4, 4]
    result = compared(methods, library({"a": 3, "b": 3}))
    assert (result.best.model, result.best.artists) == ("knn", 6)
    assert "trained on every artist" in result.failures["saved"]


class Lethal(dict):
    """Options that kill the worker that receives them."""

    def __reduce__(self):
        return os._exit, (1,)


class Interrupting(dict):
    """Options that send Ctrl-C to the worker that receives them."""

    def __reduce__(self):
        return _interrupt, ()


def _interrupt():
    os.kill(os.getpid(), signal.SIGINT)
    return {}


@needs_posix("a mask for signals")
def test_workers_leave_ctrl_c_to_their_parent():
    methods = {"zeror": replace(Recipe(classifier="zeror"), options=Interrupting())}
    assert not compared(methods, library({"a": 4, "b": 4}), folds=2, jobs=2).failures


def test_a_method_that_fails_or_dies_does_not_lose_the_others():
    examples = library({"a": 4, "b": 4}, signal=0.2)
    zeror = Recipe(classifier="zeror")
    methods = {
        "dies": replace(zeror, options=Lethal()),
        "fails": Recipe(classifier="knn", options={"k": 0}),
        "works": Recipe(classifier="knn"),
    }
    result = compared(methods, examples, folds=2, jobs=2)
    reasons = result.failures
    assert "died" in reasons["dies"] and "k == 0" in reasons["fails"]
    alone = compared(["knn"], examples, folds=2)
    assert (result.best.outcomes.guess == alone.best.outcomes.guess).all()
    with pytest.raises(LabelError, match="fails could not run"):
        compared({"fails": methods["fails"]}, examples)

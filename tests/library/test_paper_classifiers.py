from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from metalcore_model.errors import MetalgenreError
from metalcore_model.learn import CLASSIFIERS, make_classifier
from metalcore_model.learn.base import sample_rows
from metalcore_model.learn.papers.reference import ReferenceVectors
from metalcore_model.model.paper_classifiers import PAPER_CLASSIFIERS
from metalcore_model.vocabulary import Taxonomy

NAMES = [name for name in CLASSIFIERS if name != "default"]
WINE, LABELS = load_wine(return_X_y=True)
GENRES = np.array(["death metal", "doom metal", "power metal"])[LABELS]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", NAMES)
def test_is_a_scikit_learn_estimator(name):
    results = check_estimator(make_classifier(name, taxonomy=Taxonomy.load()))
    assert sum(result["status"] == "passed" for result in results) > 40


def test_unknown_name_lists_the_choices():
    with pytest.raises(MetalgenreError, match=r"'j48'; choose from .*c45"):
        make_classifier("j48")


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.data(), st.integers(1, 30), st.integers(1, 4))
@pytest.mark.parametrize("name", NAMES)
def test_any_table_gives_probabilities_that_survive_storage(name, data, rows, width):
    values = st.sampled_from([0.0, 1.0]) | st.floats(-(2**90), 2**90, width=32)
    features = data.draw(arrays(np.float32, (rows, width), elements=values))
    truth = data.draw(arrays("U1", rows, elements=st.sampled_from("abcd")))
    fitted = make_classifier(name).fit(features, truth)
    restored = PAPER_CLASSIFIERS[name].from_arrays(fitted.fitted_.to_arrays())
    probabilities = restored.predict_proba(features)
    assert np.allclose(probabilities, fitted.predict_proba(features))
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert probabilities.min() >= 0


def damaged(array):
    yield array[None]
    yield np.zeros(0, array.dtype)
    if array.dtype.kind != "U":
        yield array.astype(str)
        yield np.full(array.shape, np.nan)
    if array.dtype.kind == "i":
        yield np.full(array.shape, -2)
        yield np.full(array.shape, 2**40)


@pytest.mark.parametrize("name", NAMES)
def test_damaged_arrays_are_refused(name):
    good = make_classifier(name).fit(WINE, GENRES).fitted_.to_arrays()
    for key in list(good)[:8]:
        missing = {other: good[other] for other in good if other != key}
        for bad in [missing, *({**good, key: array} for array in damaged(good[key]))]:
            with pytest.raises(ValueError, match=key):
                PAPER_CLASSIFIERS[name].from_arrays(bad)


@pytest.mark.parametrize("left", [[0, 3, 0, 0, 0], [1, 1, 0, 0, 0], [3, 1, 0, 0, 0]])
def test_nodes_that_loop_or_share_children_are_refused(left):
    nodes = {
        "classes": np.array(["a"]),
        "width": np.array(1),
        "feature": np.array([0, 0, -1, -1, -1]),
        "threshold": np.zeros(5),
        "left": np.array(left),
        "weights": np.ones((5, 1)),
    }
    with pytest.raises(ValueError, match="do not form a tree"):
        PAPER_CLASSIFIERS["c45"].from_arrays(nodes)


def test_a_model_file_can_hold_every_classifier():
    fitted = {name: make_classifier(name).fit(WINE, GENRES).fitted_ for name in NAMES}
    assert {name: type(each) for name, each in fitted.items()} == PAPER_CLASSIFIERS


@pytest.mark.parametrize("name", ["c45", "adaboost", "knn", "oner", "reference"])
def test_tiny_units_change_nothing(name):
    train, test = WINE[::2], WINE[1::2]
    plain, tiny = (
        make_classifier(name).fit(train * unit, GENRES[::2]).predict(test * unit)
        for unit in (1, 2**-40)
    )
    assert np.array_equal(plain, tiny)


def test_a_sample_keeps_rare_classes_and_proportions():
    labels = np.repeat([0, 1, 2], [9000, 3000, 1])
    assert np.bincount(labels[sample_rows(labels, 401)]).tolist() == [300, 100, 1]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("zeror", "always b (3/1)"),
        ("c45", "b (3/1)"),
        ("oner", "flux at any value: b (3/1)"),
        ("adaboost", "tree 1 of 1, weight 0.69\nb (3/1)"),
    ],
)
def test_models_without_a_test_still_print(name, text):
    fitted = make_classifier(name).fit(np.ones((3, 1)), ["a", "b", "b"])
    assert fitted.fitted_.describe(["flux"]) == text


def test_boosting_keeps_a_faultless_first_tree_alone():
    features, truth = np.arange(8.0)[:, None], np.repeat(["a", "b"], 4)
    boosted = make_classifier("adaboost").fit(features, truth)
    assert len(boosted.fitted_.trees) == 1
    assert boosted.score(features, truth) == 1


def test_neighbours_as_near_as_the_last_all_vote():
    knn = make_classifier("knn", k=1).fit([[0], [2], [2], [9]], ["a", "b", "b", "a"])
    assert knn.predict_proba([[1]])[0] == pytest.approx([1 / 3, 2 / 3])


def test_references_are_the_best_of_the_thesis_candidates():
    features = np.random.default_rng(0).normal(size=(16, 3))
    points, truth = scale(features), np.repeat([0, 1], 8)
    candidates = [[*triple, *np.add(triple, 8)] for triple in combinations(range(8), 3)]
    votes = [
        (truth[six][cdist(points, points[six]).argmin(axis=1)] == truth).sum()
        for six in candidates
    ]
    fitted = ReferenceVectors().fit(features, truth)
    assert np.allclose(fitted.fitted_.vectors, points[candidates[np.argmax(votes)]])
    assert (fitted.predict(features) == truth).sum() == max(votes)


def test_references_separate_classes_too_large_to_search():
    truth = np.repeat([0, 1, 2], [3000, 500, 2])
    features = np.random.default_rng(0).normal(size=(3502, 2)) + 9 * truth[:, None]
    assert ReferenceVectors().fit(features, truth).score(features, truth) == 1


SOUNDS = {"death metal": 0.0, "melodic death metal": 1.0, "power metal": 2.0}


def voter(name):
    """Fitted on seven-segment tracks, each with its class's sound throughout."""
    features = np.outer(list(SOUNDS.values()), np.ones(7))
    classifier = make_classifier(name, segments=7, taxonomy=Taxonomy.load())
    return classifier.fit(features, list(SOUNDS))


@pytest.mark.parametrize("name", ["reference-voting", "reference-hierarchy"])
def test_most_segments_outvote_a_far_outlier(name):
    assert voter(name).predict([[0, 0, 0, 0, 50, 50, 50]]) == ["death metal"]


def test_the_hierarchy_pools_the_votes_of_a_branch():
    track = [[0, 1, 1, 0.1, 2, 2, 2], [1, 1, 2, 2, 2, 2, 0]]
    assert voter("reference-voting").predict(track).tolist() == ["power metal"] * 2
    pooled, outvoted = voter("reference-hierarchy").predict(track)
    assert pooled in ("death metal", "melodic death metal")
    assert outvoted == "power metal"


@pytest.mark.parametrize(
    ("classifier", "message"),
    [
        (ReferenceVectors(segments=5), "13 features do not divide into 5"),
        (make_classifier("knn", k=0), "k == 0, must be >= 1"),
        (make_classifier("adaboost", rounds=0), "rounds == 0, must be >= 1"),
    ],
)
def test_bad_parameters_are_named(classifier, message):
    with pytest.raises(ValueError, match=message):
        classifier.fit(WINE, GENRES)

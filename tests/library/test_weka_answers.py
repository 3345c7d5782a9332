"""Answers of Weka 3.6.14 on scikit-learn's wine data and on generated data."""

from textwrap import dedent

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from metalcore_model.learn.estimators import make_classifier, make_selector

CLASSES = np.array(["a", "b", "c"])
COLUMNS = [f"x{index}" for index in range(13)]


def wine():
    features, labels = load_wine(return_X_y=True)
    return features, CLASSES[labels]


def noisy():
    """Overlapping classes with tied values; pruning its tree raises a subtree."""
    labels = np.arange(90) % 3
    noise = np.random.RandomState(23).normal(size=(90, 6))
    features = noise + labels[:, None] * [1, 0.8, 0.6, 0.4, 0, 0]
    return features.round(1), CLASSES[labels]


def guesses(name, features, truth):
    folds = PredefinedSplit(np.arange(len(truth)) % 5)
    return cross_val_predict(make_classifier(name), features, truth, cv=folds)


WINE_TREE = """
    x6 <= 1.57
    |   x9 <= 3.8: b (13)
    |   x9 > 3.8: c (49/1)
    x6 > 1.57
    |   x12 <= 720: b (54/1)
    |   x12 > 720
    |   |   x9 <= 3.4: b (4)
    |   |   x9 > 3.4: a (58)
"""
NOISY_UNPRUNED_TREE = """
    x0 <= -0.2
    |   x2 <= 0.6: a (17/1)
    |   x2 > 0.6: b (3)
    x0 > -0.2
    |   x2 <= 1.5
    |   |   x1 <= 0.8
    |   |   |   x0 <= 1.1: a (19/8)
    |   |   |   x0 > 1.1
    |   |   |   |   x3 <= 0.8
    |   |   |   |   |   x5 <= -1.1: a (3/1)
    |   |   |   |   |   x5 > -1.1: b (11/1)
    |   |   |   |   x3 > 0.8: c (4/1)
    |   |   x1 > 0.8
    |   |   |   x3 <= -0.9: a (2/1)
    |   |   |   x3 > -0.9
    |   |   |   |   x2 <= -1: b (2)
    |   |   |   |   x2 > -1
    |   |   |   |   |   x0 <= 1.4
    |   |   |   |   |   |   x3 <= 1.4: b (4/1)
    |   |   |   |   |   |   x3 > 1.4: c (3)
    |   |   |   |   |   x0 > 1.4: c (13)
    |   x2 > 1.5: c (9)
"""
NOISY_TREE = """
    x2 <= 1.5
    |   x1 <= 0.8
    |   |   x0 <= 1.1: a (35/9)
    |   |   x0 > 1.1
    |   |   |   x3 <= 0.8
    |   |   |   |   x5 <= -1.1: a (3/1)
    |   |   |   |   x5 > -1.1: b (11/1)
    |   |   |   x3 > 0.8: c (4/1)
    |   x1 > 0.8
    |   |   x2 <= -1: b (2)
    |   |   x2 > -1
    |   |   |   x0 <= 1.4
    |   |   |   |   x3 <= 1.4: b (8/2)
    |   |   |   |   x3 > 1.4: c (4/1)
    |   |   |   x0 > 1.4: c (14/1)
    x2 > 1.5: c (9)
"""


@pytest.mark.parametrize(
    ("name", "data", "tree"),
    [
        ("c45", wine, WINE_TREE),
        ("c45", noisy, NOISY_TREE),
        ("c45-unpruned", noisy, NOISY_UNPRUNED_TREE),
    ],
    ids=["wine", "raised", "unpruned"],
)
def test_same_tree(name, data, tree):
    assert (
        make_classifier(name).fit(*data()).fitted_.describe(COLUMNS)
        == dedent(tree).strip()
    )


@pytest.mark.parametrize(
    ("data", "rule", "correct"),
    [
        (
            wine,
            ["x6 < 0.975: c", "x6 < 2.31: b", "x6 < 3.745: a", "x6 >= 3.745: b"],
            148,
        ),
        (noisy, ["x0 < 0.65: a", "x0 < 1.45: b", "x0 >= 1.45: c"], 54),
    ],
)
def test_same_rule(data, rule, correct):
    features, truth = data()
    oner = make_classifier("oner").fit(features, truth)
    assert [
        line.split(" (")[0] for line in oner.fitted_.describe(COLUMNS).split("\n")
    ] == rule
    assert (oner.predict(features) == truth).sum() == correct


@pytest.mark.parametrize(
    ("data", "subset"),
    [(wine, [0, 1, 2, 3, 4, 5, 6, 9, 10, 11, 12]), (noisy, [0, 1, 2])],
)
def test_same_subset(data, subset):
    assert (
        make_selector("cfs").fit(*data()).get_support(indices=True).tolist() == subset
    )


@pytest.mark.parametrize(
    ("data", "first", "last"),
    [
        (wine, [4.48, 4.24, 3.47, 4.36, 5.94], [4.75, 5.19, 3.57]),
        (noisy, [1.53, 1.69, 1.11, 2.05, 2.15], [1.85, 2.54, 1.68]),
    ],
)
def test_same_weights_of_boosted_trees(data, first, last):
    says = make_classifier("adaboost").fit(*data()).fitted_.says.round(2).tolist()
    assert (says[:5], says[27:]) == (first, last)


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("c45", [4, 43, 61, 62, 68, 73, 74, 81, 83, 91, 150]),
        ("adaboost", [43, 61, 68, 73, 81, 83, 91, 150]),
    ],
)
def test_same_held_out_errors(name, wrong):
    features, truth = wine()
    assert np.flatnonzero(guesses(name, features, truth) != truth).tolist() == wrong


def test_neighbours_err_on_nearly_the_same_rows():
    # Weka widens each feature's range with every row that it classifies.
    features, truth = wine()
    wrong = set(np.flatnonzero(guesses("knn", features, truth) != truth))
    assert len(wrong ^ {62, 65, 71, 73, 83, 98, 121, 134}) <= 2

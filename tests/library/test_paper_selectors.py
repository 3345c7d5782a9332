import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_predict
from sklearn.utils.estimator_checks import check_estimator

from metalcore_model.learn.estimators import SELECTORS, make_classifier, make_selector
from metalcore_model.learn.papers.selectors import inner_folds


def table(seed, rows=60, width=6):
    """Three classes that show in the first three columns, with many tied values."""
    labels = np.arange(rows) % 3
    features = np.random.default_rng(seed).normal(size=(rows, width))
    features[:, :3] += 1.5 * np.eye(3)[labels]
    return features.round(1), labels


def held_out_hits(name, features, labels):
    folds = inner_folds(labels, np.arange(len(labels)), len(labels))
    guesses = cross_val_predict(make_classifier(name), features, labels, cv=folds)
    return (guesses == labels).sum()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", SELECTORS)
def test_is_a_scikit_learn_estimator(name):
    results = check_estimator(make_selector(name))
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("name", SELECTORS)
def test_finds_the_telling_features(name):
    features, labels = table(0, rows=150, width=12)
    features[:, :3] += 2 * np.eye(3)[labels]
    fitted = make_selector(name).fit(features, labels)
    assert set(fitted.selected_[:2]) < {0, 1, 2}
    assert fitted.transform(features).shape == (150, len(fitted.selected_))


@pytest.mark.parametrize("name", SELECTORS)
@pytest.mark.parametrize("labels", ["a", "aaaa", "abcd", "aabb"])
def test_one_artist_and_useless_features_still_give_a_column(name, labels):
    rows = len(labels)
    fitted = make_selector(name).fit(np.ones((rows, 3)), list(labels), ["x"] * rows)
    assert fitted.selected_.tolist() == [0]


@settings(derandomize=True, deadline=None, max_examples=5)
@given(seed=st.integers(0, 1000))
@pytest.mark.parametrize("name", ["knn", "c45"])
def test_wrappers_choose_as_plain_cross_validation_does(name, seed):
    features, labels = table(seed)
    chosen, merit = [], -1
    while free := [f for f in range(6) if f not in chosen]:
        hits = [
            held_out_hits(name, features[:, sorted([*chosen, f])], labels) for f in free
        ]
        if max(hits) <= merit:
            break
        chosen, merit = [*chosen, free[np.argmax(hits)]], max(hits)
    selector = make_selector(f"wrapper-{name}").fit(features, labels)
    assert selector.selected_.tolist() == chosen


@pytest.mark.parametrize("name", ["wrapper-knn", "wrapper-c45"])
def test_grouping_by_artist_ignores_a_feature_that_only_tells_artists_apart(name):
    artists = np.repeat(np.arange(12), 20)
    labels = artists % 2
    noise = np.random.default_rng(0).normal(size=len(labels))
    features = np.column_stack([artists, 2.5 * labels + noise])
    assert make_selector(name).fit(features, labels).selected_[0] == 0
    assert make_selector(name).fit(features, labels, groups=artists).selected_[0] == 1


def test_groups_must_match_the_rows():
    with pytest.raises(ValueError, match="inconsistent numbers"):
        make_selector("cfs").fit(*table(0), groups=["one"])


def test_cfs_takes_a_repeated_feature_once():
    features, labels = table(0, rows=300)
    selector = make_selector("cfs").fit(np.tile(features, 2), labels)
    assert sorted(selector.selected_) == [0, 1, 2]


def test_ranked_search_keeps_the_best_size_of_the_ranking():
    features, labels = table(1, width=14)
    start = make_selector("wrapper-knn").fit(features, labels).selected_.tolist()
    ranking = list(start)
    for _ in range(5):
        free = [f for f in range(14) if f not in ranking]
        hits = [held_out_hits("knn", features[:, [*ranking, f]], labels) for f in free]
        ranking.append(free[np.argmax(hits)])
    subsets = [ranking[:n] for n in range(2, len(ranking) + 1)]
    hits = [held_out_hits("reference", features[:, s], labels) for s in subsets]
    selector = make_selector("ranked-knn").fit(features, labels)
    assert selector.selected_.tolist() == subsets[np.argmax(hits)] != start

from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest, permutation_test
from sklearn import metrics as sklearn

from metalcore_model.errors import LabelError
from metalcore_model.evaluation import evaluate
from metalcore_model.evaluation.significance import accuracy_interval, mcnemar
from metalcore_model.evaluation.splits import artist_folds, artist_weights
from metalcore_model.vocabulary import Taxonomy
from tests.marked_tracks import guessing, labelled, scoring

TRACKS = st.lists(
    st.tuples(st.sampled_from(["", "a", "b", "c"]), st.integers(0, 15).map(str)),
    min_size=2,
    max_size=60,
)


def members(folds, artists):
    return [set(np.array(artists)[test]) for _, test in folds]


@given(TRACKS, st.integers(2, 10))
def test_each_track_is_tested_once_and_never_beside_its_artist(tracks, count):
    labels, artists = map(np.array, zip(*tracks, strict=True))
    assume(len(set(artists)) > 1)
    folds = artist_folds(labels, artists, count)
    assert len(folds) == min(count, len(set(artists)))
    assert sorted(np.concatenate([test for _, test in folds])) == [*range(len(tracks))]
    for train, test in folds:
        assert len(train) + len(test) == len(tracks)
        assert set(artists[train]).isdisjoint(artists[test])
    sizes = [len(each) for each in members(folds, artists)]
    assert max(sizes) - min(sizes) <= 1
    backwards = artist_folds(labels[::-1], artists[::-1], count)
    assert members(backwards, artists[::-1]) == members(folds, artists)


@pytest.mark.parametrize("seed", range(5))
def test_every_class_is_spread_over_the_folds(seed):
    labels = np.array(["big"] * 23 + ["lone"] + ["five"] * 5 + ["side project"] * 2)
    artists = [*range(29), 0, 1]
    folds = artist_folds(labels, artists, seed=seed)
    counts = [Counter(labels[test]) for _, test in folds]
    assert [each["five"] for each in counts] == [1] * 5
    assert max(each["side project"] for each in counts) == 1


def test_one_artist_cannot_be_split():
    with pytest.raises(LabelError, match="at least 2 artists"):
        artist_folds(["a", "b"], ["x", "x"])


def test_an_artists_tracks_add_up_to_one():
    assert artist_weights(list("abaaca")).tolist() == [0.25, 1, 0.25, 0.25, 1, 0.25]


@pytest.mark.parametrize("seed", range(5))
def test_weighted_metrics_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, guess = random.choice(list("abcd"), size=(2, 80))
    artists = random.integers(20, size=80).tolist()
    weighted = {"sample_weight": artist_weights(artists)}
    result = evaluate("it", guessing(guess), labelled(truth, artists), Taxonomy())
    precision, recall, *_ = sklearn.precision_recall_fscore_support(
        truth, guess, average=None, **weighted
    )
    for ours, theirs in [
        (result.accuracy, sklearn.accuracy_score(truth, guess, **weighted)),
        ([each.precision for each in result.classes], precision),
        ([each.recall for each in result.classes], recall),
    ]:
        assert ours == pytest.approx(theirs)


def test_calibration():
    scores = scoring("ab", [[1, 0], [0.9, 0.1], [0.5, 0.5], [0.5, 0.5]])
    result = evaluate("it", scores, labelled(list("abab")), Taxonomy())
    assert result.calibration_error == pytest.approx(0.45 / 2)


def test_the_interval_holds_the_truth_although_tracks_are_alike():
    random = np.random.default_rng(0)
    held = []
    for _ in range(200):
        artists = np.arange(30).repeat(random.integers(1, 20, 30))
        right = random.random(len(artists)) < random.beta(0.6, 0.4, 30)[artists]
        low, high = accuracy_interval(right, artists)
        held.append(low <= 0.6 <= high)
    assert 0.92 <= np.mean(held) < 1


def test_three_lucky_artists_prove_little():
    assert accuracy_interval([True] * 30, np.arange(30) % 3).low < 0.5


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (5, 0), (23, 29), (260, 210)])
def test_one_track_an_artist_gives_the_ordinary_test(wins, losses):
    first = np.repeat([True, False, True, False], [wins, losses, 7, 9])
    second = np.repeat([False, True, True, False], [wins, losses, 7, 9])
    test = mcnemar(first, second, np.arange(len(first)))
    expected = binomtest(wins, wins + losses).pvalue if wins + losses else 1
    assert test.p == pytest.approx(expected, abs=0.006)


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(0, 9)), min_size=1))
def test_more_tracks_by_the_same_artists_prove_nothing_more(tracks):
    first, second, artists = map(np.array, zip(*tracks, strict=True))
    test = mcnemar(first, second, artists)
    assert mcnemar(*(each.repeat(20) for each in (first, second, artists))) == test
    assert mcnemar(second, first, artists).p == test.p


def test_the_clustered_test_is_a_permutation_test_over_artists():
    random = np.random.default_rng(1)
    artists = np.arange(12).repeat(4)
    first, second = random.random((2, 48)) < [[0.7], [0.45]]
    by_artist = [each.reshape(12, 4).mean(axis=1) for each in (first, second)]
    expected = permutation_test(
        by_artist, lambda a, b: (a - b).sum(), permutation_type="samples"
    )
    assert mcnemar(first, second, artists).p == pytest.approx(
        expected.pvalue, abs=0.006
    )

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from metalcore_model.learn.calibration import fit_temperature
from metalcore_model.learn.default import DefaultClassifier
from metalcore_model.learn.fitting import fit_gate
from metalcore_model.model import LinearClassifier, softmax
from metalcore_model.model.fitted import PASS, STOP, Gate, Stage, calibrate
from tests.marked_tracks import labelled

WIDTH = 8
NAMES = np.array(["black", "death", "doom"])
BASE = LinearClassifier(NAMES, 2 * np.eye(WIDTH, 3), np.zeros(3))


def cloud(axes, count, seed=0):
    """Points that stand out along `axes`; `BASE` knows the first three."""
    rng = np.random.default_rng([seed, *axes])
    return rng.normal(size=(count, WIDTH)) + 3.5 * np.eye(WIDTH)[axes].sum(axis=0)


def fit(clouds, weight=1.0, **settings):
    X = np.vstack(list(clouds.values()))
    y = np.repeat(list(clouds), [len(points) for points in clouds.values()])
    return DefaultClassifier(BASE, **settings).fit(X, y, np.full(len(y), weight))


def recall(classifier, axes, name):
    return np.mean(classifier.predict(cloud(axes, 300, seed=1)) == name)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_is_a_scikit_learn_estimator():
    check_estimator(DefaultClassifier())


def test_batches_do_not_change_the_fit(monkeypatch):
    clouds = {"black": cloud([0], 50), "new": cloud([4], 50)}
    whole = fit(clouds).predict_proba(cloud([1], 20))
    monkeypatch.setattr("metalcore_model.learn.default._BATCH_ROWS", 7)
    assert fit(clouds).predict_proba(cloud([1], 20)) == pytest.approx(whole, abs=1e-6)


def test_a_class_without_examples_is_still_found():
    classifier = fit({"black": cloud([0], 200), "death": cloud([1], 200)})
    assert recall(classifier, [2], "doom") > 0.7


def test_can_be_restricted_to_the_classes_given():
    clouds = {"black": cloud([0], 5), "death": cloud([1], 5)}
    assert list(fit(clouds, keep_base_classes=False).classes_) == ["black", "death"]


def test_a_thin_class_does_not_collapse():
    classifier = fit({"black": cloud([0], 500), "doom": cloud([2], 2)})
    assert recall(classifier, [2], "doom") > 0.7


def test_a_new_class_is_learned_from_five_examples():
    classifier = fit(
        {"black": cloud([0], 20), "death": cloud([1], 20), "new": cloud([0, 5], 5)}
    )
    assert recall(classifier, [0, 5], "new") > 0.7
    assert recall(classifier, [0], "black") > 0.8


def test_a_new_class_leaves_other_subgenres_with_its_production_alone():
    classifier = fit({"black": cloud([0], 10), "new": cloud([0, 4, 5, 6], 10)})
    assert recall(classifier, [1, 4, 5, 6], "new") < 0.15


def test_evidence_overrules_the_base_only_when_it_weighs_enough():
    swapped = {"black": cloud([1], 100), "death": cloud([0], 100)}
    assert recall(fit(swapped), [1], "black") > 0.9
    assert recall(fit(swapped, weight=1e-4), [1], "death") > 0.9


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(1e-3, 1e4), st.floats(-1e3, 1e3))
def test_the_units_of_a_feature_do_not_matter(unit, origin):
    X, y = np.vstack([cloud([0], 10), cloud([1], 10)]), np.repeat(["a", "b"], 10)
    converted = X * [unit, *[1] * (WIDTH - 1)] + origin
    expected = DefaultClassifier().fit(X, y).predict_proba(X)
    found = DefaultClassifier().fit(converted, y).predict_proba(converted)
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("temperature", [0.5, 1, 2])
def test_calibration_finds_how_much_too_sure_a_classifier_is(temperature):
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(4000, 4))
    right = rng.multinomial(1, softmax(logits)).astype(bool)
    fitted = fit_temperature(softmax(logits * temperature), right, np.ones(4000))
    assert fitted == pytest.approx(temperature, rel=0.1)


def test_calibration_softens_all_or_nothing_answers():
    answers = np.eye(2)[np.zeros(100, int)]
    right = np.eye(2, dtype=bool)[(np.arange(100) >= 70).astype(int)]
    calibrated = calibrate(answers, fit_temperature(answers, right, np.ones(100)))
    assert calibrated[0, 0] == pytest.approx(0.7, abs=0.07)


def test_calibration_without_a_known_answer_changes_nothing():
    nothing = np.zeros((3, 2), bool)
    assert fit_temperature(np.full((3, 2), 0.5), nothing, np.ones(3)) == 1


@pytest.fixture
def gate():
    """Passes as metal what stands out along axis 0; everything is music."""
    labels, columns = np.array([STOP, PASS]), np.arange(WIDTH)
    metal = LinearClassifier(labels, np.eye(WIDTH, 2, 1) * 2, np.array([3.5, 0]))
    music = LinearClassifier(labels, np.zeros((WIDTH, 2)), np.array([0, 9.0]))
    return Gate(Stage("default", metal, columns), Stage("default", music, columns))


def adapt_gate(gate, X, metal):
    """Each row is by another artist."""
    rows = np.arange(len(X))
    examples = replace(labelled([""] * len(X)), features=X, metal=metal)
    return fit_gate(examples, rows, SimpleNamespace(gate=gate, artist_hashes=set()))


def passed(gate, axes):
    return np.mean(gate.predict(cloud(axes, 300, seed=1))[0] > 0.5)


def test_the_gate_learns_what_its_user_calls_metal(gate):
    X = np.vstack([cloud([0], 40), cloud([3], 40), cloud([4], 80)])
    adapted = adapt_gate(gate, X, np.arange(160) < 80)
    assert passed(gate, [3]) < 0.1
    assert passed(adapted, [3]) > 0.8
    assert passed(adapted, [4]) < 0.1


def test_an_all_metal_library_does_not_open_the_gate(gate):
    adapted = adapt_gate(gate, cloud([0], 2000), np.ones(2000, bool))
    assert passed(adapted, [0]) > 0.9
    assert passed(adapted, [4]) < 0.2


def test_a_stage_lends_its_knowledge_to_a_wider_vector():
    stage = Stage("default", BASE, np.arange(WIDTH)).moved(np.arange(WIDTH) + 3)
    X = cloud([0], 4)
    wide = np.hstack([np.ones((4, 3)), X])
    np.testing.assert_allclose(stage.predict_proba(wide), BASE.predict_proba(X))
    known = stage.as_base(np.arange(1, WIDTH + 3))
    np.testing.assert_allclose(known.predict_proba(wide[:, 1:]), BASE.predict_proba(X))
    assert stage.as_base(np.arange(WIDTH)) is None


def test_a_column_that_is_still_in_the_examples_does_not_sway_other_sounds():
    clouds = {"black": cloud([0], 5), "new": cloud([0, 5], 5)}
    for points, level in zip(clouds.values(), (0, 0.01), strict=True):
        points[:, 7] = level

    assert recall(fit(clouds), [1, 7], "death") > 0.9

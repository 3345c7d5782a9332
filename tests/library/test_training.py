from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metalcore_model import features
from metalcore_model.errors import LabelError, ModelError
from metalcore_model.evaluation.splits import artist_folds
from metalcore_model.experiments import hold_contest
from metalcore_model.experiments.held_out import must_refit
from metalcore_model.learn import (
    NEVER_SURE,
    predict_fold,
)
from metalcore_model.learn.estimators import CLASSIFIERS
from metalcore_model.learn.recipe import Recipe
from metalcore_model.learn.thin_classes import (
    MIN_ARTISTS,
    artists_by_subgenre,
    fold_thin_classes,
)
from metalcore_model.learn.training import train
from metalcore_model.model import Gate, LinearClassifier, Stage, model_file
from metalcore_model.model.model_store import feature_sets
from metalcore_model.vocabulary.bands import artist_hash
from metalcore_model.vocabulary.taxonomy import Taxonomy
from tests.made_up_examples import NOT_METAL, library

TAXONOMY = Taxonomy.load()
SHIPPED = model_file.load_shipped()
ALWAYS = LinearClassifier(
    np.array(["no", "yes"]), np.array([[0, 1.0]]), np.array([0, 20.0])
)
PASSING = Stage("default", ALWAYS, np.array([0]))
OPEN = replace(SHIPPED, gate=Gate(PASSING, PASSING))
CLASSES = {"death metal": 6, "djent": 6, "cave music": 6}


def trained(examples, library_id=None, **recipe):
    return train(examples, Recipe(**recipe), TAXONOMY, library=library_id)


def guesses(model, examples):
    scores = model.predict(examples.only(model.features).features)
    return np.array(scores.labels)[scores.subgenres.argmax(axis=1)]


def test_new_classes_are_learnt_and_the_shipped_ones_remain():
    model = trained(library(CLASSES)).model
    strangers = library(CLASSES, seed=1)
    assert (guesses(model, strangers) == strangers.subgenres).mean() > 0.9
    assert set(model.labels) == {*SHIPPED.labels, *CLASSES}
    assert model.card.calibrated
    assert model.min_confidence <= 0.5


def test_a_model_can_be_restricted_to_the_users_classes():
    model = trained(library(CLASSES), own_classes_only=True).model
    assert set(model.labels) == set(CLASSES)


def test_a_huge_discography_weighs_as_much_as_one_album():
    examples = library(CLASSES, signal=0.2)
    huge = np.r_[np.arange(len(examples)), np.tile([0, 1, 2], 100)]
    first, second = (trained(each).model for each in (examples, examples.take(huge)))
    probe = library(CLASSES, signal=0.2, seed=1).features
    assert first.predict(probe).subgenres == pytest.approx(
        second.predict(probe).subgenres, abs=0.02
    )


def test_a_huge_library_is_thinned_but_no_label_or_weight_is_lost(monkeypatch):
    examples = library(CLASSES | {NOT_METAL: 6}, tracks=40, signal=0.2)
    subgenres = examples.subgenres.astype("U20")
    subgenres[[1, 43]] = "one track each"
    examples = replace(examples, subgenres=subgenres)
    probe = library(CLASSES, signal=0.2, seed=1).features
    whole = trained(examples).model.predict(probe)
    monkeypatch.setattr("metalcore_model.learn.fitting.MAX_EXAMPLES", 200)
    thinned = trained(examples).model.predict(probe)
    assert thinned.labels == whole.labels
    assert not np.array_equal(thinned.subgenres, whole.subgenres)
    assert np.abs(thinned.subgenres - whole.subgenres).max(axis=1).mean() < 0.05
    assert thinned.metal == pytest.approx(whole.metal, abs=0.1)


def test_methods_without_weights_get_an_album_of_each_artist():
    stage = trained(library(CLASSES, tracks=40), classifier="knn").model.subgenres
    stored = max(stage.classifier.to_arrays().values(), key=np.size)
    assert stored.size == 18 * 12 * len(stage.columns)


def shuffled(examples):
    order = np.random.default_rng(0).permutation(len(examples))
    return replace(examples, subgenres=examples.subgenres[order])


@pytest.mark.parametrize(
    ("examples", "recipe", "chance"),
    [
        (shuffled(library(dict.fromkeys(CLASSES, 30))), {}, 1 / 3),
        (library(dict.fromkeys(CLASSES, 30), tracks=6, signal=0), {}, 1 / 3),
        (library({"a": 40, "b": 40}, signal=0), {"classifier": "knn"}, 1 / 2),
        (library({"a": 36, "b": 4}), {"classifier": "zeror"}, 0.9),
    ],
    ids=["shuffled", "only the artist tells", "knn on artists", "zeror"],
)
def test_a_useless_model_scores_at_chance_and_is_never_sure(examples, recipe, chance):
    training = trained(examples, **recipe)
    assert training.evaluation.accuracy < chance + 0.1
    assert not training.evaluation.outcomes.beats_chance
    contest = hold_contest(training, Recipe(**recipe), [SHIPPED], TAXONOMY)
    assert contest.objection == "it cannot be told from chance"
    assert contest.model.min_confidence == NEVER_SURE
    assert training.model.predict(examples.features).subgenres.max() < NEVER_SURE


def test_confidence_matches_accuracy_on_new_artists():
    many = dict.fromkeys(CLASSES, 100)
    model = trained(library(many, tracks=1, signal=0.06), classifier="knn").model
    strangers = library(many, tracks=1, signal=0.06, seed=1)
    confidence = model.predict(strangers.features).subgenres.max(axis=1).mean()
    accuracy = (guesses(model, strangers) == strangers.subgenres).mean()
    assert confidence == pytest.approx(accuracy, abs=0.1)


@pytest.mark.parametrize("recipe", [Recipe(), Recipe(select="cfs", classifier="knn")])
def test_a_folds_own_labels_never_reach_its_predictions(recipe):
    examples = library(CLASSES, signal=0.2)
    fold = artist_folds(examples.subgenres, examples.artists)[0]
    changed = replace(examples, subgenres=examples.subgenres.copy())
    changed.subgenres[fold[1]] = "djent"
    [first], [second] = (
        predict_fold(e, recipe, fold, TAXONOMY) for e in (examples, changed)
    )
    assert np.array_equal(first.probabilities, second.probabilities)
    assert np.array_equal(first.columns, second.columns)


def test_artists_that_the_base_has_learnt_do_not_flatter_its_successor():
    examples = library({"death metal": 20, "doom metal": 20}, signal=0)
    memorised = trained(examples).model
    assert (guesses(memorised, examples) == examples.subgenres).mean() > 0.75
    assert trained(examples, base=memorised).evaluation.accuracy < 0.6


def test_artists_that_the_base_has_learnt_count_once():
    kinds = {"death metal": 20, "doom metal": 20, NOT_METAL: 10}
    examples, strangers = (library(kinds, signal=0.1, seed=seed) for seed in (0, 1))
    once = trained(examples).model
    twice = trained(examples, base=once).model
    thrice = trained(examples, base=twice).model
    first, second = (each.predict(strangers.features) for each in (twice, thrice))
    assert second.subgenres == pytest.approx(first.subgenres)
    assert second.metal == pytest.approx(once.predict(strangers.features).metal)


def test_the_users_word_on_an_artist_that_the_base_has_learnt_still_counts():
    examples = library({"death metal": 20, "doom metal": 20})
    base = trained(examples).model
    swapped = replace(examples, subgenres=examples.subgenres[::-1])
    model = trained(swapped, base=base).model
    assert (guesses(model, swapped) == swapped.subgenres).mean() > 0.9


def test_a_card_knows_a_band_by_each_of_its_names():
    examples = library({"djent": ["an id", "b"], "a": 2})
    examples = replace(examples, names={"an id": ["Meshuggah", "メシュガー"]})
    hashes = trained(examples).model.card.artist_hashes
    assert artist_hash("メシュガー") in hashes and artist_hash("an id") not in hashes
    assert examples.by_artists({artist_hash("MESHUGGAH")}).sum() == 3


def test_the_card_inherits_the_shipped_artists_and_names_nobody(tmp_path):
    model = trained(library({"djent": ["meshuggah", "vildhjarta"], "a": 2})).model
    assert model.card.artist_hashes > SHIPPED.card.artist_hashes
    assert artist_hash("Meshuggah") in model.card.artist_hashes
    model_file.save(model, tmp_path / "file")
    assert b"vildhjarta" not in (tmp_path / "file").read_bytes()


def test_without_other_music_the_gate_lets_more_of_the_librarys_metal_pass():
    gate = SHIPPED.gate.metal.classifier
    slope = gate.weights @ [-1, 1]

    def quiet(seed):
        """One scene's sound, moved to where the shipped gate cannot decide."""
        examples = library({"djent": 20, "doom metal": 20}, seed=seed)
        steps = gate.logits(examples.features) @ [-1, 1] / (slope @ slope)
        return replace(examples, features=examples.features - np.outer(steps, slope))

    learnt = trained(quiet(0)).model.gate.metal

    assert learnt.predict_proba(quiet(1).features)[:, 1].mean() > 0.55


def test_the_gate_adapts_to_negatives_but_what_counts_as_music_stays():
    kinds = CLASSES | {NOT_METAL: 20}
    model, strangers = trained(library(kinds)).model, library(kinds, seed=1)

    def separation(gate):
        odds = np.log(gate.metal.predict_proba(strangers.features))
        metal = odds[:, 1] - odds[:, 0]
        return metal[strangers.metal].mean() - metal[~strangers.metal].mean()

    assert separation(model.gate) > separation(SHIPPED.gate) + 1
    music = [each.predict(strangers.features).music for each in (model, SHIPPED)]
    assert np.allclose(*music)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_every_classifier_saves_loads_and_predicts(tmp_path, classifier):
    spec = "barbedo" if CLASSIFIERS[classifier].uses_segments else "mitri"
    # The examples hold more sets than the model needs, and in another order.
    sets = features.resolve(f"tsatsishvili+{spec}+embedding")
    examples = library(dict.fromkeys(CLASSES, 4), signal=3, sets=sets)
    model = trained(examples, features=spec, classifier=classifier).model
    model_file.save(model, tmp_path / "file")
    loaded = model_file.load(tmp_path / "file")
    assert [each.name for each in feature_sets(loaded)] == ["embedding", spec]
    assert Recipe.of(loaded) == Recipe(spec, classifier=classifier)
    assert np.array_equal(guesses(loaded, examples), guesses(model, examples))
    accuracy = (guesses(loaded, examples) == examples.subgenres).mean()
    assert accuracy > 0.7 or classifier == "zeror"
    music = SHIPPED.predict(examples.only("embedding").features).music
    assert loaded.predict(
        examples.only(loaded.features).features
    ).music == pytest.approx(music)


def test_a_classifiers_options_are_kept_for_refitting():
    recipe = {"classifier": "knn", "options": {"k": 5}}
    assert Recipe.of(trained(library(CLASSES), **recipe).model) == Recipe(**recipe)


@given(st.text(max_size=20) | st.text("a \u200b\u00ad\u00a0\u202e/", max_size=6))
def test_any_typed_label_can_name_a_class_in_a_model_file(tmp_path_factory, text):
    if name := TAXONOMY.normalise(text):
        file = tmp_path_factory.getbasetemp() / "named.mgmodel"
        model_file.save(replace(SHIPPED, name=name), file)
        assert model_file.load(file).name == name


def test_voting_needs_features_with_segments():
    with pytest.raises(ModelError, match="barbedo"):
        trained(library(CLASSES), classifier="reference-voting")


def test_thin_classes_fold_into_parents_or_are_left_out():
    labels = {"technical death metal": 1, "melodic death metal": 1, "cave music": 1}
    training = trained(library(labels | {"djent": 2, "doom metal": 2}))
    assert training.thin_classes == {
        "technical death metal": "death metal",
        "cave music": "",
    }
    assert training.model.card.artists["melodic death metal"] == 1


@given(
    st.dictionaries(st.sampled_from(TAXONOMY.names), st.integers(1, 3), min_size=1),
    st.sets(st.sampled_from(TAXONOMY.names)),
)
def test_folding_leaves_only_learnable_ancestors(labels, known):
    examples = library(labels, tracks=1)
    folded, _ = fold_thin_classes(examples, known, TAXONOMY)
    for name, artists in artists_by_subgenre(folded.subgenres, folded.artists).items():
        assert name in known or len(artists) >= MIN_ARTISTS
    for old, new in zip(examples.subgenres, folded.subgenres, strict=True):
        assert new == old or labels[old] < MIN_ARTISTS
        assert not new or TAXONOMY.is_within(old, new)


@pytest.mark.parametrize(
    ("labels", "advice"),
    [
        ({"": 3}, "review"),
        ({"doom metal": 9}, r"have doom metal \(9 artists\)"),
        ({"doom metal": 9, "djent": 1}, r"have djent \(1 artist\), doom"),
        ({f"class {n}": 2 for n in range(251)}, "at most 250"),
    ],
)
def test_unusable_labels_get_advice(labels, advice):
    with pytest.raises(LabelError, match=advice):
        trained(library(labels, tracks=1))


def contest(examples, *rivals, **recipe):
    # Made-up vectors are no music to the shipped gate, so this one lets all pass.
    recipe = Recipe(base=OPEN, **recipe)
    training = train(examples, recipe, TAXONOMY, library="here")
    return hold_contest(training, recipe, [*rivals, OPEN], TAXONOMY)


def test_a_rival_is_not_scored_on_artists_that_it_has_learnt():
    examples = library(CLASSES)
    learnt = np.char.endswith(examples.artists, "0")
    rival = contest(
        examples.take(learnt | np.char.endswith(examples.artists, "1"))
    ).model

    found = contest(examples, rival)

    assert found.rival is rival
    assert found.new.artists == found.old.artists == 12


def test_no_model_is_compared_with_one_that_has_learnt_the_whole_library():
    examples = library(CLASSES)

    assert contest(examples, contest(examples).model).rival is OPEN


def test_only_a_model_that_is_no_worse_in_right_and_in_wrong_is_activated():
    found = contest(library(CLASSES))

    assert found.new.right > found.old.right and not found.objection
    less_right = replace(found.new, right=found.old.right - 0.01)
    more_wrong = replace(found.new, wrong=found.old.wrong + 0.01)
    assert replace(found, new=less_right).objection == "it is right less often"
    assert replace(found, new=more_wrong).objection == "it is wrong more often"


def test_the_confidence_on_albums_is_fitted_and_saved(tmp_path):
    found = contest(library(dict.fromkeys(CLASSES, 100), tracks=2, signal=0.2))

    assert found.new.confidence == pytest.approx(found.new.precision, abs=0.07)
    assert found.model.min_confidence >= SHIPPED.min_confidence
    model_file.save(found.model, tmp_path / "file")
    saved = model_file.load(tmp_path / "file")
    assert saved.confidence_offset == found.model.confidence_offset != 0


def test_only_a_model_of_this_library_is_refitted_and_only_for_its_own_artists():
    examples = library(CLASSES)
    learnt = np.char.endswith(examples.artists, "0") | (examples.subgenres != "djent")
    model = trained(examples.take(learnt), "here").model
    assert must_refit(model, examples, learnt, "here")
    assert not must_refit(model, examples, ~learnt, "here")
    assert not must_refit(model, examples, learnt, "elsewhere")

"""Models that a release has stored keep working. See the fixtures' README."""

import json
import subprocess
import sys
import tarfile
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from metalcore_model import features
from metalcore_model.analysis import extract
from metalcore_model.features import SHIPPED_ENCODER, Encoder, discogs_download
from metalcore_model.learn import CLASSIFIERS, SELECTORS, Recipe
from metalcore_model.model import ModelStore, model_file
from tests import discogs_stand_in as stand_in
from tests import sounds

FROZEN = sounds.FIXTURES / "release_1" / "models"
PREDICTIONS = json.loads((FROZEN / "predictions.json").read_text())
with np.load(FROZEN / "features.npz") as arrays:
    VALUES = dict(arrays)  # [tracks, columns], by key

each_model = pytest.mark.parametrize("name", PREDICTIONS)


def unpack(folder):
    with tarfile.open(FROZEN / "folder.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return ModelStore(folder / "models")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def sets(store):
    return features.resolve("+".join(features.FEATURE_SETS), store.encoders)


@pytest.fixture(scope="module")
def values_today(sets, tmp_path_factory):
    """By a set's name. The medley is long enough to have a passage chosen from it."""
    parts = np.concatenate([sounds.metal(index, 30) for index in (0, 1, 2, 3, 0)])
    medley = sounds.write(tmp_path_factory.mktemp("medley") / "medley.wav", parts)
    # The frozen values are of six excerpts, of which today's three are an estimate.
    thorough = Encoder(replace(SHIPPED_ENCODER.description, seconds_per_excerpt=0))
    sets = [thorough if each is SHIPPED_ENCODER else each for each in sets]
    rows = [extract(str(track), sets) for track in (*sounds.SAMPLES, medley)]
    return {s.name: np.array([row[i] for row in rows]) for i, s in enumerate(sets)}


def members(path):
    """A model file's contents, without the note of which system wrote the archive."""
    with zipfile.ZipFile(path) as archive:
        return [(name, archive.read(name)) for name in archive.namelist()]


def assert_predicts_as_released(model, blocks, tolerance):
    scores, expected = model.predict(np.hstack(blocks)), PREDICTIONS[model.name]
    assert list(scores.labels) == expected["labels"]
    for part in ("subgenres", "metal", "music"):
        assert_allclose(getattr(scores, part), expected[part], atol=tolerance)


def test_every_kind_of_model_is_frozen(store):
    recipes = [store.load(name).card.recipe for name in PREDICTIONS]
    assert {recipe.get("classifier") for recipe in recipes} >= set(CLASSIFIERS)
    assert {recipe.get("select") for recipe in recipes} >= set(SELECTORS)
    assert store.names[1:] == sorted(PREDICTIONS)
    assert store.load().name == "tsatsishvili_cfs_default"


@each_model
def test_a_model_opens_whole_and_predicts_the_same(store, name, tmp_path):
    model = store.load(name)
    assert_predicts_as_released(model, [VALUES[k] for k in model.feature_keys], 1e-4)
    model_file.save(model, tmp_path / "again")
    assert members(tmp_path / "again") == members(store.path(name))


def test_a_model_keeps_its_recipe(store):
    recipe = Recipe.of(store.load("mitri_wrapper-knn_knn"))
    assert recipe == Recipe("mitri", "wrapper-knn", "knn", {"k": 3})


@each_model
def test_a_model_still_works_on_todays_features(store, values_today, name):
    """If this fails, give the changed set a new name, and keep the old one."""
    model = store.load(name)
    blocks = [values_today[each.name] for each in store.feature_sets(model)]
    assert_predicts_as_released(model, blocks, 0.02)


@pytest.mark.parametrize("key", VALUES)
def test_a_set_keeps_the_meaning_of_every_column(values_today, key):
    """If this fails, give the changed set a new name, and keep the old one."""
    assert drift(values_today[key.partition("-")[0]], VALUES[key]).max() < 0.1


def test_values_change_only_with_the_key(sets, values_today):
    """If this fails, raise the set's version, and add its values to the fixture."""
    for each in sets:
        assert each.key in VALUES
        assert drift(values_today[each.name], VALUES[each.key]).max() < 0.01


def drift(found, frozen):
    """How far each column has moved, as a share of its range over the tracks."""
    scale = np.ptp(frozen, axis=0) + 1e-3 * np.abs(frozen).max(axis=0) + 1e-9
    # PyAV 19 starts the fourth sample 7 ms apart from earlier versions, which is
    # enough to move what Mitri measures in a tenth of a second.
    return np.delete(np.abs(found - frozen), 3, axis=0).max(axis=0) / scale


def test_adding_the_discogs_network_anew_gives_the_same_columns(tmp_path):
    old = unpack(tmp_path / "old")
    (network,) = old.encoders.glob("*.onnx")
    files = stand_in.files({}) | {features.discogs.NETWORK_FILE: network.read_bytes()}
    discogs_download.install(stand_in.write(tmp_path / "files", files), tmp_path)
    (encoder,) = features.resolve("discogs", tmp_path)
    encoder.check_serves(old.load("discogs_default").feature_keys[-1])


def test_stored_models_predict_without_the_libraries_that_fitted_them(store):
    program = (
        "import sys, pathlib, numpy; from metalcore_model.model import ModelStore;"
        "store = ModelStore(pathlib.Path(sys.argv[1]));"
        "[m.predict(numpy.ones((1, m.width))) for m in map(store.load, store.names)];"
        "assert not {'sklearn', 'numba', 'metalcore_model.learn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, store.folder], check=True)


def test_beet_tags_with_a_model_of_earlier_features(beet):
    store = unpack(beet.folder / "metalgenre")
    model = store.load()
    store.overwrite(replace(model, feature_keys=("embedding-0", "tsatsishvili-0")))
    beet.add(sounds.SAMPLES[1], name="track.ogg")
    beet.configure(min_confidence=0)
    released = np.argmax(PREDICTIONS[model.name]["subgenres"][1])
    assert beet.tag()["track"]["subgenre"] == model.labels[released]
    assert "unusable" not in beet("metalgenre", "models").stdout

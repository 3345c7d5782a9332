import io
import json
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from metalcore_model.errors import ModelError
from metalcore_model.learn import make_classifier
from metalcore_model.model import (
    PASS,
    STOP,
    Card,
    Gate,
    LinearClassifier,
    Model,
    Stage,
    model_file,
)
from tests.systems import no_such_file

FEATURES = np.random.default_rng(0).normal(size=(6, 4))
fuzzed = settings(
    max_examples=150,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def stage(*labels):
    weights = np.random.default_rng(1).normal(size=(3, len(labels)))
    classifier = LinearClassifier(np.array(labels), weights, np.zeros(len(labels)))
    return Stage("default", classifier, np.array([0, 1, 3]))


MODEL = Model(
    name="mine",
    features="embedding",
    feature_keys=("embedding-1",),
    width=4,
    subgenres=stage("black metal", "doom metal", "neue deutsche härte"),
    temperature=1.5,
    gate=Gate(stage(STOP, PASS), stage("noise", "speech", PASS)),
    min_confidence=0.3,
    min_metal=0.7,
    card=Card(
        description="A test",
        recipe={"classifier": "default"},
        tracks={"doom metal": 3},
        scores={"accuracy": 0.5},
        notes=("Small.",),
        artist_hashes=frozenset({"ab", "cd"}),
        library="1234",
    ),
)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "mine.mgmodel"
    model_file.save(MODEL, path)
    return path


def rewrite(path, changes, compression=zipfile.ZIP_STORED):
    """Replace members of the file; None removes one."""
    with zipfile.ZipFile(path) as file:
        members = {name: file.read(name) for name in file.namelist()} | changes
    with zipfile.ZipFile(path, "w", compression) as file:
        for name, content in members.items():
            if content is not None:
                file.writestr(name, content)


def edit_header(path, **changes):
    with zipfile.ZipFile(path) as file:
        header = json.loads(file.read("model.json"))
    rewrite(path, {"model.json": json.dumps(header | changes)})


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def npy_header(descr, shape):
    stream = io.BytesIO()
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream, header)
    return stream.getvalue()


def refusal(path):
    with pytest.raises(ModelError) as caught:
        model_file.load(path)
    assert str(caught.value).startswith(f"{path}: ")
    return str(caught.value).removeprefix(str(path))


def assert_predicts_like(found, expected):
    assert found.labels == expected.labels
    for part in ("subgenres", "metal", "music"):
        np.testing.assert_allclose(
            getattr(found.predict(FEATURES), part),
            getattr(expected.predict(FEATURES), part),
        )


def test_a_model_survives_saving(path):
    loaded = model_file.load(path)
    assert_predicts_like(loaded, MODEL)
    assert replace(loaded, subgenres=MODEL.subgenres, gate=MODEL.gate) == MODEL


def test_so_does_another_kind_of_classifier(path):
    knn = make_classifier("knn", k=1).fit(FEATURES, ["a", "b", "c"] * 2)
    model = replace(MODEL, subgenres=Stage("knn", knn.fitted_, np.arange(4)))
    model_file.save(model, path)
    assert_predicts_like(model_file.load(path), model)


def test_equal_models_give_equal_files(path):
    before = path.read_bytes()
    model_file.save(model_file.load(path), path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("count", [0, 6])
def test_scores_are_probabilities_and_only_music_is_metal(count):
    scores = MODEL.predict(FEATURES[:count])
    assert scores.subgenres.shape == (count, 3)
    np.testing.assert_allclose(scores.subgenres.sum(axis=1), 1)
    assert ((scores.metal >= 0) & (scores.metal <= scores.music)).all()


def test_loading_and_predicting_need_only_numpy(path):
    program = (
        "import sys, pathlib, numpy; from metalcore_model.model.model_file import load;"
        "load(pathlib.Path(sys.argv[1])).predict(numpy.ones((1, 4)));"
        "assert not {'sklearn', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, path], check=True)


def test_what_is_no_model_is_refused(tmp_path):
    path = tmp_path / "other.mgmodel"
    assert no_such_file() in refusal(path)
    assert "cannot read" in refusal(tmp_path)
    for content in (b"", b"<html>Not found</html>", pickle.dumps({"a": 1})):
        path.write_bytes(content)
        assert "not a model" in refusal(path)


def test_a_newer_format_asks_for_an_upgrade(path):
    rewrite(path, {"model.json": '{"version": 2}'})
    assert "upgrade" in refusal(path)


def test_oversized_and_compressed_files_are_refused_unread(path, monkeypatch):
    rewrite(path, {"bomb.npy": bytes(1 << 20)}, zipfile.ZIP_DEFLATED)
    assert "compressed" in refusal(path)
    monkeypatch.setattr(model_file, "MAX_BYTES", 100)
    assert "too large" in refusal(path)


@pytest.mark.parametrize(
    ("member", "content", "cause"),
    [
        ("subgenres/weights.npy", None, "missing: weights"),
        ("subgenres/weights.npy", npy(np.ones((3, 2))), "differ in shape"),
        ("subgenres/weights.npy", npy(np.ones((5, 3))), "does not fit its columns"),
        ("subgenres/weights.npy", npy(np.full((3, 3), np.nan)), "not finite"),
        ("subgenres/weights.npy", npy(np.full((3, 3), 1e308)), "does not fit"),
        ("subgenres/weights.npy", npy(np.full((3, 3), 1e305)), "does not fit"),
        ("subgenres/weights.npy", npy(np.ones(3)).replace(b"}", b"{"), "damaged"),
        ("subgenres/weights.npy", npy(np.array([{}])), "Object arrays"),
        ("subgenres/weights.npy", npy_header("<f8", (10**14,)), "damaged"),
        ("subgenres/classes.npy", npy_header("<U0", (10**8,)), "damaged"),
        ("subgenres/classes.npy", npy(np.arange(3)), "not a list of names"),
        ("subgenres/classes.npy", npy(np.array(["a", "a", "b"])), "all different"),
        ("subgenres.columns.npy", npy(np.array([0, 1, 4])), "features lack"),
        ("subgenres.columns.npy", npy(np.array([0.0, 1, 2])), "list of positions"),
        ("metal/classes.npy", npy(np.array(["a", "b"])), "nothing pass"),
        ("model.json", "[" * 100_000, "damaged"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_damage_is_named(path, member, content, cause):
    rewrite(path, {member: content})
    assert cause in refusal(path)


@pytest.mark.parametrize(
    "label", ["a/b", "a;b", "a\x1b[2J", "a\nb", "", " a", "a" * 201]
)
def test_a_label_unfit_for_tags_is_neither_saved_nor_loaded(path, label):
    before = path.read_bytes()
    with pytest.raises(ModelError, match="the name"):
        model_file.save(replace(MODEL, subgenres=stage("x", "y", label)), path)
    assert path.read_bytes() == before
    rewrite(path, {"subgenres/classes.npy": npy(np.array(["x", "y", label]))})
    assert "the name" in refusal(path)


@pytest.mark.parametrize(
    "change",
    [
        {"temperature": 0},
        {"min_metal": float("nan")},
        {"min_confidence": "high"},
        {"width": 10**12},
        {"version": "1"},
        {"card": {}},
        {"kinds": {"subgenres": "os.system", "metal": "default", "music": "default"}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_bad_description_is_refused(path, change):
    edit_header(path, **change)
    refusal(path)


@fuzzed
@given(st.data())
def test_a_changed_or_cut_file_is_refused_or_unharmed(path, data):
    content = bytearray(path.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    damaged = path.with_name("damaged.mgmodel")
    damaged.write_bytes(data.draw(st.sampled_from([content, content[:place]])))
    try:
        loaded = model_file.load(damaged)
    except ModelError:
        return
    assert_predicts_like(loaded, MODEL)

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metalcore_model.errors import ModelError
from metalcore_model.model import model_file
from metalcore_model.model.model_store import ModelStore, new_name


@pytest.fixture
def store(tmp_path):
    return ModelStore(tmp_path / "models")


def model(name="mine", **changes):
    return replace(model_file.load_shipped(), name=name, **changes)


def test_a_new_store_has_the_shipped_model_and_writes_nothing(store):
    assert store.names == ["shipped"]
    assert store.load().name == "shipped"
    assert not store.folder.exists()


def test_saving_again_keeps_every_predecessor_and_the_active_model(store):
    assert store.save(model(min_metal=0.1)) is None
    store.activate("Mine")
    assert store.save(model(min_metal=0.2)) == "mine.1"
    assert store.save(model(min_metal=0.3)) == "mine.2"
    kept = {name: store.load(name).min_metal for name in store.names[1:]}
    assert kept == {"mine.1": 0.1, "mine.2": 0.2, "mine": 0.3}
    assert store.load().name == "mine.1"


def test_a_model_that_cannot_be_saved_leaves_the_old_one(store):
    store.save(model(min_metal=0.1))
    with pytest.raises(ModelError, match="cannot save"):
        store.save(model(width=1))
    assert store.load("mine").min_metal == 0.1


def test_removing_the_active_model_brings_back_the_shipped_one(store):
    store.save(model())
    store.activate("mine")
    store.remove("mine")
    assert store.names == [store.active] == ["shipped"]
    with pytest.raises(ModelError, match="built in"):
        store.remove("shipped")


def test_a_lost_active_model_is_reported_not_replaced(store):
    store.save(model())
    store.activate("mine")
    store.path("mine").unlink()
    with pytest.raises(ModelError, match="models use"):
        store.load()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"feature_keys": ("embedding-999-6x9s",)}, "upgrade"),
        ({"features": "novel", "feature_keys": ("novel-1",)}, "unknown feature set"),
        ({"feature_keys": ("mitri-1",)}, "mitri-1"),
        ({"feature_keys": ()}, "damaged"),
        ({"width": 1000}, "damaged"),
    ],
)
def test_a_model_of_other_features_cannot_become_active(store, changes, cause):
    store.save(model(**changes))
    with pytest.raises(ModelError, match=cause):
        store.activate("mine")
    assert store.active == "shipped"


@pytest.mark.parametrize(
    "name",
    [
        "",
        "..",
        "../x",
        "a/b",
        "a\\b",
        "c:x",
        ".x",
        "a b",
        "x" * 51,
        "x.mgmodel",
        "User",
    ],
)
def test_bad_names_are_refused(name):
    with pytest.raises(ModelError):
        new_name(name)


@given(st.text(max_size=8) | st.text("aB.-_/ é", max_size=8))
def test_an_accepted_name_is_one_file_in_the_folder(tmp_path_factory, text):
    store = ModelStore(tmp_path_factory.getbasetemp())
    try:
        name = new_name(text)
    except ModelError:
        return
    assert new_name(name) == name
    assert store.locate(str(store.path(name))).resolve().parent == store.folder
    assert store.path(name).stem == name

import hashlib
from contextlib import nullcontext

import numpy as np
import pytest

from metalcore_model import features
from metalcore_model.errors import ModelError
from metalcore_model.features import (
    RATE,
    SHIPPED_ENCODER,
    discogs,
    discogs_download,
    mel_power,
)
from metalcore_model.features.discogs import ANY_METAL, LABELS_FILE, NETWORK_FILE
from metalcore_model.model import feature_sets, load_shipped, untrained_model
from metalcore_model.vocabulary import Taxonomy
from tests import discogs_stand_in as stand_in
from tests import sounds

THRASH = {"Rock---Thrash": 0.8}


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def no_progress(total, description):
    return nullcontext(lambda steps: None)


def installed(tmp_path, contents, needed_by=()):
    folder = tmp_path / "encoders"
    discogs_download.install(
        stand_in.write(tmp_path / "files", contents), folder, needed_by
    )
    return features.resolve("discogs", folder)[0]


def download(address, folder, progress=no_progress):
    with discogs_download.downloaded(address, progress) as source:
        discogs_download.install(source, folder)


@pytest.fixture
def published(monkeypatch):
    """The files of a stand-in that counts as the published network."""
    contents = stand_in.files(THRASH)
    digest = hashlib.sha256(contents[NETWORK_FILE]).hexdigest()
    monkeypatch.setattr(discogs, "PUBLISHED_SHA256", digest)
    return contents


def scores_of(sound, encoder):
    vector = np.concatenate(
        [each.describe([sound]) for each in (SHIPPED_ENCODER, encoder)]
    )
    return untrained_model(encoder, load_shipped()).predict(vector[None])


def test_styles_speak_for_subgenres_of_the_taxonomy():
    groups = discogs.group_styles(stand_in.STYLES)
    named = {k: {stand_in.STYLES[i][7:] for i in v} for k, v in groups.items()}
    assert named[ANY_METAL] == set(stand_in.METAL_STYLES)
    assert "Thrash" in named["thrash metal"]
    assert named["death metal"] == {"Death Metal", "Technical Death Metal"}
    assert named["melodic death metal"] == {"Melodic Death Metal"}
    assert named["grindcore"] == {"Grindcore", "Goregrind", "Pornogrind"}
    assert named["sludge metal"] == {"Sludge Metal"}
    assert set(discogs.STYLES_OF) <= set(Taxonomy.load().names)


def test_the_network_hears_essentias_compressed_mel(tmp_path):
    sound = sounds.noise(seconds=128 * 256 / RATE, rate=RATE)
    vector = installed(tmp_path, stand_in.files(THRASH)).describe([sound])
    expected = np.log10(1 + 10000 * mel_power(sound)).mean(axis=0)
    assert vector[:96] == pytest.approx(expected, rel=1e-4)


def test_related_styles_do_not_outvote_a_stronger_one(tmp_path):
    black = [style for style in stand_in.STYLES if style.endswith("Black Metal")]
    activations = dict.fromkeys(black, 0.4) | {"Rock---Funeral Doom Metal": 0.7}
    encoder = installed(tmp_path, stand_in.files(activations))
    scores = scores_of(sounds.metal(seconds=4, rate=RATE), encoder)
    chance = dict(zip(scores.labels, scores.subgenres[0], strict=True))
    odds = chance["doom metal"] / chance["black metal"]
    assert odds == pytest.approx((0.7 / 0.3) / (0.4 / 0.6), rel=1e-3)
    assert scores.metal[0] > 0.9


def test_other_styles_close_the_gate(tmp_path):
    activations = {"Rock---Death Metal": 0.2, "Rock---Deathrock": 0.7}
    encoder = installed(tmp_path, stand_in.files(activations))
    assert scores_of(sounds.metal(seconds=4, rate=RATE), encoder).metal[0] < 0.2


def test_the_cache_key_follows_the_file(tmp_path):
    first, second = stand_in.files(THRASH), stand_in.files({})
    keys = [installed(tmp_path, contents).key for contents in (first, second, first)]
    assert hashlib.sha256(first[NETWORK_FILE]).hexdigest() in keys[0]
    assert keys[0] == keys[2] != keys[1]
    assert len(list((tmp_path / "encoders").glob("*.onnx"))) == 1


def test_a_file_changed_after_adding_is_refused(tmp_path):
    file = installed(tmp_path, stand_in.files(THRASH)).description.file
    file.write_bytes(stand_in.network({}))
    with pytest.raises(ModelError, match="has changed"):
        features.resolve("discogs", file.parent)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (NETWORK_FILE, b"", "cannot load"),
        (NETWORK_FILE, stand_in.network({}, batch=64), "any number of patches"),
        (NETWORK_FILE, stand_in.network({}, frames=187), "128, 96"),
        (NETWORK_FILE, stand_in.network({}, sigmoid=False), "not probabilities"),
        (LABELS_FILE, b"[" * 100_000, "not JSON"),
        (LABELS_FILE, b'{"classes": 1}', "not JSON"),
        (LABELS_FILE, b'{"classes": ["happy", "sad"]}', "Discogs' styles"),
        (LABELS_FILE, b'{"classes": ["Rock---Thrash", "Pop---Pop"]}', "the 2 styles"),
        (LABELS_FILE, b" " * (2 << 20), "larger than 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_wrong_files_are_refused(tmp_path, name, content, cause):
    with pytest.raises(ModelError, match=cause):
        installed(tmp_path, stand_in.files(THRASH) | {name: content})
    assert not (tmp_path / "encoders").exists()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("truncated", "Connection broken"),
        ("silently truncated", "not the published file"),
        ("page", "not the published file"),
        ("missing", "404"),
        ("stalled", "timed out"),
    ],
)
def test_a_bad_download_leaves_the_old_encoder(
    tmp_path, monkeypatch, published, fault, cause
):
    if fault == "stalled":
        monkeypatch.setattr(discogs_download, "TIMEOUT_SECONDS", 0.5)
    key, folder = installed(tmp_path, stand_in.files({})).key, tmp_path / "encoders"
    before = set(folder.iterdir())
    with (
        stand_in.serving(published, fault) as (address, _),
        pytest.raises(ModelError, match=cause),
    ):
        download(address, folder)
    assert set(folder.iterdir()) == before
    assert features.resolve("discogs", folder)[0].key == key


@pytest.mark.parametrize("fault", [None, "unannounced"])
def test_a_download_stops_at_the_size_limit(tmp_path, monkeypatch, fault):
    monkeypatch.setitem(discogs_download.MAX_BYTES, NETWORK_FILE, 1 << 20)
    contents, steps = {LABELS_FILE: b"", NETWORK_FILE: bytes(2 << 20)}, []
    with (
        stand_in.serving(contents, fault) as (address, _),
        pytest.raises(ModelError, match="larger than 1 MB"),
    ):
        download(address, tmp_path, lambda *_: nullcontext(steps.append))
    assert sum(steps) <= 1 << 20


def test_progress_counts_every_byte(tmp_path, published):
    contents, totals, steps = published, [], []

    def progress(total, description):
        totals.append(total)
        return nullcontext(steps.append)

    with stand_in.serving(contents) as (address, _):
        download(address, tmp_path, progress)
    assert sum(steps) == sum(totals) == sum(map(len, contents.values()))


def test_a_sound_network_that_is_not_the_published_one_is_not_downloaded(tmp_path):
    with (
        stand_in.serving(stand_in.files(THRASH)) as (address, _),
        pytest.raises(ModelError, match=discogs.PUBLISHED_SHA256),
    ):
        download(address, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_network_that_models_need_is_replaced_only_by_itself(tmp_path):
    key = installed(tmp_path, stand_in.files(THRASH)).key
    with pytest.raises(ModelError, match="trained on that one: mine"):
        installed(tmp_path, stand_in.files({}), needed_by=["mine"])
    assert installed(tmp_path, stand_in.files(THRASH), needed_by=["mine"]).key == key


def test_a_model_does_not_run_on_another_network(tmp_path):
    model = untrained_model(installed(tmp_path, stand_in.files(THRASH)), load_shipped())
    assert len(feature_sets(model, tmp_path / "encoders")) == 2
    installed(tmp_path, stand_in.files({}))
    with pytest.raises(ModelError, match="another Discogs network"):
        feature_sets(model, tmp_path / "encoders")

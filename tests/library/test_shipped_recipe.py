import argparse
import csv
from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config

from metalcore_model.errors import AudioError, LabelError
from metalcore_model.features.encoder import SHIPPED_ENCODER
from metalcore_model.learn import soften
from metalcore_model.model import model_file
from metalcore_model.vocabulary import NOT_METAL
from metalcore_model.vocabulary.bands import artist_hash
from rebuild import (
    accuracy,
    dataset,
    embedding,
    made_up,
    shipped,
    shipped_recipe,
    validation,
)
from rebuild.corpus import read_clips
from rebuild.dataset import Dataset
from tests import sounds

# Sample, label and further subgenres. Each row is an artist.
ROWS = [
    (0, "death metal", "black metal"),
    (1, "death metal", ""),
    (3, "power metal", "heavy metal; thrash metal"),
    (3, "sludge metal", ""),
    (0, "black metal", ""),
    (1, "thrash metal", ""),
    (2, NOT_METAL, ""),
    (2, NOT_METAL, ""),
]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(embedding, "CACHE", tmp_path / "cache")
    monkeypatch.setattr(dataset, "SOUNDS_PER_KIND", 1)
    monkeypatch.setattr(validation, "SHUFFLES", 1)
    monkeypatch.delitem(made_up.KINDS, "speech")  # it needs espeak-ng
    with (tmp_path / "clips.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "artist", "label", "also", "seconds", "source"])
        for row, (sample, label, also) in enumerate(ROWS):
            sounds.write(tmp_path / "audio" / f"song{row}.wav", sounds.metal(sample, 8))
            table.writerow(
                [f"song{row}.wav", f"CorpusBand {row}", label, also, 8, "test"]
            )
    with parallel_config("sequential"):
        yield tmp_path


def test_a_corpus_becomes_a_model_and_a_table(corpus, capsys):
    clips, path = read_clips(corpus), corpus / "new.mgmodel"
    shipped.run(clips, argparse.Namespace(output=path))
    card, first = model_file.load(path).card, path.read_bytes()
    assert card.artists["death metal"] == 2
    assert card.artists["doom metal"] == 1
    assert card.artist_hashes == {artist_hash(f"CorpusBand {row}") for row in range(8)}
    assert b"band" not in first.lower()
    assert b"song" not in first

    for clip in clips:
        clip.path.unlink()  # from here on, the cache must do
    shipped.run(clips, argparse.Namespace(output=path))
    assert path.read_bytes() == first

    accuracy.run(clips, argparse.Namespace(seconds=0, kinds=0, thresholds=0))
    line = next(x for x in capsys.readouterr().out.splitlines() if "| accuracy" in x)
    assert line.split("|")[2].strip() == f"{card.scores['accuracy']:.1%}"


def test_a_faulty_corpus_is_named(corpus):
    (corpus / "audio" / "song0.wav").unlink()
    with pytest.raises(AudioError, match=r"song0\.wav"):
        embedding.embed_clips(read_clips(corpus))
    (corpus / "clips.csv").write_text("file,label\na.wav,death metal\n")
    with pytest.raises(LabelError, match="no column 'artist'"):
        read_clips(corpus)
    with pytest.raises(LabelError, match=r"clips\.csv: No such file"):
        read_clips(corpus / "audio")


def artists_apart(labels, copies=3):
    """Each artist has a sound of their own, which says nothing about their label."""
    rng = np.random.default_rng(0)
    sound = rng.normal(size=(len(labels), len(SHIPPED_ENCODER.columns))).astype(
        np.float32
    )
    sound[:, -len(SHIPPED_ENCODER.styles) :] /= 10
    labels, count = np.repeat(labels, copies), len(labels) * copies
    return Dataset(
        features=np.repeat(sound, copies, axis=0),
        views=np.full(count, embedding.WINDOW),
        labels=labels,
        also=np.full(count, frozenset()),
        metal=labels != NOT_METAL,
        artists=(np.arange(count) // copies).astype(str),
        sources=np.full(count, "one"),
        clips=np.arange(count),
    )


def test_cross_validation_gains_nothing_from_knowing_the_artist(monkeypatch):
    monkeypatch.setattr(validation, "SHUFFLES", 1)
    data = artists_apart(["death metal", "power metal", NOT_METAL] * 30)
    policy = validation.default_policy()
    remembered = validation.figures(
        validation.score(shipped_recipe.fit(data), data), policy
    )
    assert remembered["accuracy"] > 0.9
    assert (
        validation.figures(validation.cross_validate(data), policy)["accuracy"] < 0.65
    )


def test_one_source_cannot_dominate_a_subgenre():
    limit = shipped_recipe.MAX_ARTISTS_PER_SOURCE
    data = artists_apart(["black metal"] * 2 * limit + ["death metal"], copies=1)
    assert shipped_recipe.source_shares(data).tolist() == [0.5] * 2 * limit + [1]
    assert (
        shipped_recipe.source_shares(replace(data, sources=data.artists)) == 1
    ).all()


def test_further_subgenres_share_a_row_s_weight():
    also = [{"b", "c", "unknown"}, set()]
    rows, labels, weights = soften(np.array(["a", "b"]), also, np.array([1, 2]), "abc")
    assert list(zip(rows, labels, strict=True)) == [
        (0, "a"),
        (0, "b"),
        (0, "c"),
        (1, "b"),
    ]
    np.testing.assert_allclose(weights, [0.7, 0.15, 0.15, 2])

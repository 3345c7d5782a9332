import csv
import io

import numpy as np
from pytest import approx
from scipy.io import arff

from metalcore_model.audio.file import AudioFile
from metalcore_model.features.papers import mitri
from tests import sounds


def export(beet, *words, **options):
    result = beet("metalgenre", "features", *words, **options)
    return list(csv.DictReader(io.StringIO(result.stdout))), result


def test_the_default_is_the_embedding_as_csv_and_sets_combine(beet):
    item = beet.add(sounds.metal(0, 7), artist="A", title="One", genres=["Melodeath"])
    beet.add(sounds.metal(1, 7), title="Two")
    before = item.filepath.read_bytes()

    (plain,), _ = export(beet, "title:One")
    (joined,), _ = export(beet, "title:One", "--features", "embedding+mitri")

    assert list(plain.values())[:5] == ["1", "A", "", "One", str(item.filepath)]
    assert plain["class"] == "melodic death metal"
    assert (len(plain), len(joined)) == (5 + 276 + 1, 5 + 276 + 58 + 1)
    assert plain.items() <= joined.items()
    with AudioFile(item.filepath) as audio:
        expected = mitri.FEATURES.extract(audio)
    assert [float(joined[name]) for name in mitri.FEATURES.columns] == approx(expected)
    assert item.filepath.read_bytes() == before


def test_arff_has_the_users_labels_as_its_class(beet):
    for label in ("Black Metal", "Jazz", "Metal", ""):
        beet.add(sounds.noise(7), comments=label)
    words = "--features tsatsishvili --format ARFF --no-text --field comments"
    result = beet("metalgenre", "features", *words.split())

    data, header = arff.loadarff(io.StringIO(result.stdout))

    assert header.types() == ["numeric"] * 200 + ["nominal"]
    assert header["class"] == ("nominal", ("black metal", "not metal"))
    assert data["class"].tolist() == [b"black metal", b"not metal", b"?", b"?"]
    assert np.isfinite(data["pulse_clarity"]).all()


def test_text_is_harmless_and_utf8_in_any_locale(beet):
    beet.add(sounds.noise(7), artist="=1+1", album="Ö\x1b[2J", title='a,"b"\nc')
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    (row,), _ = export(beet, "--features", "mitri", env=ascii_only)
    assert row["artist"] == "'=1+1"
    assert row["album"] == r"Ö\x1b[2J"
    assert row["title"] == 'a,"b"\nc'


def test_bad_tracks_are_reported_and_the_rest_exported(beet):
    beet.add(sounds.noise(7), name="gone.flac").filepath.unlink()
    beet.add(sounds.silence(7), name="quiet.flac")
    beet.add(sounds.noise(7), name="good.flac")
    rows, result = export(beet, "--features", "barbedo", check=False)
    assert [row["title"] for row in rows] == ["good"]
    assert "gone.flac" in result.stderr
    assert "quiet.flac" in result.stderr
    assert result.returncode == 1


def test_an_unknown_set_is_refused_before_anything_is_printed(beet):
    _, result = export(beet, "--features", "mitri+mfcc", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "'mfcc'" in result.stderr

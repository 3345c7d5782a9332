import subprocess
import sys

import pytest

from metalcore_model import Basis, Status, classify, classify_band, classify_many
from tests import sounds


def test_classify_needs_no_beets():
    script = (
        "import sys; from metalcore_model import classify\n"
        "print(classify(sys.argv[1]).subgenre, 'beets' in sys.modules)"
    )

    output = subprocess.check_output([sys.executable, "-c", script, sounds.SAMPLES[0]])

    assert output.strip() == b"death metal False"


def test_many_files_give_what_each_gives_alone(tmp_path):
    silent = sounds.write(tmp_path / "silent.flac", sounds.silence())
    paths = [sounds.SAMPLES[1], tmp_path / "missing.mp3", silent]

    verdicts = list(classify_many(paths, jobs=2, cache=tmp_path / "cache.db"))

    assert [v.status for v in verdicts] == [
        Status.TAGGED,
        Status.FAILED,
        Status.NOT_METAL,
    ]
    for verdict, alone in zip(verdicts, map(classify, paths), strict=True):
        assert (verdict.subgenre, verdict.reason) == (alone.subgenre, alone.reason)
        assert verdict.scores == pytest.approx(alone.scores, abs=1e-4)


def test_a_bands_files_agree_and_its_name_is_looked_up(tmp_path):
    paths = [sounds.SAMPLES[0], tmp_path / "missing.mp3", sounds.SAMPLES[1]]
    options = {"jobs": 1, "cache": tmp_path / "cache.db"}

    alone = list(classify_many(paths, **options))
    first, missing, second = classify_band(paths, **options)
    listed = classify_band(paths, name="dream theater", **options)[0]

    assert missing.status is Status.FAILED
    assert first.subgenre == second.subgenre == "death metal"
    assert first.confidence > max(alone[0].confidence, alone[2].confidence)
    assert (listed.subgenre, listed.basis) == ("progressive metal", Basis.BAND_TABLE)
    assert classify_band([]) == []

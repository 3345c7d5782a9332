import subprocess
import sys

import pytest

from metalcore_model import Status, classify, classify_many
from tests import sounds


def test_classify_needs_no_beets():
    script = (
        "import sys; from metalcore_model import classify\n"
        "print(classify(sys.argv[1]).subgenre, 'beets' in sys.modules)"
    )

    output = subprocess.check_output([sys.executable, "-c", script, sounds.SAMPLES[0]])

    assert output == b"death metal False\n"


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

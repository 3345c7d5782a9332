"""A library whose commands start in a fork, with short songs that are analysed."""

import multiprocessing
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from tests import sounds
from tests.beet import Beet
from tests.plugin import preloaded

CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
SONGS = {
    "death.mp3": lambda: sounds.metal(0, 7),
    "death.ogg": lambda: sounds.metal(1, 7),
    "death.flac": lambda: sounds.metal(0, 7),
    "other.ogg": lambda: sounds.metal(3, 7),
    "quiet.flac": lambda: sounds.silence(7),
}


class ForkedBeet(Beet):
    """Runs `beets.ui.main` in a new process, without the second that imports take."""

    def __init__(self, folder):
        super().__init__(folder)
        template = Path(_template().name)
        shutil.copyfile(template / "library.db", self.database)
        (folder / "metalgenre").mkdir()
        shutil.copyfile(template / "cache.db", folder / "metalgenre" / "cache.db")

    def __call__(self, *words, check=True, input="", env=None, prepare=()):
        """`prepare` are functions to call in the new process first."""
        if not CAN_FORK:
            if prepare:
                pytest.skip("needs a fork server")
            return super().__call__(*words, check=check, input=input, env=env)
        streams = [self.folder / name for name in ("stdin", "stdout", "stderr")]
        for path, text in zip(streams, (input, "", ""), strict=True):
            path.write_text(text)
        words, env = list(map(str, words)), {**self.env, **(env or {})}
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([preloaded.__name__])
        process = context.Process(
            target=preloaded.run_beet, args=(words, env, self.folder, streams, prepare)
        )
        process.start()
        process.join(120)
        process.kill()
        out, errors = (path.read_text("utf-8", "replace") for path in streams[1:])
        assert "Traceback" not in errors, errors
        assert process.exitcode == 0 or not check, out + errors
        return subprocess.CompletedProcess(words, process.exitcode, out, errors)


def song(name):
    """The file of one of `SONGS`, to be copied."""
    return Path(_template().name) / name


@cache
def _template():
    kept = tempfile.TemporaryDirectory()
    folder = Path(kept.name)
    beet = Beet(folder / "beets")
    with beet.library():
        shutil.copyfile(beet.database, folder / "library.db")
    for name, sound in SONGS.items():
        beet.add(sounds.write(folder / name, sound(), bit_rate=64_000))
    for sample in sounds.SAMPLES[:2]:
        beet.add(sample)
    beet("metalgenre", "--pretend")
    shutil.copyfile(beet.folder / "metalgenre" / "cache.db", folder / "cache.db")
    return kept

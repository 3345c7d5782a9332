"""A throwaway beets library for the benchmarks of whole commands."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory

import yaml


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.music = folder / "music"
        self.database = folder / "library.db"
        self.cache = folder / "metalgenre" / "cache.db"
        self.music.mkdir(parents=True)
        config = {
            "directory": str(self.music),
            "library": str(self.database),
            "plugins": ["metalgenre"],
            "create_backup_before_migrations": False,
            "import": {"resume": False, "duplicate_action": "keep"},
        }
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        self.beet("version")()

    def beet(self, *words: object, core: int | None = None) -> Callable[[], float]:
        """The command, ready to be timed. `core` confines it and its workers.

        Running it gives the peak memory of its largest process, in megabytes.
        """
        pinned = [] if core is None else ["taskset", "-c", str(core)]
        command = [*pinned, sys.executable, "-m", "beets", *map(str, words)]
        env = {
            **os.environ,
            "BEETSDIR": str(self.folder),
            "PYTHONDONTWRITEBYTECODE": "",  # an installed program has its bytecode
        }

        def run() -> float:
            with subprocess.Popen(
                command, env=env, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE, text=True
            ) as process:
                errors = process.stderr.read() if process.stderr else ""
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise RuntimeError(f"{command} failed: {errors}")
            return usage.ru_maxrss / 1000

        return run

    @contextmanager
    def restored(self) -> Iterator[None]:
        """Put the database back afterwards, so that two commands start alike."""
        saved = shutil.copyfile(self.database, self.folder / "saved.db")
        yield
        saved.replace(self.database)


@contextmanager
def temporary_library() -> Iterator[Library]:
    with TemporaryDirectory() as folder:
        yield Library(Path(folder))

"""A throwaway beets library for the benchmarks of whole commands."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks.timing import cpu_seconds

NO_PLUGIN = ("-P", "metalgenre")
# Run from a small process, because a child's peak starts at its parent's size.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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

    def beet(self, *words: object, core: int | None = None) -> Callable[[], str]:
        """The command, ready to be timed. `core` confines it and its workers."""
        pinned = [] if core is None else ["taskset", "-c", str(core)]
        return partial(self._run, pinned, words)

    def peak_megabytes(self, *words: object) -> float:
        """Of the command's largest process."""
        return int(self._run([sys.executable, "-c", PEAK_MEMORY], words)) / 1000

    def _run(self, launcher: list[str], words: Sequence[object]) -> str:
        command = [*launcher, sys.executable, "-m", "beets", *map(str, words)]
        env = {
            **os.environ,
            "BEETSDIR": str(self.folder),
            "PYTHONDONTWRITEBYTECODE": "",  # an installed program has its bytecode
        }
        done = subprocess.run(
            command, env=env, input="", capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stderr}")
        return done.stdout

    def seconds(self, *words: object) -> float:
        """Time a command, and put the database back, so that the next starts alike."""
        saved = shutil.copyfile(self.database, self.folder / "saved.db")
        seconds = cpu_seconds(self.beet(*words), 1)
        saved.replace(self.database)
        return seconds

    def options(self, **options: object) -> tuple[str, Path]:
        """The words that give the next command these options of the plugin."""
        path = self.folder / "options.yaml"
        path.write_text(yaml.safe_dump({"metalgenre": options}))
        return "-c", path


@contextmanager
def temporary_library() -> Iterator[Library]:
    with TemporaryDirectory() as folder:
        yield Library(Path(folder))

"""What the plugin adds to an import of singletons, and to beets' start-up.

MUSIC names a folder of real songs to time, as in `benchmarks.audio`.
"""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.audio import FLOOR, floor_seconds, write_tracks
from benchmarks.library import NO_PLUGIN, temporary_library
from benchmarks.tagging import copies, fill
from benchmarks.timing import Result, cpu_seconds, wall_seconds

SINGLETONS = 100


def run() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        tracks = write_tracks(Path(folder), ".mp3")
        yield from importing(tracks, SINGLETONS, floor_seconds(tracks))
        yield from start_up(tracks[0])


def importing(tracks: Sequence[Path], count: int, floor: float) -> Iterator[Result]:
    def seconds(*options: str) -> tuple[float, float]:
        """CPU time and elapsed time."""
        with temporary_library() as library:
            source = copies(tracks, library.folder / "incoming", count)
            start = time.perf_counter()
            cpu = cpu_seconds(library.beet(*options, "import", "-As", source), 1)
            return cpu, time.perf_counter() - start

    (cpu, elapsed), (bare_cpu, _) = seconds(), seconds(*NO_PLUGIN)
    added = (cpu - bare_cpu) / count
    yield Result(f"added to importing each of {count} singletons", added, floor, FLOOR)
    yield Result("that import's CPU time", cpu, elapsed, "its elapsed time")


def start_up(track: Path) -> Iterator[Result]:
    with temporary_library() as library:
        fill(library, [track], 1)
        bare = wall_seconds(library.beet(*NO_PLUGIN, "version"), 20)
        loaded = wall_seconds(library.beet("version"), 20)
        yield Result("added to `beet version`", loaded - bare, 0.02, "the budget", 1)
        one = wall_seconds(library.beet("metalgenre", "--force"), 5) - loaded
        yield Result("one new track, past `beet version`", one, 0.7, "the budget", 1)

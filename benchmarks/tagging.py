"""New tracks through the command and the Python API, and the rivals.

MUSIC names a folder of real songs to time, as in `benchmarks.audio`.

To time Essentia too, install it in an environment of its own and name that
environment's interpreter in ESSENTIA_PYTHON.
"""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from mediafile import MediaFile
from threadpoolctl import threadpool_limits

from beetsplug.metalgenre.storage import media_fields
from beetsplug.metalgenre.storage.files.tag_file import read_file, write_file
from beetsplug.metalgenre.storage.tags import FIELDS, Tags
from benchmarks.audio import (
    FLOOR,
    decode_excerpts,
    floor_seconds,
    mean_seconds,
    write_tracks,
)
from benchmarks.library import NO_PLUGIN, Library, temporary_library
from benchmarks.timing import Result, cpu_seconds, wall_seconds
from metalcore_model import classify

TRACKS = {".mp3": 200, ".flac": 50, ".m4a": 50}
LIMITS = {".mp3": 1.1, ".flac": 1.8, ".m4a": 2.0}
ALBUM_TRACKS = 10


def run() -> Iterator[Result]:
    with TemporaryDirectory() as folder, threadpool_limits(1):
        for suffix, count in TRACKS.items():
            tracks = write_tracks(Path(folder), suffix)
            floor = floor_seconds(tracks)
            cpu, elapsed = tagging_seconds(tracks, count, jobs=2)
            name = f"a new {suffix} among {count}, tags written"
            yield Result(name, cpu / count, floor, FLOOR, LIMITS[suffix])
            first, _ = tagging_seconds(tracks, 2, jobs=2)
            yield Result("  past start-up", (cpu - first) / (count - 2), floor, FLOOR)
            if suffix == ".mp3":
                one_job, alone = tagging_seconds(tracks, count, jobs=1)
                yield Result("  on one core", one_job / count, floor, FLOOR)
                yield Result("two cores, elapsed", elapsed, alone, "one core", 1 / 1.85)
                yield best_of_two_cores(tracks)
                yield from rivals(tracks[0], cpu / count)
                api = mean_seconds(classify, tracks)
                yield Result("classify()", api, floor, FLOOR, 1.6)
            if suffix == ".flac":
                yield from writing(tracks[0])


def tagging_seconds(
    tracks: Sequence[Path], count: int, *, jobs: int
) -> tuple[float, float]:
    """The CPU time and elapsed time of a whole run. One job gets only one core."""
    with temporary_library() as library:
        fill(library, tracks, count)
        os.sync()  # or the run's first writes would wait for these files
        command = library.beet("metalgenre", "-j", jobs, core=0 if jobs == 1 else None)
        start = time.perf_counter()
        return cpu_seconds(command, 1), time.perf_counter() - start


def best_of_two_cores(tracks: Sequence[Path]) -> Result:
    """What the machine gains from its second core on work that shares nothing."""

    def elapsed(jobs: int) -> float:
        with ProcessPoolExecutor(jobs) as pool:
            work = list(islice(cycle(tracks), 40))
            return wall_seconds(lambda: list(pool.map(decode_excerpts, work)), 2)

    return Result("  PyAV alone, on two cores", elapsed(2), elapsed(1), "one core")


def writing(track: Path) -> Iterator[Result]:
    def megabytes() -> list[float]:
        counts = Path("/proc/self/io").read_text().split()
        return [int(count) / 1e6 for count in (counts[1], counts[3])]

    for field in set(FIELDS) - set(MediaFile.fields()):
        MediaFile.add_field(field, media_fields.descriptor(field))
    size, before = track.stat().st_size / 1e6, megabytes()
    write_file(read_file(str(track)), Tags(subgenre="doom metal"), [])
    for verb, old, new in zip(("read", "written"), before, megabytes(), strict=True):
        yield Result(
            f"{verb} to tag a FLAC file", new - old, size, "its size", unit="MB"
        )


def rivals(track: Path, ours: float) -> Iterator[Result]:
    if python := os.environ.get("ESSENTIA_PYTHON"):
        script = Path(__file__).with_name("_essentia.py")
        output = subprocess.check_output([python, script, track], text=True)
        front_end, extractor = map(float, output.split())
        yield Result("a new .mp3", ours, front_end, "Essentia's mel input", 1 / 6)
        yield Result("a new .mp3", ours, extractor, "MusicExtractor", 1 / 75)


def fill(library: Library, tracks: Sequence[Path], count: int) -> None:
    copies(tracks, library.music, count)
    library.beet(*NO_PLUGIN, "import", "-A", "-C", library.music)()


def copies(tracks: Sequence[Path], folder: Path, count: int) -> Path:
    """Albums of the tracks in turn, each copy cut shorter so that none is cached."""
    for number in range(count):
        album = folder / f"album{number // ALBUM_TRACKS}"
        album.mkdir(parents=True, exist_ok=True)
        track = tracks[number % len(tracks)]
        path = album / f"{number}{track.suffix}"
        _remux(track, path, skip=number)
        tags = MediaFile(path)
        tags.update({"artist": album.name, "album": album.name, "title": path.stem})
        tags.save()
    return folder


def _remux(track: Path, path: Path, skip: int) -> None:
    with av.open(track) as source, av.open(path, "w") as output:
        stream = output.add_stream_from_template(source.streams.audio[0])
        packets = [packet for packet in source.demux() if packet.size]
        for packet in packets[: len(packets) - 1 - skip]:
            packet.stream = stream
            output.mux(packet)

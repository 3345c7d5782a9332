"""New tracks through the command, the importer and the Python API, and the rivals.

MUSIC names a folder of real songs to time, as in `benchmarks.audio`.

To time Essentia too, install it in an environment of its own and name that
environment's interpreter in ESSENTIA_PYTHON.
"""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from mediafile import MediaFile
from threadpoolctl import threadpool_limits

from beetsplug.metalgenre.storage import media_fields
from beetsplug.metalgenre.storage.files.tag_file import read_file, write_file
from beetsplug.metalgenre.storage.tags import FIELDS, Tags
from benchmarks.audio import FLOOR, floor_seconds, mean_seconds, write_tracks
from benchmarks.library import Library, temporary_library
from benchmarks.timing import Result, cpu_seconds, wall_seconds
from metalcore_model import classify

TRACKS = {".mp3": 200, ".flac": 50, ".m4a": 50}
LIMITS = {".mp3": 1.2, ".flac": 1.6}
ALBUM_TRACKS = 10
NO_PLUGIN = ("-P", "metalgenre")


def run() -> Iterator[Result]:
    with TemporaryDirectory() as folder, threadpool_limits(1):
        for suffix, count in TRACKS.items():
            tracks = write_tracks(Path(folder), suffix)
            floor = floor_seconds(tracks)
            ours = command_seconds(tracks, count)
            name = f"a new {suffix} among {count}, tags written"
            yield Result(name, ours, floor, FLOOR, LIMITS.get(suffix))
            if suffix == ".mp3":
                yield from rivals(tracks[0], ours)
                api = mean_seconds(classify, tracks)
                yield Result("classify()", api, floor, FLOOR, 1.6)
                yield two_cores(tracks, count)
                yield from importing(tracks, count // 2, floor)
                yield from start_up(tracks[0])
            if suffix == ".flac":
                yield from writing(tracks[0])


def command_seconds(tracks: Sequence[Path], count: int) -> float:
    """CPU time per track, with start-up and the workers included."""
    with temporary_library() as library:
        fill(library, tracks, count)
        return cpu_seconds(library.beet("metalgenre"), 1) / count


def two_cores(tracks: Sequence[Path], count: int) -> Result:
    def elapsed(jobs: int, core: int | None) -> float:
        with temporary_library() as library:
            fill(library, tracks, count)
            return wall_seconds(library.beet("metalgenre", "-j", jobs, core=core), 1)

    return Result("two cores", elapsed(2, None), elapsed(1, 0), "one core", 1 / 1.8)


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


def start_up(track: Path) -> Iterator[Result]:
    with temporary_library() as library:
        fill(library, [track], 1)
        bare = wall_seconds(library.beet(*NO_PLUGIN, "version"), 20)
        loaded = wall_seconds(library.beet("version"), 20)
        yield Result("added to `beet version`", loaded - bare, 0.02, "the budget", 1)
        one = wall_seconds(library.beet("metalgenre", "--force"), 5) - loaded
        yield Result("one new track, past `beet version`", one, 0.7, "the budget", 1)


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

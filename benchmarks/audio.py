"""Analysing one track: time, bytes read and memory, by format and by length.

Listening stops early on a song that varies little, so the cost depends on the music.
MUSIC names a folder of real songs to time. Without it, the one song joins four samples
of two bands; it is heard in full, which is the worst case.
"""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

import av
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import Result, cpu_seconds
from metalcore_model.analysis import Analyser, FeatureCache, extract, stamp_of
from metalcore_model.audio import AudioFile, fingerprint
from metalcore_model.features import RATE, SHIPPED_ENCODER
from tests import sounds

TRACK_SECONDS = 270
SONGS = 10
THREE_HOURS = 40  # tracks
CACHED_TRACKS = 100_000
FLOOR = "PyAV decoding six 10 s excerpts"


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder = Path(name)
        tracks = {
            suffix: write_tracks(folder, suffix)
            for suffix in (".mp3", ".flac", ".opus", ".m4a")
        }
        for suffix, paths in tracks.items():
            ours, floor = mean_seconds(analyse, paths), floor_seconds(paths)
            limit = 1.3 if suffix == ".mp3" else None
            yield Result(f"analysing {suffix}", ours, floor, FLOOR, limit)
            if suffix != ".flac":  # its frames are numbered, so it cannot be looped
                yield three_hours(paths[0])
        yield three_hours_of_flac(folder)
        if Path("/proc/self/io").exists():
            yield bytes_read(tracks[".flac"])
            yield worker_memory(tracks[".flac"][0])
        yield from cached_library(folder)


def write_tracks(folder: Path, suffix: str) -> list[Path]:
    """Ten songs from across MUSIC, or else the one song of the samples."""
    if not (music := os.environ.get("MUSIC")):
        return [write_track(folder / f"track{suffix}")]
    files = sorted(
        p for p in Path(music).rglob("*") if p.suffix.lower() in sounds.ALL_FORMATS
    )
    if not files:
        raise SystemExit(f"{music} holds no music")
    firsts = sorted({number * len(files) // SONGS for number in range(SONGS)})
    paths = [folder / f"track{first}{suffix}" for first in firsts]
    sources = [files[first:] + files[:first] for first in firsts]
    with ProcessPoolExecutor() as pool:
        return list(pool.map(write_track, paths, sources))


def write_track(path: Path, sources: Sequence[Path] = sounds.SAMPLES) -> Path:
    """The first 4.5 minutes of `sources` played in turn: stereo, 320 kb/s if lossy."""
    length, music = TRACK_SECONDS * sounds.RATE, np.empty(0, np.float32)
    for source in sources:
        if len(music) < length:
            with AudioFile(source) as audio:
                music = np.append(music, audio.read(0, TRACK_SECONDS, sounds.RATE))
    left = 0.7 * np.resize(music, length)
    right = 0.7 * left + 0.3 * np.roll(left, 500)
    return sounds.write(path, np.stack([left, right]), bit_rate=320_000)


def mean_seconds(work: Callable[[Path], object], tracks: Sequence[Path]) -> float:
    return fmean(cpu_seconds(partial(work, track), 5) for track in tracks)


def floor_seconds(tracks: Sequence[Path]) -> float:
    return mean_seconds(decode_excerpts, tracks)


def decode_excerpts(path: Path) -> None:
    """The least that any tagger which listens to a minute has to do."""
    with av.open(path) as container:
        stream = container.streams.audio[0]
        for excerpt in range(6):
            centre = (excerpt + 0.5) * TRACK_SECONDS / 6
            container.seek(int((centre - 5) * av.time_base))
            arrays, samples = [], 0
            for frame in container.decode(stream):
                arrays.append(frame.to_ndarray())
                samples += frame.samples
                if samples >= 10 * stream.rate:
                    break
            np.concatenate(arrays, axis=1)


def analyse(path: Path) -> None:
    fingerprint(path)
    extract(str(path), [SHIPPED_ENCODER])


def three_hours(track: Path) -> Result:
    long = track.with_stem("long")
    with av.open(track) as source, av.open(long, "w") as output:
        stream = output.add_stream_from_template(source.streams.audio[0])
        packets = [(bytes(p), p.duration or 0) for p in source.demux() if p.size]
        tick, time = source.streams[0].time_base, 0
        assert tick
        for data, duration in packets[1:-1] * THREE_HOURS:
            packet = av.Packet(data)
            packet.stream, packet.time_base = stream, tick
            packet.pts = packet.dts = time
            packet.duration = duration
            time += duration
            output.mux(packet)
    return long_against_short(long, track)


def three_hours_of_flac(folder: Path) -> Result:
    """At 16 kHz, since all three hours have to be encoded."""
    long, short = (
        sounds.write(folder / f"{seconds}.flac", sounds.metal(0, seconds, RATE), RATE)
        for seconds in (THREE_HOURS * TRACK_SECONDS, TRACK_SECONDS)
    )
    return long_against_short(long, short)


def long_against_short(long: Path, track: Path) -> Result:
    ours, short = (cpu_seconds(partial(analyse, path), 5) for path in (long, track))
    long.unlink()
    return Result(f"three hours of {track.suffix}", ours, short, "4.5 minutes", 1.5)


def bytes_read(tracks: Sequence[Path]) -> Result:
    def so_far() -> int:
        return int(Path("/proc/self/io").read_text().split()[1])

    before = so_far()
    for track in tracks:
        analyse(track)
    read = (so_far() - before) / len(tracks) / 1e6
    size = fmean(track.stat().st_size for track in tracks) / 1e6
    return Result("read from a FLAC file", read, size, "its size", 0.3, "MB")


def worker_memory(track: Path) -> Result:
    with Analyser(None, jobs=1) as analyser:
        for _ in range(10):
            list(analyser.analyse([str(track)], [SHIPPED_ENCODER], refresh=True))
        status = analyser.call(Path.read_text, Path("/proc/self/status"))
    peak = int(status.split("VmHWM:")[1].split()[0]) / 1000
    return Result("two workers at their peak", 2 * peak, 400, "the budget", 1, "MB")


def cached_library(folder: Path) -> Iterator[Result]:
    database = folder / "features.db"
    cache = FeatureCache(database)
    vector = np.zeros(len(SHIPPED_ENCODER.columns), np.float32)
    paths = []
    for number in range(CACHED_TRACKS):
        path = (
            folder / f"{number:06} An artist, an album and a title of some length.mp3"
        )
        with path.open("wb") as file:
            file.truncate(1)
        audio = os.urandom(16)
        cache.add_outcome(audio, SHIPPED_ENCODER.key, vector)
        cache.add_path(bytes(path), stamp_of(str(path)), audio)
        paths.append(str(path))
    cache.close()

    def look_up() -> None:
        with Analyser(database, jobs=1) as analyser:
            assert all(
                result.cached for result in analyser.analyse(paths, [SHIPPED_ENCODER])
            )

    stats = cpu_seconds(lambda: list(map(os.stat, paths)))
    yield Result("100,000 cached tracks", cpu_seconds(look_up), stats, "a stat of each")
    with Analyser(database, jobs=1) as analyser:
        for name, work in (
            (
                "their vectors, in bulk",
                partial(analyser.cached_vectors, paths, [SHIPPED_ENCODER]),
            ),
            (
                "which are analysed",
                partial(analyser.analysed, paths, [SHIPPED_ENCODER]),
            ),
            ("pruning their cache", partial(analyser.prune, paths)),
        ):
            yield Result(name, cpu_seconds(work), stats, "a stat of each")
    size = database.stat().st_size / CACHED_TRACKS / 1000
    yield Result("cache for one track", size, 3, "the budget", 1, "kB")

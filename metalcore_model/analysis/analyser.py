"""Paths in, feature vectors out: from the cache if possible, else from workers."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from metalcore_model.analysis.cache import Entry, FeatureCache, Outcome
from metalcore_model.analysis.pool import Pool
from metalcore_model.arrays import Bools, Floats
from metalcore_model.audio import fingerprint, stat_track
from metalcore_model.errors import AudioError, TooLittleSoundError
from metalcore_model.features import FeatureSet, columns_of

T = TypeVar("T")

TRACK_TIMEOUT_SECONDS = 120.0
_CALL_TIMEOUT_FACTOR = 10  # a call may read the whole of a long track
_BATCH = 256


@dataclass(frozen=True)
class Analysis:
    """One track's vector, or why it has none. If `cached`, nothing was decoded."""

    path: str
    features: Floats | None
    error: AudioError | None
    cached: bool

    @classmethod
    def of(cls, path: str, outcomes: list[Outcome], *, cached: bool) -> Analysis:
        """Join the feature sets' vectors, unless one of them found too little sound."""
        vectors = []
        for outcome in outcomes:
            if isinstance(outcome, AudioError):
                return cls(path, None, outcome, cached)
            vectors.append(outcome)
        return cls(path, np.concatenate(vectors), None, cached)


class Analyser(ExitStack):
    """Analyses tracks on up to `jobs` cores, keeping results in the file `cache`.

    Any thread may use it. Workers start when there is audio to decode and live until
    `close`. A track that takes over `timeout` seconds fails.
    """

    def __init__(
        self, cache: Path | None, jobs: int, timeout: float = TRACK_TIMEOUT_SECONDS
    ) -> None:
        super().__init__()
        self._cache = FeatureCache(cache)
        self._pool, self._timeout = Pool(jobs), timeout
        # With more threads than workers, a worker never waits for a fingerprint.
        self._threads = ThreadPoolExecutor(2 * jobs, thread_name_prefix="analysis")
        self._prefetched: dict[tuple[object, ...], Future[Analysis]] = {}
        # Closing runs these from the last: drop unfinished work, and save the rest.
        for step in (self._cache.close, self._threads.shutdown, self._pool.close):
            self.callback(step)
        self.callback(self._threads.shutdown, wait=False, cancel_futures=True)

    def analyse(
        self, paths: Iterable[str], sets: Sequence[FeatureSet], *, refresh: bool = False
    ) -> Iterator[Analysis]:
        """One result for each path, in order, working at most 512 tracks ahead.

        The vector joins those of `sets`. `refresh` decodes even what is cached.
        """
        ahead: deque[Analysis | Future[Analysis]] = deque()
        remaining = iter(paths)
        try:
            while batch := list(islice(remaining, _BATCH)):
                ahead.extend(self._begin(batch, sets, refresh=refresh))
                while len(ahead) > _BATCH:
                    yield _finished(ahead.popleft())
            while ahead:
                yield _finished(ahead.popleft())
        finally:
            for unwanted in ahead:
                if isinstance(unwanted, Future):
                    unwanted.cancel()
            self._cache.commit()

    def cached_vectors(
        self, paths: Sequence[str | bytes], sets: Sequence[FeatureSet]
    ) -> tuple[Floats, Bools]:
        """Each path's latest vector [paths, columns], and whether it has one.

        No audio file is touched, so one that was replaced still has its old vector.
        A row that was not found is zero.
        """
        names = [_absolute(path) for path in paths]
        vectors = np.zeros((len(names), sum(len(s.columns) for s in sets)), np.float32)
        found = np.ones(len(names), bool)
        for each in sets:
            part = vectors[:, columns_of(sets, each.name)]
            for row, (_, outcome) in enumerate(self._cache.by_path(names, each.key)):
                if isinstance(outcome, np.ndarray):
                    part[row] = outcome
                else:
                    found[row] = False
        vectors[~found] = 0
        return vectors, found

    def analysed(
        self, paths: Iterable[str | bytes], sets: Sequence[FeatureSet]
    ) -> Bools:
        """Whether each path has a vector, or proved silent or too short.

        Like `cached_vectors`, it touches no audio file.
        """
        known = self._entries(paths, sets)
        return np.array([all(o is not None for _, o in each) for each in known], bool)

    def moved(self, moves: Iterable[tuple[str | bytes, str | bytes]]) -> None:
        """Tell the cache of (old, new) paths, in order, so `cached_vectors` follows."""
        self._cache.rename([(_absolute(old), _absolute(new)) for old, new in moves])

    def prune(self, library: Iterable[str | bytes]) -> None:
        """Given all of a library's paths, forget tracks that left it 90 days ago.

        The days count from the first call that missed a track.
        """
        self._cache.prune(set(map(_absolute, library)))

    def prefetch(self, paths: Sequence[str], sets: Sequence[FeatureSet]) -> None:
        """Start on tracks that `analyse` will be asked for, without waiting."""
        for path, result in zip(paths, self._begin(paths, sets), strict=True):
            if isinstance(result, Future):
                self._prefetched[job := (path, *sets)] = result
                # From then on the cache has the answer.
                result.add_done_callback(partial(self._prefetched.pop, job))

    @contextmanager
    def retagging(self, path: str) -> Iterator[None]:
        """Wrap a write that changes only tags, so the file need not be read again."""
        audio = self._cache.fingerprint_of(_absolute(path), stamp_of(path))
        yield
        if audio:
            self._cache.add_path(_absolute(path), stamp_of(path), audio)

    def call(self, function: Callable[..., T], *args: object) -> T:
        """Run an importable function in a worker; a crash or hang is an AudioError."""
        timeout = self._timeout * _CALL_TIMEOUT_FACTOR
        return self._pool.call(function, *args, timeout=timeout)

    def _entries(
        self, paths: Iterable[str | bytes], sets: Sequence[FeatureSet]
    ) -> Iterator[tuple[Entry, ...]]:
        names = [_absolute(path) for path in paths]
        return zip(*(self._cache.by_path(names, s.key) for s in sets), strict=True)

    def _begin(
        self, paths: Sequence[str], sets: Sequence[FeatureSet], *, refresh: bool = False
    ) -> Iterator[Analysis | Future[Analysis]]:
        """Answer for untouched files at once, and start work on the others."""
        for path, entries in zip(paths, self._entries(paths, sets), strict=True):
            now = stamp_of(path)
            known = [o for stamp, o in entries if stamp == now and o is not None]
            if len(known) == len(sets) and not refresh:
                yield Analysis.of(path, known, cached=True)
            else:
                begun = self._prefetched.pop((path, *sets), None)
                yield begun or self._threads.submit(self._work, path, sets, refresh)

    def _work(self, path: str, sets: Sequence[FeatureSet], refresh: bool) -> Analysis:
        name, before = _absolute(path), stamp_of(path)
        try:
            audio = fingerprint(path)
            known = {s.key: self._cache.by_fingerprint(audio, s.key) for s in sets}
            outcomes = {k: o for k, o in known.items() if o is not None and not refresh}
            if due := [s for s in sets if s.key not in outcomes]:
                fresh = self._pool.call(
                    extract, os.fsdecode(name), due, timeout=self._timeout
                )
                outcomes.update(zip((s.key for s in due), fresh, strict=True))
        except AudioError as error:
            return Analysis(path, None, error, cached=False)
        # A file that changed meanwhile may hold other audio than was fingerprinted.
        if before and stamp_of(path) == before:
            for each in due:
                self._cache.add_outcome(audio, each.key, outcomes[each.key])
            self._cache.add_path(name, before, audio)
        return Analysis.of(path, [outcomes[s.key] for s in sets], cached=not due)


def extract(path: str, sets: Sequence[FeatureSet]) -> list[Outcome]:
    """Compute one outcome for each set, in this process. Raises `AudioError`."""
    from metalcore_model.audio import AudioFile  # loads FFmpeg

    outcomes: list[Outcome] = []
    for each in sets:
        # The file is opened for each set. A decoder's noise generator would otherwise
        # make one set's values depend on which sets came before it.
        with AudioFile(path) as audio:
            try:
                outcomes.append(vector := np.asarray(each.extract(audio), np.float32))
                if not np.isfinite(vector).all():
                    raise AudioError(f"its {each.name} features are not finite")
            except TooLittleSoundError as error:
                if audio.damaged:
                    raise AudioError("too damaged to decode") from error
                outcomes.append(error)
    return outcomes


def _finished(result: Analysis | Future[Analysis]) -> Analysis:
    return result if isinstance(result, Analysis) else result.result()


def _absolute(path: str | bytes) -> bytes:
    is_absolute = os.path.isabs(path)  # noqa: PTH117 (a Path would double the cost)
    return os.fsencode(path if is_absolute else Path(os.fsdecode(path)).absolute())


def stamp_of(path: str | bytes) -> bytes:
    """A few bytes that change with any write to a file, for the cost of one `stat`.

    They change even if the writer restores the mtime. On Windows, where ctime is the
    time of creation, such a write must change the size. They are empty for a file that
    is missing, or cannot be audio.
    """
    try:
        status = stat_track(path)
    except AudioError:
        return b""
    return b"%x %x %x" % (status.st_size, status.st_mtime_ns, status.st_ctime_ns)

"""Paths in, feature vectors out: from the cache if possible, else from workers."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np

from metalcore_model.analysis.cache import FeatureCache, Outcome
from metalcore_model.analysis.pool import Pool
from metalcore_model.arrays import Bools, Floats
from metalcore_model.audio import fingerprint, stat_track
from metalcore_model.errors import AudioError, TooLittleSoundError
from metalcore_model.features import FeatureSet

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


class Analyser:
    """Analyses tracks on up to `jobs` cores, keeping results in the file `cache`.

    Any thread may use it. Workers start when there is audio to decode and live until
    `close`. A track that takes over `timeout` seconds fails.
    """

    def __init__(
        self, cache: Path | None, jobs: int, timeout: float = TRACK_TIMEOUT_SECONDS
    ) -> None:
        self._cache = FeatureCache(cache)
        self._pool, self._timeout = Pool(jobs), timeout
        # There are more threads than workers, so that a worker never waits for a
        # fingerprint.
        self._threads = ThreadPoolExecutor(2 * jobs, thread_name_prefix="analysis")
        self._prefetched: dict[tuple[str, ...], Future[Analysis]] = {}

    def __enter__(self) -> Analyser:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop unfinished work, and save the rest."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        try:
            self._pool.close()
            self._threads.shutdown()
        finally:
            self._cache.close()

    def analyse(
        self, paths: Iterable[str], sets: Sequence[FeatureSet], *, refresh: bool = False
    ) -> Iterator[Analysis]:
        """One result for each path, in order, working at most 512 tracks ahead.

        The vector joins those of `sets`. `refresh` decodes even what is cached.
        """
        ahead: deque[Analysis | Future[Analysis]] = deque()
        try:
            for batch in _batches(paths):
                if refresh:
                    ahead.extend(self._submit(p, sets, refresh=True) for p in batch)
                else:
                    ahead.extend(self._begin(batch, sets))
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
        edges = np.cumsum([0, *(len(s.columns) for s in sets)])
        vectors = np.zeros((len(paths), edges[-1]), np.float32)
        found = np.zeros(len(paths), bool)
        for first in range(0, len(paths), _BATCH):
            names = [_absolute(path) for path in paths[first : first + _BATCH]]
            known = [self._cache.last_vectors(names, s.key) for s in sets]
            complete = set(names).intersection(*known)
            if hits := [i for i, name in enumerate(names) if name in complete]:
                rows = np.add(hits, first)
                found[rows] = True
                for part, (start, stop) in zip(known, pairwise(edges), strict=True):
                    vectors[rows, start:stop] = [part[names[i]] for i in hits]
        return vectors, found

    def analysed(
        self, paths: Iterable[str | bytes], sets: Sequence[FeatureSet]
    ) -> Bools:
        """Whether each path has a vector, or proved silent or too short.

        Like `cached_vectors`, it touches no audio file.
        """
        flags: list[bool] = []
        for names in _batches(map(_absolute, paths)):
            known = [self._cache.with_outcome(names, s.key) for s in sets]
            flags += map(set(names).intersection(*known).__contains__, names)
        return np.array(flags, bool)

    def moved(self, moves: Iterable[tuple[str | bytes, str | bytes]]) -> None:
        """Tell the cache of (old, new) paths, in order, so `cached_vectors` follows."""
        self._cache.rename([(_absolute(old), _absolute(new)) for old, new in moves])

    def prune(self, library: Iterable[str | bytes]) -> None:
        """Given all of a library's paths, forget tracks that left it 90 days ago.

        The days count from the first call that missed a track.
        """
        self._cache.prune(set(map(_absolute, library)))

    def prefetch(self, paths: Iterable[str], sets: Sequence[FeatureSet]) -> None:
        """Start on tracks that `analyse` will be asked for, without waiting."""
        for batch in _batches(paths):
            for path, known in zip(batch, self._look_up(batch, sets), strict=True):
                job = _job(path, sets)
                if known is None and job not in self._prefetched:
                    self._prefetched[job] = future = self._submit(path, sets)
                    # From then on the cache has the answer.
                    future.add_done_callback(partial(self._prefetched.pop, job))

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

    def _begin(
        self, paths: list[str], sets: Sequence[FeatureSet]
    ) -> Iterator[Analysis | Future[Analysis]]:
        """Answer for untouched files at once, and start work on the others."""
        for path, known in zip(paths, self._look_up(paths, sets), strict=True):
            begun = self._prefetched.pop(_job(path, sets), None)
            yield begun or known or self._submit(path, sets)

    def _look_up(
        self, paths: list[str], sets: Sequence[FeatureSet]
    ) -> Iterator[Analysis | None]:
        """The cached result for each path, or None if its file must be opened."""
        names = [_absolute(path) for path in paths]
        stamps = dict(zip(names, map(stamp_of, paths), strict=True))
        known = [self._cache.by_path(stamps, s.key) for s in sets]
        for path, name in zip(paths, names, strict=True):
            outcomes = [found[name] for found in known if name in found]
            complete = len(outcomes) == len(sets)
            yield Analysis.of(path, outcomes, cached=True) if complete else None

    def _submit(
        self, path: str, sets: Sequence[FeatureSet], *, refresh: bool = False
    ) -> Future[Analysis]:
        return self._threads.submit(self._work, path, sets, refresh)

    def _work(self, path: str, sets: Sequence[FeatureSet], refresh: bool) -> Analysis:
        before = stamp_of(path)
        try:
            audio = fingerprint(path)
            outcomes = {} if refresh else self._stored(audio, sets)
            fresh = self._decode(path, [s for s in sets if s.key not in outcomes])
        except AudioError as error:
            return Analysis(path, None, error, cached=False)
        # A file that changed meanwhile may hold other audio than was fingerprinted.
        if before and stamp_of(path) == before:
            for key, outcome in fresh.items():
                self._cache.add_outcome(audio, key, outcome)
            self._cache.add_path(_absolute(path), before, audio)
        outcomes |= fresh
        return Analysis.of(path, [outcomes[s.key] for s in sets], cached=not fresh)

    def _stored(self, audio: bytes, sets: Sequence[FeatureSet]) -> dict[str, Outcome]:
        found = {s.key: self._cache.by_fingerprint(audio, s.key) for s in sets}
        return {key: outcome for key, outcome in found.items() if outcome is not None}

    def _decode(self, path: str, sets: list[FeatureSet]) -> dict[str, Outcome]:
        if not sets:
            return {}
        absolute = os.fsdecode(_absolute(path))
        outcomes = self._pool.call(extract, absolute, sets, timeout=self._timeout)
        return {s.key: outcome for s, outcome in zip(sets, outcomes, strict=True)}


def extract(path: str, sets: Sequence[FeatureSet]) -> list[Outcome]:
    """One outcome for each set, computed in this process. Raises `AudioError`."""
    return [_extract_one(path, feature_set) for feature_set in sets]


def _extract_one(path: str, feature_set: FeatureSet) -> Outcome:
    from metalcore_model.audio import AudioFile  # loads FFmpeg

    # The file is opened for each set. A decoder's noise generator would otherwise make
    # one set's values depend on which sets came before it.
    with AudioFile(path) as audio:
        try:
            vector = np.asarray(feature_set.extract(audio), np.float32)
        except TooLittleSoundError as error:
            if audio.damaged:
                raise AudioError("too damaged to decode") from error
            return error
    if not np.isfinite(vector).all():
        raise AudioError(f"its {feature_set.name} features are not finite")
    return vector


def _batches(paths: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(paths)
    return iter(lambda: list(islice(remaining, _BATCH)), [])


def _finished(result: Analysis | Future[Analysis]) -> Analysis:
    return result if isinstance(result, Analysis) else result.result()


def _absolute(path: str | bytes) -> bytes:
    is_absolute = os.path.isabs(path)  # noqa: PTH117 (a Path would double the cost)
    return os.fsencode(path if is_absolute else Path(os.fsdecode(path)).absolute())


def _job(path: str, sets: Sequence[FeatureSet]) -> tuple[str, ...]:
    return path, *(s.key for s in sets)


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

"""Paths in, feature vectors out: from the cache if possible, else from workers."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.audio.fingerprint import fingerprint
from metalcore_model.audio.paths import stat_track
from metalcore_model.cache import FeatureCache, Outcome, stamp
from metalcore_model.errors import AudioError
from metalcore_model.features.base import FeatureSet

if TYPE_CHECKING:
    from metalcore_model.pool import Pool

T = TypeVar("T")

TRACK_TIMEOUT_SECONDS = 120.0
_CALL_TIMEOUT_FACTOR = 10  # a call may read the whole of a long track
_BATCH = 256
_MAX_PREFETCHED = 4096


@dataclass(frozen=True)
class Analysis:
    """One track's vector, or why it has none. `cached`: nothing was decoded."""

    path: str
    features: Floats | None
    error: AudioError | None
    cached: bool


class Analyser:
    """Analyses tracks on up to `jobs` cores, keeping results in the file `cache`.

    Any thread may use it. Workers start when there is audio to decode and live until
    `close`. A track that takes over `timeout` seconds fails.
    """

    def __init__(
        self, cache: Path | None, jobs: int, timeout: float = TRACK_TIMEOUT_SECONDS
    ) -> None:
        self._cache = FeatureCache(cache)
        self._jobs, self._timeout = jobs, timeout
        # More threads than workers, so the next fingerprint is ready when one frees.
        self._threads = ThreadPoolExecutor(2 * jobs, thread_name_prefix="analysis")
        self._lock = threading.Lock()
        self._pool: Pool | None = None
        self._closed = False
        self._prefetched: dict[tuple[object, ...], Future[Analysis]] = {}
        self._fingerprints: dict[str, bytes] = {}

    def __enter__(self) -> Analyser:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop unfinished work, and save the rest."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
        try:
            if self._pool:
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

    def prefetch(self, paths: Iterable[str], sets: Sequence[FeatureSet]) -> None:
        """Start on tracks that `analyse` will be asked for, without waiting."""
        for batch in _batches(paths):
            self._begin(batch, sets, prefetch=True)

    def retagged(self, path: str) -> None:
        """Note that only the tags changed in a file that this analyser has seen."""
        if audio := self._fingerprints.get(path):
            with suppress(AudioError):
                self._cache.add_path(_absolute(path), stamp(stat_track(path)), audio)

    def call(self, function: Callable[..., T], *args: object) -> T:
        """Run an importable function in a worker; a crash or hang is an AudioError."""
        timeout = self._timeout * _CALL_TIMEOUT_FACTOR
        return self._workers().call(function, *args, timeout=timeout)

    def _begin(
        self,
        paths: list[str],
        sets: Sequence[FeatureSet],
        *,
        refresh: bool = False,
        prefetch: bool = False,
    ) -> list[Analysis | Future[Analysis]]:
        """Answer for untouched files at once, and start work on the others."""
        self._cache.commit()
        files = [(path, _absolute(path), _stamp_or_empty(path)) for path in paths]
        stamps = {absolute: stamp for _, absolute, stamp in files}
        known = [{} if refresh else self._cache.by_path(stamps, s.key) for s in sets]
        results: list[Analysis | Future[Analysis]] = []
        for path, absolute, file_stamp in files:
            entries = [found[absolute] for found in known if absolute in found]
            if len(entries) == len(sets):
                self._fingerprints[path] = entries[0][0]
                results.append(_join(path, [outcome for _, outcome in entries], True))
                continue
            job = (path, file_stamp, refresh, *(s.key for s in sets))
            with self._lock:
                future = self._prefetched.pop(job, None)
                future = future or self._threads.submit(self._work, path, sets, refresh)
                if prefetch:
                    self._prefetched[job] = future
                    if len(self._prefetched) > _MAX_PREFETCHED:
                        del self._prefetched[next(iter(self._prefetched))]
            results.append(future)
        return results

    def _work(self, path: str, sets: Sequence[FeatureSet], refresh: bool) -> Analysis:
        self._fingerprints.pop(path, None)
        try:
            before = stamp(stat_track(path))
            audio = fingerprint(path)
            outcomes = {} if refresh else self._recall(audio, sets)
            fresh = self._decode(path, [s for s in sets if s.key not in outcomes])
        except AudioError as error:
            return Analysis(path, None, error, cached=False)
        # A file that changed meanwhile may hold other audio than was fingerprinted.
        if _stamp_or_empty(path) == before:
            for key, outcome in fresh.items():
                self._cache.add_outcome(audio, key, outcome)
            self._cache.add_path(_absolute(path), before, audio)
            self._fingerprints[path] = audio
        outcomes |= fresh
        return _join(path, [outcomes[s.key] for s in sets], cached=not fresh)

    def _recall(self, audio: bytes, sets: Sequence[FeatureSet]) -> dict[str, Outcome]:
        found = {s.key: self._cache.by_fingerprint(audio, s.key) for s in sets}
        return {key: outcome for key, outcome in found.items() if outcome is not None}

    def _decode(self, path: str, sets: list[FeatureSet]) -> dict[str, Outcome]:
        if not sets:
            return {}
        from metalcore_model.worker import extract

        absolute = os.fsdecode(_absolute(path))
        outcomes = self._workers().call(extract, absolute, sets, timeout=self._timeout)
        return {s.key: outcome for s, outcome in zip(sets, outcomes, strict=True)}

    def _workers(self) -> Pool:
        from metalcore_model.pool import Pool

        with self._lock:
            if self._closed:
                raise RuntimeError("the analyser is closed")
            self._pool = self._pool or Pool(self._jobs)
            return self._pool


def _batches(paths: Iterable[str]) -> Iterator[list[str]]:
    remaining = iter(paths)
    return iter(lambda: list(islice(remaining, _BATCH)), [])


def _finished(result: Analysis | Future[Analysis]) -> Analysis:
    return result if isinstance(result, Analysis) else result.result()


def _absolute(path: str) -> bytes:
    is_absolute = os.path.isabs(path)  # noqa: PTH117 (a Path would double the cost)
    return os.fsencode(path if is_absolute else Path(path).absolute())


def _stamp_or_empty(path: str) -> bytes:
    try:
        return stamp(stat_track(path))
    except AudioError:
        return b""


def _join(path: str, outcomes: list[Outcome], cached: bool) -> Analysis:
    for outcome in outcomes:
        if isinstance(outcome, AudioError):
            return Analysis(path, None, outcome, cached)
    return Analysis(path, np.concatenate(outcomes), None, cached)

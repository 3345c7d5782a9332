"""Worker processes in which a crash or a hang costs one call and nothing more.

A worker imports this module first. It must not import numpy, which reads its thread
count only once.
"""

from __future__ import annotations

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from concurrent.futures import TimeoutError as CallTimeoutError
from contextlib import contextmanager, suppress
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, TypeVar

from pebble import CONSTS, ProcessExpired, ProcessPool

from metalcore_model.errors import AudioError, MetalgenreError
from metalcore_model.processes import ctrl_c_blocked

T = TypeVar("T")

# Closing waits for pebble's next poll, and a tenth of a second shows in a short run.
CONSTS.sleep_unit = 0.025
_HEALTH_CHECK_SECONDS = 1.0
_THREAD_COUNTS = (
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class Pool:
    """Up to `jobs` workers, each started when a call finds all the others busy.

    Each is a pebble pool of one. A larger pool would start every worker at once,
    and would fail everybody's calls if an idle worker were killed.
    """

    def __init__(self, jobs: int) -> None:
        self._vacancies = threading.Semaphore(jobs)
        self._lock = threading.Lock()
        self._idle: list[ProcessPool] = []
        self._busy: dict[ProcessPool, Future[Any]] = {}
        self._closed = False

    def call(self, function: Callable[..., T], *args: object, timeout: float) -> T:
        """Wait for `function(*args)`, from any thread. Faults become `AudioError`."""
        with self._vacancies, _as_audio_errors(timeout):
            # A worker that died before it took the call says nothing about the track.
            with suppress(BrokenExecutor):
                return self._run(function, args, timeout)
            return self._run(function, args, timeout)

    def close(self) -> None:
        """Stop at once; calls in progress raise `CancelledError`."""
        with self._lock:
            self._closed = True
            processes = [*self._idle, *self._busy]
            for future in self._busy.values():
                future.cancel()
            self._idle.clear()
            self._busy.clear()
        for process in processes:
            process.stop()
        for process in processes:
            process.join()

    def _run(
        self, function: Callable[..., T], args: tuple[object, ...], timeout: float
    ) -> T:
        with self._lock:
            if self._closed:
                raise CancelledError
            process = self._take_process()
            future = self._busy[process] = process.schedule(function, args, {}, timeout)
        try:
            return _result(future, process)
        finally:
            future.cancel()  # in case the wait was interrupted
            with self._lock:
                if self._busy.pop(process, None):
                    self._idle.append(process)

    def _take_process(self) -> ProcessPool:
        while self._idle:
            process = self._idle.pop()
            if process.active:
                return process
            process.join()
        return ProcessPool(1, initializer=_prepare, context=_LeanContext())


def _prepare() -> None:
    """Keep to one core, and never outlive the main process."""
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _result(future: Future[T], process: ProcessPool) -> T:
    """A pebble pool that breaks can leave a call unanswered for ever."""
    answered = threading.Event()
    future.add_done_callback(lambda _: answered.set())
    while not answered.wait(_HEALTH_CHECK_SECONDS):
        if not process.active and not future.done():
            raise BrokenExecutor
    return future.result()


@contextmanager
def _as_audio_errors(timeout: float) -> Iterator[None]:
    try:
        yield
    except (MetalgenreError, CancelledError):
        raise
    except CallTimeoutError as error:
        raise AudioError(f"gave up after {timeout:g} seconds") from error
    except (ProcessExpired, BrokenExecutor) as error:
        raise AudioError("the decoder crashed") from error
    except Exception as error:
        raise AudioError(f"analysis failed: {error!r}") from error


class _LeanProcess(SpawnProcess):
    """A fresh interpreter, whatever the program's own start method.

    A fork would inherit the parent's memory, and the locks of its other threads.
    """

    _starting = threading.Lock()

    def start(self) -> None:
        # A spawned child imports the parent's main module, which for `beet` is all
        # of beets, and for an unguarded script means running it again.
        with self._starting:
            main = sys.modules["__main__"]
            sys.modules["__main__"] = ModuleType("__main__")
            try:
                # pebble ignores SIGINT too, but only once the child has imported it.
                with ctrl_c_blocked():
                    super().start()
            finally:
                sys.modules["__main__"] = main

    def terminate(self) -> None:
        """pebble handles SIGTERM in Python, which a stuck decoder never returns to."""
        self.kill()


class _LeanContext(SpawnContext):
    Process = _LeanProcess

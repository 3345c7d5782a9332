"""Worker processes in which a crash or a hang costs one call and nothing more.

They are plain subprocesses. Those of `multiprocessing` either inherit the program's
memory and locks, or run its main module again, which an unguarded script cannot bear.
"""

from __future__ import annotations

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import LifoQueue
from subprocess import PIPE, Popen
from typing import Any, TypeVar

from metalcore_model.errors import AudioError
from metalcore_model.processes import ctrl_c_blocked

T = TypeVar("T")

# The arguments are our module path, to which beets' `pluginpath` may have added.
_PROGRAM = """
import sys
sys.path[:] = sys.argv[1:]
from metalcore_model.analysis.worker import serve
serve()
"""
_ONE_THREAD = {
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


class Pool:
    """Up to `jobs` workers, each started when a call finds all the others busy."""

    def __init__(self, jobs: int) -> None:
        self._running: set[Popen[bytes]] = set()
        self._closed = False
        self._lock = threading.Lock()
        # None stands for a worker that has yet to be started.
        self._idle: LifoQueue[Popen[bytes] | None] = LifoQueue()
        for _ in range(jobs):
            self._idle.put(None)

    def call(self, function: Callable[..., T], *args: object, timeout: float) -> T:
        """Wait for `function(*args)`, from any thread. Faults become `AudioError`."""
        call = pickle.dumps((pickle.dumps((function, args)), timeout))
        # A crash gets a second try, as the worker may have been killed while idle.
        for _ in range(2):
            answer, seconds = self._ask(call)
            if answer:
                result, error = answer
                if error:
                    raise error
                return result
            if self._closed:
                raise CancelledError
            if seconds > 0.9 * timeout:  # its clock and ours may differ a little
                raise AudioError(f"gave up after {timeout:g} seconds")
        raise AudioError("the decoder crashed")

    def close(self) -> None:
        """Stop at once. Calls in progress, and later ones, raise `CancelledError`."""
        with self._lock:
            self._closed = True
        for worker in self._running.copy():
            self._stop(worker)

    def _ask(self, call: bytes) -> tuple[Any, float]:
        """Return a worker's answer, or None if it has died, and the time taken."""
        worker, answer = self._idle.get(), None
        try:
            worker, start = worker or self._start(), time.monotonic()
            assert worker.stdin and worker.stdout
            # ValueError comes from a pipe that `close` has closed.
            with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
                worker.stdin.write(call)
                worker.stdin.flush()
                answer = pickle.load(worker.stdout)
            return answer, time.monotonic() - start
        finally:
            if worker and not answer:
                self._stop(worker)
            self._idle.put(worker if answer else None)

    def _start(self) -> Popen[bytes]:
        command = [sys.executable, "-c", _PROGRAM, *map(str, sys.path)]
        env = os.environ | _ONE_THREAD
        with self._lock, ctrl_c_blocked(tracked=False):
            if self._closed:
                raise CancelledError
            try:
                worker = Popen(command, stdin=PIPE, stdout=PIPE, env=env)
            except OSError as error:
                raise AudioError(f"cannot start a worker: {error.strerror}") from error
            self._running.add(worker)
        return worker

    def _stop(self, worker: Popen[bytes]) -> None:
        # Leaving the block closes the pipes, which fails if a call is unsent.
        with self._lock, suppress(OSError), worker:
            self._running.discard(worker)
            worker.kill()

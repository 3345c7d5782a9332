"""Worker processes in which a crash or a hang costs one call and nothing more.

They are plain subprocesses. Those of `multiprocessing` either inherit the program's
memory and locks, or run its main module again, which an unguarded script cannot bear.
"""

from __future__ import annotations

import os
import pickle
import sys
import threading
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
        self._workers = [_Worker() for _ in range(jobs)]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def call(self, function: Callable[..., T], *args: object, timeout: float) -> T:
        """Wait for `function(*args)`, from any thread. Faults become `AudioError`."""
        call = pickle.dumps((function, args))
        worker = self._idle.get()
        try:
            # A crash gets a second try, as the worker may have been killed while idle.
            answer = worker.ask(call, timeout) or worker.ask(call, timeout)
        except OSError as error:
            raise AudioError(f"cannot start a worker: {error.strerror}") from error
        finally:
            self._idle.put(worker)
        if answer is None:
            raise AudioError("the decoder crashed")
        result, fault = answer
        if fault:
            raise fault
        return result

    def close(self) -> None:
        """Stop at once. Calls in progress, and later ones, raise `CancelledError`."""
        for worker in self._workers:
            worker.closed = True
            worker.stop()


class _Worker:
    """A process that is started when it is needed, and again after it has died."""

    def __init__(self) -> None:
        self.closed = False
        self._process: Popen[bytes] | None = None
        self._lock = threading.Lock()

    def ask(self, call: bytes, timeout: float) -> Any:
        """Send a call and return its answer, or None if the process has died."""
        process, overdue, answer = self._started(), threading.Event(), None
        assert process.stdin and process.stdout

        def give_up() -> None:
            overdue.set()
            process.kill()

        timer = threading.Timer(timeout, give_up)
        try:
            timer.start()
            # ValueError comes from a pipe that `stop` has closed meanwhile.
            with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
                pickle.dump(call, process.stdin)
                process.stdin.flush()
                answer = pickle.load(process.stdout)
        finally:
            timer.cancel()
            if answer is None:
                self.stop()
        if answer is None and overdue.is_set():
            raise AudioError(f"gave up after {timeout:g} seconds")
        return answer

    def stop(self) -> None:
        with self._lock:
            if self._process:
                # Leaving the block closes the pipes, which fails if a call is unsent.
                with suppress(OSError), self._process as process:
                    process.kill()
                self._process = None

    def _started(self) -> Popen[bytes]:
        with self._lock:
            if self.closed:
                raise CancelledError
            if not self._process:
                command = [sys.executable, "-c", _PROGRAM, *map(str, sys.path)]
                with ctrl_c_blocked(tracked=False):
                    self._process = Popen(
                        command, stdin=PIPE, stdout=PIPE, env=os.environ | _ONE_THREAD
                    )
            return self._process

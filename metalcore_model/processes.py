"""What is needed to start worker processes."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def usable_cores() -> int:
    """The cores that this process may use, which can be fewer than the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def ctrl_c_blocked(*, tracked: bool = True) -> Iterator[None]:
    """Make the processes started here ignore Ctrl-C. The caller gets it afterwards.

    Those of `multiprocessing` and joblib are `tracked` by Python's resource tracker.
    """
    if sys.platform == "win32":
        yield
        return
    if tracked:  # starting the tracker unblocks the signal, so it is started first
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

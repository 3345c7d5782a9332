"""What a benchmark reports, and how it takes the time."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """Our cost beside a reference's, in one unit. `limit` is the highest good ratio."""

    name: str
    ours: float
    reference: float
    reference_name: str
    limit: float | None = None
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.ours / self.reference


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several runs, finished child processes included."""
    return _least(work, repeats, _cpu_clock)


def wall_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least elapsed time of several runs."""
    return _least(work, repeats, time.perf_counter)


def _cpu_clock() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _least(
    work: Callable[[], object], repeats: int, clock: Callable[[], float]
) -> float:
    durations = []
    for _ in range(repeats):
        start = clock()
        work()
        durations.append(clock() - start)
    return min(durations)

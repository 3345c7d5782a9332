"""Fit many recipes on many folds in parallel, so that no failure spoils the rest."""

from __future__ import annotations

import time
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from metalcore_model.cross_validation import Tick, no_tick
from metalcore_model.errors import MetalgenreError
from metalcore_model.fitting import FoldPrediction, predict_fold

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from metalcore_model.evaluation.splits import Fold
    from metalcore_model.examples import Examples
    from metalcore_model.recipe import Recipe
    from metalcore_model.taxonomy import Taxonomy

_Task = tuple[str, int]  # a method's name, and a fold's position


@dataclass(frozen=True)
class Trial:
    """One method on one fold: a prediction, or the reason why there is none."""

    prediction: FoldPrediction | None
    seconds: float = 0.0  # of CPU
    error: str = ""


def run_trials(
    methods: Mapping[str, tuple[Recipe, Examples]],
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    jobs: int = 1,
    tick: Tick = no_tick,
) -> dict[str, list[Trial]]:
    """Each method's trials, in the order of the folds. `tick` follows each trial."""
    done: dict[_Task, Trial] = {}

    def run(tasks: list[_Task], workers: int) -> None:
        calls = (
            delayed(_try_fold)((name, fold), *methods[name], folds[fold], taxonomy)
            for name, fold in tasks
        )
        with parallel_config("loky", inner_max_num_threads=1):
            pool = Parallel(workers, return_as="generator_unordered", batch_size=1)
            for task, trial in pool(calls):
                done[task] = trial
                tick()

    tasks = [(name, fold) for name in methods for fold in range(len(folds))]
    try:
        run(tasks, max(1, min(jobs, len(tasks))))
    except BrokenExecutor:
        # A killed worker takes the pool with it. Alone, a task can only blame itself.
        for task in [task for task in tasks if task not in done]:
            try:
                run([task], workers=2)  # with 1, joblib would use this very process
            except BrokenExecutor:
                done[task] = Trial(None, error="its process died, perhaps for memory")
                tick()
    return {name: [done[name, fold] for fold in range(len(folds))] for name in methods}


def _try_fold(
    task: _Task, recipe: Recipe, examples: Examples, fold: Fold, taxonomy: Taxonomy
) -> tuple[_Task, Trial]:
    try:
        with threadpool_limits(1):
            start = time.process_time()
            prediction = predict_fold(examples, recipe, fold, taxonomy)
            return task, Trial(prediction, time.process_time() - start)
    except MetalgenreError as error:
        return task, Trial(None, error=str(error))
    except Exception as error:
        return task, Trial(None, error=f"{type(error).__name__}: {error}")

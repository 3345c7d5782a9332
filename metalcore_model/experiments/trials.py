"""Fit many recipes on many folds in parallel, so that no failure spoils the rest."""

from __future__ import annotations

import time
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from metalcore_model.errors import MetalgenreError
from metalcore_model.learn import FoldPrediction, Tick, no_tick, predict_fold
from metalcore_model.processes import deaf_to_ctrl_c

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from metalcore_model.evaluation import Examples, Fold
    from metalcore_model.learn import Recipe
    from metalcore_model.vocabulary import Taxonomy

_Task = tuple[str, int]  # a method's name, and a fold's position


@dataclass(frozen=True)
class Trial:
    """One method on one fold: a prediction, or the reason why there is none."""

    prediction: FoldPrediction | None
    seconds: float = 0.0  # of CPU
    error: str = ""


_DIED = Trial(None, error="its process died, perhaps for lack of memory")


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
        with (
            parallel_config("loky", inner_max_num_threads=1),
            Parallel(workers, return_as="generator_unordered", batch_size=1) as pool,
        ):
            with deaf_to_ctrl_c():
                results = pool(calls)
            for task, trial in results:
                done[task] = trial
                tick()

    def unfinished(name: str) -> list[_Task]:
        return [(name, fold) for fold in range(len(folds)) if (name, fold) not in done]

    tasks = [task for name in methods for task in unfinished(name)]
    try:
        run(tasks, max(1, min(jobs, len(tasks))))
    except BrokenExecutor:
        # A killed worker takes the pool with it. Alone, a method can only blame itself.
        for name in methods:
            try:
                for task in unfinished(name):
                    run([task], workers=2)  # with 1, joblib would use this very process
            except BrokenExecutor:
                done |= dict.fromkeys(unfinished(name), _DIED)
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

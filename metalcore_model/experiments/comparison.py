"""Rank methods and saved models on the same tracks and the same folds."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from metalcore_model.errors import LabelError, MetalgenreError
from metalcore_model.evaluation import Evaluation, Examples, Fold, McNemar
from metalcore_model.experiments.held_out import (
    HeldOut,
    as_it_is,
    evaluate_alike,
    must_refit,
    out_of_fold,
    teachable,
)
from metalcore_model.experiments.methods import describe
from metalcore_model.learn import (
    Prediction,
    Recipe,
    Tick,
    calibrated_scores,
    no_tick,
    predict_fold,
)
from metalcore_model.model import Model
from metalcore_model.processes import ctrl_c_blocked
from metalcore_model.vocabulary import Taxonomy

_Fit = tuple[list[Prediction], float]  # those of one fold, with its seconds of CPU
_Costs = tuple[float, tuple[str, ...], float]  # as `MethodResult` has them
_HALF = "trained on half the artists, tested on the rest"


@dataclass(frozen=True)
class MethodResult:
    name: str
    description: str
    evaluation: Evaluation = field(repr=False)
    features_used: float  # the mean over folds
    features: tuple[str, ...]  # those that a selector chose, the most often first
    seconds: float  # of CPU, fitting and predicting, over all folds
    against_best: McNemar | None  # None for the best itself


@dataclass(frozen=True)
class Comparison:
    """Several methods on the same tracks and folds."""

    split: str  # in words: "5 folds by artist"
    methods: tuple[MethodResult, ...]  # the best first; never empty
    failures: dict[str, str]  # why each method that could not run failed
    notes: list[str]  # sentences that qualify the figures

    @property
    def best(self) -> Evaluation:
        """The winner's figures, whose counts and baselines hold for every method."""
        return self.methods[0].evaluation


def compare(
    methods: Mapping[str, Recipe | Model],
    examples: Examples,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    *,
    library: str | None = None,
    jobs: int = 1,
    tick: Tick = no_tick,
) -> Comparison:
    """Score each named recipe or model on the folds' test rows.

    A recipe is fitted on each fold, and `tick` is called after each fit. A model is
    replaced by its recipe if it `must_refit`; if not, its artists are left out.
    """
    tested = np.isin(range(len(examples)), np.concatenate([test for _, test in folds]))
    scored = tested & examples.labelled
    recipes = {
        name: method if isinstance(method, Recipe) else Recipe.of(method)
        for name, method in methods.items()
        if isinstance(method, Recipe) or must_refit(method, examples, scored, library)
    }
    fits = _fit_folds(recipes, examples, folds, taxonomy, jobs, tick)
    failures = {name: fit for name, fit in fits.items() if isinstance(fit, str)}

    held, costs = {}, {}
    for name, method in methods.items():
        if isinstance(fit := fits.get(name), list):
            held[name] = _joined(fit, recipes[name], examples, folds, taxonomy)
            costs[name] = _costs(fit, recipes[name], examples)
        elif isinstance(method, Model) and not fit:
            start, own = time.process_time(), as_it_is(method, examples, taxonomy)
            costs[name] = len(method.subgenres.columns), (), time.process_time() - start
            if (scored & own.fair).any():
                held[name] = own
            else:
                failures[name] = "it was trained on every artist to be scored"

    failed = [f"{name} could not run: {why}." for name, why in failures.items()]
    if not held:
        raise LabelError(failed[0])

    results, notes = evaluate_alike(held, examples, scored, taxonomy)
    ranking = _ranked(results, methods, costs)
    split = f"{len(folds)} folds by artist" if len(folds) > 1 else _HALF
    return Comparison(split, tuple(ranking), failures, failed + notes)


def _joined(
    fits: Sequence[_Fit],
    recipe: Recipe,
    examples: Examples,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
) -> HeldOut:
    predictions = [each for of_fold, _ in fits for each in of_fold]
    taught = teachable(examples, recipe, taxonomy)
    scores, _ = calibrated_scores(predictions, taught, recipe, folds, taxonomy)
    return out_of_fold(scores, recipe, examples, folds, taxonomy)


def _costs(fits: Sequence[_Fit], recipe: Recipe, examples: Examples) -> _Costs:
    columns = examples.columns
    used = Counter(columns[c] for (first, *_), _ in fits for c in first.columns)
    chosen = tuple(name for name, _ in used.most_common() if recipe.select)
    return used.total() / len(fits), chosen, sum(seconds for _, seconds in fits)


def _ranked(
    results: Sequence[Evaluation],
    methods: Mapping[str, Recipe | Model],
    costs: Mapping[str, _Costs],
) -> list[MethodResult]:
    def merit(result: Evaluation) -> tuple[float, float]:
        # Rounded, so that equals stay in the order that they were asked for.
        albums = result.albums
        return round(albums.wrong - albums.right, 9), round(-result.accuracy, 9)

    best, *_ = results = sorted(results, key=merit)
    return [
        MethodResult(
            each.model,
            describe(methods[each.model]),
            each,
            *costs[each.model],
            None if each is best else each.albums.against(best.albums),
        )
        for each in results
    ]


def _fit_folds(
    recipes: Mapping[str, Recipe],
    examples: Examples,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    jobs: int,
    tick: Tick,
) -> dict[str, list[_Fit] | str]:
    """Fit in parallel. Returns each recipe's fits, or else why it has none."""
    taught = {name: teachable(examples, recipes[name], taxonomy) for name in recipes}
    # With one worker, joblib would use this very process, which a crash would end.
    workers = min(jobs, max(2, len(recipes) * len(folds)))

    def run(names: list[str]) -> dict[str, list[_Fit] | str]:
        calls = (
            delayed(_try_fold)(taught[name], recipes[name], fold, taxonomy)
            for name in names
            for fold in folds
        )
        fits: dict[str, list[Any]] = {name: [] for name in names}
        try:
            with ctrl_c_blocked():
                pending = Parallel(workers, return_as="generator", batch_size=1)(calls)
            for name, fit in zip(np.repeat(names, len(folds)), pending, strict=True):
                fits[name].append(fit)
                tick()
        except BrokenExecutor:
            # A killed worker takes the pool with it, so try each method on its own.
            if len(names) > 1:
                return {name: run([name])[name] for name in names}
            return {names[0]: "its process died, perhaps for lack of memory"}
        return fits | {n: f for n in names for f in fits[n] if isinstance(f, str)}

    with parallel_config("loky", inner_max_num_threads=1):
        return run(list(recipes))


def _try_fold(
    examples: Examples, recipe: Recipe, fold: Fold, taxonomy: Taxonomy
) -> _Fit | str:
    try:
        with threadpool_limits(1):
            start = time.process_time()
            predictions = predict_fold(examples, recipe, fold, taxonomy)
            return predictions, time.process_time() - start
    except MetalgenreError as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {error}"

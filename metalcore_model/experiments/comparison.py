"""Rank methods and saved models on the same tracks and the same folds."""

from __future__ import annotations

import time
from collections import Counter
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from metalcore_model.errors import LabelError, MetalgenreError
from metalcore_model.evaluation import accuracy_interval, ancestors_to_count, evaluate
from metalcore_model.experiments import caveats
from metalcore_model.experiments.held_out import as_it_is, refit_reason
from metalcore_model.experiments.methods import BASELINE, describe
from metalcore_model.learn import (
    Recipe,
    Tick,
    fold_thin_classes,
    join_folds,
    no_tick,
    predict_fold,
    starting_point,
)
from metalcore_model.model import Model, Scores
from metalcore_model.processes import ctrl_c_blocked

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from metalcore_model.arrays import Bools
    from metalcore_model.evaluation import Evaluation, Examples, Fold, Interval, McNemar
    from metalcore_model.learn import FoldPrediction
    from metalcore_model.vocabulary import Taxonomy

_Task = tuple[str, int]  # a method's name, and a fold's position


@dataclass(frozen=True)
class MeanRecall:
    """How well the methods recognise one subgenre, on average."""

    name: str
    recall: float
    interval: Interval


@dataclass(frozen=True)
class MethodResult:
    name: str
    description: str
    evaluation: Evaluation
    features_used: float  # the mean over folds
    features: tuple[str, ...]  # those that a selector chose, the most often first
    seconds: float  # of CPU, fitting and predicting, over all folds
    against_best: McNemar | None  # None for the best itself


@dataclass(frozen=True)
class Failure:
    name: str
    reason: str


@dataclass(frozen=True)
class Comparison:
    """Several methods on the same tracks and folds."""

    split: str  # in words: "5 folds by artist"
    methods: tuple[MethodResult, ...]  # the most accurate first; never empty
    mean_recalls: tuple[MeanRecall, ...]  # the easiest subgenre first
    failures: tuple[Failure, ...] = ()
    notes: tuple[str, ...] = ()  # sentences that qualify the figures

    @property
    def best(self) -> Evaluation:
        """The winner's figures, whose counts and baselines hold for every method."""
        return self.methods[0].evaluation


@dataclass(frozen=True)
class _FoldRun:
    """One method on one fold: a prediction, or the reason why there is none."""

    prediction: FoldPrediction | None
    seconds: float = 0.0  # of CPU
    error: str = ""


_DIED = _FoldRun(None, error="its process died, perhaps for lack of memory")


@dataclass(frozen=True, eq=False)
class _Entry:
    description: str
    scores: Scores
    features_used: float
    features: tuple[str, ...]
    seconds: float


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
    replaced by its recipe if it has a `refit_reason`; if not, its artists are left out.
    """
    scored = np.zeros(len(examples), bool)
    scored[np.concatenate([test for _, test in folds])] = True
    scored &= examples.labelled
    entries: dict[str, _Entry] = {}
    failures: list[Failure] = []
    notes: list[str] = []

    methods = dict(methods)
    for name, method in methods.items():
        if isinstance(method, Model) and refit_reason(
            method, examples, scored, library
        ):
            methods[name] = Recipe.of(method)
            notes.append(caveats.refitted(name, len(folds)))

    recipes = {
        name: (method, _teachable(examples, method, taxonomy))
        for name, method in methods.items()
        if isinstance(method, Recipe)
    }
    for name, runs in _run_folds(recipes, folds, taxonomy, jobs, tick).items():
        if errors := [run.error for run in runs if run.prediction is None]:
            failures.append(Failure(name, errors[0]))
        else:
            entries[name] = _fitted(recipes[name][0], runs, folds, len(examples))

    for name, method in methods.items():
        if isinstance(method, Model):
            entry, fair = _saved(method, examples)
            if (scored & fair).any():
                notes += caveats.left_out(name, examples, scored & ~fair)
                entries[name], scored = entry, scored & fair
            else:
                reason = caveats.nothing_left("it", examples, scored)
                failures.append(Failure(name, reason))

    if not entries:
        raise LabelError(f"{failures[0].name} could not run: {failures[0].reason}")
    ranking = _rank(entries, examples.labelled_only_on(scored), taxonomy)
    notes += caveats.too_little(ranking[0].evaluation)
    for result in ranking:
        # All recipes learn the same labels, so one note on them is enough.
        if result is ranking[0] or result.name not in recipes:
            notes += caveats.unknown_labels(result.evaluation)
    # The baseline ignores the sound, so it cannot say which subgenres are hard.
    baselines = {name for name, (r, _) in recipes.items() if r.classifier == BASELINE}
    by_sound = [each.evaluation for each in ranking if each.name not in baselines]
    recalls = _mean_recalls(by_sound) if by_sound else ()
    return Comparison(_split(folds), ranking, recalls, tuple(failures), tuple(notes))


def _teachable(examples: Examples, recipe: Recipe, taxonomy: Taxonomy) -> Examples:
    """The examples as `train` would give them to this recipe."""
    known = starting_point(examples, recipe).labels
    return fold_thin_classes(examples, known, taxonomy)[0]


def _fitted(
    recipe: Recipe, runs: list[_FoldRun], folds: Sequence[Fold], rows: int
) -> _Entry:
    predictions = [run.prediction for run in runs if run.prediction]
    chosen = Counter(name for each in predictions for name in each.features)
    no_gate = np.ones(rows)
    return _Entry(
        describe(recipe),
        Scores(*join_folds(predictions, folds, rows), no_gate, no_gate),
        features_used=fmean(len(each.features) for each in predictions),
        features=tuple(name for name, _ in chosen.most_common() if recipe.select),
        seconds=sum(run.seconds for run in runs),
    )


def _saved(model: Model, examples: Examples) -> tuple[_Entry, Bools]:
    start = time.process_time()
    held = as_it_is(model, examples)
    seconds = time.process_time() - start
    width = len(model.subgenres.columns)
    entry = _Entry("A saved model, as it is.", held.scores, width, (), seconds)
    return entry, held.fair


def _rank(
    entries: Mapping[str, _Entry], judged: Examples, taxonomy: Taxonomy
) -> tuple[MethodResult, ...]:
    vocabularies = [entry.scores.labels for entry in entries.values()]
    counted_as = ancestors_to_count(judged, vocabularies, taxonomy)
    evaluations = [
        evaluate(name, entry.scores, judged, taxonomy, counted_as=counted_as)
        for name, entry in entries.items()
    ]
    # Rounded, so that equals stay in the order that they were asked for.
    evaluations.sort(key=lambda each: -round(each.accuracy, 9))
    best = evaluations[0]
    return tuple(
        MethodResult(
            name=each.model,
            description=entries[each.model].description,
            evaluation=each,
            features_used=entries[each.model].features_used,
            features=entries[each.model].features,
            seconds=entries[each.model].seconds,
            against_best=None if each is best else each.against(best),
        )
        for each in evaluations
    )


def _mean_recalls(evaluations: Sequence[Evaluation]) -> tuple[MeanRecall, ...]:
    outcomes = evaluations[0].outcomes
    right = np.mean([each.outcomes.right for each in evaluations], axis=0)
    recalls = []
    for index in np.unique(outcomes.truth):
        own = outcomes.truth == index
        recall = float(np.average(right[own], weights=outcomes.weights[own]))
        interval = accuracy_interval(right[own], outcomes.artists[own])
        recalls.append(MeanRecall(outcomes.classes[index], recall, interval))
    return tuple(sorted(recalls, key=lambda each: -each.recall))


def _split(folds: Sequence[Fold]) -> str:
    if len(folds) == 1:
        return "trained on half the artists, tested on the rest"
    return f"{len(folds)} folds by artist"


def _run_folds(
    methods: Mapping[str, tuple[Recipe, Examples]],
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    jobs: int,
    tick: Tick,
) -> dict[str, list[_FoldRun]]:
    """Fit each method on each fold in parallel, so that no failure spoils the rest."""
    done: dict[_Task, _FoldRun] = {}

    def run(tasks: list[_Task], workers: int) -> None:
        calls = (
            delayed(_try_fold)((name, fold), *methods[name], folds[fold], taxonomy)
            for name, fold in tasks
        )
        with (
            parallel_config("loky", inner_max_num_threads=1),
            Parallel(workers, return_as="generator_unordered", batch_size=1) as pool,
        ):
            with ctrl_c_blocked():
                results = pool(calls)
            for task, result in results:
                done[task] = result
                tick()

    def unfinished(name: str) -> list[_Task]:
        return [(name, fold) for fold in range(len(folds)) if (name, fold) not in done]

    tasks = [task for name in methods for task in unfinished(name)]
    try:
        run(tasks, max(1, min(jobs, len(tasks))))
    except BrokenExecutor:
        # A killed worker takes the whole pool with it. Running the rest one at a time
        # shows which method it was.
        for name in methods:
            try:
                for task in unfinished(name):
                    run([task], workers=2)  # with 1, joblib would use this very process
            except BrokenExecutor:
                done |= dict.fromkeys(unfinished(name), _DIED)
    return {name: [done[name, fold] for fold in range(len(folds))] for name in methods}


def _try_fold(
    task: _Task, recipe: Recipe, examples: Examples, fold: Fold, taxonomy: Taxonomy
) -> tuple[_Task, _FoldRun]:
    try:
        with threadpool_limits(1):
            start = time.process_time()
            prediction = predict_fold(examples, recipe, fold, taxonomy)
            return task, _FoldRun(prediction, time.process_time() - start)
    except MetalgenreError as error:
        return task, _FoldRun(None, error=str(error))
    except Exception as error:
        return task, _FoldRun(None, error=f"{type(error).__name__}: {error}")

"""Turn a model's scores and the user's labels into an `Evaluation`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.evaluation import metrics
from metalcore_model.evaluation.answers import Answers, ancestors_to_count, line_up
from metalcore_model.evaluation.results import (
    CalibrationBin,
    ClassResult,
    CoveragePoint,
    Evaluation,
    FamilyResult,
    GateResult,
    Outcomes,
)
from metalcore_model.evaluation.significance import McNemar, accuracy_interval, mcnemar
from metalcore_model.evaluation.splits import artist_weights

if TYPE_CHECKING:
    from collections.abc import Mapping

    from metalcore_model.arrays import Bools, Floats
    from metalcore_model.evaluation.examples import Examples
    from metalcore_model.model import Scores
    from metalcore_model.vocabulary import Taxonomy

_CONFIDENCE_STEPS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def evaluate(
    name: str,
    scores: Scores,
    examples: Examples,
    taxonomy: Taxonomy,
    *,
    min_confidence: float = 0.0,
    counted_as: Mapping[str, str] | None = None,
) -> Evaluation:
    """Score each example's most probable subgenre against its labels.

    `scores` must come from a model that never learnt from the examples' artists.
    Give models that are to be compared one `counted_as`, from `ancestors_to_count`.
    """
    if counted_as is None:
        counted_as = ancestors_to_count(examples, [scores.labels], taxonomy)
    answers = line_up(scores, examples, taxonomy, counted_as)
    truth, guess, right = answers.truth, answers.guess, answers.right
    weights, names = answers.weights, np.array(answers.classes)

    # A guess that is one of the track's further names goes on the diagonal.
    column = np.where(right, truth, guess)
    shown = np.union1d(truth, column)
    cells = np.ix_(shown, shown)
    counts = metrics.confusion_matrix(truth, column, len(names))[cells]
    confusion = metrics.confusion_matrix(truth, column, len(names), weights)[cells]
    acceptable = _acceptability(answers.classes, taxonomy)

    families = np.array([taxonomy.family(name) for name in answers.classes])
    in_family = right | (families[:, None] == families)[truth, guess]
    # What a model would score by giving the same label to every track.
    constant = (weights @ answers.accepted / weights.sum())[np.unique(truth)]
    return Evaluation(
        model=name,
        tracks=len(truth),
        artists=round(weights.sum()),
        accuracy=metrics.accuracy(confusion),
        interval=accuracy_interval(right, answers.artists),
        strict_accuracy=metrics.weighted_mean(truth == guess, weights),
        balanced_accuracy=metrics.balanced_accuracy(confusion),
        top3_accuracy=metrics.weighted_mean(
            metrics.in_top(answers.probabilities, answers.accepted, 3), weights
        ),
        family_accuracy=metrics.weighted_mean(in_family, weights),
        classification_quality=metrics.classification_quality(
            confusion, acceptable[cells]
        ),
        chance=float(constant.mean()),
        majority=float(constant.max()),
        majority_label=str(names[np.unique(truth)[constant.argmax()]]),
        labels=tuple(names[shown].tolist()),
        confusion=counts.astype(int),
        weighted_confusion=confusion,
        acceptable=acceptable[cells],
        classes=_classes(answers, shown.tolist(), confusion, acceptable[cells]),
        families=_families(answers, families.tolist(), in_family),
        calibration_error=metrics.calibration_error(answers.confidence, right, weights),
        calibration=_calibration(answers),
        min_confidence=min_confidence,
        coverage=_coverage(answers, min_confidence),
        counted_as=dict(counted_as),
        outcomes=Outcomes(
            rows=answers.rows,
            artists=answers.artists,
            truth=names[truth],
            guess=names[guess],
            confidence=answers.confidence,
            right=right,
            acceptable=acceptable[truth, column],
        ),
    )


def gate_result(
    scores: Scores, examples: Examples, min_metal: float, rows: Bools
) -> GateResult:
    """How well the gate tells metal from the rest, on `rows`."""
    metal, weights = examples.metal[rows], artist_weights(examples.artists[rows])
    passed = scores.pass_gate(min_metal)[rows]
    return GateResult(
        min_metal=min_metal,
        metal_tracks=int(metal.sum()),
        other_tracks=int((~metal).sum()),
        metal_passed=metrics.weighted_mean(passed[metal], weights[metal]),
        other_stopped=metrics.weighted_mean(~passed[~metal], weights[~metal]),
        auc=metrics.roc_auc(scores.metal[rows], metal, weights),
    )


def difference(first: Evaluation, second: Evaluation) -> McNemar:
    """McNemar's test of two evaluations on the same tracks."""
    if not np.array_equal(first.outcomes.rows, second.outcomes.rows):
        raise ValueError("the two models were scored on different tracks")
    return mcnemar(first.outcomes.right, second.outcomes.right, first.outcomes.artists)


def _acceptability(names: tuple[str, ...], taxonomy: Taxonomy) -> Bools:
    """Which guesses (columns) are right or acceptable for which truths (rows)."""
    return np.array([[taxonomy.acceptable(t, guess) for guess in names] for t in names])


def _classes(
    answers: Answers, shown: list[int], confusion: Floats, acceptable: Bools
) -> tuple[ClassResult, ...]:
    figures = np.column_stack(
        [
            metrics.recall(confusion),
            metrics.precision(confusion),
            metrics.f_measure(confusion),
            metrics.class_quality(confusion, acceptable),
        ]
    )
    results = []
    for index, row in zip(shown, figures.tolist(), strict=True):
        artists = answers.artists[answers.truth == index].tolist()
        name, known = answers.classes[index], bool(answers.known[index])
        results.append(ClassResult(name, known, len(artists), len(set(artists)), *row))
    return tuple(results)


def _families(
    answers: Answers, families: list[str], in_family: Bools
) -> tuple[FamilyResult, ...]:
    results = []
    for family in dict.fromkeys(families):
        members = np.equal(families, family)[answers.truth]
        if members.any():
            weights = answers.weights[members]
            results.append(
                FamilyResult(
                    name=family,
                    tracks=len(weights),
                    accuracy=metrics.weighted_mean(answers.right[members], weights),
                    family_accuracy=metrics.weighted_mean(in_family[members], weights),
                )
            )
    return tuple(results)


def _calibration(answers: Answers) -> tuple[CalibrationBin, ...]:
    table = metrics.reliability(answers.confidence, answers.right, answers.weights)
    bins = np.column_stack(table).tolist()
    return tuple(
        CalibrationBin(index / len(bins), (index + 1) / len(bins), share, *figures)
        for index, (share, *figures) in enumerate(bins)
        if share > 0
    )


def _coverage(answers: Answers, min_confidence: float) -> tuple[CoveragePoint, ...]:
    marked = answers.confidence, answers.right, answers.weights
    return tuple(
        CoveragePoint(threshold, *metrics.coverage(*marked, threshold))
        for threshold in sorted({*_CONFIDENCE_STEPS, min_confidence})
    )

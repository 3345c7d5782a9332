"""The figures of one model against one set of labels.

Shares are from 0 to 1 and weigh every artist the same. A figure with nothing to
measure is NaN. Fields without a `repr` are the tracks behind the figures.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.evaluation.albums import AlbumResult, CoveragePoint, coverage_of
from metalcore_model.evaluation.disagreements import Disagreement
from metalcore_model.evaluation.examples import Examples
from metalcore_model.evaluation.outcomes import (
    Outcomes,
    ancestors_to_count,
    line_up,
)
from metalcore_model.evaluation.significance import (
    Interval,
    McNemar,
    accuracy_interval,
    mcnemar,
)
from metalcore_model.evaluation.splits import artist_weights, weighted_mean
from metalcore_model.model import Scores
from metalcore_model.vocabulary import Taxonomy

_CONFIDENCE_STEPS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


@dataclass(frozen=True)
class ClassResult:
    """How one subgenre fares, as a label and as a guess."""

    name: str
    known: bool  # whether the model can give this label at all
    tracks: int
    artists: int
    recall: float
    precision: float
    f_measure: float
    classification_quality: float
    recall_interval: Interval | None


@dataclass(frozen=True)
class GateResult:
    min_metal: float
    metal_tracks: int
    other_tracks: int
    metal_passed: float
    other_stopped: float


@dataclass(frozen=True)
class Evaluation:
    model: str
    tracks: int
    artists: int
    accuracy: float
    interval: Interval
    strict_accuracy: float  # further names do not count
    balanced_accuracy: float
    top3_accuracy: float
    family_accuracy: float
    classification_quality: float
    chance: float
    majority: float
    majority_label: str
    labels: tuple[str, ...]  # every truth and guess, family by family
    confusion: Ints  # tracks, [truth, guess] in the order of `labels`
    weighted_confusion: Floats  # the same in artists
    acceptable: Bools  # [truth, guess], true on the diagonal too
    classes: tuple[ClassResult, ...]  # in the order of `labels`
    calibration_error: float
    calibration: list[dict[str, float]]  # as `Outcomes.reliability` gives it
    counted_as: dict[str, str]  # a label -> the ancestor that stands for it
    outcomes: Outcomes = field(repr=False)
    min_confidence: float = 0.0
    gate: GateResult | None = None  # None where only the subgenres were scored
    pooled: AlbumResult | None = None
    refitted_folds: int = 0  # 0: the model was used as it is
    disagreements: tuple[Disagreement, ...] = ()  # the strongest first

    @property
    def coverage(self) -> list[CoveragePoint]:
        """The albums kept at round thresholds, and at `min_confidence`."""
        steps = sorted({*_CONFIDENCE_STEPS, self.min_confidence})
        return coverage_of(self.albums.guesses, steps)

    @property
    def albums(self) -> AlbumResult:
        assert self.pooled
        return self.pooled

    def against(self, other: Evaluation) -> McNemar:
        """Test the `accuracy` on single tracks against another model's."""
        return mcnemar(self.outcomes.right, other.outcomes.right, self.outcomes.artists)


def evaluate(
    name: str,
    scores: Scores,
    examples: Examples,
    taxonomy: Taxonomy,
    counted_as: Mapping[str, str] | None = None,
) -> Evaluation:
    """Score each example's most probable subgenre against its labels.

    `scores` must come from a model that never learnt from the examples' artists.
    Give models that are to be compared one `counted_as`, from `ancestors_to_count`.
    """
    if counted_as is None:
        counted_as = ancestors_to_count(examples, [scores.labels], taxonomy)
    outcomes = line_up(scores, examples, taxonomy, counted_as)
    truth, guess, right = outcomes.truth, outcomes.guess, outcomes.right
    weights, bins = outcomes.weights, list(outcomes.reliability())
    gaps = (each["share"] * abs(each["confidence"] - each["accuracy"]) for each in bins)

    shown = np.union1d(truth, outcomes.column)
    cells = np.ix_(shown, shown)
    labels = tuple(outcomes.classes[index] for index in shown)
    acceptable = np.array([[taxonomy.acceptable(t, g) for g in labels] for t in labels])

    near = acceptable[tuple(np.searchsorted(shown, [truth, outcomes.column]))]
    classes = tuple(_class_result(outcomes, index, near) for index in shown)
    families = np.array([taxonomy.family(name) for name in outcomes.classes])
    in_family = right | (families[:, None] == families)[truth, guess]
    top = np.argsort(-outcomes.probabilities, axis=1, kind="stable")[:, :3]
    guessable = outcomes.accepted & (outcomes.probabilities > 0)
    # What a model would score by giving the same label to every track.
    constant = (weights @ outcomes.accepted / weights.sum())[np.unique(truth)]
    return Evaluation(
        model=name,
        tracks=len(truth),
        artists=round(weights.sum()),
        accuracy=outcomes.share(right),
        interval=accuracy_interval(right, outcomes.artists),
        strict_accuracy=outcomes.share(truth == guess),
        balanced_accuracy=float(np.nanmean([each.recall for each in classes])),
        top3_accuracy=outcomes.share(np.take_along_axis(guessable, top, 1).sum(1) > 0),
        family_accuracy=outcomes.share(in_family),
        classification_quality=outcomes.share(near, among=~right),
        chance=float(constant.mean()),
        majority=float(constant.max()),
        majority_label=outcomes.classes[np.unique(truth)[constant.argmax()]],
        labels=labels,
        confusion=outcomes.confusion(outcomes.column)[cells],
        weighted_confusion=outcomes.confusion(outcomes.column, weights)[cells],
        acceptable=acceptable,
        classes=classes,
        calibration_error=sum(gaps),
        calibration=bins,
        counted_as=dict(counted_as),
        outcomes=outcomes,
    )


def evaluate_gate(
    scores: Scores, examples: Examples, min_metal: float, rows: Bools
) -> GateResult:
    """Measure how well the gate tells metal from the rest, on `rows`."""
    metal, weights = examples.metal[rows], artist_weights(examples.artists[rows])
    passed = scores.pass_gate(min_metal)[rows]
    return GateResult(
        min_metal=min_metal,
        metal_tracks=int(metal.sum()),
        other_tracks=int((~metal).sum()),
        metal_passed=weighted_mean(passed[metal], weights[metal]),
        other_stopped=weighted_mean(~passed[~metal], weights[~metal]),
    )


def _class_result(outcomes: Outcomes, index: int, near: Bools) -> ClassResult:
    own, guessed = outcomes.truth == index, outcomes.column == index
    right, artists = outcomes.right, outcomes.artists[own]
    either = outcomes.share(own) + outcomes.share(guessed)
    return ClassResult(
        name=outcomes.classes[index],
        known=bool(outcomes.known[index]),
        tracks=len(artists),
        artists=len(np.unique(artists)),
        recall=outcomes.share(right, among=own),
        precision=outcomes.share(right, among=guessed),
        f_measure=2 * outcomes.share(own & right) / either,
        classification_quality=outcomes.share(near, among=own & ~right),
        recall_interval=accuracy_interval(right[own], artists) if own.any() else None,
    )

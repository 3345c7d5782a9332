"""What `evaluate` and `compare` find: all that the terminal, JSON and pages show.

Shares are from 0 to 1 and weigh every artist the same. A figure with nothing to
measure is NaN.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from metalcore_model.arrays import Bools, Floats, Ints, Strings
    from metalcore_model.evaluation.significance import Interval, McNemar


@dataclass(frozen=True)
class Outcomes:
    """One entry for each scored track that has a subgenre."""

    rows: Ints  # the track's position in the caller's list of tracks
    artists: Strings
    truth: Strings  # the label, or the ancestor that it counts as
    guess: Strings
    confidence: Floats
    right: Bools  # the guess is the label or one of the track's further names
    acceptable: Bools  # right, or an acceptable error

    @property
    def column(self) -> Strings:
        """Where each track stands in the confusion matrix: if right, at its label."""
        return np.where(self.right, self.truth, self.guess)


@dataclass(frozen=True)
class ClassResult:
    name: str
    known: bool  # whether the model can give this label at all
    tracks: int
    artists: int
    recall: float
    precision: float
    f_measure: float
    classification_quality: float


@dataclass(frozen=True)
class FamilyResult:
    name: str
    tracks: int
    accuracy: float  # the guess is right
    family_accuracy: float  # the guess is at least in the family


@dataclass(frozen=True)
class CalibrationBin:
    low: float
    high: float
    share: float
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class CoveragePoint:
    min_confidence: float
    coverage: float
    accuracy: float


@dataclass(frozen=True)
class GateResult:
    min_metal: float
    metal_tracks: int
    other_tracks: int
    metal_passed: float
    other_stopped: float
    auc: float


@dataclass(frozen=True)
class Disagreement:
    """An album, or its tracks with one label, that sounds like something else."""

    rows: tuple[int, ...]  # positions in the caller's list of tracks
    label: str
    label_probability: float
    sounds_like: str
    probability: float
    acceptable: bool


@dataclass(frozen=True)
class Evaluation:
    """One model against one set of labels."""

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
    weighted_confusion: Floats  # the same in artists: the source of the figures
    acceptable: Bools  # [truth, guess], true on the diagonal too
    classes: tuple[ClassResult, ...]  # in the order of `labels`
    families: tuple[FamilyResult, ...]
    calibration_error: float
    calibration: tuple[CalibrationBin, ...]  # the bins that hold tracks
    min_confidence: float
    coverage: tuple[CoveragePoint, ...]  # includes `min_confidence`
    counted_as: dict[str, str]  # a label -> the ancestor that stands for it
    outcomes: Outcomes
    gate: GateResult | None = None  # None where only the subgenres were scored
    album_accuracy: float | None = None  # after blending each track with its album
    refitted_folds: int = 0  # 0: the model was used as it is
    left_out_artists: int = 0  # a model was trained on them
    left_out_tracks: int = 0
    disagreements: tuple[Disagreement, ...] = ()  # the strongest first
    versus: Versus | None = None
    notes: tuple[str, ...] = ()  # sentences that qualify the figures


@dataclass(frozen=True)
class Versus:
    """A second model on the same tracks. The test's `first` is the other one."""

    evaluation: Evaluation
    mcnemar: McNemar


@dataclass(frozen=True)
class MethodResult:
    name: str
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
    failures: tuple[Failure, ...] = ()
    notes: tuple[str, ...] = ()  # sentences that qualify the figures

    @property
    def best(self) -> Evaluation:
        """The winner's figures, whose counts and baselines hold for every method."""
        return self.methods[0].evaluation

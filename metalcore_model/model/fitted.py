"""A fitted model: its classifiers, calibration, gate and card."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from metalcore_model.arrays import Arrays, Bools, Floats, Ints, Strings
from metalcore_model.model.paper_classifiers import Voter

DEFAULT_CLASSIFIER = "default"
# It favours a class by this power of its number of artists.
POPULARITY = 0.5
# A class that has few artists on a card is still known from the model's base.
UNSEEN_ARTISTS = 2


def softmax(logits: Floats) -> Floats:
    """Turn logits [..., classes] into probabilities."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    """The default classifier once fitted: `softmax(X @ weights + bias)`, by class."""

    classes_: Strings
    weights: Floats  # [columns, classes]
    bias: Floats  # [classes]

    def logits(self, X: Floats) -> Floats:
        return X @ self.weights + self.bias

    def predict_proba(self, X: Floats) -> Floats:
        return softmax(self.logits(X))

    def to_arrays(self) -> Arrays:
        return {"classes": self.classes_, "weights": self.weights, "bias": self.bias}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> LinearClassifier:
        classes, weights, bias = arrays["classes"], arrays["weights"], arrays["bias"]
        if classes.ndim != 1 or not classes.shape == bias.shape == weights.shape[1:]:
            raise ValueError("its classes, weights and bias differ in shape")
        for values in (weights, bias):
            if values.dtype.kind != "f" or not np.isfinite(values).all():
                raise ValueError("its weights are not finite numbers")
        return cls(classes, weights, bias)


@dataclass(frozen=True, eq=False)
class Stage:
    """One decision of a model: the subgenre, or either half of the gate."""

    kind: str  # the classifier's name in `learn.CLASSIFIERS`
    classifier: LinearClassifier | Voter
    columns: Ints  # positions in the model's feature vector

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.classifier.classes_.tolist())

    def predict_proba(self, features: Floats) -> Floats:
        """Give probabilities [n, labels] for whole feature vectors [n, width]."""
        return self.classifier.predict_proba(features[:, self.columns])

    def moved(self, positions: Ints) -> Stage:
        """Adapt it to a vector that holds the old column `i` at `positions[i]`."""
        return replace(self, columns=positions[self.columns])

    def as_base(self, columns: Ints) -> LinearClassifier | None:
        """Make it a starting point for a classifier of `features[:, columns]`.

        None if it is not linear, or needs a column that is not among them.
        """
        known = self.classifier
        row_of = {column: row for row, column in enumerate(columns.tolist())}
        if not isinstance(known, LinearClassifier) or set(self.columns) - set(row_of):
            return None
        weights = np.zeros((len(columns), len(known.classes_)))
        weights[[row_of[column] for column in self.columns]] = known.weights
        return replace(known, weights=weights)


# Trees and neighbours answer exactly 0, which no temperature could soften.
_FLOOR = 1e-6

TEMPERATURES = (0.1, 50.0)  # the range that a fit may choose from


def calibrate(probabilities: Floats, temperature: float) -> Floats:
    """Soften probabilities by a temperature above 1, or sharpen them by one below."""
    return softmax(np.log(probabilities + _FLOOR) / temperature)


PASS = "yes"
STOP = "no"
MIN_MUSIC = 0.5


@dataclass(frozen=True)
class Gate:
    """Decides whether a track is music, and whether it is metal.

    Each stage has the label `PASS`, and one or more that stop a track. They are apart
    because an album's sound speaks for its quiet tracks, but not for noise or speech.
    """

    metal: Stage
    music: Stage

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        """Give the probabilities [n] of being metal, and of being music."""
        music = _passing(self.music, features)
        return music * _passing(self.metal, features), music


def _passing(stage: Stage, features: Floats) -> Floats:
    return stage.predict_proba(features)[:, stage.labels.index(PASS)]


@dataclass(frozen=True, eq=False)
class Scores:
    """What a model makes of some tracks, before albums and genre tags count."""

    labels: tuple[str, ...]
    subgenres: Floats  # [n, labels], supposing that the track is metal
    metal: Floats  # [n], the whole gate, so it is low for noise too
    music: Floats  # [n], below 0.5 for noise, tones, speech, drones and clicks

    @property
    def is_music(self) -> Bools:
        return self.music >= MIN_MUSIC

    def pass_gate(self, min_metal: float) -> Bools:
        """Which tracks pass by their own sound."""
        return self.is_music & (self.metal >= min_metal)

    def take(self, rows: Ints | Bools) -> Scores:
        return Scores(
            self.labels, self.subgenres[rows], self.metal[rows], self.music[rows]
        )

    @classmethod
    def joined(cls, parts: Sequence[Scores]) -> Scores:
        """Join the rows of all `parts`, which must have the same labels."""
        return cls(
            parts[0].labels,
            np.concatenate([part.subgenres for part in parts]),
            np.concatenate([part.metal for part in parts]),
            np.concatenate([part.music for part in parts]),
        )


@dataclass(frozen=True)
class Card:
    """What a model was trained on and how it scored.

    It is safe to share: it holds no path or title, and artists only as hashes.
    """

    description: str = ""
    created: str = ""  # an ISO date
    recipe: dict[str, str] = field(default_factory=dict)
    tracks: dict[str, int] = field(default_factory=dict)  # by label
    artists: dict[str, int] = field(default_factory=dict)  # by label
    scores: dict[str, float] = field(default_factory=dict)  # shares, by name
    notes: tuple[str, ...] = ()
    artist_hashes: frozenset[str] = frozenset()
    calibrated: bool = False
    library: str | None = None  # an opaque id of the library it was trained in

    def is_from(self, library: str | None) -> bool:
        """Whether the model was trained in the library that has this id."""
        return library is not None and self.library == library


def class_mix(labels: Sequence[str], artists: Mapping[str, int]) -> dict[str, float]:
    """How much a model favours each class, having learnt so many artists of each."""
    counts = np.array([artists.get(label, 0) for label in labels])
    favour = (counts + UNSEEN_ARTISTS) ** POPULARITY
    return dict(zip(labels, (favour / favour.sum()).tolist(), strict=True))


@dataclass(frozen=True)
class Model:
    name: str
    features: str  # every feature set that it needs, as in "embedding+mitri"
    feature_keys: tuple[str, ...]  # those sets' versions when it was trained
    width: int  # the length of their joined vector
    subgenres: Stage
    temperature: float  # calibrates the subgenres' probabilities
    gate: Gate
    min_confidence: float
    min_metal: float
    card: Card
    # Added to the log odds of its confidence, so that it suits the user's albums.
    confidence_offset: float = 0

    @property
    def labels(self) -> tuple[str, ...]:
        return self.subgenres.labels

    @property
    def mix(self) -> dict[str, float]:
        """How much the model favours each class, going by the artists on its card."""
        return class_mix(self.labels, self.card.artists)

    def predict(self, features: Floats) -> Scores:
        """Score feature vectors [n, width]."""
        if not len(features):
            nothing = np.empty(0)
            return Scores(
                self.labels, np.empty((0, len(self.labels))), nothing, nothing
            )
        subgenres = calibrate(self.subgenres.predict_proba(features), self.temperature)
        return Scores(self.labels, subgenres, *self.gate.predict(features))

"""A model: feature vectors in, calibrated scores out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.model.calibration import Calibration
from metalcore_model.model.card import Card
from metalcore_model.model.gate import MIN_MUSIC, Gate
from metalcore_model.model.stage import Stage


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


@dataclass(frozen=True)
class Model:
    name: str
    features: str  # every feature set that it needs, as in "embedding+mitri"
    feature_keys: tuple[str, ...]  # those sets' versions when it was trained
    width: int  # the length of their joined vector
    subgenres: Stage
    calibration: Calibration
    gate: Gate
    min_confidence: float
    min_metal: float
    card: Card

    @property
    def labels(self) -> tuple[str, ...]:
        return self.subgenres.labels

    def predict(self, features: Floats) -> Scores:
        """Score feature vectors [n, width]."""
        if not len(features):
            nothing = np.empty(0)
            return Scores(
                self.labels, np.empty((0, len(self.labels))), nothing, nothing
            )
        subgenres = self.calibration.apply(self.subgenres.predict_proba(features))
        return Scores(self.labels, subgenres, *self.gate.predict(features))

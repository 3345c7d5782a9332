"""Deciding, from out-of-fold answers, when a model may call itself sure."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.evaluation import artist_weights, metrics

if TYPE_CHECKING:
    from metalcore_model.evaluation import Outcomes

NEVER_SURE = 1.0
WANTED_ACCURACY = 0.6

_THRESHOLDS = np.arange(30, 100, 5) / 100
_ONE_SIDED_95 = 1.645


def choose_min_confidence(outcomes: Outcomes) -> float:
    """The lowest confidence from which the answers reach `WANTED_ACCURACY`."""
    if not beats_chance(outcomes):
        return NEVER_SURE
    marked = outcomes.confidence, outcomes.right, artist_weights(outcomes.artists)
    for threshold in _THRESHOLDS.tolist():
        if metrics.coverage(*marked, threshold)[1] >= WANTED_ACCURACY:
            return threshold
    return NEVER_SURE


def beats_chance(outcomes: Outcomes) -> bool:
    """Whether the guesses are right more often than if dealt out at random.

    Calibration cannot stand in for this: where one class is most of a library,
    always naming it is well calibrated, confident and useless.
    """
    weights = artist_weights(outcomes.artists)
    names, index = np.unique([outcomes.truth, outcomes.guess], return_inverse=True)
    truth, guess = index.reshape(2, -1)
    confusion = metrics.confusion_matrix(truth, guess, len(names), weights)
    artists = confusion.sum()
    chance = min(confusion.sum(axis=0) @ confusion.sum(axis=1) / artists**2, 1.0)
    margin = _ONE_SIDED_95 * np.sqrt(chance * (1 - chance) / artists)
    return bool(metrics.accuracy(confusion) > chance + margin)

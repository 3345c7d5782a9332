"""The gate: is this music at all, and if so, is it metal?"""

from __future__ import annotations

from dataclasses import dataclass

from metalcore_model.arrays import Floats, Ints
from metalcore_model.model.stage import Stage

PASS = "yes"
STOP = "no"
MIN_MUSIC = 0.5


@dataclass(frozen=True)
class Gate:
    """Two stages, each with the label `PASS` beside one or more that stop a track.

    They are apart because a genre tag or an album may overrule `metal`, while
    nothing may turn noise, tones or speech into a subgenre.
    """

    metal: Stage
    music: Stage

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        """The probabilities [n] of being metal, and of being music."""
        music = _passing(self.music, features)
        return music * _passing(self.metal, features), music

    def moved(self, positions: Ints) -> Gate:
        """This gate for a vector that holds the old column `i` at `positions[i]`."""
        return Gate(self.metal.moved(positions), self.music.moved(positions))


def _passing(stage: Stage, features: Floats) -> Floats:
    return stage.predict_proba(features)[:, stage.labels.index(PASS)]

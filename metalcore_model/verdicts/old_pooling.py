"""What an album says about each of its tracks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.model import softmax

if TYPE_CHECKING:
    from metalcore_model.model import Scores

ALBUM_WEIGHT = 0.6
INTERLUDE_SECONDS = 180
# A track clearly differs when it is this sure of a subgenre, and this much surer
# of it than of the album's.
DIFFERENT_CONFIDENCE = 0.5
DIFFERENT_ODDS = 6
CLEARLY_METAL = 0.95


def blend_with_album(
    scores: Scores,
    seconds: Sequence[float],
    min_metal: float,
    known_metal: Sequence[bool] = (),
) -> Scores:
    """Pull each track's scores towards those of the album, one row per track.

    `known_metal` marks the tracks whose genre tag passes the gate for them.
    """
    is_music = scores.is_music
    if is_music.sum() < 2:
        return scores
    sounds_metal = scores.pass_gate(min_metal)
    is_metal = sounds_metal | (is_music & np.asarray(known_metal or False))
    metal = np.where(
        scores.metal >= CLEARLY_METAL,
        scores.metal,
        (scores.metal + np.median(scores.metal[is_music])) / 2,
    )
    if not is_metal.any():
        return replace(scores, metal=metal)

    own = np.log(np.maximum(scores.subgenres, 1e-6))
    # A quiet passage says little about the subgenre, so it has little say.
    album = np.average(own[is_metal], axis=0, weights=scores.metal[is_metal] + 0.01)
    favourite = scores.subgenres.max(axis=1)
    differs = (
        sounds_metal
        & (favourite >= DIFFERENT_CONFIDENCE)
        & (favourite >= DIFFERENT_ODDS * scores.subgenres[:, album.argmax()])
    )
    weight = np.where(differs, 0, ALBUM_WEIGHT)
    if 2 * sounds_metal.sum() > is_music.sum():
        interlude = (
            is_music & ~sounds_metal & (np.asarray(seconds) <= INTERLUDE_SECONDS)
        )
        weight[interlude] = 1
        metal[interlude] = np.median(scores.metal[sounds_metal])
        metal[sounds_metal] = np.maximum(metal, scores.metal)[sounds_metal]
    blended = own + weight[:, None] * (album - own)
    return replace(scores, subgenres=softmax(blended), metal=metal)

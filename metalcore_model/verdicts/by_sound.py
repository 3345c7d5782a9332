"""Verdicts on many tracks by their pooled sound alone, as an unlisted band gets."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.verdicts.evidence import judge
from metalcore_model.verdicts.pooling import AlbumEvidence, TrackEvidence, band_sample

if TYPE_CHECKING:
    from metalcore_model.model import Scores
    from metalcore_model.verdicts.verdict import Policy, Verdict
    from metalcore_model.vocabulary import Listing


def judge_by_sound(
    scores: Scores,
    policy: Policy,
    *,
    bands: Sequence[Hashable] | None = None,
    albums: Sequence[Hashable] | None = None,
    seconds: Sequence[float] | None = None,
    listings: Sequence[Listing] = (),
) -> list[Verdict]:
    """A verdict for each row of `scores`, pooled with the rows of its album and band.

    `bands` and `albums` hold a key for each row. Without `albums` each row is an album
    of its own, and without `bands` each album is a band of its own. Where all rows
    are by one band, its `listings` in a band table may count too.
    """
    every_row = range(len(scores.metal))
    album_keys = every_row if albums is None else albums
    lengths = [math.inf] * len(every_row) if seconds is None else seconds

    def as_album(rows: list[int]) -> AlbumEvidence:
        return AlbumEvidence(
            [TrackEvidence(lengths[row]) for row in rows], scores.take(np.array(rows))
        )

    verdicts: dict[int, Verdict] = {}
    for band in _grouped(every_row, album_keys if bands is None else bands).values():
        own = _grouped(band, album_keys)
        heard = _grouped(band_sample(band, lambda _: False), album_keys)
        sample = {key: as_album(rows) for key, rows in heard.items() if len(own) > 1}
        for key, rows in own.items():
            others = [album for other, album in sample.items() if other != key]
            judged = judge(as_album(rows), others, listings, policy)
            verdicts.update(zip(rows, judged, strict=True))
    return [verdicts[row] for row in every_row]


def _grouped(
    rows: Iterable[int], keys: Sequence[Hashable]
) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for row in rows:
        groups.setdefault(keys[row], []).append(row)
    return groups

"""The corpus as numbers: each clip's scores by a model that never met its artist.

They are committed, without audio or names, so that anyone can measure the verdicts.
`make model` writes them again.
"""

from __future__ import annotations

import csv
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metalcore_model.model import Scores
from metalcore_model.vocabulary import NOT_METAL

if TYPE_CHECKING:
    from rebuild.validation import Scored

FILE = Path(__file__).with_name("held_out_scores.csv")
_COLUMNS = ("artist", "view", "easy", "labels", "metal", "music")


class Player(NamedTuple):
    """One artist's clips, as they are or under stress. Other music has no subgenres.

    An `easy` artist comes from a source that dominates its subgenre.
    """

    artist: int
    is_stressed: bool
    is_easy: bool
    subgenres: tuple[str, ...]
    clips: Scores


@cache
def read_players() -> list[Player]:
    with FILE.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    classes, numbers = tuple(header[len(_COLUMNS) :]), defaultdict(list)
    for artist, view, easy, labels, *scores in rows:
        names = () if labels == NOT_METAL else tuple(labels.split("; "))
        numbers[int(artist), view == "stressed", bool(easy), names].append(scores)
    players = []
    for who, clips in numbers.items():
        table = np.array(clips, float)
        subgenres = table[:, 2:] / table[:, 2:].sum(axis=1, keepdims=True)
        players.append(Player(*who, Scores(classes, subgenres, *table[:, :2].T)))
    return players


def write(tested: Scored) -> None:
    """Keep the first shuffle, and one stressed copy of each clip."""
    from rebuild.embedding import SHIFTED, WHOLE
    from rebuild.shipped_recipe import source_shares

    is_labelled = tested.data.metal | (tested.data.labels == NOT_METAL)
    tested = tested[is_labelled & (tested.shuffles == 0)]
    data, scores = tested.data, tested.scores
    is_easy = data.metal & (source_shares(data) < 1)
    # The order of the alphabet would give the artists away.
    artists = np.random.default_rng(0).permutation(np.unique(data.artists)).tolist()
    rows = {}
    for view, name in ((WHOLE, "plain"), (SHIFTED, "stressed")):
        for row in np.flatnonzero(data.views == view):
            labels = dict.fromkeys([data.labels[row], *sorted(data.also[row])])
            rows[artists.index(data.artists[row]), name, data.clips[row]] = [
                "yes" if is_easy[row] else "",
                "; ".join(labels),
                f"{scores.metal[row]:.4f}",
                *(f"{p:.3f}" for p in (scores.music[row], *scores.subgenres[row])),
            ]
    with FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*_COLUMNS, *scores.labels])
        writer.writerows([*key[:2], *rows[key]] for key in sorted(rows))

"""Choosing which albums to ask the user about, and in what order."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from metalcore_model.verdicts.evidence import Status, Verdict

GUESSES = 3


class Doubt(IntEnum):
    """What most of an album's tracks were judged, in the order of asking."""

    UNSURE = 0
    TAGGED = 1
    NOT_METAL = 2


@dataclass(frozen=True)
class Question:
    """An album's likeliest subgenres, and how much its label would teach."""

    artist: str
    guesses: tuple[tuple[str, float], ...]
    doubt: Doubt
    worth: float


def ask_about(artist: str, verdicts: Sequence[Verdict]) -> Question | None:
    """Sum up an album's verdicts. There is no question if no track was heard."""
    heard = [verdict for verdict in verdicts if verdict.scores]
    if not heard:
        return None
    scores = [verdict.album_scores or verdict.scores for verdict in heard]
    means = {
        name: sum(each[name] for each in scores) / len(heard) for name in scores[0]
    }
    guesses = sorted(means.items(), key=lambda guess: -guess[1])[:GUESSES]
    margin = guesses[0][1] - sum(share for _, share in guesses[1:2])
    metal = sum(verdict.metal or 0 for verdict in heard) / len(heard)
    # An album's tracks sound alike, so each further one teaches less.
    worth = (1 - margin) * metal * math.log1p(len(heard))
    return Question(artist, tuple(guesses), _doubt(heard), worth)


def asking_order(questions: Sequence[Question], labelled: Iterable[str]) -> list[int]:
    """Indices of the questions, most informative first.

    Among equally doubtful albums, every artist is asked about once before any is
    asked about again. Artists that the user has `labelled` have had their first turn.
    """
    turns = Counter(set(labelled))
    keys = {}
    for index, question in sorted(
        enumerate(questions), key=lambda each: (each[1].doubt, -each[1].worth)
    ):
        keys[index] = question.doubt, turns[question.artist]
        turns[question.artist] += 1
    return sorted(keys, key=keys.__getitem__)


def _doubt(verdicts: Sequence[Verdict]) -> Doubt:
    counts = Counter(verdict.status for verdict in verdicts)
    if 2 * counts[Status.NOT_METAL] > len(verdicts):
        return Doubt.NOT_METAL
    unsure = counts[Status.UNSURE] >= counts[Status.TAGGED]
    return Doubt.UNSURE if unsure else Doubt.TAGGED

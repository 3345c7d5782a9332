"""Probabilities, odds and rankings."""

import math
from collections.abc import Mapping
from typing import TypeVar

Key = TypeVar("Key")
Chances = Mapping[str, float]
Ranking = tuple[tuple[str, float], ...]
TINY = 1e-6


def odds(chance: float) -> float:
    return chance / (1 - chance)


def log_odds(chance: float) -> float:
    return math.log((chance + TINY) / (1 - chance + TINY))


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def normalised(weights: Mapping[Key, float]) -> dict[Key, float]:
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}


def ranked(chances: Chances) -> Ranking:
    """List the names with their chances, the likeliest first."""
    return tuple(sorted(chances.items(), key=lambda each: -each[1]))

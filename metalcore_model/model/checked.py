"""Type checks for the JSON in a model file, which may come from anyone."""

import math
from typing import Any, TypeVar

T = TypeVar("T")


def value(found: Any, kind: type[T], what: str) -> T:
    """Return `found` if it is a `kind`; a float may be whole, and must be finite."""
    if kind is float and type(found) is int:
        found = float(found)
    finite = not isinstance(found, float) or math.isfinite(found)
    if type(found) is not kind or not finite:
        raise ValueError(f"its {what} is not valid")
    return found


def between(found: Any, low: float, high: float, what: str) -> float:
    if not low <= value(found, float, what) <= high:
        raise ValueError(f"its {what} is not between {low:g} and {high:g}")
    return float(found)


def texts(found: Any, what: str) -> tuple[str, ...]:
    return tuple(value(text, str, what) for text in value(found, list, what))


def table(found: Any, kind: type[T], what: str) -> dict[str, T]:
    return {key: value(v, kind, what) for key, v in value(found, dict, what).items()}

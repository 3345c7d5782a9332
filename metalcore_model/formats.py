"""How numbers and lists are written, on pages and in the terminal alike."""

import math
from collections.abc import Sequence


def percent(share: float | None, decimals: int = 0) -> str:
    """A share from 0 to 1, or "n/a" where there was nothing to measure."""
    return "n/a" if share is None or math.isnan(share) else f"{share:.{decimals}%}"


def counted(count: int, noun: str) -> str:
    """Such as "1 track" or "1,200 tracks"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more} more" if more > 0 else "")


def clock(seconds: float) -> str:
    """A place in a track, such as "3:07" or "1:02:30"."""
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def time_marks(duration: float, most: int) -> range:
    """Up to `most` round times, in seconds, for an axis from 0 to `duration`."""
    steps = (5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)
    hours = 3600 * math.ceil(duration / most / 3600)
    step = next((step for step in steps if duration <= step * most), hours)
    return range(0, math.ceil(duration - step / 2), step)

"""How numbers are written, on pages and in the terminal alike."""

import math


def percent(share: float | None, decimals: int = 0) -> str:
    """A share from 0 to 1, or "n/a" where there was nothing to measure."""
    return "n/a" if share is None or math.isnan(share) else f"{share:.{decimals}%}"


def counted(count: int, noun: str) -> str:
    """Such as "1 track" or "1,200 tracks"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clock(seconds: float) -> str:
    """A place in a track, such as "3:07" or "1:02:30"."""
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"

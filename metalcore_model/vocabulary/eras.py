"""Spans of years, as people write them in a band table."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from metalcore_model.errors import LabelError

_TO = r"(?:[-‐‑‒–—−]+|\.\.+|…|to|until|till)"  # noqa: RUF001
_NOW = r"(?:present|now|today|date|current|on|onwards?|\?)"
# A spreadsheet may add a decimal to a lone year, or make it a date.
_YEAR = r"(?P<{}>[12]\d{{3}})(?:[.,]0+|-\d\d-\d\d)?"
_FIRST, _LAST = _YEAR.format("first"), _YEAR.format("last")
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        r"(?P<decade>[12]\d\d0)'?s",
        _YEAR.format("only"),
        rf"(?:from)?{_FIRST}{_TO}{_LAST}",
        rf"{_FIRST}{_TO}(?P<short>\d\d)",
        rf"(?:from|since)?{_FIRST}(?:\+|{_TO}?{_NOW}?)",
        rf"(?:\??{_TO}|upto){_LAST}",
    )
]
_BETWEEN_ERAS = re.compile(r"[;|&/]|,(?!0)|and")


class Era(NamedTuple):
    """Both years belong to it. An open end is infinite."""

    first: float
    last: float

    def distance(self, year: int) -> float:
        return max(self.first - year, year - self.last, 0)


@lru_cache(maxsize=4096)
def read_eras(text: str) -> tuple[Era, ...]:
    """Read "1985-1990", "-1990", "2011-" or a list of such. "N/A" names no era."""
    if not any(map(str.isdigit, text)):
        return ()
    parts = _BETWEEN_ERAS.split("".join(text.lower().split()).lstrip("'"))
    eras = [_era(part) for part in parts if part]
    if not all(era and era.first <= era.last for era in eras):
        raise LabelError(
            f"cannot read the years {text[:40]!r}; write 1985-1990, -1990 or 2011-"
        )
    return tuple(filter(None, eras))


def _era(text: str) -> Era | None:
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not found:
        return None
    years = {name: int(digits) for name, digits in found.groupdict().items()}
    if "decade" in years:
        return Era(years["decade"], years["decade"] + 9)
    if "only" in years:
        return Era(years["only"], years["only"])
    if "short" in years:
        first = years["first"]
        return Era(first, first + (years["short"] - first) % 100)
    return Era(years.get("first", -math.inf), years.get("last", math.inf))

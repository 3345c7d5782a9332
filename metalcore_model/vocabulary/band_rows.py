"""Which of a band's rows in a table speak for an album."""

import re
from collections import defaultdict
from collections.abc import Iterable

from metalcore_model.vocabulary.spelling import compact
from metalcore_model.vocabulary.table_file import Row

MAX_TITLE_LENGTH = 300

_EDITION_WORD = (
    r"\b(?:remaster\w*|re-?issue\w*|re-?release\w*|edition|version|deluxe|expanded"
    r"|anniversary|bonus|limited|digipac?k|explicit|ep|(?:dis[ck]|cd) ?\d+)\b"
)
_EDITION = re.compile(
    rf"[(\[](?=[^()\[\]]*{_EDITION_WORD}).*|\s[-–—]\s(?=[^-–—]*{_EDITION_WORD}).*"  # noqa: RUF001
    r"|\s(?:remastered|\w+ edition|(?:dis[ck]|cd) ?\d+)$",
    re.I | re.DOTALL,
)
_BRACKETS = re.compile(r"[(\[].*", re.DOTALL)


class BandRows:
    """The rows under one name, without those that only repeat an earlier one."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._of_band: list[Row] = []
        self._by_title: dict[str, list[Row]] = defaultdict(list)
        self._by_bare_title: dict[str, list[Row]] = defaultdict(list)
        distinct: dict[tuple[str, ...], Row] = {}
        for row in rows:
            distinct.setdefault((row.album, row.label, row.years, row.shared_name), row)
        for row in distinct.values():
            if row.title:
                self._by_title[title_key(row.title)].append(row)
                self._by_bare_title[_without(_EDITION, row.title)].append(row)
            else:
                self._of_band.append(row)

    @property
    def has_rivals(self) -> bool:
        """Whether several rows each claim the whole band, as those of namesakes do."""
        return sum(not row.years for row in self._of_band) > 1

    def for_album(self, title: str) -> list[Row]:
        """The rows of this very title, or else of the same album in another edition."""
        if not self._by_title:
            return []
        return (
            self._by_title.get(title_key(title))
            or self._by_bare_title.get(_without(_EDITION, title))
            # Only the track's title loses all brackets: "(Part I)" is not "(Part II)".
            or self._by_bare_title.get(_without(_BRACKETS, title), [])
        )

    def for_year(self, year: int) -> list[Row]:
        """The band's rows that are nearest to a year, or all of them for no year."""
        rows = self._of_band
        if not year or len(rows) < 2:
            return rows
        nearest = min(_distance(row, year) for row in rows)
        return [row for row in rows if _distance(row, year) == nearest]


def title_key(title: str) -> str:
    return compact(title) or title.strip()


def _without(suffix: re.Pattern[str], title: str) -> str:
    return title_key(suffix.sub("", title[:MAX_TITLE_LENGTH]).strip() or title)


def _distance(row: Row, year: int) -> float:
    if eras := row.eras():
        return min(era.distance(year) for era in eras)
    # A row without years covers what the eras leave, or is another band altogether.
    return 0 if row.is_shared_name else 0.5

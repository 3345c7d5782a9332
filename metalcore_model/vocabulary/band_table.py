"""Band tables: the subgenres that a file lists for a band, an era or an album."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary.bands import artist_key, is_placeholder
from metalcore_model.vocabulary.genre_tags import read_labels, read_styles
from metalcore_model.vocabulary.spelling import compact
from metalcore_model.vocabulary.table_file import Row, read_rows, read_text
from metalcore_model.vocabulary.taxonomy import Taxonomy

SHIPPED_TABLE = Path(__file__).parents[1] / "data" / "bands.csv"
MAX_UNUSED_LISTED = 20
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


class Listing(NamedTuple):
    """What one row of a table says. `table` is None for the shipped one.

    `metal` is False for "not metal", and True with no subgenres for plain "metal".
    `artist`, `album` and `years` are the row's cells, as they were typed.
    """

    subgenres: tuple[str, ...]
    metal: bool
    is_shared_name: bool
    table: Path | None
    line: int
    artist: str
    album: str
    years: str

    def __str__(self) -> str:
        subject = ", ".join(filter(None, (self.artist, self.album, self.years)))
        if self.table is None:
            return f"the shipped, model-labelled band table ({subject})"
        return f"{self.table.name}, line {self.line} ({subject})"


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
                self._by_title[_title_key(row.title)].append(row)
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
            self._by_title.get(_title_key(title))
            or self._by_bare_title.get(_without(_EDITION, title))
            # Only the track's title may lose all its brackets. If the rows' did too,
            # "(Part I)" would match "(Part II)".
            or self._by_bare_title.get(_without(_BRACKETS, title), [])
        )

    def for_year(self, year: int) -> list[Row]:
        """The band's rows that are nearest to a year, or all of them for no year."""
        rows = self._of_band
        if not year or len(rows) < 2:
            return rows
        nearest = min(_distance(row, year) for row in rows)
        return [row for row in rows if _distance(row, year) == nearest]


def _title_key(title: str) -> str:
    return compact(title) or title.strip()


def _without(suffix: re.Pattern[str], title: str) -> str:
    return _title_key(suffix.sub("", title[:MAX_TITLE_LENGTH]).strip() or title)


def _distance(row: Row, year: int) -> float:
    if eras := row.eras():
        return min(era.distance(year) for era in eras)
    # A row without years covers what the eras leave, or is another band altogether.
    return 0 if row.is_shared_name else 0.5


class BandTable:
    """A table's rows by band. Subgenres are read only when a row is looked up."""

    def __init__(
        self, rows: Iterable[Row], taxonomy: Taxonomy, path: Path | None = None
    ) -> None:
        self.path = path
        self._taxonomy = taxonomy
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._looked_up: dict[str, BandRows] = {}
        for row in rows:
            for key in row.artist_keys():
                self._rows[key].append(row)

    def find(self, band: str, album: str = "", year: int = 0) -> tuple[Listing, ...]:
        """The candidates for a band's album, in the table's order.

        The album's own rows outrank the band's, and of those the era nearest to the
        year does. A row that leaves open whether the band is metal is no candidate.
        """
        if is_placeholder(band):
            return ()
        rows = self.rows_of(band)
        # A user's table may not mark shared names, but rival rows show some of them.
        has_namesakes = self.path is not None and rows.has_rivals
        return tuple(
            Listing(
                reading.subgenres,
                reading.metal,
                row.is_shared_name or (has_namesakes and not row.title),
                self.path,
                row.line,
                row.artist,
                row.title,
                row.years,
            )
            for row in rows.for_album(album) or rows.for_year(year)
            if (reading := read_styles(row.label, self._taxonomy)).metal is not None
        )

    def rows_of(self, band: str) -> BandRows:
        keys = _spellings(band) if self.path else [artist_key(band)]
        key = next((key for key in keys if key in self._rows), "")
        if key not in self._looked_up:
            self._looked_up[key] = BandRows(self._rows.get(key, ()))
        return self._looked_up[key]


def load_band_table(
    path: Path | None, taxonomy: Taxonomy, artists: Collection[str] = ()
) -> BandTable:
    """Read a user's table, or for None the shipped one.

    In a file without a header, the keys of known `artists` show which column is theirs.
    """
    if path is None:
        text = SHIPPED_TABLE.read_text("utf-8")
        return BandTable(read_rows(text, taxonomy, ()), taxonomy)
    with _naming(path):
        rows = read_rows(read_text(path), taxonomy, artists)
        rows_to_use = [row for row in rows if not row.missing_cell]
        # Years that make no sense are refused now, not in the middle of a run.
        for row in rows_to_use:
            if not row.title:
                row.eras()
    return BandTable(rows_to_use, taxonomy, path)


class FileLabels(NamedTuple):
    """Each track's label as it was typed, or "", and the rows that were not used.

    `unused` holds the line and the cause for the first few of `unused_count` rows.
    """

    labels: list[str]
    unused: list[tuple[int, str]]
    unused_count: int


def read_label_file(
    path: Path, taxonomy: Taxonomy, tracks: Sequence[tuple[str, str, str, int]]
) -> FileLabels:
    """Label tracks, each an artist, album artist, album and year, from a band table."""
    names = {name for track in tracks for name in track[:2]}
    artists = {key for name in names for key in _spellings(name)} - {""}
    # Of a large table, only the rows of these artists and a few others are kept.
    wanted: list[Row] = []
    others: list[Row] = []
    total = 0
    with _naming(path):
        for row in read_rows(read_text(path), taxonomy, artists):
            total += 1
            if not artists.isdisjoint(row.artist_keys()) and not row.missing_cell:
                wanted.append(row)
            elif len(others) < MAX_UNUSED_LISTED:
                others.append(row)
        table = BandTable(wanted, taxonomy, path)
        found = {
            track: _sole_row(_rows_for(table, *track), taxonomy)
            for track in dict.fromkeys(tracks)
        }
    # A row that only repeats a used one is not reported.
    used = set(map(_subject, filter(None, found.values())))
    idle = [row for row in wanted if _subject(row) not in used]
    unused = sorted(idle + others)[:MAX_UNUSED_LISTED]
    return FileLabels(
        [row.label if row else "" for row in map(found.__getitem__, tracks)],
        [(row.line, _why_unused(row)) for row in unused],
        total - len(wanted) + len(idle),
    )


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except LabelError as error:
        raise LabelError(f"{path}: {error}") from error


def _spellings(band: str) -> list[str]:
    """A name's key, and then its key without its accented letters.

    Some tables have lost those letters, and spell "Motrhead".
    """
    whole = unicodedata.normalize("NFC", band)
    rest = whole.encode("ascii", "ignore").decode()
    if rest == whole or 2 * len(compact(rest)) <= len(compact(whole)):
        return [artist_key(band)]
    return [artist_key(band), artist_key(rest)]


def _rows_for(
    table: BandTable, artist: str, album_artist: str, album: str, year: int
) -> list[Row]:
    own, owners = table.rows_of(artist), table.rows_of(album_artist)
    return (
        own.for_album(album)
        or owners.for_album(album)
        or own.for_year(year)
        or owners.for_year(year)
    )


def _sole_row(rows: list[Row], taxonomy: Taxonomy) -> Row | None:
    """The first row. The sound cannot choose among labels, so its rivals must agree."""
    if not rows:
        return None
    first = rows[0]
    said = read_labels([first.label], taxonomy)
    for row in rows:
        other = read_labels([row.label], taxonomy)
        is_rival = row.title or row.years == first.years
        if is_rival and (other.metal, other.subgenres) != (said.metal, said.subgenres):
            raise LabelError(
                f"line {row.line}: {row.artist!r} is {row.label!r} here but"
                f" {first.label!r} on line {first.line}; name the albums or the"
                " years, or put both subgenres in one cell"
            )
    return first


def _subject(row: Row) -> tuple[str, str, str]:
    return artist_key(row.artist), _title_key(row.title), row.years


def _why_unused(row: Row) -> str:
    if row.missing_cell:
        return f"has no {row.missing_cell}"
    return f"labels no track: {' - '.join(filter(None, (row.artist, row.title)))}"

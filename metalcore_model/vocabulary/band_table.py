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
from metalcore_model.vocabulary.eras import Era, read_eras
from metalcore_model.vocabulary.genre_tags import read_labels, read_styles
from metalcore_model.vocabulary.spelling import compact
from metalcore_model.vocabulary.table_file import ADD_HEADER, Row, read_rows, read_text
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
_NO_ROWS = f"no row has both an artist and a subgenre; {ADD_HEADER}"
_NO = {"", "no", "n", "false", "0", "nein", "falsch", "non", "faux", "falso"}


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


class BandTable:
    """A table's rows by band. Subgenres are read only when a row is looked up."""

    def __init__(
        self, rows: Iterable[Row], taxonomy: Taxonomy, path: Path | None = None
    ) -> None:
        self.path = path
        self._taxonomy = taxonomy
        self._rows: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            for key in _keys(row):
                self._rows[key].append(row)

    def find(self, band: str, album: str = "", year: int = 0) -> tuple[Listing, ...]:
        """The candidates for a band's album, in the table's order.

        The album's own rows outrank the band's, and of those the era nearest to the
        year does. A row that leaves open whether the band is metal is no candidate.
        """
        if is_placeholder(band):
            return ()
        rows = _distinct(self._rows_of(band))
        # Other tables do not mark shared names, but rival rows give some away.
        rivals = sum(not (_album(row) or row.years) for row in rows)
        has_namesakes = self.path is not None and rivals > 1
        return tuple(
            Listing(
                reading.subgenres,
                reading.metal,
                _is_shared(row) or (has_namesakes and not _album(row)),
                self.path,
                row.line,
                row.artist,
                _album(row),
                row.years,
            )
            for row in _for_album(rows, album) or _for_year(rows, year)
            if (reading := read_styles(row.label, self._taxonomy)).metal is not None
        )

    def _rows_of(self, band: str) -> list[Row]:
        keys = _spellings(band) if self.path else [artist_key(band)]
        return next(filter(None, map(self._rows.get, keys)), [])

    def _label_row(self, artists: Sequence[str], album: str, year: int) -> Row | None:
        """The one row that labels a track, by any of the names that it credits."""
        each = [self._rows_of(artist) for artist in artists]
        choices = [_for_album(rows, album) for rows in each]
        choices += [_for_year(rows, year) for rows in each]
        if not (rows := next(filter(None, choices), None)):
            return None
        first = rows[0]
        reading = read_labels([first.label], self._taxonomy)
        for row in rows:
            is_rival = row.years == first.years or _album(row)
            if is_rival and read_labels([row.label], self._taxonomy) != reading:
                raise LabelError(
                    f"line {row.line}: {row.artist!r} is {row.label!r} here but"
                    f" {first.label!r} on line {first.line}; name the albums or the"
                    " years, or put both subgenres in one cell"
                )
        return first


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
        rows = _usable(read_rows(read_text(path), taxonomy, artists))
        return BandTable(rows, taxonomy, path)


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
    wanted, others, total, is_usable = [], [], 0, False
    with _naming(path):
        for row in read_rows(read_text(path), taxonomy, artists):
            total += 1
            is_usable = is_usable or not _lack(row)
            if not artists.isdisjoint(_keys(row)) and not _lack(row):
                wanted.append(row)
            elif len(others) < MAX_UNUSED_LISTED:
                others.append(row)
        if not is_usable:
            raise LabelError(_NO_ROWS)
        table = BandTable(wanted, taxonomy, path)
        found = {
            track: table._label_row(track[:2], *track[2:])
            for track in dict.fromkeys(tracks)
        }
    # A row that only repeats one that was used is no fault.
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


def _usable(rows: Iterable[Row]) -> Iterator[Row]:
    """The complete rows. There must be one, and their years must make sense."""
    is_empty = True
    for row in rows:
        if not _lack(row):
            is_empty = False
            if row.years and not _album(row):
                _eras(row)
            yield row
    if is_empty:
        raise LabelError(_NO_ROWS)


def _eras(row: Row) -> tuple[Era, ...]:
    try:
        return read_eras(row.years)
    except LabelError as error:
        raise LabelError(f"line {row.line}: {error}") from error


def _spellings(band: str) -> list[str]:
    """A name's key, then that of a table which lost accented letters: "Motrhead"."""
    whole = unicodedata.normalize("NFC", band)
    rest = whole.encode("ascii", "ignore").decode()
    if rest == whole or 2 * len(compact(rest)) <= len(compact(whole)):
        return [artist_key(band)]
    return [artist_key(band), artist_key(rest)]


def _subject(row: Row) -> tuple[str, str, str]:
    return artist_key(row.artist), _title_key(_album(row)), row.years


def _lack(row: Row) -> str:
    if not row.artist:
        return "artist"
    return "" if any(map(str.isalnum, row.label)) else "subgenre"


def _why_unused(row: Row) -> str:
    if lack := _lack(row):
        return f"has no {lack}"
    return f"labels no track: {' - '.join(filter(None, (row.artist, _album(row))))}"


def _keys(row: Row) -> Iterable[str]:
    if not row.other_names:
        return (artist_key(row.artist),)
    return set(map(artist_key, (row.artist, *row.other_names.split(";")))) - {""}


def _distinct(rows: list[Row]) -> list[Row]:
    """The rows, without those that only repeat an earlier one."""
    first: dict[tuple[str, ...], Row] = {}
    for row in rows:
        first.setdefault((row.album, row.label, row.years, row.shared_name), row)
    return list(first.values())


def _is_shared(row: Row) -> bool:
    return compact(row.shared_name) not in _NO


def _album(row: Row) -> str:
    # A lone dash is how people write "no album".
    return row.album if row.album.strip("-–—") else ""  # noqa: RUF001


def _title_key(title: str) -> str:
    return compact(title) or title.strip()


def _without(suffix: re.Pattern[str], title: str) -> str:
    return _title_key(suffix.sub("", title[:MAX_TITLE_LENGTH]).strip() or title)


def _for_album(rows: list[Row], album: str) -> list[Row]:
    """The rows of this very title, or else of the same album in another edition."""
    titled = [row for row in rows if _album(row)]
    if not titled:
        return []
    exact, bare = _title_key(album), _without(_EDITION, album)
    # Only the track's title loses all its brackets: "(Part I)" is not "(Part II)".
    shortest = _without(_BRACKETS, album)
    return (
        [row for row in titled if _title_key(row.album) == exact]
        or [row for row in titled if _without(_EDITION, row.album) == bare]
        or [row for row in titled if _without(_EDITION, row.album) == shortest]
    )


def _for_year(rows: list[Row], year: int) -> list[Row]:
    """The band's rows that are nearest to a year, or all of them for no year."""
    rows = [row for row in rows if not _album(row)]
    if not year or len(rows) < 2:
        return rows
    distances = [_distance(row, year) for row in rows]
    nearest = min(distances)
    return [row for row, far in zip(rows, distances, strict=True) if far == nearest]


def _distance(row: Row, year: int) -> float:
    if eras := _eras(row):
        return min(era.distance(year) for era in eras)
    # A row without years covers what the eras leave, or is another band altogether.
    return 0 if _is_shared(row) else 0.5

"""The rows of a band table's file, however it was typed or saved."""

from __future__ import annotations

import csv
import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import compress, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary.bands import artist_key
from metalcore_model.vocabulary.eras import Era, read_eras
from metalcore_model.vocabulary.genre_tags import read_genres
from metalcore_model.vocabulary.spelling import compact
from metalcore_model.vocabulary.taxonomy import Taxonomy

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_BYTES = 32_000_000
# A spreadsheet holds no more lines.
MAX_LINES = 1_048_576
MAX_COLUMNS = 256
_ADD_HEADER = "add a first line that names the columns, such as: artist,album,subgenre"

_DELIMITERS = ",;\t|"
# This many rows are enough to tell a file's layout.
_SAMPLE_ROWS = 200
# Unicode, and what Windows saves in Europe. A few names are too little text to
# choose among every code page.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_OPEN_ERA = re.compile(r"(19|20)\d\d ?[-–]|[-–] ?(19|20)\d\d")  # noqa: RUF001
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.I)

# The headings for each of a row's fields, in order, with the best first. Beside
# "Subgenre", a column called "Genre" or "Label" is something else.
_HEADINGS = {
    "artist": ("artist", "band", "album artist", "group", "performer", "name"),
    "album": ("album", "release", "record"),
    "label": ("subgenre", "style", "genre", "class", "label"),
    "years": ("years", "era", "period"),
    "other_names": ("other names", "alias", "aliases", "aka", "also known as"),
    "shared_name": ("shared name",),
}
_NO = {"", "no", "n", "false", "0", "nein", "falsch", "non", "faux", "falso"}
_HEADING_ENDING = re.compile(r"(?<=.)(name|title)?s?(optional)?$")


class Row(NamedTuple):
    """One row's cells as they were typed, and the line that it starts on."""

    line: int
    artist: str
    album: str
    label: str
    years: str
    other_names: str
    shared_name: str

    @property
    def title(self) -> str:
        """The album's title. A lone dash is how people write "no album"."""
        return self.album if self.album.strip("-–—") else ""  # noqa: RUF001

    @property
    def is_shared_name(self) -> bool:
        return compact(self.shared_name) not in _NO

    @property
    def missing_cell(self) -> str:
        """The cell that the row needs and does not have, if any."""
        if not self.artist:
            return "artist"
        return "" if any(map(str.isalnum, self.label)) else "subgenre"

    def artist_keys(self) -> Collection[str]:
        if not self.other_names:
            return (artist_key(self.artist),)
        return set(map(artist_key, (self.artist, *self.other_names.split(";")))) - {""}

    def eras(self) -> tuple[Era, ...]:
        try:
            return read_eras(self.years)
        except LabelError as error:
            raise LabelError(f"line {self.line}: {error}") from error


_Line = tuple[int, list[str]]
# The place of each of a row's cells in a line. A missing column is at -1.
_Columns = dict[str, int]


def read_rows(text: str, taxonomy: Taxonomy, artists: Collection[str]) -> Iterator[Row]:
    """Every row, of which one at least must be complete.

    Without a header, the keys of known `artists` show which column is theirs.
    """
    rows = _rows(text, taxonomy, artists)
    for row in rows:
        yield row
        if not row.missing_cell:
            yield from rows
            return
    raise LabelError(f"no row has both an artist and a subgenre; {_ADD_HEADER}")


def read_text(path: Path) -> str:
    # This import takes longer than reading the shipped table, which does without it.
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise LabelError(error.strerror) from error
    if len(content) > MAX_BYTES:
        raise LabelError(f"larger than the limit of {MAX_BYTES // 10**6} MB")
    # charset_normalizer takes emoji for a sign of the wrong encoding. So no encoding is
    # ruled out for how its text looks, and UTF-8 is tried first.
    readings = from_bytes(
        content, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    for reading in sorted(readings, key=_is_not_utf_8):
        text = str(reading)
        # Almost any bytes can be read as UTF-16, but then their lines are lost.
        if "\0" not in text and ("\n" in text) == (b"\n" in content):
            return text
    raise LabelError("not a text file; save it as CSV, in UTF-8")


def _is_not_utf_8(reading: CharsetMatch) -> bool:
    return "utf_8" not in reading.could_be_from_charset


def _rows(text: str, taxonomy: Taxonomy, artists: Collection[str]) -> Iterator[Row]:
    def is_genre(cell: str) -> bool:
        return read_genres([cell], taxonomy).metal is not None

    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise LabelError(f"longer than the limit of {MAX_LINES:,} lines")
    delimiter = _choose_delimiter(text)
    lines = _lines(text, delimiter)
    for line in islice(lines, _SAMPLE_ROWS):
        if columns := _header(line):
            return _under_header(line[1], columns, lines, is_genre)
    # Someone typing may leave the album out, so each width has its own layout.
    pickers = {
        width: _picker(_infer_columns(sample, is_genre, artists), width)
        for width, sample in _samples_by_width(_lines(text, delimiter)).items()
    }
    return (pickers[len(line[1])](line) for line in _lines(text, delimiter))


def _lines(text: str, delimiter: str) -> Iterator[_Line]:
    """The cells of each line that holds anything."""
    declared = _SEP_LINE.match(text)
    source = map(itemgetter(0), _LINE.finditer(text, declared.end() if declared else 0))
    number = 1
    try:
        reader = csv.reader(
            source, delimiter=delimiter, skipinitialspace=True, strict=True
        )
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                if any(cells[MAX_COLUMNS:]):
                    raise LabelError(
                        f"line {number}: wider than the limit of {MAX_COLUMNS} columns"
                    )
                del cells[MAX_COLUMNS:]
            if any(stripped := list(map(str.strip, cells))):
                yield number, stripped
            number = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise LabelError(
            f"line {number}: check its quotation marks ({error})"
        ) from error


def _choose_delimiter(text: str) -> str:
    """The delimiter that reveals a header, or else splits the most lines."""
    if declared := _SEP_LINE.match(text):
        return declared[1]
    splits = {}
    for delimiter in _DELIMITERS:
        sample: list[_Line] = []
        # Quotes look broken under a wrong delimiter. Under the right one, the full
        # reading reports them.
        with suppress(LabelError):
            sample.extend(islice(_lines(text, delimiter), _SAMPLE_ROWS))
        if any(map(_header, sample)):
            return delimiter
        splits[delimiter] = sum(len(cells) > 1 for _, cells in sample)
    best, *rivals = [each for each in splits if splits[each] == max(splits.values())]
    if rivals and splits[best]:
        raise LabelError(
            f"either {best!r} or {rivals[0]!r} could be the separator; {_ADD_HEADER}"
        )
    return best


@lru_cache(maxsize=256)
def _heading(cell: str) -> str:
    return _HEADING_ENDING.sub("", compact(cell[:40]), 1)


def _header(line: _Line) -> _Columns | None:
    number, cells = line
    headings = list(map(_heading, cells))
    columns = {}
    for role, names in _HEADINGS.items():
        if found := [name for name in map(_heading, names) if name in headings]:
            columns[role] = headings.index(found[0])
    if "artist" in columns and "album" in columns and "label" not in columns:
        raise LabelError(f"line {number}: no column is named 'subgenre'")
    if "artist" not in columns or "label" not in columns:
        return None
    for place in columns.values():
        if headings.count(headings[place]) > 1:
            raise LabelError(f"line {number}: two columns are {cells[place]!r}")
    return columns


def _picker(columns: _Columns, width: int) -> Callable[[_Line], Row]:
    """A function that makes a row from a line of at most `width` cells."""
    pick = itemgetter(*(columns.get(role, -1) for role in _HEADINGS))
    blanks = [""] * (width + 1)
    return lambda line: Row(line[0], *pick(line[1] + blanks))


def _under_header(
    header: list[str],
    columns: _Columns,
    lines: Iterable[_Line],
    is_genre: Callable[[str], bool],
) -> Iterator[Row]:
    width = len(header)
    pick = _picker(columns, width)
    for line in lines:
        number, cells = line
        if len(cells) > width and any(cells[width:]):
            raise LabelError(
                f"line {number}: more cells than the header has;"
                " put quotation marks around a name that holds the separator"
            )
        row = pick(line)
        if len(cells) <= columns["label"] and is_genre(row.album):
            yield row._replace(album="", label=row.album)
        elif cells != header:
            yield row


def _samples_by_width(lines: Iterable[_Line]) -> dict[int, list[_Line]]:
    """The first lines of each width, and any later one that fills a new column."""
    samples: dict[int, list[_Line]] = defaultdict(list)
    used: dict[int, set[int]] = defaultdict(set)
    for number, cells in lines:
        width = len(cells)
        filled = set(compress(range(width), cells))
        if len(samples[width]) < _SAMPLE_ROWS or not filled <= used[width]:
            samples[width].append((number, cells))
            used[width] |= filled
            if (count := len(used[width])) > 3:
                raise LabelError(f"line {number}: {count} columns; {_ADD_HEADER}")
    return samples


def _infer_columns(
    lines: list[_Line], is_genre: Callable[[str], bool], artists: Collection[str]
) -> _Columns:
    number = lines[0][0]
    by_place = enumerate(zip(*(cells for _, cells in lines), strict=True))
    used = {place: column for place, column in by_place if any(column)}
    if len(used) == 1:
        return {"artist": min(used)}
    if any(_OPEN_ERA.fullmatch(cell) for column in used.values() for cell in column):
        raise LabelError(f"line {number}: a column holds years; {_ADD_HEADER},years")
    known = {i: sum(artist_key(cell) in artists for cell in used[i]) for i in used}
    genres = {i: sum(map(is_genre, used[i])) for i in used}
    # Where no artist is known, theirs is the first column that is not the subgenre's.
    likeliest = max(reversed(used), key=genres.__getitem__)
    artist = max(used, key=lambda i: (known[i], i != likeliest))
    del used[artist]
    label = max(reversed(used), key=genres.__getitem__)
    del used[label]
    album = min(used, default=-1)
    if known[artist] and genres.get(album) == genres[label]:
        raise LabelError(
            f"line {number}: cannot tell album from subgenre; {_ADD_HEADER}"
        )
    return {"artist": artist, "label": label, "album": album}

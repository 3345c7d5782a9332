"""The rows of a band table's file, however it was typed or saved."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary.bands import artist_key
from metalcore_model.vocabulary.genre_tags import read_genres
from metalcore_model.vocabulary.spelling import compact
from metalcore_model.vocabulary.taxonomy import Taxonomy

MAX_BYTES = 32_000_000
ADD_HEADER = "add a first line that names the columns, such as: artist,album,subgenre"

_DELIMITERS = ",;\t|"
# Rows that are enough to tell a file's layout.
_SAMPLE_ROWS = 200
# Unicode, and what Windows saves in Europe. A few names are too little text to
# choose among every code page.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.I)

# In the order of a row's fields, and best first: beside "Subgenre", a "Genre" or
# "Label" column is something else.
_HEADINGS = {
    "artist": ("artist", "band", "album artist", "group", "performer", "name"),
    "album": ("album", "release", "record"),
    "label": ("subgenre", "style", "genre", "class", "label"),
    "years": ("years", "era", "period"),
    "other_names": ("other names", "alias", "aliases", "aka", "also known as"),
    "shared_name": ("shared name",),
}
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


_Line = tuple[int, list[str]]
# The place of each of a row's cells in a line. A missing column is at -1.
_Columns = dict[str, int]


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise LabelError(error.strerror) from error
    if len(content) > MAX_BYTES:
        raise LabelError(f"larger than the limit of {MAX_BYTES // 10**6} MB")
    decoded = from_bytes(content, cp_isolation=_ENCODINGS).best()
    if decoded is None or "\0" in str(decoded):
        raise LabelError("not a text file; save it as CSV, in UTF-8")
    return str(decoded)


def read_rows(text: str, taxonomy: Taxonomy, artists: Collection[str]) -> Iterator[Row]:
    """Every row. Without a header, the keys of known `artists` show their column."""

    def is_genre(cell: str) -> bool:
        return read_genres([cell], taxonomy).metal is not None

    lines = _lines(text, _choose_delimiter(text))
    sample = []
    for line in islice(lines, _SAMPLE_ROWS):
        if columns := _header(line):
            return _under_header(line[1], columns, lines, is_genre)
        sample.append(line)
    # Someone typing may leave the album out, so each width has its own layout.
    by_width = defaultdict(list)
    everything = list(chain(sample, lines))
    for line in everything:
        by_width[len(line[1])].append(line)
    pickers = {
        width: _picker(_infer_columns(alike, is_genre, artists), width)
        for width, alike in by_width.items()
    }
    return (pickers[len(line[1])](line) for line in everything)


def _lines(text: str, delimiter: str) -> Iterator[_Line]:
    """The cells of each line that holds anything."""
    source = io.StringIO(text, newline=None)
    if declared := _SEP_LINE.match(text):
        source.seek(declared.end())
    number = 1
    try:
        reader = csv.reader(
            source, delimiter=delimiter, skipinitialspace=True, strict=True
        )
        for cells in reader:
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
            f"either {best!r} or {rivals[0]!r} could be the separator; {ADD_HEADER}"
        )
    return best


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
    """What makes a row of a line that has at most `width` cells."""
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


def _infer_columns(
    lines: list[_Line], is_genre: Callable[[str], bool], artists: Collection[str]
) -> _Columns:
    number, width = lines[0][0], len(lines[0][1])
    used = [i for i in range(width) if any(cells[i] for _, cells in lines)]
    if len(used) == 1:
        return {"artist": used[0]}
    if len(used) > 3:
        raise LabelError(f"line {number}: {len(used)} columns; {ADD_HEADER}")
    sample = [cells for _, cells in lines[:: 1 + len(lines) // _SAMPLE_ROWS]]
    known = {i: sum(artist_key(cells[i]) in artists for cells in sample) for i in used}
    artist = max(used, key=known.__getitem__)
    used.remove(artist)
    genres = {i: sum(is_genre(cells[i]) for cells in sample) for i in used}
    label = max(reversed(used), key=genres.__getitem__)
    used.remove(label)
    if used and known[artist] and genres[used[0]] == genres[label]:
        raise LabelError(
            f"line {number}: cannot tell album from subgenre; {ADD_HEADER}"
        )
    return {"artist": artist, "label": label, "album": used[0] if used else -1}

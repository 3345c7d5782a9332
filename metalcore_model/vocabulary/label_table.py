"""Labels from a CSV file of artist, optional album, and subgenre."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary import old_table_file as table_file
from metalcore_model.vocabulary.bands import artist_key
from metalcore_model.vocabulary.genre_tags import read_genres, read_labels
from metalcore_model.vocabulary.old_table_file import SAMPLE_ROWS, Row
from metalcore_model.vocabulary.spelling import compact
from metalcore_model.vocabulary.taxonomy import Taxonomy

# Best first: beside "Subgenre", a "Genre" or "Label" column is something else.
_HEADINGS = {
    "artist": ("artist", "band", "albumartist", "group", "performer"),
    "album": ("album", "release", "record"),
    "subgenre": ("subgenre", "style", "genre", "class", "label"),
}
_HEADING_ENDING = re.compile(r"(name|title)?s?(optional)?$")
_EDITION = re.compile(r"[(\[].*", re.DOTALL)
_ADD_HEADER = "add a first line that names the columns, such as: artist,album,subgenre"


class LabelRow(NamedTuple):
    line: int
    artist: str
    album: str
    label: str


@dataclass
class LabelTable:
    """The usable rows by artist and album, and the others with what each lacks."""

    rows: dict[tuple[str, str], LabelRow] = field(default_factory=dict)
    incomplete: list[tuple[int, str]] = field(default_factory=list)

    def find(self, artists: Iterable[str], album: str) -> LabelRow | None:
        """The row for a track: its album's before its artist's."""
        keys = [artist_key(artist) for artist in artists]
        for title in (album, _EDITION.sub("", album), ""):
            for key in keys:
                if row := self.rows.get((key, _album_key(title))):
                    return row
        return None


class _Columns(NamedTuple):
    artist: int
    album: int | None
    subgenre: int

    def pick(self, row: Row) -> LabelRow:
        cells: dict[int | None, str] = dict(enumerate(row.cells))
        return LabelRow(row.line, *(cells.get(index, "") for index in self))


def read_label_table(
    path: Path, taxonomy: Taxonomy, artists: Collection[str] = ()
) -> LabelTable:
    """Read the file. Without a header, known `artists` (keys) show their column."""
    try:
        text = table_file.read_text(path)
        rows = list(table_file.rows(text, _choose_delimiter(text)))
        return _index(_label_rows(rows, taxonomy, artists), taxonomy)
    except LabelError as error:
        raise LabelError(f"{path}: {error}") from error


def _album_key(title: str) -> str:
    return compact(title) or title.strip()


def _choose_delimiter(text: str) -> str:
    """The delimiter that reveals a header, or else splits the most rows."""
    merits = {
        delimiter: (any(map(_header, rows)), sum(len(row.cells) > 1 for row in rows))
        for delimiter, rows in table_file.samples(text).items()
    }
    best, *rivals = [d for d in merits if merits[d] == max(merits.values())]
    if rivals and any(merits[best]):
        raise LabelError(
            f"either {best!r} or {rivals[0]!r} could be the separator; {_ADD_HEADER}"
        )
    return best


def _header(row: Row) -> _Columns | None:
    headings = [_HEADING_ENDING.sub("", compact(cell[:40]), 1) for cell in row.cells]

    def column(role: str) -> int | None:
        names = (_HEADING_ENDING.sub("", name, 1) for name in _HEADINGS[role])
        return next((headings.index(name) for name in names if name in headings), None)

    artist, album, subgenre = map(column, _Columns._fields)
    if artist is not None and album is not None and subgenre is None:
        raise LabelError(f"line {row.line}: no column is named 'subgenre'")
    if artist is None or subgenre is None:
        return None
    for index in (artist, album, subgenre):
        if index is not None and headings.count(headings[index]) > 1:
            raise LabelError(f"line {row.line}: two columns are {row.cells[index]!r}")
    return _Columns(artist, album, subgenre)


def _label_rows(
    rows: list[Row], taxonomy: Taxonomy, artists: Collection[str]
) -> Iterable[LabelRow]:
    def is_genre(cell: str) -> bool:
        return read_genres([cell], taxonomy).metal is not None

    for start, row in enumerate(rows[:SAMPLE_ROWS], start=1):
        if columns := _header(row):
            return _under_header(row, columns, rows[start:], is_genre)
    # Someone typing may leave the album out, so each width has its own layout.
    by_width = defaultdict(list)
    for row in rows:
        by_width[len(row.cells)].append(row)
    picked: list[LabelRow] = []
    for alike in by_width.values():
        picked += map(_infer_columns(alike, is_genre, artists).pick, alike)
    return sorted(picked)


def _under_header(
    header: Row, columns: _Columns, rows: list[Row], is_genre: Callable[[str], bool]
) -> Iterator[LabelRow]:
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise LabelError(
                f"line {row.line}: more cells than the header has;"
                " put quotation marks around a name that holds the separator"
            )
        picked = columns.pick(row)
        if len(row.cells) <= columns.subgenre and is_genre(picked.album):
            yield picked._replace(album="", label=picked.album)
        elif row.cells != header.cells:
            yield picked


def _infer_columns(
    rows: list[Row], is_genre: Callable[[str], bool], artists: Collection[str]
) -> _Columns:
    width = len(rows[0].cells)
    used = [i for i in range(width) if any(row.cells[i] for row in rows)]
    if len(used) == 1:
        return _Columns(used[0], None, width)
    if len(used) > len(_Columns._fields):
        raise LabelError(f"line {rows[0].line}: {len(used)} columns; {_ADD_HEADER}")
    sample = rows[:: 1 + len(rows) // SAMPLE_ROWS]
    known = {i: sum(artist_key(r.cells[i]) in artists for r in sample) for i in used}
    artist = max(used, key=known.__getitem__)
    used.remove(artist)
    genres = {i: sum(is_genre(row.cells[i]) for row in sample) for i in used}
    subgenre = max(reversed(used), key=genres.__getitem__)
    used.remove(subgenre)
    if used and known[artist] and genres[used[0]] == genres[subgenre]:
        raise LabelError(
            f"line {rows[0].line}: cannot tell album from subgenre; {_ADD_HEADER}"
        )
    return _Columns(artist, used[0] if used else None, subgenre)


def _index(rows: Iterable[LabelRow], taxonomy: Taxonomy) -> LabelTable:
    table = LabelTable()
    for row in rows:
        if not row.artist or not compact(row.label):
            table.incomplete.append((row.line, "subgenre" if row.artist else "artist"))
            continue
        # A lone dash is how people write "no album".
        key = artist_key(row.artist), _album_key(row.album.strip("-"))
        first = table.rows.setdefault(key, row)
        if read_labels([first.label], taxonomy) != read_labels([row.label], taxonomy):
            raise LabelError(
                f"line {row.line}: {row.artist!r} is {row.label!r} here but"
                f" {first.label!r} on line {first.line}; name the albums, or put both"
                " subgenres in one cell"
            )
    if not table.rows:
        raise LabelError(f"no row has both an artist and a subgenre; {_ADD_HEADER}")
    return table

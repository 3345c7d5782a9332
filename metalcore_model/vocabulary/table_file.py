"""The rows of a band table's file, as spreadsheets save them and can open them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TextIO

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary.bands import musicbrainz_id
from metalcore_model.vocabulary.spelling import compact
from metalcore_model.vocabulary.taxonomy import NOT_METAL

MAX_BYTES = 64_000_000
# A spreadsheet holds no more lines.
MAX_LINES = 1_048_576
# The header is looked for among this many lines and columns.
_HEADER_REACH = 200
_DELIMITERS = ",;\t|"
# The source of a row that holds the user's own label.
_USER = "user"

# The headings for each of a row's fields, in order, with the best first. Beside
# "Subgenre", a column called "Genre" or "Label" is something else.
_HEADINGS = {
    "artist": ("artist", "band", "album artist", "group", "performer", "name"),
    "album": ("album", "release", "record"),
    "label": ("subgenre", "style", "genre", "class", "label"),
    "years": ("years", "era", "period"),
    "other_names": ("other names", "alias", "aliases", "aka", "also known as"),
    "shared_name": ("shared name",),
    "mbid": ("mbid", "artist mbid", "mb_albumartistid", "mb_artistid"),
    "source": ("source",),
}
_HEADING_ENDING = re.compile(r"(?<=.)(name|title)?s?(optional)?$")
_NO = {"", "no", "n", "false", "0", "nein", "falsch", "non", "faux", "falso"}

# A spreadsheet may take these for a formula, a truth value, a number or a date. It
# leaves them alone after an apostrophe.
_NOT_TEXT = re.compile(
    r"['=+\-@#＝＋－＠].*|true|false"  # noqa: RUF001
    r"|(?=.*\d)[\W\d]*(?:[^\W\d]+[\W\d]*)?(?:[ap]m)?",
    re.I,
)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Row(NamedTuple):
    """One row's text, and the line that it is on."""

    line: int
    artist: str
    album: str
    label: str
    years: str
    other_names: str
    shared_name: str
    mbid: str
    source: str

    @property
    def is_label(self) -> bool:
        return self.source.lower() == _USER

    @property
    def is_shared_name(self) -> bool:
        return compact(self.shared_name) not in _NO

    @property
    def flaw(self) -> str:
        """Why the row cannot be used, if it cannot."""
        if not self.artist:
            return "has no artist"
        if not any(map(str.isalnum, self.label)):
            return "has no subgenre"
        if any(map(str.isdigit, self.mbid)) and not musicbrainz_id(self.mbid):
            return "has an mbid that is no MusicBrainz id"
        return ""


def _cell_text(cell: str) -> str:
    """What a cell says. A lone dash is how people leave one empty."""
    text = cell.strip()
    if text.startswith("'") and _NOT_TEXT.fullmatch(text[1:]):
        return text[1:]
    return text if text.strip("-–—") else ""  # noqa: RUF001


def write_band_table(
    rows: Iterable[tuple[str, str, str, Sequence[str], str]], file: TextIO
) -> None:
    """Write the user's labels: rows of artist, years, album, subgenres and mbid.

    No subgenres means not metal. The cells stay text in a spreadsheet, and read back
    as they were given, but for control characters and outer spaces.
    """
    table = io.StringIO()
    plain = csv.writer(table, lineterminator="\n")
    quoted = csv.writer(table, lineterminator="\n", quoting=csv.QUOTE_ALL)
    plain.writerow(["artist", "years", "album", "subgenres", "mbid", "source"])
    for artist, years, album, subgenres, mbid in rows:
        row = artist, years, album, "; ".join(subgenres) or NOT_METAL, mbid, _USER
        texts = [_CONTROLS.sub(" ", cell).strip() for cell in row]
        cells = [f"'{text}" if _NOT_TEXT.fullmatch(text) else text for text in texts]
        # Some spreadsheets split at semicolons as well as commas.
        (quoted if ";" in "".join(cells) else plain).writerow(cells)
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    needs_mark = not table.getvalue().isascii() and not file.isatty()
    file.write("\ufeff" * needs_mark + table.getvalue())


def read_text(path: Path) -> tuple[str, bool]:
    """A file's text, and whether its encoding is a guess, as any but Unicode's is."""
    # This import takes longer than reading the shipped table, which does without it.
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise LabelError(error.strerror) from error
    if len(content) > MAX_BYTES:
        raise LabelError(f"larger than the limit of {MAX_BYTES // 10**6} MB")
    # Band names and emoji look like noise in any encoding. With a sample of one
    # character, it counts only whether the whole file decodes.
    match = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise LabelError("not text in a known encoding; save it as CSV, in UTF-8")
    return str(match), match.encoding == "cp1252"


def read_rows(text: str) -> Iterator[Row]:
    """Every row under the header that holds anything."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise LabelError(f"longer than the limit of {MAX_LINES:,} lines")
    file = io.StringIO(text, newline="")
    delimiter, line, header, columns = _find_header(file)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    width, start = len(header), line
    # Each row gains an empty cell, which stands for the columns that are absent.
    pick = itemgetter(*(columns.get(role, width) for role in _HEADINGS))
    try:
        for cells in reader:
            line += 1
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise LabelError(
                        f"line {line}: more cells than the header has;"
                        " put quotation marks around a name that holds the separator"
                    )
                cells = (cells + [""] * width)[:width]
            texts = [cell and _cell_text(cell) for cell in pick([*cells, ""])]
            if any(texts) and cells != header:
                yield Row(line, *texts)
            line = start + reader.line_num
    except csv.Error as error:
        message = f"line {line + 1}: check its quotation marks ({error})"
        raise LabelError(message) from error


def _find_header(file: TextIO) -> tuple[str, int, list[str], dict[str, int]]:
    """Read past the header. Give its delimiter, line and cells, and the columns."""
    for delimiter in _DELIMITERS:
        file.seek(0)
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        # Under a wrong delimiter, a quotation may seem never to end.
        with suppress(csv.Error):
            for cells in islice(reader, _HEADER_REACH):
                if columns := _columns(cells[:_HEADER_REACH], reader.line_num):
                    return delimiter, reader.line_num, cells[:_HEADER_REACH], columns
    raise LabelError(
        "no line names the columns; save it as CSV, in UTF-8, with a first line such"
        " as: artist,album,subgenre"
    )


@lru_cache(maxsize=256)
def _heading(cell: str) -> str:
    return _HEADING_ENDING.sub("", compact(cell[:40]), 1)


def _columns(cells: list[str], line: int) -> dict[str, int] | None:
    headings = list(map(_heading, cells))
    columns = {}
    for role, names in _HEADINGS.items():
        if found := [name for name in map(_heading, names) if name in headings]:
            columns[role] = headings.index(found[0])
    if "artist" in columns and "album" in columns and "label" not in columns:
        raise LabelError(f"line {line}: no column is named 'subgenre'")
    if "artist" not in columns or "label" not in columns:
        return None
    for place in columns.values():
        if headings.count(headings[place]) > 1:
            raise LabelError(f"line {line}: two columns are {cells[place]!r}")
    return columns

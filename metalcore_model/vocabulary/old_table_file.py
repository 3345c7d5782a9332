"""The rows of a CSV file, whatever its encoding and delimiter."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from metalcore_model.errors import LabelError

MAX_BYTES = 32_000_000
DELIMITERS = ",;\t|"
# Rows that are enough to tell a file's layout.
SAMPLE_ROWS = 200

# Unicode, and what Windows saves in Europe. A few names are too little text to
# choose among every code page.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.I)


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_text(path: Path) -> str:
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


def samples(text: str) -> dict[str, list[Row]]:
    """The first rows under each delimiter that the text may use."""
    declared = _SEP_LINE.match(text)
    found: dict[str, list[Row]] = {}
    for delimiter in declared[1] if declared else DELIMITERS:
        found[delimiter] = []
        # Quotes look broken under a wrong delimiter. Under the right one, the full
        # reading reports them.
        with suppress(LabelError):
            for row in islice(rows(text, delimiter), SAMPLE_ROWS):
                found[delimiter].append(row)
    return found


def rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that hold anything, each with the line that it starts on."""
    lines = io.StringIO(text, newline=None)
    if declared := _SEP_LINE.match(text):
        lines.seek(declared.end())
    line = 1
    try:
        reader = csv.reader(
            lines, delimiter=delimiter, skipinitialspace=True, strict=True
        )
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(line, stripped)
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise LabelError(f"line {line}: check its quotation marks ({error})") from error

"""Tables of features as CSV or as Weka's ARFF, written a row at a time."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

from metalcore_model.arrays import Floats

CLASS_COLUMN = "class"

# Texts, features and a class. In single precision, features print no spurious digits.
FeatureRow = tuple[Sequence[str], Floats, str | None]

# Spreadsheets skip leading blanks, and some accept the full-width signs too.
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_ARFF_WORD = re.compile(r"\w+", re.ASCII)
_ARFF_ESCAPES = str.maketrans(
    {"\\": r"\\", "'": r"\'", "%": r"\%", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
)


class FeatureTable(NamedTuple):
    """The columns: text, then numbers, then one class out of `classes`."""

    name: str
    text_columns: Sequence[str]
    feature_columns: Sequence[str]
    classes: Sequence[str]


def write_csv(stream: TextIO, table: FeatureTable, rows: Iterable[FeatureRow]) -> None:
    """Write CSV, with an apostrophe before text that would run as a formula."""
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    header = [*table.text_columns, *table.feature_columns, CLASS_COLUMN]
    writer.writerow(map(_inert, header))
    for texts, features, label in rows:
        writer.writerow([*map(_inert, texts), *features, _inert(label or "")])


def write_arff(stream: TextIO, table: FeatureTable, rows: Iterable[FeatureRow]) -> None:
    """Write ARFF, with a nominal class that comes last, where Weka looks for it."""
    classes = ",".join(map(_quoted, table.classes))
    attributes = [
        *((name, "string") for name in table.text_columns),
        *((name, "numeric") for name in table.feature_columns),
        (CLASS_COLUMN, f"{{{classes}}}"),
    ]
    stream.write(f"@relation {_quoted(table.name)}\n\n")
    for name, kind in attributes:
        stream.write(f"@attribute {_quoted(name)} {kind}\n")
    stream.write("\n@data\n")
    for texts, features, label in rows:
        cells = [*map(_quoted, texts), *map(str, features)]
        cells.append("?" if label is None else _quoted(label))
        stream.write(",".join(cells) + "\n")


WRITERS = {"csv": write_csv, "arff": write_arff}


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _quoted(text: str) -> str:
    return text if _ARFF_WORD.fullmatch(text) else f"'{text.translate(_ARFF_ESCAPES)}'"

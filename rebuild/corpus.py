"""The corpus: a folder with `clips.csv`, and the files that it names in `audio/`."""

import csv
from dataclasses import dataclass
from pathlib import Path

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary import NOT_METAL, artist_key

UNLABELLED = "unlabelled"  # borderline bands and ballads: music, and no more is known


@dataclass(frozen=True)
class Clip:
    path: Path
    artist: str  # as a key
    label: str  # a subgenre, NOT_METAL or UNLABELLED
    also: frozenset[str]  # other subgenres that fit the artist
    seconds: float
    source: str

    @property
    def is_metal(self) -> bool:
        return self.label not in (NOT_METAL, UNLABELLED)


def read_clips(corpus: Path) -> list[Clip]:
    table = corpus / "clips.csv"
    try:
        with table.open(encoding="utf-8", newline="") as file:
            return [_clip(corpus, row) for row in csv.DictReader(file, restval="")]
    except OSError as error:
        raise LabelError(f"{table}: {error.strerror}") from error
    except KeyError as error:
        raise LabelError(f"{table}: it has no column {error}") from error
    except ValueError as error:
        raise LabelError(f"{table}: {error}") from error


def _clip(corpus: Path, row: dict[str, str]) -> Clip:
    return Clip(
        path=corpus / "audio" / row["file"],
        artist=artist_key(row["artist"]),
        label=row["label"],
        also=frozenset(name.strip() for name in row["also"].split(";")) - {""},
        seconds=float(row["seconds"]),
        source=row["source"],
    )

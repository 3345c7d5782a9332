"""The account of how the user's labels were understood."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import TYPE_CHECKING

from rich.table import Table

from beetsplug.metalgenre.cli.terminal import err, plain
from beetsplug.metalgenre.labels.fields import Values, read_field
from metalcore_model.formats import counted
from metalcore_model.vocabulary import is_unknown_genre

if TYPE_CHECKING:
    from pathlib import Path

    from rich.console import Console

    from metalcore_model.vocabulary import LabelRow, LabelTable, Taxonomy

MAX_LISTED = 20
MAX_SPELLING = 80

_JUST_METAL = "metal (teaches the gate)"
_NOT_METAL = "not metal (teaches the gate)"
_VAGUE = "too vague (teaches nothing)"
_UNKNOWN = "unknown (teaches nothing)"
_WITHOUT_SUBGENRE = (_JUST_METAL, _NOT_METAL, _VAGUE, _UNKNOWN)


class LeftOut(Enum):
    BLANK = "without a label"
    OURS = "with only the plugin's own output"
    UNINFORMATIVE = "with only vague or unknown labels"


class LabelReport:
    """Filled in while labels are collected. Counts are of tracks."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        self.left_out: Counter[LeftOut] = Counter()
        self.heavy_as_metal = 0
        self.never_tagged = 0
        self._spellings: Counter[tuple[str, str]] = Counter()
        self._file_notes: list[str] = []

    def note(self, field: str, values: Values) -> None:
        for value in values:
            self._spellings[field, value] += 1

    def note_file(
        self, path: Path, table: LabelTable, found: Sequence[LabelRow | None]
    ) -> None:
        """Record the rows of a label file that labelled no track."""
        matched = set(found)
        faults = [(line, f"has no {cell}") for line, cell in table.incomplete]
        faults += [
            (row.line, f"labels no track: {' - '.join(filter(None, row[1:3]))}")
            for row in table.rows.values()
            if row not in matched
        ]
        self._file_notes = [
            f"{path.name}: line {line} {fault}"
            for line, fault in sorted(faults)[:MAX_LISTED]
        ]
        if (more := len(faults) - MAX_LISTED) > 0:
            self._file_notes.append(f"{path.name}: {more:,} more rows were not used")

    def show(self, console: Console = err) -> None:
        """How each spelling was understood, and what was left out and why."""
        if self._spellings:
            console.print(self._table())
        self.show_notes(console)

    def show_notes(self, console: Console = err) -> None:
        for note in self._notes():
            console.print(plain(note), soft_wrap=True)

    def _table(self) -> Table:
        by_meaning: dict[str, Counter[str]] = defaultdict(Counter)
        for (field, value), tracks in self._spellings.items():
            by_meaning[self._meaning(field, value)][value] += tracks
        table = Table(box=None, pad_edge=False)
        table.add_column("Understood as", overflow="fold")
        table.add_column("Spelled (tracks)", overflow="fold")
        subgenres = sorted(by_meaning.keys() - _WITHOUT_SUBGENRE)
        for meaning in (*subgenres, *_WITHOUT_SUBGENRE):
            if meaning in by_meaning:
                table.add_row(plain(meaning), _list_spellings(by_meaning[meaning]))
        return table

    def _meaning(self, field: str, value: str) -> str:
        reading = read_field(field, (value,), self.taxonomy)
        metal, names = reading.metal, reading.subgenres
        if names:
            also = f" (also {', '.join(names[1:])})" if names[1:] else ""
            return self._describe(names[0]) + also
        if metal is None:
            return _UNKNOWN if is_unknown_genre(value, self.taxonomy) else _VAGUE
        return _JUST_METAL if metal else _NOT_METAL

    def _describe(self, name: str) -> str:
        if self.taxonomy.resolve(name):
            return name
        close = self.taxonomy.suggest(name)
        return f"{name}: your own class" + (f", or {close} misspelt" if close else "")

    def _notes(self) -> Iterator[str]:
        yield from self._file_notes
        if self.heavy_as_metal:
            tracks = counted(self.heavy_as_metal, "track")
            yield (
                f'"Heavy Metal" on {tracks} counts as just metal:'
                " its field holds no more specific names."
            )
        if self.never_tagged:
            tracks = counted(self.never_tagged, "track")
            yield f'{tracks} marked "never tag": taken as not metal.'
        for reason in LeftOut:
            if count := self.left_out[reason]:
                yield f"Left out: {counted(count, 'track')} {reason.value}."


def _list_spellings(spellings: Counter[str]) -> str:
    listed = [
        f"{plain(spelling[:MAX_SPELLING])} ({count:,})"
        for spelling, count in spellings.most_common(MAX_LISTED)
    ]
    if (more := len(spellings) - MAX_LISTED) > 0:
        listed.append(f"and {more:,} more")
    return ", ".join(listed)

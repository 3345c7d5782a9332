"""The lines and the closing summary of `tag` and `undo`."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from rich.text import Text

from beetsplug.metalgenre.cli.terminal import plain, track_name
from metalcore_model.formats import counted
from metalcore_model.report import colour
from metalcore_model.verdicts import Status

if TYPE_CHECKING:
    from rich.console import Console

    from beetsplug.metalgenre.storage.saving import Change
    from beetsplug.metalgenre.tagging.tagger import Outcome
    from metalcore_model.model import Model

BAR_WIDTH = 30


def describe_outcome(outcome: Outcome) -> str:
    verdict, change, _ = outcome
    alternatives = ", ".join(verdict.alternatives)
    if verdict.status is Status.TAGGED:
        also = f"; also {alternatives}" if alternatives else ""
        said = f"{verdict.subgenre} ({verdict.confidence:.2f}{also})"
    elif verdict.status is Status.UNSURE:
        said = f"unsure ({verdict.reason}; perhaps {alternatives})"
    elif verdict.status is Status.KEPT:
        said = f"kept ({verdict.subgenre or verdict.reason})"
    else:
        said = f"{verdict.status.value} ({verdict.reason})"
    if change.old.subgenre not in ("", change.new.subgenre):
        said = f"{change.old.subgenre} -> {said}"
    return _line(change, said)


def describe_undo(change: Change) -> str:
    if change.new.subgenre:
        return _line(change, f"your {change.new.subgenre} stays")
    return _line(change, f"{change.old.subgenre or 'tags'} removed")


def linked_note(count: int) -> str:
    tracks = counted(count, "track")
    return f"{tracks} with linked files: database only (see write_linked)."


def _line(change: Change, said: str) -> str:
    if change.new.genre_edit != change.old.genre_edit:
        said += f", genres: {'; '.join(change.item.genres) or 'none'}"
    return f"{track_name(change.item)}: {plain(said)}"


class Summary:
    """Counts by subgenre and by verdict."""

    def __init__(self, model: Model, *, pretend: bool) -> None:
        self._model = model
        self._pretend = pretend
        self._subgenres: Counter[str] = Counter()
        self._verdicts: Counter[Status] = Counter()
        self._changed = self._written = self._linked = 0

    def add(self, outcome: Outcome) -> None:
        verdict, change, _ = outcome
        self._verdicts[verdict.status] += 1
        if verdict.status is Status.TAGGED and verdict.subgenre:
            self._subgenres[verdict.subgenre] += 1
        if verdict.status is not Status.FAILED:
            self._changed += change.new != change.old
            self._written += change.writes
            self._linked += change.is_linked

    def show(self, console: Console) -> None:
        if not self._verdicts:
            return
        console.print()
        self._show_subgenres(console)
        verdicts = ", ".join(
            f"{self._verdicts[status]:,} {status.value}"
            for status in Status
            if self._verdicts[status]
        )
        total = counted(self._verdicts.total(), "track")
        model = plain(self._model.name)
        if not self._model.card.calibrated:
            model += ", confidence not calibrated"
        console.print(f"{total}: {verdicts} (model: {model}).")
        changed, wrote = (
            ("Would change", "write") if self._pretend else ("Changed", "wrote")
        )
        console.print(
            f"{changed} {self._changed:,} in the database and {wrote} "
            f"{self._written:,} to files."
        )
        if self._linked:
            console.print(linked_note(self._linked), soft_wrap=True)

    def _show_subgenres(self, console: Console) -> None:
        width = max(map(len, self._subgenres), default=0)
        most = max(self._subgenres.values(), default=0)
        block = "#" if console.options.ascii_only else "█"
        for name, count in self._subgenres.most_common():
            bar = block * max(1, round(BAR_WIDTH * count / most))
            label = f"{plain(name):<{width}} {count:>7,} "
            console.print(Text.assemble(label, (bar, colour(name))))

"""What `tag` and an import say: a line for each album, and a closing summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import mean
from typing import TYPE_CHECKING

from rich.text import Text

from beetsplug.metalgenre import settings
from beetsplug.metalgenre.cli.terminal import plain, say, track_name, warn
from beetsplug.metalgenre.storage.reconcile import KEPT, NOT_METAL, TAGGED
from beetsplug.metalgenre.storage.saving import Spared
from beetsplug.metalgenre.storage.tags import BLANK, UNSURE
from metalcore_model.formats import counted
from metalcore_model.report import colour
from metalcore_model.verdicts import Status

if TYPE_CHECKING:
    from rich.console import Console

    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.storage.reconcile import Stored
    from beetsplug.metalgenre.storage.saving import Saved
    from beetsplug.metalgenre.tagging.discography import Release
    from beetsplug.metalgenre.tagging.importing import ImportTagger
    from metalcore_model.model import Model

BAR_WIDTH = 30
SPARED = {
    Spared.LINKED: "with linked files: database only (see write_linked)",
    Spared.IMPORT_SOURCE: "at the source of an import that was stopped: database only"
    " (import them again)",
}


def show_release(
    release: Release, results: Sequence[Saved], *, every_track: bool = False
) -> None:
    """A line for an album that changed, and one for each track that differs from it."""
    results = [saved for saved in results if not saved.error]
    if every_track or len(results) == 1:
        for saved in results:
            if every_track or _is_news(saved):
                say(f"{track_name(saved.track)}: {describe([saved])}")
    elif any(map(_is_news, results)):
        usual, _ = Counter(_answer(saved.new) for saved in results).most_common(1)[0]
        alike = [saved for saved in results if _answer(saved.new) == usual]
        alike.sort(key=_is_news, reverse=True)  # the first speaks for the rest
        title = album_name(release.band.name, [saved.track for saved in results])
        say(f"{title}: {describe(alike)}")
        for saved in results:
            if _answer(saved.new) != usual:
                title = plain(saved.track.title) or track_name(saved.track)
                say(f"  {title}: {describe([saved])}")


def album_name(band: str, tracks: Sequence[Track]) -> str:
    if len(tracks) == 1:
        return track_name(tracks[0])
    title = " - ".join(filter(None, (band, tracks[0].album)))
    return f"{plain(title)} ({counted(len(tracks), 'track')})"


def describe(alike: Sequence[Saved]) -> str:
    """What tracks with the same answer now hold, after what they held."""
    new, old = alike[0].new, alike[0].old
    tags = new.tags
    if new.status == TAGGED:
        confidence = mean(saved.new.tags.confidence for saved in alike)
        basis = f", by {new.basis}" if new.basis else ""
        said = f"{tags.subgenre} ({confidence:.2f}{basis})"
    elif new.status == KEPT:
        said = f"{tags.subgenre or 'never tag'} (your own label)"
    elif new.status == UNSURE:
        guesses = " or ".join(tags.alternatives[:2])
        said = (
            f"unsure (perhaps {guesses})" if guesses else "unsure whether it is metal"
        )
    else:
        said = new.status or "not judged"
    if old.tags.subgenre not in ("", tags.subgenre):
        said = f"{old.tags.subgenre} -> {said}"
    if new.genre_values != old.genre_values:
        said += f", genre: {'; '.join(new.genre_values) or 'none'}"
    return plain(said)


def _answer(stored: Stored) -> tuple[str, str]:
    return stored.status, stored.tags.subgenre


def _is_news(saved: Saved) -> bool:
    """Other music is only counted, unless it loses what it had."""
    is_other_music = saved.old.tags == saved.new.tags == BLANK
    return not is_other_music and (saved.is_changed or saved.is_written)


def spared_notes(results: Iterable[Saved]) -> list[str]:
    counts = Counter(saved.spared for saved in results if saved.spared)
    return [f"{counted(n, 'track')} {SPARED[why]}." for why, n in counts.items()]


def advise_on_genres() -> None:
    if not settings.is_chosen("genres"):
        say(
            "The genre tag was left alone; to see subgenres in your player, set"
            " `genres: replace` under `metalgenre:`."
        )


def report_import(importer: ImportTagger) -> None:
    statuses: Counter[str] = Counter()
    for release, results in importer.results:
        show_release(release, results)
        statuses.update(map(_status, results))
    if statuses:
        say(f"Subgenres for {_counts(statuses)}.")
    for note in spared_notes(importer.writes):
        warn(note)
    if importer.is_first_run and statuses[TAGGED]:
        advise_on_genres()


def _status(saved: Saved) -> str:
    return Status.FAILED.value if saved.error else saved.new.status or NOT_METAL


def _counts(statuses: Counter[str]) -> str:
    parts = (f"{statuses[s.value]:,} {s.value}" for s in Status if statuses[s.value])
    return f"{counted(statuses.total(), 'track')}: {', '.join(parts)}"


class Summary:
    """Counts by subgenre and by verdict."""

    def __init__(self, model: Model, *, pretend: bool) -> None:
        self._model = model
        self._pretend = pretend
        self._subgenres: Counter[str] = Counter()
        self._statuses: Counter[str] = Counter()
        self._spared: list[Saved] = []
        self._changed = self._written = 0

    @property
    def tracks(self) -> int:
        return self._statuses.total()

    @property
    def tagged(self) -> int:
        return self._statuses[TAGGED]

    def add_unchanged(self, stored: Stored) -> None:
        self._statuses[stored.status] += 1
        if stored.status == TAGGED:
            self._subgenres[stored.tags.subgenre] += 1

    def add(self, results: Iterable[Saved]) -> None:
        for saved in results:
            if saved.error:
                self._statuses[Status.FAILED.value] += 1
                continue
            self.add_unchanged(saved.new)
            self._changed += saved.is_changed
            self._written += saved.is_written
            if saved.spared:
                self._spared.append(saved)

    def show(self, console: Console) -> None:
        if not self._statuses:
            return
        console.print()
        self._show_subgenres(console)
        model = plain(self._model.name)
        if not self._model.card.calibrated:
            model += ", confidence not calibrated"
        console.print(f"{_counts(self._statuses)} (model: {model}).", soft_wrap=True)
        changed, wrote = (
            ("Would change", "write") if self._pretend else ("Changed", "wrote")
        )
        console.print(
            f"{changed} {self._changed:,} in the database and {wrote} "
            f"{self._written:,} to files."
        )
        for note in spared_notes(self._spared):
            console.print(note, soft_wrap=True)

    def _show_subgenres(self, console: Console) -> None:
        width = max(map(len, self._subgenres), default=0)
        most = max(self._subgenres.values(), default=0)
        block = "#" if console.options.ascii_only else "█"
        for name, count in self._subgenres.most_common():
            bar = block * max(1, round(BAR_WIDTH * count / most))
            label = f"{plain(name):<{width}} {count:>7,} "
            console.print(Text.assemble(label, (bar, colour(name))))

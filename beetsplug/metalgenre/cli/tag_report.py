"""What `tag` and an import say: a line for each album, and a closing summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import mean
from typing import TYPE_CHECKING

from rich.text import Text

from beetsplug.metalgenre import settings
from beetsplug.metalgenre.cli.advice import Advice
from beetsplug.metalgenre.cli.terminal import plain, say, track_name, warn
from beetsplug.metalgenre.storage.file_state import Skip
from metalcore_model.formats import counted
from metalcore_model.report import colour
from metalcore_model.verdicts import Status

if TYPE_CHECKING:
    from rich.console import Console

    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.storage.plan import Update
    from beetsplug.metalgenre.storage.stored import Stored
    from beetsplug.metalgenre.tagging.discography import Release
    from beetsplug.metalgenre.tagging.importing import ImportTagger
    from metalcore_model.model import Model

BAR_WIDTH = 30
MAX_BARS = 12
SKIPPED = {
    Skip.LINKED: "with linked files: database only (see write_linked)",
    Skip.IMPORT_SOURCE: "at the source of an import that was stopped: database only"
    " (import them again)",
}


def show_release(
    release: Release, updates: Sequence[Update], *, every_track: bool = False
) -> None:
    """A line for an album that changed, and one for each track that differs from it."""
    updates = [update for update in updates if not update.error]
    if every_track or len(updates) == 1:
        for update in updates:
            if every_track or _is_news(update):
                say(f"{track_name(update.track)}: {describe([update])}")
    elif any(map(_is_news, updates)):
        usual, _ = Counter(_answer(update.new) for update in updates).most_common(1)[0]
        alike = [update for update in updates if _answer(update.new) == usual]
        alike.sort(key=_is_news, reverse=True)  # the first speaks for the rest
        title = album_name(release.band.name, [update.track for update in updates])
        say(f"{title}: {describe(alike)}")
        for update in updates:
            if _answer(update.new) != usual:
                title = plain(update.track.title) or track_name(update.track)
                say(f"  {title}: {describe([update])}")


def has_news(updates: Iterable[Update]) -> bool:
    return any(_is_news(update) for update in updates if not update.error)


def album_name(band: str, tracks: Sequence[Track]) -> str:
    if len(tracks) == 1:
        return track_name(tracks[0])
    title = " - ".join(filter(None, (band, tracks[0].album)))
    return f"{plain(title)} ({counted(len(tracks), 'track')})"


def describe(alike: Sequence[Update]) -> str:
    """What tracks with the same answer now hold, after what they held."""
    new, old = alike[0].new, alike[0].old
    tags = new.tags
    if new.status is Status.TAGGED:
        confidence = mean(update.new.tags.confidence for update in alike)
        basis = f", by {new.basis}" if new.basis else ""
        said = f"{tags.subgenre} ({confidence:.2f}{basis})"
    elif new.status is Status.KEPT:
        said = f"{tags.subgenre or 'never tag'} (your own label)"
    elif new.status is Status.UNSURE:
        guesses = " or ".join(tags.alternatives[:2])
        said = (
            f"unsure (perhaps {guesses})" if guesses else "unsure whether it is metal"
        )
    else:
        said = new.status.value if new.status else "not judged"
    if old.tags.subgenre not in ("", tags.subgenre):
        said = f"{old.tags.subgenre} -> {said}"
    if new.genre_values != old.genre_values:
        said += f", {genre_change(alike[0])}"
    return plain(said)


def genre_change(update: Update) -> str:
    """Show a track's genres before and after."""
    old, new = (
        "; ".join(row.genre_values) or "none" for row in (update.old, update.new)
    )
    return f"genre: {old} -> {new}"


def _answer(stored: Stored) -> tuple[object, ...]:
    return stored.status, stored.tags.subgenre


def _is_news(update: Update) -> bool:
    """Other music is only counted, unless it loses what it had."""
    old, new = update.old, update.new
    has_tags = old.tags.owner or new.tags.owner
    is_other_music = not has_tags and old.genre_values == new.genre_values
    return not is_other_music and (update.is_changed or update.is_written)


def skip_notes(updates: Iterable[Update]) -> list[str]:
    counts = Counter(update.skip for update in updates if update.skip)
    return [f"{counted(n, 'track')} {SKIPPED[why]}." for why, n in counts.items()]


def advise_on_genres() -> None:
    if not settings.is_chosen("genres"):
        say(
            "The genre tag was left alone; to see subgenres in your player, set"
            " `genres: replace` under `metalgenre:`."
        )


def report_import(importer: ImportTagger) -> None:
    statuses: Counter[Status] = Counter()
    for release, updates in importer.results:
        show_release(release, updates)
        statuses.update(map(_status, updates))
    if statuses:
        say(f"Subgenres for {_counts(statuses)}.")
    for note in skip_notes(importer.writes):
        warn(note)
    if importer.is_first_run and statuses[Status.TAGGED]:
        advise_on_genres()


def _status(update: Update) -> Status:
    return Status.FAILED if update.error else update.new.status or Status.NOT_METAL


def _counts(statuses: Counter[Status]) -> str:
    parts = (f"{statuses[s]:,} {s.value}" for s in Status if statuses[s])
    return f"{counted(statuses.total(), 'track')}: {', '.join(parts)}"


class Summary:
    """Counts by subgenre and by verdict."""

    def __init__(self, model: Model, *, pretend: bool) -> None:
        self._model = model
        self._pretend = pretend
        self._subgenres: Counter[str] = Counter()
        self._statuses: Counter[Status] = Counter()
        self._skipped: list[Update] = []
        self._changed = self._written = 0
        self.advice = Advice()

    @property
    def tagged(self) -> int:
        return self._statuses[Status.TAGGED]

    def add(self, updates: Iterable[Update]) -> None:
        for update in updates:
            self._statuses[status := _status(update)] += 1
            if status is Status.FAILED:
                continue
            self.advice.add(update.track, update.new)
            if status is Status.TAGGED:
                self._subgenres[update.new.tags.subgenre] += 1
            self._changed += update.is_changed
            self._written += update.is_written
            if update.skip:
                self._skipped.append(update)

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
        for note in skip_notes(self._skipped):
            console.print(note, soft_wrap=True)

    def _show_subgenres(self, console: Console) -> None:
        shown = dict(self._subgenres.most_common(MAX_BARS))
        width, most = max(map(len, shown), default=0), max(shown.values(), default=0)
        block = "#" if console.options.ascii_only else "█"
        for name, count in shown.items():
            bar = block * max(1, round(BAR_WIDTH * count / most))
            label = f"{plain(name):<{width}} {count:>7,} "
            console.print(Text.assemble(label, (bar, colour(name))))
        if more := len(self._subgenres) - len(shown):
            console.print(f"and {more:,} more, which `beet metalgenre status` lists")

"""Tagging during `beet import`.

Verdicts are stored before beets moves the files, so that path formats can use
them. Tags are written only afterwards: until then a path is the user's source.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import TYPE_CHECKING

from beets import ui, util

from beetsplug.metalgenre import database
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.interrupts import on_interrupt
from beetsplug.metalgenre.settings import read_settings
from beetsplug.metalgenre.storage.albums import ALBUM_GENRE_EDIT, copied_genres
from beetsplug.metalgenre.storage.plan import Wish
from beetsplug.metalgenre.storage.reconcile import (
    IMPORT_SOURCE,
    STATUS,
    TAGGED,
    Stored,
    assign,
    short_hash,
)
from beetsplug.metalgenre.storage.tags import BLANK, GENRE_EDIT, Tags
from beetsplug.metalgenre.tagging.judging import Judge
from beetsplug.metalgenre.tagging.tagger import Tagger
from metalcore_model.errors import MetalgenreError

if TYPE_CHECKING:
    from beets.importer import ImportSession, ImportTask
    from beets.library import Item

    from beetsplug.metalgenre.context import Reporter
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.storage.saving import Saved
    from beetsplug.metalgenre.tagging.discography import Release

_TRANSFERS = ("copy", "move", "link", "hardlink", "reflink")


class ImportTagger:
    """Lives as long as one import, so that its workers load the model once.

    `results` has what was saved for each release, to be reported at the end, where
    it cannot run into one of beets' questions.
    """

    def __init__(self, session: ImportSession, reporter: Reporter) -> None:
        self.results: list[tuple[Release, list[Saved]]] = []
        self.writes: list[Saved] = []
        self.is_first_run = not database.any_track_has(session.lib, STATUS, TAGGED)
        self._session, self._warn = session, reporter.warn
        self._backlog = _Backlog()
        self._heard: set[int] = set()
        self._genre_edits: dict[bytes, str | None] = {}  # of re-imported tracks
        self._context: Context | None = None
        self._judge: Judge | None = None
        try:
            context = self._context = Context(session.lib, read_settings(), reporter)
            if context.settings.auto and not session.config["pretend"]:
                # At Ctrl-C beets waits for its stages, and ours for the analyser.
                context.enter_context(on_interrupt(context.analyser.close))
                self._judge = Judge(context, context.load_model())
        except (MetalgenreError, ui.UserError) as error:
            self._warn(f"importing without subgenres: {error}")

    def prepare(self, task: ImportTask) -> None:
        """Runs before the task's tracks enter the database."""
        items, lib = task.items or [], self._session.lib
        transfers = any(self._session.config[way].get() for way in _TRANSFERS)
        rows = database.tracks_at(lib, [item.path for item in items])
        known = {track.path: track for track in rows}
        for item in items:
            path = os.fsdecode(item.path)
            if path in known:
                _carry_over(known[path], item)
                self._genre_edits[item.path] = item.get(GENRE_EDIT, with_album=False)
            is_at_home = path in known and lib.directory in util.ancestry(item.path)
            if transfers and not is_at_home:
                # If the import is stopped, this row stays, and points at its source.
                assign(item, {IMPORT_SOURCE: short_hash(path)})
        if self._judge:
            self._backlog.wait(2 * self._judge.context.settings.workers)

    def start_analysis(self, task: ImportTask) -> None:
        """Keep every core busy, even when each task is one track."""
        self._backlog.add(len(task.imported_items()))
        with self._sparing_the_import():
            self._record_genres(task)
            if judge := self._judge:
                paths = [os.fsdecode(item.path) for item in _unjudged(task)]
                judge.context.analyser.prefetch(paths, judge.sets)

    def judge(self, task: ImportTask) -> None:
        size = len(task.imported_items())
        with self._sparing_the_import(), self._backlog.working_on(size):
            if not self._context:
                return
            tracks = self._tracks(task)
            tagger, judge = Tagger(self._context, write=False), self._judge
            due = {item.id for item in _unjudged(task) if judge}
            arrived = (t for t in tracks if t.fields.keys() - {IMPORT_SOURCE})
            tagger.save([(track, Wish()) for track in arrived if track.id not in due])
            if judge and due:
                judged = judge.judge_tracks([t for t in tracks if t.id in due])
                for release, outcomes in tagger.save_verdicts(judge.model.name, judged):
                    results = [saved for _, saved in outcomes]
                    self.results.append((release, results))
                    self._heard |= {each.track.id for each in results if not each.error}

    def write(self, task: ImportTask) -> None:
        with self._sparing_the_import():
            with self._session.lib.transaction():
                for item in task.imported_items():
                    if item.get(IMPORT_SOURCE, with_album=False):
                        assign(item, {IMPORT_SOURCE: None})
                        item.store()
            if judge := self._judge:
                tracks = self._tracks(task)
                # The cache knows the audio, and now learns where it has gone.
                paths = [track.path for track in tracks if track.id in self._heard]
                list(judge.context.analyser.analyse(paths, judge.sets))
                tagger = Tagger(
                    judge.context, write=self._session.config["write"].get(bool)
                )
                self.writes += tagger.save([(t, Wish()) for t in tracks if t.fields])

    def close(self) -> None:
        if self._context:
            self._context.close()

    def _record_genres(self, task: ImportTask) -> None:
        """A re-import has the files' genres, but beets gives it the old records."""
        for item in task.imported_items():
            if item.path in self._genre_edits:
                assign(item, {GENRE_EDIT: self._genre_edits.pop(item.path)})
                item.store()
        if task.is_album:
            copied = copied_genres(tuple(task.album.genres), self._tracks(task))
            record = copied.edit.text() if copied else ""
            if record != task.album.get(ALBUM_GENRE_EDIT, ""):
                assign(task.album, {ALBUM_GENRE_EDIT: record or None})
                task.album.store(inherit=False)

    def _tracks(self, task: ImportTask) -> list[Track]:
        ids = [item.id for item in task.imported_items()]
        return database.read_tracks(self._session.lib, "id", ids)

    @contextmanager
    def _sparing_the_import(self) -> Iterator[None]:
        """An error would abort the import, and leave rows that point at its source."""
        try:
            yield
        except CancelledError:
            pass  # the user has stopped the import
        except Exception as error:
            self._warn(
                f"not tagged on import ({error!r}); `beet metalgenre` will try again"
            )


class _Backlog:
    """Holds beets back from adding albums far faster than they can be judged.

    Until its files are copied an album points at its source, and Ctrl-C leaves it so.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._tracks = 0  # that wait to be judged
        self._is_busy = False

    def add(self, tracks: int) -> None:
        with self._changed:
            self._tracks += tracks

    @contextmanager
    def working_on(self, tracks: int) -> Iterator[None]:
        with self._changed:
            self._tracks -= tracks
            self._is_busy = True
        try:
            yield
        finally:
            with self._changed:
                self._is_busy = False
                self._changed.notify_all()

    def wait(self, most: int) -> None:
        # Only while work goes on: an aborted import never clears its backlog.
        with self._changed:
            self._changed.wait_for(lambda: not self._is_busy or self._tracks < most)


def _carry_over(known: Track, item: Item) -> None:
    """Give a re-imported track what the database has, and nothing of the file's.

    beets would lay the old fields over the file's, and a guess from one with a
    source from the other could pass for the user's label.
    """
    old, read = Stored.of_track(known), Stored.of_item(item)
    if old.tags != BLANK or old.record.in_file:
        assign(item, old.with_genres(read.genres.following(old.genres)).fields())


def _unjudged(task: ImportTask) -> list[Item]:
    """A track that arrives with a verdict or a label is not analysed."""
    tags = map(Tags.of_item, task.imported_items())
    return [
        item
        for item, has in zip(task.imported_items(), tags, strict=True)
        if not (has.source or has.is_users)
    ]

"""Tagging during `beet import`.

Verdicts are stored before beets moves the files, so that path formats can use
them. Tags are written only afterwards: until then a path is the user's source.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from beetsplug.metalgenre import database
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.interrupts import on_interrupt
from beetsplug.metalgenre.settings import read_settings
from beetsplug.metalgenre.storage.file_state import look_at
from beetsplug.metalgenre.storage.genres import short_hash
from beetsplug.metalgenre.storage.plan import Change, Update
from beetsplug.metalgenre.storage.reconciling import AlbumTag, reconcile
from beetsplug.metalgenre.storage.saving import Saver
from beetsplug.metalgenre.storage.stored import IMPORT_SOURCE, STATUS, Stored, assign
from beetsplug.metalgenre.tagging.judging import Judge
from beetsplug.metalgenre.tagging.tagger import save_verdicts
from metalcore_model.verdicts import Status

if TYPE_CHECKING:
    from beets.importer import ImportSession, ImportTask
    from beets.library import Item

    from beetsplug.metalgenre.context import Reporter
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.tagging.discography import Release

_TRANSFERS = ("copy", "move", "link", "hardlink", "reflink")


class ImportTagger:
    """Lives as long as one import, so that its workers load the model once.

    `results` has what was saved for each release, to be reported at the end, where
    it cannot run into one of beets' questions. Ctrl-C cancels the analysis, which
    ends a stage quietly.
    """

    def __init__(self, session: ImportSession, reporter: Reporter) -> None:
        self.results: list[tuple[Release, list[Update]]] = []
        self.writes: list[Update] = []
        tagged = Status.TAGGED.value
        self.is_first_run = not database.any_track_has(session.lib, STATUS, tagged)
        self._session, self._warn = session, reporter.warn
        self._backlog = _Backlog()
        self._heard: set[int] = set()
        self._context: Context | None = None
        self._judge: Judge | None = None
        try:
            context = self._context = Context(session.lib, read_settings(), reporter)
            if context.settings.auto and not session.config["pretend"]:
                # At Ctrl-C beets waits for its stages, and ours for the analyser.
                context.enter_context(on_interrupt(context.analyser.close))
                self._judge = Judge(context, context.load_model())
        except Exception as error:  # whatever it is, the import goes on
            self._warn(f"importing without subgenres: {error}")

    def prepare(self, task: ImportTask) -> None:
        """Mark the task's files as sources, before its tracks enter the database."""
        items, lib = task.items or [], self._session.lib
        transfers = any(self._session.config[way].get() for way in _TRANSFERS)
        known = {t.path for t in database.tracks_at(lib, [item.path for item in items])}
        for item in items:
            path = os.fsdecode(item.path)
            is_at_home = path in known and database.is_in_music_folder(item, lib)
            if transfers and not is_at_home:
                # If the import is stopped, this row stays, and points at its source.
                assign(item, {IMPORT_SOURCE: short_hash(path)})
        if self._judge:
            self._backlog.wait(2 * self._judge.context.settings.workers)

    def start_analysis(self, task: ImportTask) -> None:
        """Keep every core busy, even when each task is one track."""
        self._backlog.add(len(task.imported_items()))
        with suppress(CancelledError):
            _read_our_tags(task)
            if judge := self._judge:
                paths = [os.fsdecode(item.path) for item in _unjudged(task)]
                judge.context.analyser.prefetch(paths, judge.sets)

    def store_verdicts(self, task: ImportTask) -> None:
        size = len(task.imported_items())
        with suppress(CancelledError), self._backlog.working_on(size):
            if not self._context:
                return
            tracks = self._tracks(task)
            saver, judge = Saver(self._context, write=False), self._judge
            due = {item.id for item in _unjudged(task) if judge}
            arrived = (t for t in tracks if t.fields.keys() - {IMPORT_SOURCE})
            list(saver.save([(t, Change()) for t in arrived if t.id not in due]))
            if judge and due:
                bands = judge.discographies.of([t for t in tracks if t.id in due])
                judged = judge.judge(bands, due)
                saved = save_verdicts(self._context, saver, judge.model.name, judged)
                for release, _, updates in saved:
                    self.results.append((release, updates))
                    self._heard |= {each.track.id for each in updates if not each.error}

    def write(self, task: ImportTask) -> None:
        with suppress(CancelledError):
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
                write = self._session.config["write"].get(bool)
                saver = Saver(judge.context, write=write)
                self.writes += saver.save([(t, Change()) for t in tracks if t.fields])

    def close(self) -> None:
        if self._context:
            self._context.close()

    def _tracks(self, task: ImportTask) -> list[Track]:
        ids = [item.id for item in task.imported_items()]
        return database.read_tracks(self._session.lib, "id", ids)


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


def _read_our_tags(task: ImportTask) -> None:
    """beets does not read them, and `scrub` may be about to remove them."""
    items = {item.id or 0: item for item in task.imported_items()}
    rows = {id_: Stored.of_item(item) for id_, item in items.items()}
    found = {id_: look_at(os.fsdecode(it.path)).content for id_, it in items.items()}
    files = {id_: file for id_, file in found.items() if file}
    album = AlbumTag.of(tuple(task.album.genres if task.is_album else ()), rows, files)
    for id_, item in items.items():
        if changes := reconcile(rows[id_], found[id_], album).changes_from(rows[id_]):
            assign(item, changes)
            item.store()


def _unjudged(task: ImportTask) -> list[Item]:
    """A track that arrives with a verdict or a label is not analysed."""
    return [it for it in task.imported_items() if not Stored.of_item(it).tags.owner]

"""Tagging during `beet import`.

Verdicts are stored before beets moves the files, so that path formats can use
them. Tags are written only afterwards: until then a path is the user's source.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import TYPE_CHECKING

from beets import ui

from beetsplug.metalgenre.cli.tag_report import linked_note
from beetsplug.metalgenre.cli.terminal import plain, warn
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.interrupts import on_interrupt
from beetsplug.metalgenre.labels.ownership import Owner, owner
from beetsplug.metalgenre.settings import read_settings
from beetsplug.metalgenre.storage.saving import Change, Saver
from beetsplug.metalgenre.tagging.albums import fetch_items
from beetsplug.metalgenre.tagging.judging import Judge
from beetsplug.metalgenre.tagging.tagger import report_errors, save_verdicts
from metalcore_model.errors import MetalgenreError

if TYPE_CHECKING:
    from beets.importer import ImportSession, ImportTask
    from beets.library import Item

    from beetsplug.metalgenre.storage.tags import Tags


class ImportTagger:
    """Lives as long as one import, so that its workers load the model once."""

    def __init__(self, session: ImportSession) -> None:
        self._session = session
        self._context = Context(session.lib, read_settings())
        self._linked = 0
        self._judge: Judge | None = None
        if self._context.settings.auto:
            # A wrong set-up is best told now, before anything is imported.
            try:
                self._judge = Judge(self._context, self._context.load_model())
                self._analyser = self._context.analyser
            except MetalgenreError as error:
                raise ui.UserError(f"metalgenre: {plain(error)}") from error
            # At Ctrl-C beets waits for its stages, and ours for the analyser.
            self._context.enter_context(on_interrupt(self._analyser.close))

    def start_analysis(self, task: ImportTask) -> None:
        """Keep every core busy, even when each task is one track."""
        if self._judge:
            with _sparing_the_import():
                paths = [os.fsdecode(item.path) for item in _to_analyse(task)]
                self._analyser.prefetch(paths, self._judge.sets)

    def judge(self, task: ImportTask) -> None:
        saver = Saver(self._context, write=False)
        with _sparing_the_import():
            # A re-import brings back the old database's values, whatever the file says.
            saver.save(
                [
                    Change(
                        item, _as_they_are, read_file=bool(task.replaced_items[item])
                    )
                    for item in task.imported_items()
                ]
            )
            task.reload()
            if self._judge and (items := _to_analyse(task)):
                verdicts = [self._judge.album(items)]
                list(save_verdicts(saver, self._judge.model, verdicts))

    def write(self, task: ImportTask) -> None:
        if self._judge and self._session.config["write"].get(bool):
            with _sparing_the_import():
                ids = [item.id for item in task.imported_items()]
                items = fetch_items(self._context.lib, ids)
                changes = [Change(item, _as_they_are) for item in items]
                Saver(self._context, write=True).save(changes)
                report_errors(self._context, changes)
                self._linked += sum(change.is_linked for change in changes)

    def close(self) -> None:
        self._context.close()
        if self._linked:
            warn(linked_note(self._linked))


def _to_analyse(task: ImportTask) -> list[Item]:
    """None of the tracks that arrive with a verdict; else the album as a whole."""
    items = task.imported_items()
    owners = [owner(item) for item in items]
    if Owner.NOBODY in owners and Owner.PLUGIN not in owners:
        return items
    return [i for i, whose in zip(items, owners, strict=True) if whose is Owner.NOBODY]


def _as_they_are(tags: Tags, *_: object) -> Tags:
    return tags


@contextmanager
def _sparing_the_import() -> Iterator[None]:
    """An error would abort the import, and leave rows that point at its source."""
    try:
        yield
    except CancelledError:
        pass  # the user has stopped the import
    except Exception as error:
        warn(f"not tagged on import ({error!r}); `beet metalgenre` will try again")

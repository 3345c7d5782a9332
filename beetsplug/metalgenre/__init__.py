"""Tag metal subgenres by their sound.

Every `beet` command imports this package, so it and what it imports stay light:
the verbs, the model and the audio libraries load only when they are used.
"""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any, ClassVar

from beets.plugins import BeetsPlugin

from beetsplug.metalgenre import queries, settings
from beetsplug.metalgenre.command import MetalgenreCommand
from beetsplug.metalgenre.storage import media_fields, sync
from beetsplug.metalgenre.storage.tags import ITEM_TYPES

if TYPE_CHECKING:
    from beets.importer import ImportSession, ImportTask
    from beets.library import Library
    from beets.ui import Subcommand

    from beetsplug.metalgenre.tagging.importing import ImportTagger


class MetalgenrePlugin(BeetsPlugin):
    item_types: ClassVar[dict[str, Any]] = ITEM_TYPES
    item_queries: ClassVar[dict[str, Any]] = queries.ITEM_QUERIES
    album_queries: ClassVar[dict[str, Any]] = queries.ALBUM_QUERIES

    _importer: ImportTagger

    def __init__(self) -> None:
        super().__init__()
        self.config.add(settings.DEFAULTS)
        self.early_import_stages = [self._start_analysis]
        self.import_stages = [self._judge_task]
        self.register_listener("pluginload", self._join_beets)
        self.register_listener("library_opened", queries.use_library)
        self.register_listener("after_write", sync.after_write)
        self.register_listener("import_begin", self._begin_import)
        # Before `album_imported`, when importadded and permissions finish the files.
        self.register_listener("import_task_files", self._write_task)
        self.register_listener("import", self._end_import)
        self.register_listener("cli_exit", sync.restore_flattened_genres)

    def commands(self) -> list[Subcommand]:
        return [MetalgenreCommand()]

    def _join_beets(self) -> None:
        # Only now, after every plugin has loaded: zero's `keep_fields` would
        # otherwise strip our tags or not, depending on the order of `plugins:`.
        media_fields.register()
        sync.watch_reads()
        self.register_listener("write", sync.before_write)

    def _begin_import(self, session: ImportSession) -> None:
        from beetsplug.metalgenre.tagging.importing import ImportTagger

        self._importer = ImportTagger(session)

    def _start_analysis(self, session: ImportSession, task: ImportTask) -> None:
        self._importer.start_analysis(task)

    def _judge_task(self, session: ImportSession, task: ImportTask) -> None:
        self._importer.judge(task)

    def _write_task(self, session: ImportSession, task: ImportTask) -> None:
        # Writing sends `after_write`, and beets lets one of our listeners run
        # inside another only while our log level is unset.
        self._log.setLevel(logging.NOTSET)
        self._importer.write(task)

    def _end_import(self, lib: Library, paths: list[bytes]) -> None:
        self._importer.close()

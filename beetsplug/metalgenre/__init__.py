"""Tag metal subgenres by their sound.

Every `beet` command imports this package, so it and what it imports stay light:
the verbs, the model and the audio libraries load only when they are used.
"""

from __future__ import annotations

import logging
import optparse
from typing import TYPE_CHECKING, Any, ClassVar

from beets import ui
from beets.plugins import BeetsPlugin
from mediafile import MediaFile

from beetsplug.metalgenre import queries, settings, sound_query
from beetsplug.metalgenre.storage import media_fields, sync
from beetsplug.metalgenre.storage.tags import FIELDS, ITEM_TYPES

if TYPE_CHECKING:
    from beets.importer import ImportSession, ImportTask
    from beets.library import Item, Library

    from beetsplug.metalgenre.tagging.importing import ImportTagger


class MetalgenrePlugin(BeetsPlugin):
    item_types: ClassVar[dict[str, Any]] = ITEM_TYPES
    item_queries: ClassVar[dict[str, Any]] = {
        **queries.ITEM_QUERIES,
        "similar": sound_query.SimilarQuery,
    }
    album_queries: ClassVar[dict[str, Any]] = {
        **queries.ALBUM_QUERIES,
        "similar": sound_query.SimilarAlbumsQuery,
    }
    _importer: ImportTagger

    def __init__(self) -> None:
        super().__init__()
        self.config.add(settings.DEFAULTS)
        self._moves: list[tuple[bytes, bytes]] = []
        self.template_fields["subgenre_family"] = queries.family_of
        self.album_template_fields["subgenre_family"] = queries.family_of
        self.early_import_stages = [self._start_analysis]
        self.import_stages = [self._judge_task]
        self.register_listener("pluginload", self._join_beets)
        self.register_listener("library_opened", queries.use_library)
        self.register_listener("after_write", sync.after_write)
        self.register_listener("import_begin", self._begin_import)
        self.register_listener("import_task_created", self._prepare_task)
        # Before `album_imported`, when importadded and permissions finish the files.
        self.register_listener("import_task_files", self._write_task)
        self.register_listener("import", self._end_import)
        self.register_listener("item_moved", self._note_move)
        self.register_listener("cli_exit", self._tell_cache_of_moves)

    def commands(self) -> list[ui.Subcommand]:
        return [_Command()]

    def _join_beets(self) -> None:
        # Only now, after every plugin has loaded: zero's `keep_fields` would
        # otherwise strip our tags or not, depending on the order of `plugins:`.
        for field in set(FIELDS) - set(MediaFile.fields()):
            self.add_media_field(field, media_fields.descriptor(field))
        sync.wrap_beets()
        self.register_listener("write", sync.before_write)

    def _begin_import(self, session: ImportSession) -> None:
        from beetsplug.metalgenre.cli import terminal
        from beetsplug.metalgenre.tagging.importing import ImportTagger

        self._importer = ImportTagger(session, terminal)

    def _prepare_task(self, session: ImportSession, task: ImportTask) -> None:
        self._importer.prepare(task)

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
        from beetsplug.metalgenre.cli.tag_report import report_import

        self._importer.close()
        report_import(self._importer)

    def _note_move(self, item: Item, source: bytes, destination: bytes) -> None:
        self._moves.append((source, destination))

    def _tell_cache_of_moves(self, lib: Library) -> None:
        """`similar` opens no file, so it knows tracks only by their paths."""
        if self._moves:
            from beetsplug.metalgenre.context import cache_file
            from metalcore_model.analysis import Analyser

            if cache_file(lib).exists():
                with Analyser(cache_file(lib), jobs=1) as analyser:
                    analyser.moved(self._moves)


class _Command(ui.Subcommand):
    """Hands every word to the verbs: beets knows no nested commands."""

    def __init__(self) -> None:
        summary = "sort a metal collection into subgenres"
        super().__init__("metalgenre", _EveryFlag(), summary)
        self.func = self._run

    def parse_args(self, args: list[str]) -> tuple[optparse.Values, list[str]]:
        return optparse.Values(), args

    def print_help(self) -> None:
        from beetsplug.metalgenre.cli import dispatch

        dispatch.overview().print_help()

    def _run(self, lib: Library, _: optparse.Values, words: list[str]) -> None:
        from beetsplug.metalgenre.cli import dispatch

        dispatch.run(lib, words)


class _EveryFlag(ui.CommonOptionsParser):
    """Tells `beet completion` the verbs' flags, and loads them only when it asks."""

    def _get_all_options(self) -> list[optparse.Option]:
        from beetsplug.metalgenre.cli import dispatch

        flags = [
            optparse.Option(flag, action="store_true") for flag in dispatch.flags()
        ]
        return [*self.option_list, *flags]

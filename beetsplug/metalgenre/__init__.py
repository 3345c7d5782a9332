"""Tag metal subgenres by their sound.

Every `beet` command imports this package, so it and what it imports stay light:
the verbs, the model and the audio libraries load only when they are used.
"""

from __future__ import annotations

import inspect
import logging
import optparse
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from beets import plugins, ui
from mediafile import MediaFile

from beetsplug.metalgenre import database, queries, settings, sound_query
from beetsplug.metalgenre.path_fields import (
    COMPUTED_FIELDS,
    FUNCTIONS,
    check_path_formats,
)
from beetsplug.metalgenre.storage import media_fields
from beetsplug.metalgenre.storage.tags import FIELDS, ITEM_TYPES

if TYPE_CHECKING:
    from beets.importer import ImportSession, ImportTask
    from beets.library import Item, Library

    from beetsplug.metalgenre.tagging.importing import ImportTagger


class MetalgenrePlugin(plugins.BeetsPlugin):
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
        self.item_types: dict[str, Any] = {}
        self.is_ready = False  # if start-up fails, we stay out of the way
        self._reported: set[str] = set()
        self._moves: list[tuple[bytes, bytes]] = []
        self.early_import_stages = [self._guarded(self._start_analysis)]
        self.import_stages = [self._guarded(self._store_verdicts)]
        self.register_listener("pluginload", self._join_beets)
        self.register_listener("library_opened", self._use_library)
        listeners: dict[Any, Callable[..., None]] = {
            "after_write": self._after_write,
            "import_begin": self._begin_import,
            "import_task_created": self._prepare_task,
            # Before `album_imported`, when importadded and permissions finish files.
            "import_task_files": self._write_task,
            "import": self._end_import,
            "item_moved": self._note_move,
            "cli_exit": self._tell_cache_of_moves,
        }
        for event, listener in listeners.items():
            self.register_listener(event, self._guarded(listener))

    def commands(self) -> list[ui.Subcommand]:
        return [_Command(self)]

    def _guarded(self, listener: Callable[..., None]) -> Callable[..., None]:
        """Make a listener report its first error, and let beets carry on."""

        def guarded(*args: Any, **kwargs: Any) -> None:
            try:
                if self.is_ready:
                    listener(*args, **kwargs)
            except Exception as error:
                if listener.__name__ not in self._reported:
                    self._reported.add(listener.__name__)
                    self._log.warning("{!r}; `beet metalgenre` will catch up", error)

        # beets passes a listener only the arguments that it names.
        guarded.__signature__ = inspect.signature(listener)  # type: ignore[attr-defined]
        return guarded

    def _join_beets(self) -> None:
        """Claim our fields, now that the other plugins have claimed theirs."""
        try:
            _check_fields_are_free()
            # Not through `add_media_field`, or `beet update` would blank every value
            # that is not in the file yet.
            for field in set(FIELDS) - set(MediaFile.fields()):
                MediaFile.add_field(field, media_fields.descriptor(field))
            self.item_types = ITEM_TYPES
            self.template_fields.update(COMPUTED_FIELDS)
            self.album_template_fields.update(COMPUTED_FIELDS)
            self.template_funcs.update(FUNCTIONS)
            # The last to listen, so that zero cannot strip our tags.
            self.register_listener("write", self._guarded(self._before_write))
            self.is_ready = True
        except Exception as error:
            self._log.warning("switched off: {}", error)

    def _use_library(self, lib: Library) -> None:
        try:
            database.check_tables(lib)
            queries.use_library(lib)
        except Exception as error:
            self.is_ready = False
            self._log.warning("switched off: beets' tables have changed ({})", error)
        check_path_formats(is_ready=self.is_ready)

    def _before_write(self, item: Item, path: bytes, tags: dict[str, Any]) -> None:
        from beetsplug.metalgenre.storage import listeners

        listeners.before_write(item, path, tags)

    def _after_write(self, item: Item, path: bytes) -> None:
        from beetsplug.metalgenre.storage import listeners

        listeners.after_write(item, path)

    def _begin_import(self, session: ImportSession) -> None:
        from beetsplug.metalgenre.cli import terminal
        from beetsplug.metalgenre.tagging.importing import ImportTagger

        self._importer = ImportTagger(session, terminal)

    def _prepare_task(self, session: ImportSession, task: ImportTask) -> None:
        self._importer.prepare(task)

    def _start_analysis(self, session: ImportSession, task: ImportTask) -> None:
        self._importer.start_analysis(task)

    def _store_verdicts(self, session: ImportSession, task: ImportTask) -> None:
        self._importer.store_verdicts(task)

    def _write_task(self, session: ImportSession, task: ImportTask) -> None:
        # Writing sends events, and beets lets one of our listeners run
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


def _check_fields_are_free() -> None:
    """A computed field would pass for a label, and a second type stops beets."""
    for plugin in plugins.find_plugins():
        taken = {*plugin.template_fields, *plugin.album_template_fields}
        types = getattr(plugin, "item_types", {})
        taken.update(types.keys() & ITEM_TYPES)
        if clash := sorted(taken & {*FIELDS, *COMPUTED_FIELDS, "album_subgenre"}):
            raise ValueError(
                f"the {plugin.name} plugin defines our field {clash[0]}; rename it"
            )


class _Command(ui.Subcommand):
    """Hands every word to the verbs: beets knows no nested commands."""

    def __init__(self, plugin: MetalgenrePlugin) -> None:
        summary = "sort a metal collection into subgenres"
        super().__init__("metalgenre", help=summary)
        self.parser.option_groups.append(_EveryFlag())  # type: ignore[arg-type]
        self._plugin = plugin
        self.func = self._run

    def parse_args(self, args: list[str]) -> tuple[optparse.Values, list[str]]:
        return optparse.Values(), args

    def print_help(self) -> None:
        from beetsplug.metalgenre.cli import dispatch

        dispatch.overview().print_help()

    def _run(self, lib: Library, _: optparse.Values, words: list[str]) -> None:
        from beetsplug.metalgenre.cli import dispatch

        if not self._plugin.is_ready:
            raise SystemExit(1)  # start-up has said why
        dispatch.run(lib, words)


class _EveryFlag:
    """Tells `beet completion` the verbs' flags, and loads them only when it asks."""

    @property
    def option_list(self) -> list[optparse.Option]:
        from beetsplug.metalgenre.cli import dispatch

        return [optparse.Option(flag, action="store_true") for flag in dispatch.flags()]

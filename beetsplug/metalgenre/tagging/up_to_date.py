"""Remembering that a run over the whole library would find nothing to do.

The digest covers all that verdicts and their saving depend on, so it is only a short
cut: without its file a run is slower, and does the same.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import metalcore_model
from beetsplug.metalgenre import database
from beetsplug.metalgenre.storage.file_state import has_changed, why_skipped
from beetsplug.metalgenre.storage.stored import Stored
from metalcore_model.analysis import stamp_of

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track
    from metalcore_model.features import FeatureSet


class UpToDate:
    """Make it before reading the tracks, so that no edit in between is missed."""

    def __init__(self, context: Context, model: str | None, *, write: bool) -> None:
        self._context, self._write = context, write
        self._file = context.folder / "up_to_date"
        self._outside_changes = database.outside_changes(context.lib)
        settings, models = context.settings._replace(jobs=None), context.models
        model_file = models.locate(model or settings.model or models.active)
        inputs = [model_file, settings.taxonomy, *settings.bands, *_program_files()]
        self._inputs = [stamp_of(str(path)) for path in inputs], settings, write

    def holds(self, tracks: Sequence[Track], sets: Sequence[FeatureSet]) -> bool:
        """Tell whether rows, files and cache are as the last run left them."""
        try:
            if self._file.read_bytes() != self._digest(tracks):
                return False
        except OSError:
            return False
        if any(map(self._needs_a_look, tracks)):
            return False
        return all(self._context.analyser.analysed([t.path for t in tracks], sets))

    def remember(self) -> None:
        """Record the library, unless a track failed or another program changed it."""
        lib = self._context.lib
        digest = self._digest(database.read_tracks(lib))
        is_alone = database.outside_changes(lib) == self._outside_changes
        with suppress(OSError):
            self._file.write_bytes(
                digest if is_alone and not self._context.failures else b""
            )

    def _needs_a_look(self, track: Track) -> bool:
        """Whether its file has changed, or may now get a write that was skipped."""
        row = Stored.of_track(track)
        is_behind = self._write and row.is_unwritten and not row.refusal
        is_due = is_behind and not why_skipped(track, self._context)
        return is_due or has_changed(track.path, row.record)

    def _digest(self, tracks: Sequence[Track]) -> bytes:
        digest = hashlib.blake2b(digest_size=16)
        albums = database.read_albums(self._context.lib, None).values()
        for part in (self._inputs, *albums, *tracks):
            digest.update(ascii(part).encode())
        return digest.digest()


def _program_files() -> list[Path]:
    """The code and data of the plugin and the library, which an upgrade changes."""
    folders = (Path(each.__file__ or "").parent for each in (database, metalcore_model))
    found = (path for folder in folders for path in folder.rglob("*.*"))
    return sorted(path for path in found if "__pycache__" not in path.parts)

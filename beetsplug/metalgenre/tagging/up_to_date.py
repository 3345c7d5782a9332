"""Remembering the bands for which a run would find nothing to do.

A band's digest covers everything that its verdicts and their saving depend on, so
the file is only a short cut: without it a run is slower, and does the same.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import metalcore_model
from beetsplug.metalgenre import database
from beetsplug.metalgenre.storage.saving import has_changed
from beetsplug.metalgenre.storage.stored import RECORD, Record
from metalcore_model.analysis import stamp_of
from metalcore_model.atomic_files import replacing

if TYPE_CHECKING:
    from beetsplug.metalgenre.tagging.discography import Discography
    from beetsplug.metalgenre.tagging.judging import Judge


class UpToDateBands:
    def __init__(self, judge: Judge, model_file: Path, *, write: bool) -> None:
        context = judge.context
        self._judge = judge
        self._file = context.folder / "up_to_date"
        self._outside_changes = database.outside_changes(context.lib)
        self._confirmed: set[str] = set()
        self._known: set[str] = set()
        with suppress(OSError):
            self._known = set(self._file.read_text("ascii", "replace").split())

        settings = context.settings._replace(jobs=None)
        inputs = [model_file, settings.taxonomy, *settings.bands, *_program_files()]
        stamps = [stamp_of(str(path)) for path in inputs]
        self._salt = repr((stamps, settings, judge.model.name, write)).encode()

    def split(
        self, bands: Sequence[Discography]
    ) -> tuple[list[Discography], list[Discography]]:
        """The bands that are up to date, and the others."""
        digests = list(map(self._digest, bands))
        known = [digest in self._known for digest in digests]
        paths = [
            t.path
            for b, is_known in zip(bands, known, strict=True)
            if is_known
            for t in b.tracks
        ]
        cached = iter(self._judge.context.analyser.analysed(paths, self._judge.sets))
        current, others = [], []
        for band, digest, is_known in zip(bands, digests, known, strict=True):
            if is_known and all([next(cached) and _is_as_seen(t) for t in band.tracks]):  # noqa: C419
                current.append(band)
                self._confirmed.add(digest)
            else:
                others.append(band)
        return current, others

    def remember(
        self, finished: Collection[database.Track], *, is_whole_library: bool
    ) -> None:
        """Add the bands whose every track has just been judged and saved."""
        lib = self._judge.context.lib
        digests = self._confirmed if is_whole_library else self._known
        if finished and database.outside_changes(lib) == self._outside_changes:
            ids = {track.id for track in finished}
            digests = digests | {
                self._digest(band)
                for band in self._judge.discographies.of(list(finished))
                if all(track.id in ids for track in band.tracks)
            }
        if digests != self._known:
            with suppress(OSError), replacing(self._file) as draft:
                draft.write_text("\n".join(digests), "ascii")

    def _digest(self, band: Discography) -> str:
        rows = ascii((band.tracks, band.albums, len(band.album_mates))).encode()
        return hashlib.blake2b(self._salt + rows, digest_size=12).hexdigest()


def _program_files() -> list[Path]:
    """The code and data of the plugin and the library, which an upgrade changes."""
    folders = (
        Path(module.__file__ or "").parent for module in (database, metalcore_model)
    )
    found = (path for folder in folders for path in folder.rglob("*.*"))
    return sorted(path for path in found if "__pycache__" not in path.parts)


def _is_as_seen(track: database.Track) -> bool:
    return not has_changed(track.path, Record.parse(track.fields.get(RECORD)))

"""What every verb works with: the library, the settings, models and the analyser."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

import numpy as np
from beets import config

from beetsplug.metalgenre.database import select_tracks
from beetsplug.metalgenre.queries import load_taxonomy
from metalcore_model.analysis import Analyser
from metalcore_model.errors import MetalgenreError, TooLittleSoundError
from metalcore_model.model import ModelStore

if TYPE_CHECKING:
    from beets.library import Item, Library

    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.settings import Settings
    from metalcore_model.arrays import Floats
    from metalcore_model.features import FeatureSet
    from metalcore_model.model import Model


AnyTrack = TypeVar("AnyTrack", "Item", "Track")


class Reporter(Protocol):
    """Where warnings and progress go."""

    def warn(self, message: str) -> None: ...

    def progress(
        self, total: int, description: str
    ) -> AbstractContextManager[Callable[..., None]]: ...


def data_folder(lib: Library) -> Path:
    """Holds the cache and the models, beside the library's database."""
    database = Path(os.fsdecode(lib.path))
    home = database.parent if database.exists() else Path(config.config_dir())
    return home / "metalgenre"


def cache_file(lib: Library) -> Path:
    return data_folder(lib) / "cache.db"


def nothing_selected(query: Sequence[str]) -> MetalgenreError:
    return MetalgenreError("no tracks match" if query else "the library is empty")


class Context(ExitStack):
    """Closing it stops the analyser's workers."""

    def __init__(self, lib: Library, settings: Settings, reporter: Reporter) -> None:
        super().__init__()
        self.lib = lib
        self.settings = settings
        self.taxonomy = load_taxonomy()
        self.warn, self.progress = reporter.warn, reporter.progress
        self.failures = 0

    @cached_property
    def folder(self) -> Path:
        folder = data_folder(self.lib)
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise MetalgenreError(f"cannot make {folder}: {error.strerror}") from error
        return folder

    @cached_property
    def library_id(self) -> str:
        """Tells this library from others, without giving its path away."""
        path = Path(os.fsdecode(self.lib.path)).resolve()
        return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]

    @cached_property
    def models(self) -> ModelStore:
        return ModelStore(self.folder / "models")

    @cached_property
    def analyser(self) -> Analyser:
        cache = self.folder / cache_file(self.lib).name
        return self.enter_context(Analyser(cache, self.settings.workers))

    def load_model(self, name: str | None = None) -> Model:
        return self.models.load(name or self.settings.model)

    def require_items(self, query: Sequence[str]) -> list[Item]:
        """The selection of a verb that has no answer without tracks."""
        if items := list(self.lib.items(query)):
            return items
        raise nothing_selected(query)

    def require_tracks(
        self, query: Sequence[str], *, albums: bool = False
    ) -> list[Track]:
        if tracks := select_tracks(self.lib, query, albums=albums):
            return tracks
        raise nothing_selected(query)

    def fail(self, item: Item | Track, cause: object) -> None:
        """Report a track that failed, and remember it for the exit status."""
        self.failures += 1
        self.warn(f"{os.fsdecode(item.path)}: {cause}")

    def stream(
        self, items: Sequence[AnyTrack], sets: Sequence[FeatureSet]
    ) -> Iterator[tuple[AnyTrack, Floats]]:
        """Each track that gives features, with them. The others are reported."""
        paths = [os.fsdecode(item.path) for item in items]
        with self.progress(len(items), "Analysing") as advance:
            analyses = self.analyser.analyse(paths, sets)
            for item, analysis in zip(items, analyses, strict=True):
                advance()
                if analysis.features is not None:
                    yield item, analysis.features
                elif isinstance(analysis.error, TooLittleSoundError):
                    self.warn(f"{analysis.path}: left out: {analysis.error}")
                else:
                    self.fail(item, analysis.error)

    def analyse(
        self, items: Sequence[AnyTrack], sets: Sequence[FeatureSet]
    ) -> tuple[list[AnyTrack], Floats]:
        """The tracks that gave features, and those features [tracks, columns]."""
        width = sum(len(feature_set.columns) for feature_set in sets)
        features = np.empty((len(items), width), np.float32)
        analysed: list[AnyTrack] = []
        for row, (item, vector) in enumerate(self.stream(items, sets)):
            features[row] = vector
            analysed.append(item)
        return analysed, features[: len(analysed)]

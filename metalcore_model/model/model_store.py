"""A folder of named models, one of which is active."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from shutil import copyfile

from metalcore_model import features
from metalcore_model.atomic_files import replacing
from metalcore_model.errors import MetalgenreError, ModelError
from metalcore_model.features import FeatureSet, discogs
from metalcore_model.model import model_file
from metalcore_model.model.fitted import Model
from metalcore_model.model.model_file import SUFFIX

SHIPPED_MODEL_NAME = "shipped"
MAX_NAME_LENGTH = 50

_NAME = re.compile(r"\w[\w.-]*")
_RESERVED = {
    SHIPPED_MODEL_NAME: "the built-in model",
    discogs.NAME: "the untrained Discogs model",
    "user": "your own labels in subgenre_source",
}


def new_name(text: str) -> str:
    """Give the name under which `text` would be stored, or raise ModelError."""
    name = _folded(text)
    if name in _RESERVED:
        raise ModelError(f"the name {name!r} is reserved for {_RESERVED[name]}")
    if not _is_name(name) or len(name) > MAX_NAME_LENGTH:
        raise ModelError(
            f"{text[:80]!r} cannot name a model: use up to {MAX_NAME_LENGTH} letters, "
            f'digits, "-", "_" and ".", with no folder and no {SUFFIX}'
        )
    return name


def feature_sets(model: Model, encoders: Path | None = None) -> tuple[FeatureSet, ...]:
    """Find the sets that `model` reads, in their present versions."""
    try:
        sets = features.resolve(model.features, encoders)
        for feature_set, key in zip(sets, model.feature_keys, strict=False):
            feature_set.check_serves(key)
        width = sum(len(each.columns) for each in sets)
        if (len(sets), width) != (len(model.feature_keys), model.width):
            raise ModelError("it is damaged, and does not fit its features")
    except MetalgenreError as error:
        raise ModelError(f"the model {model.name!r} cannot run: {error}") from error
    return sets


class ModelStore:
    """Names ignore case, as some file systems do. Reading never creates the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.encoders = folder / "encoders"
        self._pointer = folder / "active"

    @property
    def names(self) -> list[str]:
        stems = (path.stem for path in self.folder.glob(f"*{SUFFIX}"))
        own = {stem for stem in stems if _is_name(stem) and stem == _folded(stem)}
        return [SHIPPED_MODEL_NAME, *sorted(own - {SHIPPED_MODEL_NAME})]

    @property
    def active(self) -> str:
        with _reporting(self._pointer), suppress(FileNotFoundError):
            if name := self._pointer.read_text("utf-8", "replace").strip():
                return name
        return SHIPPED_MODEL_NAME

    def known_name(self, text: str) -> str:
        """Find the stored name that `text` spells, or raise ModelError."""
        name, names = _folded(text), self.names
        if name == discogs.NAME and name not in names:
            raise ModelError(discogs.NOT_ADDED)
        if name not in names:
            raise ModelError(
                f"no model is named {text[:80]!r}; there are: {', '.join(names)}"
            )
        return name

    def path(self, name: str) -> Path:
        if name == SHIPPED_MODEL_NAME:
            return model_file.SHIPPED_PATH
        return self.folder / f"{name}{SUFFIX}"

    def locate(self, name_or_path: str) -> Path:
        if is_model_path(name_or_path):
            return Path(name_or_path)
        return self.path(self.known_name(name_or_path))

    def load(self, name_or_path: str | None = None) -> Model:
        """Read a stored model, a model file, or by default the active model."""
        if name_or_path is None:
            return self._load_active()
        file = self.locate(name_or_path)
        model = model_file.load(file)
        return model if is_model_path(name_or_path) else replace(model, name=file.stem)

    def feature_sets(self, model: Model) -> tuple[FeatureSet, ...]:
        return feature_sets(model, self.encoders)

    def load_usable(self, name: str) -> Model:
        """Read a model, provided that this release has the features that it needs."""
        model = self.load(name)
        self.feature_sets(model)
        return model

    def needing_discogs(self) -> list[str]:
        """Name the models that were trained on the Discogs encoder in this folder."""
        names = []
        for name in self.names:
            with suppress(ModelError):
                if discogs.NAME in self.load_usable(name).features:
                    names.append(name)
        return [name for name in names if name != discogs.NAME]

    def save(self, model: Model) -> str | None:
        """Store `model` under its name. Return the new name of any model that had it.

        Saving never changes which model is active. If the older one was, it stays so
        under its new name.
        """
        name = new_name(model.name)
        with _reporting(self.folder):
            predecessor = self._set_aside(name) if name in self.names else None
        self.overwrite(replace(model, name=name))
        return predecessor

    def overwrite(self, model: Model) -> None:
        """Store a model that can always be made again, keeping no predecessor."""
        with _reporting(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
        model_file.save(model, self.path(model.name))

    def activate(self, name: str) -> None:
        self._point_at(self.load_usable(self.known_name(name)).name)

    def remove(self, name: str) -> str:
        """Delete a model, and return its name. The shipped one may become active."""
        name = self.known_name(name)
        if name == SHIPPED_MODEL_NAME:
            raise ModelError("the shipped model is built in, and cannot be removed")
        if name == discogs.NAME and (users := ", ".join(self.needing_discogs())):
            raise ModelError(f"first remove the models that need its encoder: {users}")
        if name == self.active:
            self._point_at(SHIPPED_MODEL_NAME)
        with _reporting(self.folder):
            if name == discogs.NAME:
                discogs.delete(self.encoders)
            self.path(name).unlink()
        return name

    def _load_active(self) -> Model:
        try:
            return self.load(self.known_name(self.active))
        except ModelError as error:
            raise ModelError(
                f"the active model cannot be loaded: {error}. Choose another with "
                "`beet metalgenre models use NAME`"
            ) from error

    def _set_aside(self, name: str) -> str:
        taken = set(self.names)
        spare = next(f"{name}.{n}" for n in count(1) if f"{name}.{n}" not in taken)
        # It is copied and not moved, so that `name` stays usable if saving its
        # successor fails.
        with replacing(self.path(spare)) as draft:
            copyfile(self.path(name), draft)
        if name == self.active:
            self._point_at(spare)
        return spare

    def _point_at(self, name: str) -> None:
        with _reporting(self._pointer):
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._pointer) as draft:
                draft.write_text(f"{name}\n", "utf-8")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip()).lower()


def _is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and not text.endswith(SUFFIX)


def is_model_path(text: str) -> bool:
    """Whether `text` is the path of a model's file, and not a stored model's name."""
    return text.lower().endswith(SUFFIX) or "/" in text or os.sep in text


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from error

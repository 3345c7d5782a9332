"""Saving and loading models.

A file is an uncompressed zip of one JSON text and some arrays, so loading never runs
code. It may come from anyone, so all of it is checked.
"""

import json
import math
import zipfile
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from metalcore_model.arrays import Arrays
from metalcore_model.atomic_files import replacing
from metalcore_model.errors import MetalgenreError, ModelError
from metalcore_model.model.fitted import (
    DEFAULT_CLASSIFIER,
    PASS,
    TEMPERATURES,
    Calibration,
    Card,
    Gate,
    LinearClassifier,
    Model,
    Stage,
)
from metalcore_model.model.paper_classifiers import PAPER_CLASSIFIERS

T = TypeVar("T")

SUFFIX = ".mgmodel"
VERSION = 1
SHIPPED_PATH = Path(__file__).parents[1] / "data" / f"shipped{SUFFIX}"

# This leaves room for nearest neighbours on 200,000 tracks of every feature set.
MAX_BYTES = 1 << 30
MAX_HEADER_BYTES = 16 << 20
MAX_MEMBERS = 10_000
MAX_LABELS = 1000
MAX_LABEL_LENGTH = 200
MAX_WIDTH = 50_000

_HEADER = "model.json"
_ARRAY_SUFFIX = ".npy"
_CLASSIFIERS: dict[str, Any] = {
    DEFAULT_CLASSIFIER: LinearClassifier,
    **PAPER_CLASSIFIERS,
}

# A loaded model is tried on these. They lie far beyond any feature's values, so a model
# that could overflow in use does so at once.
_TRIAL_VALUES = np.array([[1], [1e12], [-1e12]], np.float32)


def save(model: Model, path: Path) -> None:
    """Write `model` atomically, unless `load` would refuse it."""
    stages = {
        "subgenres": model.subgenres,
        "metal": model.gate.metal,
        "music": model.gate.music,
    }
    card = model.card
    header = {
        "version": VERSION,
        "name": model.name,
        "features": model.features,
        "feature_keys": list(model.feature_keys),
        "width": model.width,
        "kinds": {role: stage.kind for role, stage in stages.items()},
        "temperature": model.calibration.temperature,
        "min_confidence": model.min_confidence,
        "min_metal": model.min_metal,
        "card": asdict(card) | {"artist_hashes": sorted(card.artist_hashes)},
    }
    arrays: Arrays = {}
    for role, stage in stages.items():
        arrays[f"{role}.columns"] = stage.columns
        arrays |= {f"{role}/{k}": v for k, v in stage.classifier.to_arrays().items()}
    try:
        _check(model)
        _write(path, header, arrays)
    except OSError as error:
        raise ModelError(f"{path}: cannot save: {error.strerror}") from error
    except ValueError as error:
        raise ModelError(f"{path}: cannot save the model: {error}") from error


def load(path: Path) -> Model:
    """Read a model, or raise ModelError with the path and what is wrong."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ModelError(f"too large for a model (over {MAX_BYTES >> 20} MB)")
        with zipfile.ZipFile(path) as file:
            _check_sizes(file)
            model = _model(_read_header(file), _read_arrays(file))
        _check(model)
    except OSError as error:
        raise ModelError(f"{path}: cannot read: {error.strerror}") from error
    except MetalgenreError as error:
        raise ModelError(f"{path}: {error}") from error
    except Exception as error:  # zipfile and numpy raise all kinds on senseless bytes
        cause = f"missing: {error.args[0]}" if isinstance(error, KeyError) else error
        raise ModelError(f"{path}: damaged, or not a model ({cause})") from error
    return model


@cache
def load_shipped() -> Model:
    """Read the built-in model, once."""
    return load(SHIPPED_PATH)


def _write(path: Path, header: dict[str, Any], arrays: Arrays) -> None:
    """Write atomically. Members carry no date, so equal models give equal files."""
    text = json.dumps(header, allow_nan=False, indent=1)
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name + _ARRAY_SUFFIX), "w") as member:
                np.save(member, array, allow_pickle=False)


def _check_sizes(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if len(members) > MAX_MEMBERS or sum(m.file_size for m in members) > MAX_BYTES:
        raise ValueError(f"it holds over {MAX_MEMBERS} arrays or {MAX_BYTES >> 20} MB")
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError("it is compressed, which a model file never is")
    if archive.getinfo(_HEADER).file_size > MAX_HEADER_BYTES:
        raise ValueError(f"its description is over {MAX_HEADER_BYTES >> 20} MB")


def _read_header(archive: zipfile.ZipFile) -> dict[str, Any]:
    header = _value(json.loads(archive.read(_HEADER)), dict, "description")
    if _value(header["version"], int, "format version") > VERSION:
        raise ModelError(
            f"too new: its format is version {header['version']}, and this release "
            f"reads version {VERSION}; upgrade beets-metalgenre"
        )
    return header


def _read_arrays(archive: zipfile.ZipFile) -> Arrays:
    arrays = {}
    for member in archive.infolist():
        if not member.filename.endswith(_ARRAY_SUFFIX):
            continue
        with archive.open(member) as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
        # If an item had no size, a file of a few bytes could claim any number of them.
        if array.dtype.kind not in "biufU" or array.size > member.file_size:
            raise ValueError(f"{member.filename} is not an array of numbers or text")
        arrays[member.filename.removesuffix(_ARRAY_SUFFIX)] = array
    return arrays


def _model(header: dict[str, Any], arrays: Arrays) -> Model:
    kinds = _table(header["kinds"], str, "kind of classifier")
    subgenres, metal, music = (
        _stage(role, kinds[role], arrays) for role in ("subgenres", "metal", "music")
    )
    temperature = _between(header["temperature"], *TEMPERATURES, "temperature")
    return Model(
        name=_value(header["name"], str, "name"),
        features=_value(header["features"], str, "feature set"),
        feature_keys=_texts(header["feature_keys"], "feature version"),
        width=_value(header["width"], int, "number of features"),
        subgenres=subgenres,
        calibration=Calibration(temperature),
        gate=Gate(metal, music),
        min_confidence=_between(header["min_confidence"], 0, 1, "confidence"),
        min_metal=_between(header["min_metal"], 0, 1, "gate threshold"),
        card=_card(header["card"]),
    )


def _stage(role: str, kind: str, arrays: Arrays) -> Stage:
    prefix = f"{role}/"
    own = {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
    if kind not in _CLASSIFIERS:
        raise ModelError(
            f"unknown classifier {kind[:50]!r}; a later beets-metalgenre may know it"
        )
    return Stage(kind, _CLASSIFIERS[kind].from_arrays(own), arrays[f"{role}.columns"])


def _card(card: Any) -> Card:
    _value(card, dict, "card")
    library = card["library"]
    return Card(
        description=_value(card["description"], str, "description"),
        created=_value(card["created"], str, "date"),
        recipe=_table(card["recipe"], str, "recipe"),
        tracks=_table(card["tracks"], int, "count of tracks"),
        artists=_table(card["artists"], int, "count of artists"),
        scores=_table(card["scores"], float, "score"),
        notes=_texts(card["notes"], "list of notes"),
        artist_hashes=frozenset(_texts(card["artist_hashes"], "artist")),
        calibrated=_value(card["calibrated"], bool, "calibration flag"),
        library=None if library is None else _value(library, str, "library"),
    )


def _check(model: Model) -> None:
    """Raise ValueError unless the parts fit together and the names are fit for tags."""
    _check_name(model.name)
    _between(model.width, 1, MAX_WIDTH, "number of features")
    for stage in (model.subgenres, model.gate.metal, model.gate.music):
        _check_labels(stage)
        _check_predicts(stage, model.width)
    if PASS not in model.gate.metal.labels or PASS not in model.gate.music.labels:
        raise ValueError("its gate lets nothing pass")


def _check_labels(stage: Stage) -> None:
    classes = stage.classifier.classes_
    if classes.dtype.kind != "U" or classes.ndim != 1:
        raise ValueError("its labels are not a list of names")
    if not 0 < len(classes) <= MAX_LABELS or len(set(classes)) < len(classes):
        raise ValueError(f"it needs from 1 to {MAX_LABELS} labels, all different")
    for label in stage.labels:
        _check_name(label)


def _check_name(name: str) -> None:
    # Tags separate the values of a list with "/" and ";".
    plain = name.isprintable() and name == name.strip() and not set(name) & set("/;")
    if not plain or not 0 < len(name) <= MAX_LABEL_LENGTH:
        raise ValueError(
            f"the name {name[:40]!r} must be 1 to {MAX_LABEL_LENGTH} characters, "
            'without "/", ";", control characters or outer spaces'
        )


def _check_predicts(stage: Stage, width: int) -> None:
    columns = stage.columns
    if columns.dtype.kind not in "iu" or columns.ndim != 1 or len(columns) > width:
        raise ValueError("its columns are not a list of positions")
    if ((columns < 0) | (columns >= width)).any():
        raise ValueError("it reads a column that its features lack")
    try:
        with np.errstate(over="raise", invalid="raise"):
            trial = stage.predict_proba(_TRIAL_VALUES.repeat(width, axis=1))
    except (ArithmeticError, IndexError, ValueError) as error:
        raise ValueError("a classifier does not fit its columns") from error
    if trial.shape[1] != len(stage.labels) or not np.isfinite(trial).all():
        raise ValueError("a classifier does not answer with probabilities")


def _value(found: Any, kind: type[T], what: str) -> T:
    """Return `found` if it is a `kind`; a float may be whole, and must be finite."""
    if kind is float and type(found) is int:
        found = float(found)
    finite = not isinstance(found, float) or math.isfinite(found)
    if type(found) is not kind or not finite:
        raise ValueError(f"its {what} is not valid")
    return found


def _between(found: Any, low: float, high: float, what: str) -> float:
    if not low <= _value(found, float, what) <= high:
        raise ValueError(f"its {what} is not between {low:g} and {high:g}")
    return float(found)


def _texts(found: Any, what: str) -> tuple[str, ...]:
    return tuple(_value(text, str, what) for text in _value(found, list, what))


def _table(found: Any, kind: type[T], what: str) -> dict[str, T]:
    return {key: _value(v, kind, what) for key, v in _value(found, dict, what).items()}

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
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from metalcore_model.arrays import Arrays
from metalcore_model.atomic_files import replacing
from metalcore_model.errors import MetalgenreError, ModelError
from metalcore_model.model.fitted import (
    DEFAULT_CLASSIFIER,
    PASS,
    TEMPERATURES,
    Card,
    Gate,
    LinearClassifier,
    Model,
    Stage,
)
from metalcore_model.model.paper_classifiers import PAPER_CLASSIFIERS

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
_ROLES = ("subgenres", "metal", "music")
_CLASSIFIERS: dict[str, Any] = {
    DEFAULT_CLASSIFIER: LinearClassifier,
    **PAPER_CLASSIFIERS,
}

# A loaded model is tried on these. They lie far beyond any feature's values, so a model
# that could overflow in use does so at once.
_TRIAL_VALUES = np.array([[1], [1e12], [-1e12]], np.float32)


def save(model: Model, path: Path) -> None:
    """Write `model` atomically, unless `load` would refuse it."""
    stages, card = _stages(model), model.card
    header = {
        "version": VERSION,
        "name": model.name,
        "features": model.features,
        "feature_keys": list(model.feature_keys),
        "width": model.width,
        "kinds": {role: stage.kind for role, stage in stages.items()},
        "temperature": model.temperature,
        "min_confidence": model.min_confidence,
        "min_metal": model.min_metal,
        "card": asdict(card) | {"artist_hashes": sorted(card.artist_hashes)},
    }
    if model.confidence_offset:
        header["confidence_offset"] = model.confidence_offset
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
    header = json.loads(archive.read(_HEADER))
    if _typed(header["version"], int, "version") > VERSION:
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
    header = {"confidence_offset": 0} | header
    kinds = _typed(header["kinds"], dict[str, str], "kinds")
    subgenres, metal, music = (_stage(role, kinds[role], arrays) for role in _ROLES)
    return Model(
        subgenres=subgenres,
        gate=Gate(metal, music),
        card=Card(**_fields(Card, header["card"])),
        **_fields(Model, header, but=("subgenres", "gate", "card")),
    )


def _stages(model: Model) -> dict[str, Stage]:
    stages = model.subgenres, model.gate.metal, model.gate.music
    return dict(zip(_ROLES, stages, strict=True))


def _stage(role: str, kind: str, arrays: Arrays) -> Stage:
    prefix = f"{role}/"
    own = {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
    if kind not in _CLASSIFIERS:
        raise ModelError(
            f"unknown classifier {kind[:50]!r}; a later beets-metalgenre may know it"
        )
    return Stage(kind, _CLASSIFIERS[kind].from_arrays(own), arrays[f"{role}.columns"])


def _fields(cls: type, found: Any, but: tuple[str, ...] = ()) -> dict[str, Any]:
    """Read the fields of a dataclass from a JSON object, each as it is annotated."""
    hints = get_type_hints(cls)
    return {key: _typed(found[key], hints[key], key) for key in hints if key not in but}


def _typed(found: Any, hint: Any, what: str) -> Any:
    """Convert a JSON value to the type `hint`, or raise ValueError."""
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind is UnionType:
        return None if found is None else _typed(found, parts[0], what)
    if kind is dict and type(found) is dict:
        return {key: _typed(each, parts[1], what) for key, each in found.items()}
    if kind in (tuple, frozenset) and type(found) is list:
        return kind(_typed(each, parts[0], what) for each in found)
    if kind is float and type(found) in (int, float) and math.isfinite(found):
        return float(found)
    if kind in (str, int, bool) and type(found) is kind:
        return found
    raise ValueError(f"its entry {what!r} is not valid")


def _check(model: Model) -> None:
    """Raise ValueError unless the parts fit together and the names are fit for tags."""
    _check_name(model.name)
    _between(model.width, 1, MAX_WIDTH, "number of features")
    _between(model.temperature, *TEMPERATURES, "temperature")
    _between(model.min_confidence, 0, 1, "confidence")
    _between(model.min_metal, 0, 1, "gate threshold")
    for stage in _stages(model).values():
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


def _between(value: float, low: float, high: float, what: str) -> None:
    if not low <= value <= high:
        raise ValueError(f"its {what} is not between {low:g} and {high:g}")

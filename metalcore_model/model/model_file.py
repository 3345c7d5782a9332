"""Saving and loading models. A file is arrays plus JSON: loading never runs code."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from metalcore_model.arrays import Arrays
from metalcore_model.errors import MetalgenreError, ModelError
from metalcore_model.learn import classifier_class
from metalcore_model.model import archive, checked
from metalcore_model.model.card import Card
from metalcore_model.model.fitted import (
    DEFAULT_KIND,
    PASS,
    TEMPERATURES,
    Calibration,
    Gate,
    Model,
    Stage,
)
from metalcore_model.model.linear import LinearClassifier

SUFFIX = ".mgmodel"
VERSION = 1
SHIPPED_PATH = Path(__file__).parents[1] / "data" / f"shipped{SUFFIX}"

MAX_LABELS = 1000
MAX_LABEL_LENGTH = 200
MAX_WIDTH = 50_000

# What zipfile, json, numpy and the classifiers raise on bytes that make no sense.
_DAMAGE = (
    zipfile.BadZipFile,
    ArithmeticError,
    EOFError,
    LookupError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)


def save(model: Model, path: Path) -> None:
    """Write `model` atomically, unless `load` would refuse it."""
    stages = {
        "subgenres": model.subgenres,
        "metal": model.gate.metal,
        "music": model.gate.music,
    }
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
        "card": model.card.to_json(),
    }
    arrays: Arrays = {}
    for role, stage in stages.items():
        arrays[f"{role}.columns"] = stage.columns
        arrays |= {f"{role}/{k}": v for k, v in stage.classifier.to_arrays().items()}
    try:
        _check(model)
        archive.write(path, header, arrays)
    except OSError as error:
        raise ModelError(f"{path}: cannot save: {error.strerror}") from error
    except ValueError as error:
        raise ModelError(f"{path}: cannot save the model: {error}") from error


def load(path: Path) -> Model:
    """Read a model, or raise ModelError with the path and what is wrong."""
    try:
        if path.stat().st_size > archive.MAX_BYTES:
            raise ModelError(
                f"too large for a model (over {archive.MAX_BYTES >> 20} MB)"
            )
        with zipfile.ZipFile(path) as file:
            header = checked.value(archive.read_header(file), dict, "description")
            _check_version(header["version"])
            model = _model(header, archive.read_arrays(file))
        _check(model)
    except OSError as error:
        raise ModelError(f"{path}: cannot read: {error.strerror}") from error
    except MetalgenreError as error:
        raise ModelError(f"{path}: {error}") from error
    except _DAMAGE as error:
        cause = f"missing: {error.args[0]}" if isinstance(error, KeyError) else error
        raise ModelError(f"{path}: damaged, or not a model ({cause})") from error
    return model


def load_shipped() -> Model:
    return load(SHIPPED_PATH)


def _check_version(version: Any) -> None:
    if checked.value(version, int, "format version") > VERSION:
        raise ModelError(
            f"too new: its format is version {version}, and this release reads "
            f"version {VERSION}; upgrade beets-metalgenre"
        )


def _model(header: dict[str, Any], arrays: Arrays) -> Model:
    kinds = checked.table(header["kinds"], str, "kind of classifier")
    subgenres, metal, music = (
        _stage(role, kinds[role], arrays) for role in ("subgenres", "metal", "music")
    )
    temperature = checked.between(header["temperature"], *TEMPERATURES, "temperature")
    return Model(
        name=checked.value(header["name"], str, "name"),
        features=checked.value(header["features"], str, "feature set"),
        feature_keys=checked.texts(header["feature_keys"], "feature version"),
        width=checked.value(header["width"], int, "number of features"),
        subgenres=subgenres,
        calibration=Calibration(temperature),
        gate=Gate(metal, music),
        min_confidence=checked.between(header["min_confidence"], 0, 1, "confidence"),
        min_metal=checked.between(header["min_metal"], 0, 1, "gate threshold"),
        card=Card.from_json(header["card"]),
    )


def _stage(role: str, kind: str, arrays: Arrays) -> Stage:
    prefix = f"{role}/"
    own = {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
    # The default is restored without its estimator, whose import costs a second.
    restorer = LinearClassifier if kind == DEFAULT_KIND else classifier_class(kind)
    return Stage(kind, restorer.from_arrays(own), arrays[f"{role}.columns"])


def _check(model: Model) -> None:
    """Raise ValueError unless the parts fit together and the names are fit for tags."""
    _check_name(model.name)
    checked.between(model.width, 1, MAX_WIDTH, "number of features")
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
            trial = stage.predict_proba(np.ones((1, width), np.float32))
    except (ArithmeticError, IndexError, ValueError) as error:
        raise ValueError("a classifier does not fit its columns") from error
    if trial.shape != (1, len(stage.labels)) or not np.isfinite(trial).all():
        raise ValueError("a classifier does not answer with probabilities")

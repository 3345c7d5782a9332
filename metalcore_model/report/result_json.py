"""Results as plain JSON values, with null where there was nothing to measure."""

from __future__ import annotations

import math
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from metalcore_model.evaluation import Evaluation
    from metalcore_model.experiments import Comparison
    from metalcore_model.report.tracks import ShownTrack

# `compare` fits no gate and no calibration, so it reports only on the guesses.
_COMPARED = (
    "accuracy",
    "interval",
    "strict_accuracy",
    "balanced_accuracy",
    "top3_accuracy",
    "family_accuracy",
    "classification_quality",
    "labels",
    "confusion",
    "classes",
)
_SHARED = ("tracks", "artists", "chance", "majority", "majority_label", "counted_as")


def evaluation_json(
    evaluation: Evaluation, tracks: Sequence[ShownTrack]
) -> dict[str, Any]:
    result = _without(evaluation, "outcomes", "disagreements", "versus")
    result["disagreements"] = [
        {
            "artist": tracks[each.rows[0]].artist,
            "album": tracks[each.rows[0]].album,
            **_without(each, "rows"),
            "paths": [tracks[row].path for row in each.rows],
        }
        for each in evaluation.disagreements
    ]
    if versus := evaluation.versus:
        result["versus"] = evaluation_json(versus.evaluation, tracks)
        result["mcnemar"] = _plain(versus.mcnemar)
    return result


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    methods = [
        _without(method, "evaluation") | _only(method.evaluation, *_COMPARED)
        for method in comparison.methods
    ]
    shared = _only(comparison.best, *_SHARED)
    return shared | _without(comparison, "methods") | {"methods": methods}


def _only(record: object, *names: str) -> dict[str, Any]:
    return {name: _plain(getattr(record, name)) for name in names}


def _without(record: Any, *names: str) -> dict[str, Any]:
    return _only(record, *(f.name for f in fields(record) if f.name not in names))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return _without(value)
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and math.isnan(value) else value

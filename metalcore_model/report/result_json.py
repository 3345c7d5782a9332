"""Results as plain JSON values, with null where there was nothing to measure."""

import math
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from metalcore_model.evaluation import Evaluation
from metalcore_model.experiments import Comparison
from metalcore_model.report.tracks import ShownTrack

_SHARED = ("tracks", "artists", "chance", "majority", "majority_label", "counted_as")


def evaluation_json(
    results: Sequence[Evaluation], tracks: Sequence[ShownTrack], notes: Sequence[str]
) -> dict[str, Any]:
    """Give the first model's figures, with those of a second under "versus"."""
    first, *others = results
    record = _plain(first) | _only(first, "coverage") | {"notes": list(notes)}
    for entry, each in zip(record["disagreements"], first.disagreements, strict=True):
        own = [tracks[row] for row in each.rows]
        entry |= {"artist": own[0].artist, "album": own[0].album}
        entry["paths"] = [track.path for track in own]
    if others:
        record["versus"] = evaluation_json(others, tracks, ())
        record["mcnemar"] = _plain(first.against(others[0]))
        record["pooled_mcnemar"] = _plain(first.albums.against(others[0].albums))
    return record


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    """Give what holds for all methods, then the figures of each, the best first."""
    methods = [_plain(m) | _plain(m.evaluation) for m in comparison.methods]
    return _only(comparison.best, *_SHARED) | _plain(comparison) | {"methods": methods}


def _only(record: object, *names: str) -> dict[str, Any]:
    return {name: _plain(getattr(record, name)) for name in names}


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return _only(value, *(field.name for field in fields(value) if field.repr))
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and math.isnan(value) else value

"""Classifying audio files from Python."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from metalcore_model.analysis import Analyser, Analysis, extract
from metalcore_model.errors import AudioError
from metalcore_model.model import Model, feature_sets, model_file
from metalcore_model.processes import usable_cores
from metalcore_model.verdicts import Policy, Status, Verdict, judge_error, judge_tracks
from metalcore_model.vocabulary import Taxonomy

__all__ = ["Status", "Verdict", "classify", "classify_many", "load_model"]

AnyPath = str | bytes | os.PathLike[str]

_shipped_model = cache(model_file.load_shipped)
_taxonomy = cache(Taxonomy.load)


def load_model(path: AnyPath | None = None) -> Model:
    """The model in a file, or the shipped one. Raises `ModelError`."""
    if path is None:
        return _shipped_model()
    return model_file.load(Path(os.fsdecode(path)))


def classify(path: AnyPath, model: Model | None = None) -> Verdict:
    """Judge one file by its sound, in this process.

    A file that cannot be decoded gives the status `FAILED` and a reason.
    """
    model = model or load_model()
    file = os.fsdecode(path)
    try:
        outcomes = extract(file, feature_sets(model))
    except AudioError as error:
        return judge_error(error)
    return _judge(model, Analysis.of(file, outcomes, cached=False))


def classify_many(
    paths: Iterable[AnyPath],
    model: Model | None = None,
    *,
    jobs: int | None = None,
    cache: AnyPath | None = None,
) -> Iterator[Verdict]:
    """Judge each file on its own, in order, in `jobs` processes (default: all cores).

    A decoder that crashes or hangs fails only its own file. `cache` names a file in
    which analyses are kept for later calls.
    """
    model = model or load_model()
    cache_file = None if cache is None else Path(os.fsdecode(cache))
    with Analyser(cache_file, jobs or usable_cores()) as analyser:
        for analysis in analyser.analyse(map(os.fsdecode, paths), feature_sets(model)):
            yield _judge(model, analysis)


def _judge(model: Model, analysis: Analysis) -> Verdict:
    if analysis.error:
        return judge_error(analysis.error)
    policy = Policy(_taxonomy(), model.min_confidence, model.min_metal)
    return judge_tracks(model.predict(np.array([analysis.features])), policy)[0]

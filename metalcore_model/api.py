"""Classifying audio files from Python."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from metalcore_model.analysis import Analyser, Analysis, extract
from metalcore_model.errors import AudioError
from metalcore_model.model import Model, feature_sets, model_file
from metalcore_model.processes import usable_cores
from metalcore_model.verdicts import (
    Policy,
    Verdict,
    verdict_on_error,
    verdicts_by_sound,
)
from metalcore_model.vocabulary import TableRows, Taxonomy, load_band_table

AnyPath = str | bytes | os.PathLike[str]

_taxonomy = cache(Taxonomy.load)
_band_table = cache(load_band_table)


def load_model(path: AnyPath | None = None) -> Model:
    """The model in a file, or the shipped one. Raises `ModelError`."""
    if path is None:
        return model_file.load_shipped()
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
        return verdict_on_error(error)
    return _verdicts(model, [Analysis.of(file, outcomes, cached=False)])[0]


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
    for analysis in _analyse(paths, model, jobs, cache):
        yield from _verdicts(model, [analysis])


def classify_band(
    paths: Iterable[AnyPath],
    model: Model | None = None,
    *,
    name: str | None = None,
    jobs: int | None = None,
    cache: AnyPath | None = None,
) -> list[Verdict]:
    """Judge files by one band together, and give a verdict for each, in order.

    The files of one folder count as an album. The band's `name` is looked up in the
    shipped band table. `jobs` and `cache` are as in `classify_many`.
    """
    model = model or load_model()
    listed = TableRows.find([_band_table(None, _taxonomy())], [name]) if name else None
    return _verdicts(model, [*_analyse(paths, model, jobs, cache)], listed)


def _analyse(
    paths: Iterable[AnyPath], model: Model, jobs: int | None, cache: AnyPath | None
) -> Iterator[Analysis]:
    cache_file = None if cache is None else Path(os.fsdecode(cache))
    with Analyser(cache_file, jobs or usable_cores()) as analyser:
        yield from analyser.analyse(map(os.fsdecode, paths), feature_sets(model))


def _verdicts(
    model: Model, band: Sequence[Analysis], listed: TableRows | None = None
) -> list[Verdict]:
    policy = Policy.of(model, _taxonomy())
    analysed = [analysis for analysis in band if not analysis.error]
    scores = model.predict(np.array([analysis.features for analysis in analysed]))
    folders = [Path(analysis.path).absolute().parent for analysis in analysed]
    bands = [None] * len(analysed)
    verdicts = iter(
        verdicts_by_sound(scores, policy, bands=bands, albums=folders, listed=listed)
    )
    return [verdict_on_error(a.error) if a.error else next(verdicts) for a in band]

"""The pages of `evaluate --html` and `compare --html`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from metalcore_model.evaluation import Interval, accuracy_interval, artist_means
from metalcore_model.report.colours import codes
from metalcore_model.report.rendering import render
from metalcore_model.report.tracks import Track, label_table, track_table

if TYPE_CHECKING:
    from metalcore_model.evaluation import Comparison, Evaluation
    from metalcore_model.vocabulary import Taxonomy


@dataclass(frozen=True)
class _Recall:
    mean: float
    interval: Interval | None


def evaluation_page(
    evaluation: Evaluation, tracks: Sequence[Track], taxonomy: Taxonomy
) -> str:
    """One model's results, and those of the model that it was set against."""
    rival = [evaluation.versus.evaluation] if evaluation.versus else []
    return _page("evaluation.html", [evaluation, *rival], tracks, taxonomy)


def comparison_page(
    comparison: Comparison, tracks: Sequence[Track], taxonomy: Taxonomy
) -> str:
    """The methods side by side, then each one's results in full."""
    evaluations = [method.evaluation for method in comparison.methods]
    return _page(
        "comparison.html",
        evaluations,
        tracks,
        taxonomy,
        comparison=comparison,
        mean_recalls=_recalls(evaluations),
        classes=[{c.name: c for c in each.classes} for each in evaluations],
    )


def _page(
    template: str,
    evaluations: list[Evaluation],
    tracks: Sequence[Track],
    taxonomy: Taxonomy,
    **values: Any,
) -> str:
    names = sorted({name for each in evaluations for name in _names(each)})
    return render(
        template,
        styles=["results.css"],
        scripts=["tracks.js", "results.js"],
        evaluations=evaluations,
        recalls=[_recalls([evaluation]) for evaluation in evaluations],
        tracks=tracks,
        codes=codes(names),
        family=taxonomy.family,
        data={
            "tracks": track_table(tracks),
            "labels": label_table(names),
            "matrices": [_matrix(evaluation, names) for evaluation in evaluations],
        },
        **values,
    )


def _names(evaluation: Evaluation) -> set[str]:
    """Every subgenre that the page can show for this evaluation."""
    return {
        *evaluation.labels,
        *(family.name for family in evaluation.families),
        *(each.label for each in evaluation.disagreements),
        *(each.sounds_like for each in evaluation.disagreements),
    }


def _recalls(evaluations: Sequence[Evaluation]) -> dict[str, _Recall]:
    """Each class's recall, averaged over the evaluations, and its 95% interval."""
    truth = np.concatenate([each.outcomes.truth for each in evaluations])
    right = np.concatenate([each.outcomes.right for each in evaluations])
    artists = np.concatenate([each.outcomes.artists for each in evaluations])
    recalls = {}
    for name in evaluations[0].labels:
        own = truth == name
        recalls[name] = (
            _Recall(
                float(artist_means(right[own], artists[own]).mean()),
                accuracy_interval(right[own], artists[own]),
            )
            if own.any()
            else _Recall(math.nan, None)
        )
    return recalls


def _matrix(evaluation: Evaluation, names: list[str]) -> dict[str, list[int]]:
    """Which tracks lie in which cell, the most confident first, for results.js."""
    outcomes, labels = evaluation.outcomes, evaluation.labels
    place = {name: index for index, name in enumerate(labels)}
    order = np.argsort(-outcomes.confidence, kind="stable")
    pairs = zip(outcomes.truth[order], outcomes.column[order], strict=True)
    return {
        "labels": [names.index(name) for name in labels],
        "rows": outcomes.rows[order].tolist(),
        "cells": [place[truth] * len(labels) + place[guess] for truth, guess in pairs],
        "percents": np.rint(100 * outcomes.confidence[order]).astype(int).tolist(),
    }

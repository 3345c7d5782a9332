"""The pages of `evaluate --html` and `compare --html`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from metalcore_model.report import result_text
from metalcore_model.report.colours import codes
from metalcore_model.report.rendering import render
from metalcore_model.report.tracks import ShownTrack, label_table, track_table

if TYPE_CHECKING:
    from metalcore_model.evaluation import Evaluation
    from metalcore_model.experiments import Comparison
    from metalcore_model.vocabulary import Taxonomy


def evaluation_page(
    evaluation: Evaluation, tracks: Sequence[ShownTrack], taxonomy: Taxonomy
) -> str:
    """One model's results, and those of the model that it was set against."""
    rival = [evaluation.versus.evaluation] if evaluation.versus else []
    return _page("evaluation.html", [evaluation, *rival], tracks, taxonomy)


def comparison_page(
    comparison: Comparison, tracks: Sequence[ShownTrack], taxonomy: Taxonomy
) -> str:
    """The methods side by side, then each one's results in full."""
    evaluations = [method.evaluation for method in comparison.methods]
    return _page(
        "comparison.html",
        evaluations,
        tracks,
        taxonomy,
        comparison=comparison,
        classes=[{c.name: c for c in each.classes} for each in evaluations],
    )


def _page(
    template: str,
    evaluations: list[Evaluation],
    tracks: Sequence[ShownTrack],
    taxonomy: Taxonomy,
    **values: Any,
) -> str:
    names = sorted({name for each in evaluations for name in _names(each)})
    return render(
        template,
        styles=["results.css"],
        scripts=["tracks.js", "results.js"],
        evaluations=evaluations,
        text=result_text,
        tracks=tracks,
        codes=codes(names),
        family=taxonomy.family,
        data={
            "tracks": track_table(tracks),
            "labels": label_table(names),
            "results": [
                _listed_tracks(evaluation, names) for evaluation in evaluations
            ],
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


def _listed_tracks(evaluation: Evaluation, names: list[str]) -> dict[str, list[int]]:
    """For results.js: each cell's tracks, the surest first, and the disagreements'."""
    outcomes, labels = evaluation.outcomes, evaluation.labels
    place = {outcomes.classes.index(name): at for at, name in enumerate(labels)}
    order = np.argsort(-outcomes.confidence, kind="stable")
    pairs = zip(outcomes.truth[order], outcomes.column[order], strict=True)
    return {
        "labels": [names.index(name) for name in labels],
        "rows": outcomes.rows[order].tolist(),
        "cells": [place[truth] * len(labels) + place[guess] for truth, guess in pairs],
        "disagreements": [r for each in evaluation.disagreements for r in each.rows],
        "percents": np.rint(100 * outcomes.confidence[order]).astype(int).tolist(),
    }

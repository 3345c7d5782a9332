"""Evaluate a saved model, or two side by side, on artists that they never learnt."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.errors import LabelError
from metalcore_model.evaluation import (
    Evaluation,
    Versus,
    ancestors_to_count,
    artist_folds,
    caveats,
    difference,
    evaluate,
    find_disagreements,
    gate_result,
    judged_only_on,
    line_up,
)
from metalcore_model.experiments.held_out import HeldOut, held_out, trained_in
from metalcore_model.formats import counted
from metalcore_model.learn import Tick, no_tick
from metalcore_model.verdicts import blend_with_album

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from metalcore_model.arrays import Bools
    from metalcore_model.evaluation import Examples
    from metalcore_model.model import Model, Scores
    from metalcore_model.vocabulary import Taxonomy


@dataclass(frozen=True)
class Album:
    rows: Sequence[int]  # positions among the examples
    seconds: Sequence[float]
    blends: bool  # whether tagging would let its tracks sway each other


def assess(
    models: Sequence[Model],
    examples: Examples,
    taxonomy: Taxonomy,
    *,
    library: str | None = None,
    albums: Sequence[Album] = (),
    selected: Bools | None = None,
    tick: Tick = no_tick,
) -> Evaluation:
    """Evaluate the first model, with the second (if any) as its `versus`.

    A model that was trained in this `library` is refitted fold by fold; the artists
    that any other has learnt are left out for both. Only the `selected` examples
    are scored, though a refit also learns from others. `tick` follows each refit.
    """
    if selected is None:
        selected = np.ones(len(examples), bool)
    refits = any(trained_in(model, library) for model in models)
    folds = artist_folds(examples.subgenres, examples.artists) if refits else []
    wanted = selected & examples.labelled
    held = [
        held_out(model, examples, wanted, folds, taxonomy, library, tick)
        for model in models
    ]

    fair, notes = _unheard_by_all(models, held, examples, wanted)
    gate_rows = np.all([selected, *(each.gate_fair for each in held)], axis=0)
    if unjudged := int((selected & ~gate_rows & (fair | ~wanted)).sum()):
        notes.append(
            f"The gate's figures leave out {counted(unjudged, 'track')}"
            " by artists that it was trained on."
        )
    judged = judged_only_on(examples, fair)
    counted_as = ancestors_to_count(judged, [h.scores.labels for h in held], taxonomy)

    results = []
    for model, each in zip(models, held, strict=True):
        result = replace(
            _by_track_and_album(
                model, each.scores, judged, albums, taxonomy, counted_as
            ),
            gate=gate_result(each.scores, examples, model.min_metal, gate_rows),
            refitted_folds=len(folds) if each.refitted else 0,
            left_out_artists=caveats.count_artists(examples, wanted & ~fair),
            left_out_tracks=int((wanted & ~fair).sum()),
        )
        results.append(result)
        notes += _model_notes(model, result)
    first, *others = results
    return replace(
        first,
        versus=Versus(others[0], difference(first, others[0])) if others else None,
        notes=(*caveats.too_little(first), *notes),
    )


def _unheard_by_all(
    models: Sequence[Model], held: Sequence[HeldOut], examples: Examples, rows: Bools
) -> tuple[Bools, list[str]]:
    """The `rows` on which every model may be judged, and notes on the others."""
    notes: list[str] = []
    for model, each in zip(models, held, strict=True):
        if rows.any() and not (rows & each.fair).any():
            raise LabelError(caveats.nothing_left(model.name, examples, rows))
        notes += caveats.left_out(model.name, examples, rows & ~each.fair)
        rows = rows & each.fair
    return rows, notes


def _by_track_and_album(
    model: Model,
    scores: Scores,
    judged: Examples,
    albums: Sequence[Album],
    taxonomy: Taxonomy,
    counted_as: dict[str, str],
) -> Evaluation:
    result = evaluate(
        model.name,
        scores,
        judged,
        taxonomy,
        min_confidence=model.min_confidence,
        counted_as=counted_as,
    )
    if any(album.blends for album in albums):
        blended = _with_albums(scores, albums, model.min_metal)
        accuracy = line_up(blended, judged, taxonomy, counted_as).accuracy
        result = replace(result, album_accuracy=accuracy)
    answers = line_up(scores, judged, taxonomy, counted_as)
    found = find_disagreements(answers, [album.rows for album in albums], taxonomy)
    return replace(result, disagreements=found)


def _with_albums(scores: Scores, albums: Sequence[Album], min_metal: float) -> Scores:
    subgenres = scores.subgenres.copy()
    for album in albums:
        if album.blends:
            own = scores.take(np.array(album.rows))
            blended = blend_with_album(own, album.seconds, min_metal)
            subgenres[album.rows, :] = blended.subgenres
    return replace(scores, subgenres=subgenres)


def _model_notes(model: Model, result: Evaluation) -> Iterator[str]:
    if result.refitted_folds:
        yield (
            f"{model.name} was trained in this library, so it was refitted"
            f" {result.refitted_folds} times, each without the artists to be scored."
        )
    elif not model.card.calibrated:
        yield f"The confidence of {model.name} has not been calibrated."
    yield from caveats.unknown_labels(result)

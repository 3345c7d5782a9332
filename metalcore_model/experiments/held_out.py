"""Evaluating saved models without crediting them for artists that they have learnt."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TYPE_CHECKING

import numpy as np
from sklearn.utils import gen_batches

from metalcore_model.errors import LabelError
from metalcore_model.evaluation import (
    Versus,
    ancestors_to_count,
    artist_folds,
    evaluate,
    evaluate_gate,
    evaluate_verdicts,
    find_disagreements,
)
from metalcore_model.experiments import caveats
from metalcore_model.learn import (
    Recipe,
    Tick,
    cross_validate,
    fold_thin_classes,
    no_tick,
    starting_point,
)
from metalcore_model.model import Scores
from metalcore_model.verdicts import Policy, judge_by_sound

if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence

    from metalcore_model.arrays import Bools
    from metalcore_model.evaluation import Evaluation, Examples, Fold, PooledResult
    from metalcore_model.model import Model
    from metalcore_model.vocabulary import Taxonomy

_BATCH_ROWS = 4096


class RefitReason(Enum):
    """Why a model is trained again for each fold, rather than scored as it is."""

    TRAINED_HERE = auto()
    TOO_FEW_NEW_ARTISTS = auto()


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores for every row, and the rows on which they may be judged."""

    scores: Scores
    fair: Bools  # for the subgenres
    gate_fair: Bools  # fewer after a refit, whose gate starts from the shipped one
    refitted_folds: int = 0


def refit_reason(
    model: Model,
    examples: Examples,
    rows: Bools,
    library: str | None,
    min_artists: float = 0,
) -> RefitReason | None:
    """Why `model` must be refitted in order to be scored on `rows`, if it must.

    Otherwise the artists that it has learnt are left out, and at least `min_artists`
    others remain.
    """
    learnt = examples.by_artists(model.card.artist_hashes)
    if model.card.is_from(library) and (rows & learnt).any():
        return RefitReason.TRAINED_HERE
    if examples.count_artists(rows & ~learnt) < min_artists:
        return RefitReason.TOO_FEW_NEW_ARTISTS
    return None


def as_it_is(model: Model, examples: Examples) -> HeldOut:
    """A model's own scores, which are fair only for artists that are new to it."""
    new = ~examples.by_artists(model.card.artist_hashes)
    # A model works in double precision, so all rows at once would triple the memory.
    columns = examples.positions(model.features)
    parts = [
        model.predict(examples.features[rows, columns])
        for rows in gen_batches(len(examples), _BATCH_ROWS)
    ]
    return HeldOut(Scores.joined(parts), new, new)


def refit(
    recipe: Recipe,
    examples: Examples,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    tick: Tick,
) -> HeldOut:
    """Follow a recipe once for each fold, as `train` would."""
    start = starting_point(examples, recipe)
    teachable, _ = fold_thin_classes(examples, start.labels, taxonomy)
    scores, _ = cross_validate(teachable, recipe, folds, taxonomy, tick)
    new_to_gate = ~examples.by_artists(start.artist_hashes)
    return HeldOut(scores, np.ones(len(examples), bool), new_to_gate, len(folds))


def evaluate_models(
    models: Sequence[Model],
    examples: Examples,
    taxonomy: Taxonomy,
    *,
    library: str | None = None,
    albums: Sequence[Hashable] | None = None,
    seconds: Sequence[float] | None = None,
    selected: Bools | None = None,
    tick: Tick = no_tick,
) -> Evaluation:
    """Evaluate the first model, with the second (if any) as its `versus`.

    Only the `selected` examples are scored, though a refit also learns from others.
    An artist that is left out for one model is left out for both. `albums` holds a key
    for each example, and `seconds` its length. `tick` follows each refit.
    """
    if selected is None:
        selected = np.ones(len(examples), bool)
    albums = albums or range(len(examples))
    seconds = seconds or [math.inf] * len(examples)
    fair = wanted = selected & examples.labelled
    held = [_hold_out(m, examples, wanted, taxonomy, library, tick) for m in models]

    notes: list[str] = []
    for model, each in zip(models, held, strict=True):
        if fair.any() and not (fair & each.fair).any():
            raise LabelError(caveats.nothing_left(model.name, examples, fair))
        notes += caveats.left_out(model.name, examples, fair & ~each.fair)
        fair = fair & each.fair
    gate_rows = np.all([selected, *(each.gate_fair for each in held)], axis=0)
    notes += caveats.gate_leaves_out(gate_rows, selected & (fair | ~wanted))
    judged = examples.labelled_only_on(fair)
    counted_as = ancestors_to_count(judged, [h.scores.labels for h in held], taxonomy)

    results = []
    for model, each in zip(models, held, strict=True):
        result = evaluate(
            model.name,
            each.scores,
            judged,
            taxonomy,
            min_confidence=model.min_confidence,
            counted_as=counted_as,
        )
        policy = Policy(taxonomy, model.min_confidence, model.min_metal)
        by_album, by_band = (
            _pool(each.scores, result, policy, bands, albums, seconds)
            for bands in (None, examples.artists.tolist())
        )
        results.append(
            replace(
                result,
                album_accuracy=by_album.accuracy,
                pooled=by_band,
                gate=evaluate_gate(each.scores, examples, model.min_metal, gate_rows),
                refitted_folds=each.refitted_folds,
                left_out_artists=examples.count_artists(wanted & ~fair),
                left_out_tracks=int((wanted & ~fair).sum()),
                disagreements=find_disagreements(result.outcomes, albums, taxonomy),
            )
        )
        if each.refitted_folds:
            notes.append(caveats.refitted(model.name, each.refitted_folds))
        elif not model.card.calibrated:
            notes.append(f"The confidence of {model.name} has not been calibrated.")
        notes += caveats.unknown_labels(result)
    first, *others = results
    return replace(
        first,
        versus=Versus(others[0], first.against(others[0])) if others else None,
        notes=(*caveats.too_little(first), *notes),
    )


def _hold_out(
    model: Model,
    examples: Examples,
    rows: Bools,
    taxonomy: Taxonomy,
    library: str | None,
    tick: Tick,
) -> HeldOut:
    if not refit_reason(model, examples, rows, library):
        return as_it_is(model, examples)
    # The refits learn only from the model's own artists. With more, they would be
    # better than the model that was asked about.
    learnt = examples.by_artists(model.card.artist_hashes)
    taught = examples.labelled_only_on(learnt)
    folds = [
        (train[learnt[train]], test)
        for train, test in artist_folds(examples.subgenres, examples.artists)
    ]
    if not all(taught.labelled[train].any() for train, _ in folds):
        return as_it_is(model, examples)
    return refit(Recipe.of(model), taught, folds, taxonomy, tick)


def _pool(
    scores: Scores,
    result: Evaluation,
    policy: Policy,
    bands: Sequence[Hashable] | None,
    albums: Sequence[Hashable],
    seconds: Sequence[float],
) -> PooledResult:
    """Judge as tagging would, but with no genre tag, band table or label."""
    verdicts = judge_by_sound(
        scores, policy, bands=bands, albums=albums, seconds=seconds
    )
    scored = [verdicts[row] for row in result.outcomes.rows]
    return evaluate_verdicts(scored, result, policy.taxonomy)

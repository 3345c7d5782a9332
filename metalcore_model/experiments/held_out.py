"""Evaluating saved models without crediting them for artists that they have learnt."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.utils import gen_batches

from metalcore_model.arrays import Bools
from metalcore_model.errors import LabelError
from metalcore_model.evaluation import (
    Evaluation,
    Examples,
    Fold,
    ancestors_to_count,
    artist_folds,
    evaluate,
    evaluate_gate,
    evaluate_verdicts,
    find_disagreements,
)
from metalcore_model.formats import counted, listed
from metalcore_model.learn import (
    Recipe,
    Tick,
    cross_validate,
    fold_thin_classes,
    no_tick,
    starting_point,
)
from metalcore_model.model import Model, Scores
from metalcore_model.verdicts import Policy, judge_by_sound
from metalcore_model.vocabulary import Taxonomy

FEW_ARTISTS = 20
_BATCH_ROWS = 4096


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores for every row, and the rows on which they may be judged."""

    scores: Scores
    fair: Bools  # for the subgenres
    gate_fair: Bools  # fewer after a refit, whose gate starts from the shipped one
    refitted_folds: int = 0


def must_refit(
    model: Model, examples: Examples, rows: Bools, library: str | None
) -> bool:
    """Whether the model was trained in this library, on some of these rows' artists."""
    learnt = examples.by_artists(model.card.artist_hashes)
    return model.card.is_from(library) and bool((rows & learnt).any())


def as_it_is(model: Model, examples: Examples) -> HeldOut:
    """Score with a model unchanged, which is fair only for artists new to it."""
    new = ~examples.by_artists(model.card.artist_hashes)
    # A model works in double precision, so all rows at once would triple the memory.
    columns = examples.positions(model.features)
    parts = [
        model.predict(examples.features[rows, columns])
        for rows in gen_batches(len(examples), _BATCH_ROWS)
    ]
    return HeldOut(Scores.joined(parts), new, new)


def teachable(examples: Examples, recipe: Recipe, taxonomy: Taxonomy) -> Examples:
    """Fold the thin classes, as `train` would for this recipe."""
    known = starting_point(examples, recipe).labels
    return fold_thin_classes(examples, known, taxonomy)[0]


def refit(
    recipe: Recipe,
    examples: Examples,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
    tick: Tick,
) -> HeldOut:
    """Follow a recipe once for each fold, as `train` would."""
    taught = teachable(examples, recipe, taxonomy)
    scores, _ = cross_validate(taught, recipe, folds, taxonomy, tick)
    new_to_gate = ~examples.by_artists(starting_point(examples, recipe).artist_hashes)
    return HeldOut(scores, np.ones(len(examples), bool), new_to_gate, len(folds))


def evaluate_alike(
    held: Mapping[str, HeldOut], examples: Examples, wanted: Bools, taxonomy: Taxonomy
) -> tuple[list[Evaluation], list[str]]:
    """Evaluate named models on the `wanted` tracks that are fair for them all.

    Also returns sentences that qualify the figures.
    """
    fair = np.all([wanted, *(each.fair for each in held.values())], axis=0)
    notes = []
    for name, each in held.items():
        if each.refitted_folds:
            notes.append(
                f"{name} was trained in this library, so it was trained again, each"
                " time without the artists to be scored."
            )
        elif (learnt := wanted & ~each.fair).any():
            tracks = counted(int(learnt.sum()), "track")
            artists = counted(examples.count_artists(learnt), "artist")
            notes.append(f"Not scored: {tracks} by {artists} that {name} has learnt.")
    if wanted.any() and not fair.any():
        raise LabelError(
            f"no artist is left to score. {' '.join(notes)} Select other artists, or"
            " cross-validate with `beet metalgenre compare --method default`"
        )
    judged = examples.labelled_only_on(fair)
    vocabularies = [each.scores.labels for each in held.values()]
    counted_as = ancestors_to_count(judged, vocabularies, taxonomy)
    results = [
        evaluate(name, each.scores, judged, taxonomy, counted_as=counted_as)
        for name, each in held.items()
    ]
    return results, [*_caveats(results), *notes]


def _caveats(results: Sequence[Evaluation]) -> Iterator[str]:
    first = results[0]
    if first.artists < FEW_ARTISTS:
        artists = counted(first.artists, "artist")
        yield f"Only {artists}: these figures are rough. Label or select more artists."
    if sum(each.tracks > 0 for each in first.classes) == 1:
        yield f"Every label is {first.majority_label}, so none had to be told apart."
    if pairs := [f"{old} as {new}" for old, new in first.counted_as.items()]:
        yield f"Counted as a broader subgenre: {listed(pairs)}."
    lacking = defaultdict(list)
    for result in results:
        lacked = sorted((-c.tracks, c.name) for c in result.classes if not c.known)
        if names := [f"{name} ({counted(-n, 'track')})" for n, name in lacked]:
            lacking[listed(names)].append(result.model)
    for labels, models in lacking.items():
        yield f"{listed(models)} cannot give {labels}. Those tracks still count."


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
) -> tuple[list[Evaluation], list[str]]:
    """Evaluate models as `evaluate_alike` does, with their gates and pooled verdicts.

    Only the `selected` examples are scored, though a refit also learns from others.
    `albums` holds a key for each example, and `seconds` its length.
    """
    if selected is None:
        selected = np.ones(len(examples), bool)
    albums, bands = albums or range(len(examples)), examples.artists.tolist()
    wanted = selected & examples.labelled
    held = {
        m.name: _hold_out(m, examples, wanted, taxonomy, library, tick) for m in models
    }
    results, notes = evaluate_alike(held, examples, wanted, taxonomy)
    gate_rows = np.all([selected, *(each.gate_fair for each in held.values())], axis=0)

    def completed(result: Evaluation, model: Model) -> Evaluation:
        scores, policy = held[model.name].scores, Policy.of(model, taxonomy)
        verdicts = judge_by_sound(
            scores, policy, bands=bands, albums=albums, seconds=seconds
        )
        return replace(
            result,
            min_confidence=model.min_confidence,
            pooled=evaluate_verdicts(verdicts, result, taxonomy),
            gate=evaluate_gate(scores, examples, model.min_metal, gate_rows),
            refitted_folds=held[model.name].refitted_folds,
            disagreements=find_disagreements(
                scores, examples, selected, albums, policy
            ),
        )

    raw = [model.name for model in models if not model.card.calibrated]
    notes += [f"The confidence of {name} has not been calibrated." for name in raw]
    return list(map(completed, results, models)), notes


def _hold_out(
    model: Model,
    examples: Examples,
    rows: Bools,
    taxonomy: Taxonomy,
    library: str | None,
    tick: Tick,
) -> HeldOut:
    if not must_refit(model, examples, rows, library):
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

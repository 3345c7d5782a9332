"""Evaluating saved models without crediting them for artists that they have learnt."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.utils import gen_batches

from metalcore_model.arrays import Bools
from metalcore_model.errors import LabelError
from metalcore_model.evaluation import (
    AlbumResult,
    Evaluation,
    Examples,
    Fold,
    Guesses,
    ancestors_to_count,
    artist_folds,
    evaluate,
    evaluate_gate,
    find_disagreements,
)
from metalcore_model.formats import counted, listed
from metalcore_model.learn import (
    Recipe,
    Tick,
    artists_by_subgenre,
    cross_validate,
    fit_confidence,
    fold_thin_classes,
    no_tick,
    starting_point,
)
from metalcore_model.model import Model, Scores, class_mix, load_shipped
from metalcore_model.verdicts import Policy
from metalcore_model.vocabulary import Taxonomy

FEW_ARTISTS = 20
_BATCH_ROWS = 4096


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores for every row, and the rows on which they may be judged."""

    scores: Scores
    fair: Bools  # for the subgenres
    gate_fair: Bools  # fewer after a refit, whose gate starts from the shipped one
    policy: Policy
    folds: Sequence[Fold] = ()  # on which it was refitted, if it was
    base: AlbumResult | None = None  # the figures that a refit's threshold aims to beat

    def on_albums(self, examples: Examples, rows: Bools) -> AlbumResult:
        """Judge these rows' albums. A refit's confidence comes from other folds."""
        if not self.base:
            guesses = Guesses.of(self.scores, examples, rows, self.policy)
            return guesses.at(self.policy.min_confidence)
        guesses = self.guesses(examples)
        offsets, thresholds = np.zeros((2, len(guesses.rows)))
        for _, test in self.folds:
            own = np.isin(guesses.rows, test)
            offsets[own], thresholds[own] = fit_confidence(
                guesses.take(~own), self.base
            )
        wanted = rows[guesses.rows]
        return guesses.offset_by(offsets).take(wanted).at(thresholds[wanted])

    def guesses(self, examples: Examples) -> Guesses:
        is_scored = examples.labelled & self.scores.subgenres.any(axis=1)
        return Guesses.of(self.scores, examples, is_scored, self.policy)


def must_refit(
    model: Model, examples: Examples, rows: Bools, library: str | None
) -> bool:
    """Whether the model was trained in this library, on some of these rows' artists."""
    learnt = examples.by_artists(model.card.artist_hashes)
    return model.card.is_from(library) and bool((rows & learnt).any())


def as_it_is(model: Model, examples: Examples, taxonomy: Taxonomy) -> HeldOut:
    """Score with a model unchanged, which is fair only for artists new to it."""
    new = ~examples.by_artists(model.card.artist_hashes)
    # A model works in double precision, so all rows at once would triple the memory.
    columns = examples.positions(model.features)
    parts = [
        model.predict(examples.features[rows, columns])
        for rows in gen_batches(len(examples), _BATCH_ROWS)
    ]
    return HeldOut(Scores.joined(parts), new, new, Policy.of(model, taxonomy))


def teachable(examples: Examples, recipe: Recipe, taxonomy: Taxonomy) -> Examples:
    """Fold the thin classes, as `train` would for this recipe."""
    known = starting_point(examples, recipe).labels
    return fold_thin_classes(examples, known, taxonomy)[0]


def out_of_fold(
    scores: Scores,
    recipe: Recipe,
    examples: Examples,
    folds: Sequence[Fold],
    taxonomy: Taxonomy,
) -> HeldOut:
    """Describe the scores that a recipe gave, fitted once for each fold."""
    base, start = recipe.base or load_shipped(), starting_point(examples, recipe)
    taught = teachable(examples, recipe, taxonomy)
    artists = artists_by_subgenre(taught.subgenres.tolist(), taught.artists.tolist())
    mix = class_mix(scores.labels, {name: len(each) for name, each in artists.items()})
    policy = Policy(taxonomy, base.min_confidence, start.min_metal, mix)
    if recipe.to_card() == load_shipped().card.recipe:
        policy = policy.on_shipped()
    before = as_it_is(base, examples, taxonomy)
    fair = before.fair & examples.labelled
    to_beat = before.on_albums(examples, fair if fair.any() else examples.labelled)
    new_to_gate = ~examples.by_artists(start.artist_hashes)
    return HeldOut(scores, np.ones_like(fair), new_to_gate, policy, folds, to_beat)


def evaluate_alike(
    held: Mapping[str, HeldOut], examples: Examples, wanted: Bools, taxonomy: Taxonomy
) -> tuple[list[Evaluation], list[str]]:
    """Evaluate named models on the `wanted` tracks that are fair for them all.

    Also returns sentences that qualify the figures.
    """
    fair = np.all([wanted, *(each.fair for each in held.values())], axis=0)
    notes = []
    for name, each in held.items():
        if each.folds:
            notes.append(
                f"{name} was trained in this library, once for each fold, each time"
                " without the artists to be scored."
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
        replace(
            evaluate(name, each.scores, judged, taxonomy, counted_as=counted_as),
            pooled=each.on_albums(examples, fair),
            refitted_folds=len(each.folds),
        )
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
    selected: Bools | None = None,
    tick: Tick = no_tick,
) -> tuple[list[Evaluation], list[str]]:
    """Evaluate models as `evaluate_alike` does, with their gates and disagreements.

    Only the `selected` examples are scored, though a refit also learns from others.
    """
    if selected is None:
        selected = np.ones(len(examples), bool)
    wanted = selected & examples.labelled
    held = {
        m.name: _hold_out(m, examples, wanted, taxonomy, library, tick) for m in models
    }
    results, notes = evaluate_alike(held, examples, wanted, taxonomy)
    gate_rows = np.all([selected, *(each.gate_fair for each in held.values())], axis=0)

    def completed(result: Evaluation, model: Model) -> Evaluation:
        scores, policy = held[model.name].scores, held[model.name].policy
        return replace(
            result,
            min_confidence=model.min_confidence,
            gate=evaluate_gate(scores, examples, model.min_metal, gate_rows),
            disagreements=find_disagreements(scores, examples, selected, policy),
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
        return as_it_is(model, examples, taxonomy)
    # The refits learn only from the model's own artists. With more, they would be
    # better than the model that was asked about.
    learnt = examples.by_artists(model.card.artist_hashes)
    recipe = Recipe.of(model)
    taught = teachable(examples.labelled_only_on(learnt), recipe, taxonomy)
    labels = teachable(examples, recipe, taxonomy).subgenres
    folds = [
        (train[learnt[train]], test)
        for train, test in artist_folds(labels, examples.artists)
    ]
    if not all(taught.labelled[train].any() for train, _ in folds):
        return as_it_is(model, examples, taxonomy)
    scores, _ = cross_validate(taught, recipe, folds, taxonomy, tick)
    return out_of_fold(scores, recipe, examples, folds, taxonomy)

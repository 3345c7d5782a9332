"""Making a model from labelled examples: cross-validated, calibrated and described."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from metalcore_model.evaluation import (
    Evaluation,
    Examples,
    Fold,
    artist_folds,
    evaluate,
    evaluate_gate,
)
from metalcore_model.features import discogs
from metalcore_model.formats import counted
from metalcore_model.learn.cross_validation import Tick, cross_validate, no_tick
from metalcore_model.learn.fitting import fit_gate, fit_subgenres
from metalcore_model.learn.recipe import Recipe
from metalcore_model.learn.starting_model import StartingPoint, starting_point
from metalcore_model.learn.thin_classes import (
    artists_by_subgenre,
    fold_thin_classes,
    require_enough,
)
from metalcore_model.model import Card, Model, Scores, load_shipped
from metalcore_model.vocabulary import Taxonomy


@dataclass(frozen=True, eq=False)
class Training:
    """A new model, whose confidence a contest has yet to fit, and how it was tested."""

    model: Model
    examples: Examples  # as they were given, with their thin classes
    thin_classes: dict[str, str]  # what each counts as, or "" if it is left out
    folds: list[Fold]
    scores: Scores  # out of fold
    evaluation: Evaluation  # of those scores; its gate, on artists new to its base


def train(
    examples: Examples,
    recipe: Recipe,
    taxonomy: Taxonomy,
    *,
    name: str = "mine",
    library: str | None = None,
    tick: Tick = no_tick,
) -> Training:
    """Fit `recipe` to examples that hold at least the feature sets that it `needs`.

    `tick` is called after each fold and after the final fit.
    """
    start = starting_point(examples, recipe)
    artists = artists_by_subgenre(examples.subgenres, examples.artists)
    require_enough(artists, start.labels, taxonomy)
    given = examples
    examples, thin = fold_thin_classes(examples, start.labels, taxonomy)
    folds = artist_folds(examples.subgenres, examples.artists)
    scores, temperature = cross_validate(examples, recipe, folds, taxonomy, tick)
    evaluation = evaluate(name, scores, examples, taxonomy)

    own = examples.only(recipe.needs)
    start, rows = starting_point(own, recipe), np.arange(len(own))
    gate, new = fit_gate(own, rows, start), ~own.by_artists(start.artist_hashes)
    gate_artists = 0 if gate is start.gate else own.count_artists(new)
    model = Model(
        name=name,
        features=recipe.needs,
        feature_keys=tuple(each.key for each in own.sets),
        width=own.features.shape[1],
        subgenres=fit_subgenres(own, rows, recipe, taxonomy, start),
        temperature=temperature,
        gate=gate,
        min_confidence=load_shipped().min_confidence,
        min_metal=start.min_metal,
        card=_card(examples, recipe, evaluation, start, gate_artists, library),
    )
    tick()
    gate_result = evaluate_gate(scores, examples, start.min_metal, new)
    evaluation = replace(evaluation, gate=gate_result)
    return Training(model, given, thin, folds, scores, evaluation)


def _card(
    examples: Examples,
    recipe: Recipe,
    evaluation: Evaluation,
    start: StartingPoint,
    gate_artists: int,
    library: str | None,
) -> Card:
    artists = artists_by_subgenre(examples.subgenres, examples.artists)
    tracks = Counter(examples.subgenres.tolist())
    scores = {
        "accuracy": evaluation.accuracy,
        "balanced accuracy": evaluation.balanced_accuracy,
        "top three": evaluation.top3_accuracy,
        "classification quality": evaluation.classification_quality,
        "commonest class": evaluation.majority,
    }
    origin = f"the {start.name} model" if start.subgenres else "nothing"
    return Card(
        description=f"Trained on a user's library, starting from {origin}",
        created=date.today().isoformat(),
        recipe=recipe.to_card(),
        tracks={label: tracks[label] for label in sorted(artists)},
        artists={label: len(artists[label]) for label in sorted(artists)},
        scores={k: round(v, 4) for k, v in scores.items() if np.isfinite(v)},
        notes=(
            "Scores are cross-validated by artist, every artist weighing the same.",
            f"The gate was adapted to {counted(gate_artists, 'artist')}."
            if gate_artists
            else f"The gate is the {start.name} model's, unchanged.",
            *([discogs.LICENCE] if start.name == discogs.NAME else []),
        ),
        # The base's artists stay listed, as the gate still holds what it learnt from
        # them.
        artist_hashes=start.artist_hashes.union(*examples.artist_hashes.values()),
        calibrated=True,
        library=library,
    )

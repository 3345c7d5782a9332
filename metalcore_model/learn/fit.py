"""Fitting a recipe's subgenre classifier and gate on some rows of the examples."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from metalcore_model.errors import LabelError
from metalcore_model.evaluation import Fold, artist_weights
from metalcore_model.learn.default import DefaultClassifier
from metalcore_model.learn.estimators import make_classifier, make_selector
from metalcore_model.learn.gate import adapt_gate
from metalcore_model.learn.recipe import Recipe
from metalcore_model.learn.soft_labels import soften
from metalcore_model.learn.starting_model import starting_point
from metalcore_model.model import DEFAULT_KIND, Stage

if TYPE_CHECKING:
    from metalcore_model.arrays import Floats, Ints, Strings
    from metalcore_model.evaluation import Examples
    from metalcore_model.model import Gate
    from metalcore_model.vocabulary import Taxonomy

# Methods that take no weights get an album's worth of each artist instead.
MAX_UNWEIGHTED_TRACKS = 12


@dataclass(frozen=True, eq=False)
class FoldPrediction:
    labels: tuple[str, ...]
    probabilities: Floats  # [test rows, labels], uncalibrated
    features: tuple[str, ...]  # those that the classifier was given


def predict_fold(
    examples: Examples, recipe: Recipe, fold: Fold, taxonomy: Taxonomy
) -> FoldPrediction:
    """Fit on a fold's training rows, and predict the subgenres of its test rows.

    The base model has learnt some artists' labels already, so those artists are
    predicted by a second fit, which starts from before it did.
    """
    train, test = fold
    start = starting_point(examples, recipe)
    heard = np.zeros(len(test), bool)
    if start.subgenres is not None:
        heard = examples.by_artists(start.artist_hashes)[test]
    fits = [
        (rows, fit_subgenres(examples, train, recipe, taxonomy, base))
        for rows, base in ((~heard, start.subgenres), (heard, start.blind))
        if rows.any()
    ]
    labels = sorted({label for _, stage in fits for label in stage.labels})
    probabilities = np.zeros((len(test), len(labels)))
    for rows, stage in fits:
        cells = np.ix_(rows, np.searchsorted(labels, stage.labels))
        probabilities[cells] = stage.predict_proba(examples.features[test[rows]])
    names = examples.columns
    used = tuple(names[column] for column in fits[0][1].columns)
    return FoldPrediction(tuple(labels), probabilities, used)


def fit_subgenres(
    examples: Examples,
    rows: Ints,
    recipe: Recipe,
    taxonomy: Taxonomy,
    base: Stage | None,
) -> Stage:
    """Select features and fit the classifier on those `rows` that have a subgenre."""
    rows = rows[examples.labelled[rows]]
    if not len(rows):
        raise LabelError("testing on unheard artists needs subgenres for more artists")
    columns = _choose_columns(examples, rows, recipe)
    if recipe.classifier == DEFAULT_KIND:
        return _fit_default(examples, rows, columns, recipe, taxonomy, base)

    classifier = make_classifier(
        recipe.classifier,
        segments=recipe.segments(examples.sets),
        taxonomy=taxonomy,
        **recipe.options,
    )
    if has_fit_parameter(classifier, "sample_weight"):
        # To a tree a weight is a number of tracks, so keep their total.
        weights = artist_weights(examples.artists[rows])
        weights /= weights.mean()
        classifier.fit(*_table(examples, rows, columns), sample_weight=weights)
    else:
        classifier.fit(*_table(examples, _evened_out(examples, rows), columns))
    return Stage(recipe.classifier, classifier, columns)


def fit_gate(examples: Examples, rows: Ints, base: Gate) -> Gate:
    """Adapt `base` to these rows. One side alone says nothing of where the line is."""
    metal = examples.metal[rows]
    if metal.all() or not metal.any():
        return base
    weights = artist_weights(examples.artists[rows])
    return adapt_gate(base, examples.features[rows], metal, weights)


def _fit_default(
    examples: Examples,
    rows: Ints,
    columns: Ints,
    recipe: Recipe,
    taxonomy: Taxonomy,
    base: Stage | None,
) -> Stage:
    subgenres = examples.subgenres[rows]
    classes = set(subgenres.tolist())
    if base and not recipe.own_classes_only:
        classes.update(base.labels)
    # An ancestor is right too, but teaching it would blur the finer class.
    lineages = {name: taxonomy.lineage(name) for name in classes}
    also = [examples.also[r].difference(lineages[examples.subgenres[r]]) for r in rows]
    weights = artist_weights(examples.artists[rows])
    repeats, labels, weights = soften(subgenres, also, weights, classes)
    classifier = DefaultClassifier(
        base.knowledge(columns) if base else None,
        keep_base_classes=not recipe.own_classes_only,
    )
    classifier.fit(examples.features[np.ix_(rows[repeats], columns)], labels, weights)
    return Stage(DEFAULT_KIND, classifier.linear_, columns)


def _choose_columns(examples: Examples, rows: Ints, recipe: Recipe) -> Ints:
    columns = examples.positions(recipe.features)
    if recipe.select is None:
        return columns
    rows = _evened_out(examples, rows)
    selector = make_selector(recipe.select)
    selector.fit(*_table(examples, rows, columns), groups=examples.artists[rows])
    return columns[np.asarray(selector.selected_)]


def _table(examples: Examples, rows: Ints, columns: Ints) -> tuple[Floats, Strings]:
    return examples.features[np.ix_(rows, columns)], examples.subgenres[rows]


def _evened_out(examples: Examples, rows: Ints) -> Ints:
    """At most `MAX_UNWEIGHTED_TRACKS` rows of each artist, spread over their tracks."""
    _, artist_of, counts = np.unique(
        examples.artists[rows], return_inverse=True, return_counts=True
    )
    by_artist = np.split(rows[np.argsort(artist_of, kind="stable")], counts.cumsum())
    kept = [
        own[np.linspace(0, count - 1, min(count, MAX_UNWEIGHTED_TRACKS), dtype=int)]
        for own, count in zip(by_artist, counts, strict=False)
    ]
    return np.sort(np.concatenate(kept))

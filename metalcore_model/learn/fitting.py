"""Fitting a recipe's subgenre classifier and gate on some rows of the examples."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from metalcore_model.errors import LabelError
from metalcore_model.evaluation import artist_weights
from metalcore_model.learn.default import DefaultClassifier
from metalcore_model.learn.estimators import make_classifier, make_selector
from metalcore_model.model import DEFAULT_KIND, PASS, STOP, Stage

if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from metalcore_model.arrays import Bools, Floats, Ints, Strings
    from metalcore_model.evaluation import Examples
    from metalcore_model.learn.recipe import Recipe
    from metalcore_model.model import Gate, LinearClassifier
    from metalcore_model.vocabulary import Taxonomy

# The part of a track's weight that goes to its further subgenres.
ALSO_SHARE = 0.3
# Methods that take no weights get an album's worth of each artist instead.
MAX_UNWEIGHTED_TRACKS = 12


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
    """Move `base` towards the user's idea of metal.

    Their library has no test tones, so what counts as music stays as it is.
    """
    metal, columns = examples.metal[rows], base.metal.columns
    # One side alone says nothing of where the line is.
    if metal.all() or not metal.any():
        return base
    weights = artist_weights(examples.artists[rows])
    known = base.metal.knowledge(columns)
    stage = fit_metal_stage(examples.features[rows], metal, weights, columns, known)
    return replace(base, metal=stage)


def fit_metal_stage(
    features: Floats,
    metal: Bools,
    weights: Floats,
    columns: Ints,
    base: LinearClassifier | None = None,
) -> Stage:
    """Tell metal from other music, as if a library held as much of each."""
    classifier = DefaultClassifier(base, popularity=0)
    classifier.fit(features[:, columns], np.where(metal, PASS, STOP), weights)
    return Stage(DEFAULT_KIND, classifier.linear_, columns)


def soften(
    subgenres: Strings,
    also: Sequence[Collection[str]],
    weights: Floats,
    classes: Collection[str],
) -> tuple[Ints, Strings, Floats]:
    """Teach that a track's further subgenres are partly right too.

    Each row is repeated for those of its `also` names that are among `classes`.
    The repeats share `ALSO_SHARE` of the row's weight. Returns the row, the label
    and the weight of every resulting example.
    """
    examples = []
    for row, (subgenre, names) in enumerate(zip(subgenres, also, strict=True)):
        others = sorted(name for name in names if name in classes)
        examples.append((row, subgenre, 1 - ALSO_SHARE if others else 1))
        examples += [(row, name, ALSO_SHARE / len(others)) for name in others]
    rows, labels, shares = map(np.array, zip(*examples, strict=True))
    return rows, labels, shares * weights[rows]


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

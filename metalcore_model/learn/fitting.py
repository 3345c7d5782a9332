"""Fitting a recipe's subgenre classifier and gate on some rows of the examples."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from metalcore_model.arrays import Floats, Ints, Strings
from metalcore_model.errors import LabelError
from metalcore_model.evaluation import Examples, artist_weights
from metalcore_model.learn.default import DefaultClassifier
from metalcore_model.learn.estimators import make_classifier, make_selector
from metalcore_model.learn.recipe import Recipe
from metalcore_model.learn.starting_model import StartingPoint
from metalcore_model.model import (
    DEFAULT_CLASSIFIER,
    PASS,
    STOP,
    Gate,
    LinearClassifier,
    Stage,
)
from metalcore_model.vocabulary import Taxonomy

# The part of a track's weight that goes to its further subgenres.
ALSO_SHARE = 0.3
# More tracks by the same artists cost memory, and teach next to nothing.
MAX_EXAMPLES = 50_000
# Methods that take no weights get an album's worth of each artist instead.
MAX_UNWEIGHTED_TRACKS = 12
# Without other music, the gate is shown copies of the metal at these log odds, or this
# far below a quiet track's. Lower ones let more quiet metal pass, and more other music.
OTHER_MUSIC_LOG_ODDS = -1


def fit_subgenres(
    examples: Examples,
    rows: Ints,
    recipe: Recipe,
    taxonomy: Taxonomy,
    start: StartingPoint,
    forget_all: bool = False,
) -> Stage:
    """Select features and fit the classifier on those `rows` that have a subgenre.

    No artist may count twice. So if `rows` hold a share of the artists that `start`
    has learnt, it first forgets as large a share, or all with `forget_all`.
    """
    rows = rows[examples.labelled[rows]]
    if not len(rows):
        raise LabelError("testing on new artists needs subgenres for more artists")
    columns = _choose_columns(examples, rows, recipe)
    if recipe.classifier == DEFAULT_CLASSIFIER:
        forgotten = 1 if forget_all else start.overlap(examples, rows)
        base = start.forgetting(forgotten, columns)
        default = DefaultClassifier(base, keep_base_classes=not recipe.own_classes_only)
        return _fit_default(default, examples, rows, columns, taxonomy)

    classifier = make_classifier(
        recipe.classifier,
        segments=recipe.segments(examples.sets),
        taxonomy=taxonomy,
        **recipe.options,
    )
    if has_fit_parameter(classifier, "sample_weight"):
        # A tree takes a weight for a number of tracks, so the total must not change.
        weights = artist_weights(examples.artists[rows])
        weights /= weights.mean()
        classifier.fit(*_table(examples, rows, columns), sample_weight=weights)
    else:
        classifier.fit(*_table(examples, _evened_out(examples, rows), columns))
    return Stage(recipe.classifier, classifier.fitted_, columns)


def fit_gate(examples: Examples, rows: Ints, start: StartingPoint) -> Gate:
    """Move the gate towards the user's idea of metal, using the artists new to it.

    A library holds no test tones to learn from, so the test for music stays as it is.
    """
    rows = rows[~examples.by_artists(start.artist_hashes)[rows]]
    base, metal, columns = start.gate, examples.metal[rows], start.gate.metal.columns
    known = base.metal.as_base(columns)
    if not metal.any() or known is None:
        return base
    # It tells them apart as if a library held as much of each.
    default = DefaultClassifier(known, popularity=0)
    if metal.all():
        rows = _evened_out(examples, rows)
        features = examples.features[np.ix_(rows, columns)]
        weights = np.tile(artist_weights(examples.artists[rows]), 2)
        sides = np.repeat([PASS, STOP], len(rows))
        default.fit(
            np.vstack([features, _as_other_music(features, known)]), sides, weights
        )
        return replace(base, metal=Stage(DEFAULT_CLASSIFIER, default.fitted_, columns))
    sides, weights = np.where(metal, PASS, STOP), artist_weights(examples.artists[rows])
    stage = _fit_thinned(default, examples, rows, columns, sides, weights)
    return replace(base, metal=stage)


def _as_other_music(features: Floats, gate: LinearClassifier) -> Floats:
    """Move each track straight across the gate's line, to hold that in place."""
    signs = np.where(gate.classes_ == PASS, 1, -1)
    slope, log_odds = gate.weights @ signs, gate.logits(features) @ signs
    wanted = OTHER_MUSIC_LOG_ODDS + np.minimum(log_odds, 0)
    steps = (wanted - log_odds) / (slope @ slope)
    return (features + np.outer(steps, slope)).astype(features.dtype)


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
    classifier: DefaultClassifier,
    examples: Examples,
    rows: Ints,
    columns: Ints,
    taxonomy: Taxonomy,
) -> Stage:
    subgenres = examples.subgenres[rows]
    classes = set(subgenres.tolist())
    if classifier.base and classifier.keep_base_classes:
        classes.update(classifier.base.classes_.tolist())
    # An ancestor is right too, but teaching it would blur the finer class.
    lineages = {name: taxonomy.lineage(name) for name in classes}
    also = [examples.also[r].difference(lineages[examples.subgenres[r]]) for r in rows]
    weights = artist_weights(examples.artists[rows])
    repeats, labels, weights = soften(subgenres, also, weights, classes)
    return _fit_thinned(classifier, examples, rows[repeats], columns, labels, weights)


def _fit_thinned(
    classifier: DefaultClassifier,
    examples: Examples,
    rows: Ints,
    columns: Ints,
    labels: Strings,
    weights: Floats,
) -> Stage:
    """Fit on about `MAX_EXAMPLES` of the rows, whose weights make up for the rest.

    Every artist keeps each of their labels, at its whole weight.
    """
    if (step := math.ceil(len(rows) / MAX_EXAMPLES)) > 1:
        _, artist_of = np.unique(examples.artists[rows], return_inverse=True)
        names, label_of = np.unique(labels, return_inverse=True)
        pairs = artist_of * len(names) + label_of
        _, first, pair = np.unique(pairs, return_index=True, return_inverse=True)
        kept = np.union1d(first, np.argsort(pair, kind="stable")[::step])
        factor = np.bincount(pair, weights) / np.bincount(pair[kept], weights[kept])
        rows, labels, weights = rows[kept], labels[kept], (weights * factor[pair])[kept]
    classifier.fit(examples.features[np.ix_(rows, columns)], labels, weights)
    return Stage(DEFAULT_CLASSIFIER, classifier.fitted_, columns)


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

"""Measure what `train` makes of a user's labels, with the corpus as their library."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.evaluation import Examples, artist_folds, artist_weights
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.learn import Recipe, artists_by_subgenre, train
from metalcore_model.model import Card, Model, load_shipped
from metalcore_model.verdicts import (
    AlbumEvidence,
    Policy,
    TrackEvidence,
    Verdict,
    judge_by_sound,
)
from metalcore_model.vocabulary import Reading, Taxonomy, artist_hash
from rebuild import dataset, embedding, script, shipped_recipe
from rebuild.corpus import Clip

SEEDS = range(10)
FEW_CLASSES = ("black metal", "nu metal", "thrash metal")
FEW_ARTISTS = 3
NEW_CLASS = "depressive black metal"
NEW_ARTISTS = 5
SCENE = "black metal"

_TAXONOMY = Taxonomy.load()


def run(clips: Sequence[Clip], args: argparse.Namespace) -> None:
    data = dataset.of_clips(clips, embedding.embed_clips(clips))
    whole = data[data.metal].seen_as(embedding.WHOLE)
    examples = Examples(
        whole.features,
        (SHIPPED_ENCODER,),
        whole.labels,
        [frozenset(names) for names in whole.also],
        whole.metal,
        whole.artists,
    )
    results = np.mean([_whole_library(data, examples, seed) for seed in SEEDS], axis=0)
    print("The whole corpus, by five folds of artists:")
    for name, (accuracy, loss) in zip(("shipped", "train"), results, strict=True):
        print(f"  {name}: accuracy {accuracy:.1%}, log loss {loss:.3f}")

    results = np.mean([_few_labels(data, examples, seed) for seed in SEEDS], axis=0)
    print(f"{FEW_ARTISTS} artists each of {', '.join(FEW_CLASSES)}:")
    for name, (before, after) in zip(("those", "the others"), results, strict=True):
        print(f"  {name}: {before:.1%} before training, {after:.1%} after")

    recalls = [_new_class(data, examples, seed) for seed in SEEDS]
    print(
        f"A new class from {NEW_ARTISTS} artists: recall {np.mean(recalls):.1%}, "
        f"from {min(recalls):.1%} to {max(recalls):.1%}"
    )

    results = np.mean([_unrelated(data, examples, seed) for seed in SEEDS], axis=0)
    print(
        f"Teaching only that class and its parent: {results[0]:.1%} of unrelated bands "
        f"get another subgenre, and {results[1]:.1%} the new one"
    )

    results = np.mean([_one_scene(data, examples, seed) for seed in SEEDS], axis=0)
    print(f"The chance of {SCENE} for other bands, in a library of mostly that:")
    for name, share in zip(("shipped", "train", "counted twice"), results, strict=True):
        print(f"  {name}: {share:.1%}")


def _whole_library(data: dataset.Dataset, examples: Examples, seed: int) -> Floats:
    """The shipped model has learnt every artist here, so each fold refits it."""
    figures = np.zeros((2, 2, len(examples)))
    for rows, test in artist_folds(examples.subgenres, examples.artists, seed=seed):
        shipped = _refit_shipped(data, examples, rows)
        trained = _train(examples, rows, shipped)
        for own, model in zip(figures, (shipped, trained), strict=True):
            given = model.predict(examples.features).subgenres
            given = (given * (examples.subgenres[:, None] == model.labels)).sum(axis=1)
            own[:, test] = _right(model, examples)[test], given[test]
    # A label that either model lacks would cost it an infinite loss.
    known = np.isin(examples.subgenres, shipped.labels)
    figures = figures[..., known]
    figures[:, 1] = -np.log(figures[:, 1])
    return np.average(figures, 2, artist_weights(examples.artists[known]))


def _few_labels(data: dataset.Dataset, examples: Examples, seed: int) -> Floats:
    """A few artists are the user's, and the rest test."""
    shipped, examples = _half_known(data, examples, seed)
    random = np.random.default_rng(seed)
    chosen = [
        random.permutation(np.unique(examples.artists[examples.subgenres == name]))
        for name in FEW_CLASSES
    ]
    own = np.isin(examples.artists, [artists[:FEW_ARTISTS] for artists in chosen])
    trained = _train(examples, np.flatnonzero(own), shipped)
    right = np.array([_right(model, examples) for model in (shipped, trained)])
    weights = artist_weights(examples.artists) * ~own
    taught = np.isin(examples.subgenres, FEW_CLASSES)
    return np.array(
        [np.average(right, 1, weights * rows) for rows in (taught, ~taught)]
    )


def _new_class(data: dataset.Dataset, examples: Examples, seed: int) -> float:
    """Rename the dominant source's artists, teach a few, and test on the rest.

    The base has learnt them all as black metal, which only makes it harder.
    """
    renamed = (
        shipped_recipe.source_shares(data[data.metal].seen_as(embedding.WHOLE)) < 1
    )
    shipped = _refit_shipped(data, examples, np.arange(len(examples)))
    examples = replace(
        examples, subgenres=np.where(renamed, NEW_CLASS, examples.subgenres)
    )
    artists = np.random.default_rng(seed).permutation(
        np.unique(examples.artists[renamed])
    )
    tested = np.isin(examples.artists, artists[NEW_ARTISTS:])
    trained = _train(examples, np.flatnonzero(~tested), shipped)
    weights = artist_weights(examples.artists) * tested
    return float(np.average(_right(trained, examples), weights=weights))


def _unrelated(data: dataset.Dataset, examples: Examples, seed: int) -> Floats:
    """Teach the new class, and judge other kinds of bands that no model has met."""
    shipped, examples = _half_known(data, examples, seed)
    artists = np.unique(examples.artists[examples.subgenres == SCENE])
    artists = np.random.default_rng(seed).permutation(artists)
    is_new = np.isin(examples.artists, artists[:NEW_ARTISTS])
    own = np.isin(examples.artists, artists[: NEW_ARTISTS + FEW_ARTISTS])
    renamed = np.where(is_new, NEW_CLASS, examples.subgenres)
    trained = _train(replace(examples, subgenres=renamed), np.flatnonzero(own), shipped)
    tested = examples.take(np.flatnonzero(examples.subgenres != SCENE))
    # With the same floor, or a model that is never sure would seem to move nothing.
    floor = shipped.min_confidence
    before, after = (
        [each.subgenre for each in _verdicts(model, tested, min_confidence=floor)]
        for model in (shipped, trained)
    )
    moved = [bool(a and b and a != b) for a, b in zip(before, after, strict=True)]
    claimed = [name == NEW_CLASS for name in after]
    return np.average([moved, claimed], 1, artist_weights(tested.artists))


def _one_scene(data: dataset.Dataset, examples: Examples, seed: int) -> Floats:
    """The user's labels are both the library's mix and what a model learns from."""
    shipped, examples = _half_known(data, examples, seed)
    others = np.unique(examples.artists[np.isin(examples.subgenres, FEW_CLASSES[1:])])
    few = np.random.default_rng(seed).permutation(others)[:NEW_ARTISTS]
    own = (examples.subgenres == SCENE) | np.isin(examples.artists, few)
    trained = _train(examples, np.flatnonzero(own), shipped)
    labels = dict(zip(examples.artists[own], examples.subgenres[own], strict=True))
    bands = [
        [AlbumEvidence([TrackEvidence(label=Reading(True, (name,), (name,)))])]
        for name in labels.values()
    ]
    tested, shares = examples.take(np.flatnonzero(~own)), []
    unaware = replace(trained, card=Card())
    for model in (shipped, trained, unaware):
        prior = Policy.of(model, _TAXONOMY).in_library(bands).collection
        verdicts = _verdicts(model, tested, collection=prior)
        shares.append([each.candidates[SCENE] for each in verdicts])
    return np.average(shares, 1, artist_weights(tested.artists))


def _verdicts(model: Model, examples: Examples, **changes: Any) -> list[Verdict]:
    policy = replace(Policy.of(model, _TAXONOMY), **changes)
    scores = model.predict(examples.features)
    return judge_by_sound(scores, policy, bands=examples.artists.tolist())


def _half_known(
    data: dataset.Dataset, examples: Examples, seed: int
) -> tuple[Model, Examples]:
    """A base that has learnt half of the artists, and the examples of the others."""
    half, others = artist_folds(examples.subgenres, examples.artists, 2, seed)[0]
    return _refit_shipped(data, examples, half), examples.take(others)


def _refit_shipped(data: dataset.Dataset, examples: Examples, rows: Ints) -> Model:
    """The shipped model, had it learnt the subgenres of only these rows' artists."""
    data = data[np.isin(data.artists, examples.artists[rows])]
    artists = artists_by_subgenre(examples.subgenres[rows], examples.artists[rows])
    return replace(
        load_shipped(),
        subgenres=shipped_recipe.fit_subgenres(data),
        temperature=shipped_recipe.calibrate(data),
        card=Card(
            artists={label: len(names) for label, names in artists.items()},
            artist_hashes=frozenset(map(artist_hash, data.artists.tolist())),
        ),
    )


def _train(examples: Examples, rows: Ints, base: Model) -> Model:
    return train(
        examples.take(rows), Recipe(base=base), _TAXONOMY, library="corpus"
    ).model


def _right(model: Model, examples: Examples) -> Bools:
    guesses = np.take(
        model.labels, model.predict(examples.features).subgenres.argmax(1)
    )
    answers = zip(guesses, examples.subgenres, examples.also, strict=True)
    return np.array([guess == label or guess in also for guess, label, also in answers])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.own_labels", description=__doc__)
    script.main(parser, run)

"""Measure what `train` makes of a user's labels, with the corpus as their library."""

import argparse
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.evaluation import Examples, artist_folds, artist_weights
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.learn import Recipe, artists_by_subgenre, train
from metalcore_model.model import Card, Model, load_shipped
from metalcore_model.vocabulary import Taxonomy, artist_hash
from rebuild import dataset, embedding, script, shipped_recipe
from rebuild.corpus import Clip

SEEDS = range(10)
FEW_CLASSES = ("black metal", "nu metal", "thrash metal")
FEW_ARTISTS = 3
NEW_CLASS = "depressive black metal"
NEW_ARTISTS = 5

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
    """Half the artists make the base, a few others are the user's, the rest test."""
    half, others = artist_folds(examples.subgenres, examples.artists, 2, seed)[0]
    shipped, examples = _refit_shipped(data, examples, half), examples.take(others)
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


def _refit_shipped(data: dataset.Dataset, examples: Examples, rows: Ints) -> Model:
    """The shipped model, had it learnt the subgenres of only these rows' artists."""
    data = data[np.isin(data.artists, examples.artists[rows])]
    artists = artists_by_subgenre(examples.subgenres[rows], examples.artists[rows])
    return replace(
        load_shipped(),
        subgenres=shipped_recipe.fit_subgenres(data),
        calibration=shipped_recipe.calibrate(data),
        card=Card(
            artists={label: len(names) for label, names in artists.items()},
            artist_hashes=frozenset(map(artist_hash, data.artists.tolist())),
        ),
    )


def _train(examples: Examples, rows: Ints, base: Model) -> Model:
    return train(examples.take(rows), Recipe(base=base), _TAXONOMY).model


def _right(model: Model, examples: Examples) -> Bools:
    guesses = np.take(
        model.labels, model.predict(examples.features).subgenres.argmax(1)
    )
    answers = zip(guesses, examples.subgenres, examples.also, strict=True)
    return np.array([guess == label or guess in also for guess, label, also in answers])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.own_labels", description=__doc__)
    script.main(parser, run)

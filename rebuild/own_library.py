"""Measure what `train` learns from a library, with the corpus under stress as that.

Each draw deals the artists out anew: a quarter teach a base model, a quarter are the
library's unlisted bands, and the rest are its listed ones. The base lacks two classes.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from metalcore_model.arrays import Strings
from metalcore_model.evaluation import Examples, Guesses, artist_folds
from metalcore_model.experiments import Contest, hold_contest
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.learn import Recipe, artists_by_subgenre, train
from metalcore_model.model import Card, LinearClassifier, Model
from metalcore_model.verdicts import Policy
from metalcore_model.vocabulary import NOT_METAL, Taxonomy, artist_hash
from rebuild import dataset, embedding, script, shipped_recipe
from rebuild.corpus import Clip
from rebuild.dataset import Dataset

SEEDS = range(10)
MISSING = ("nu metal", "power metal")
# The shares of the listed bands that make up the learning curve.
SHARES = (1 / 3, 2 / 3, 1)

_TAXONOMY = Taxonomy.load()


def run(clips: Sequence[Clip], args: argparse.Namespace) -> None:
    data = dataset.build(clips)
    draws = [dict(_draw(data, seed)) for seed in SEEDS]
    columns = {
        title: {
            name: float(np.nanmean([it[title][name] for it in draws]))
            for name in figures
        }
        for title, figures in draws[0].items()
    }
    script.show(script.table("unlisted bands, under stress", columns))


def _draw(data: Dataset, seed: int) -> Iterator[tuple[str, dict[str, float]]]:
    heard = data[data.metal | (data.labels == NOT_METAL)].seen_as(embedding.SHIFTED)
    folds = artist_folds(heard.labels, heard.artists, 4, seed)
    known, unlisted, *listed = (np.unique(heard.artists[test]) for _, test in folds)
    base = _base(data[np.isin(data.artists, known) | (data.views == embedding.MADE_UP)])
    tested, random = _examples(heard, unlisted), np.random.default_rng(seed)
    library = _examples(heard, np.concatenate(listed))
    bands = random.permutation(np.unique(library.artists[library.metal]))

    def after(examples: Examples) -> dict[str, float]:
        contest = _contest(examples, base)
        active = base if contest.objection else contest.model
        return {"activated": not contest.objection, **_figures(active, tested)}

    yield "before", {"activated": 0, **_figures(base, tested)}
    for share in SHARES:
        some = np.isin(library.artists, bands[: round(share * len(bands))])
        yield f"{share:.0%} of the bands", after(library.take(some))
    yield "with other music", after(library)
    yield "names shuffled", after(_shuffled(library.take(library.metal), random))


def _contest(examples: Examples, base: Model) -> Contest:
    recipe = Recipe(base=base)
    training = train(examples, recipe, _TAXONOMY, library="corpus")
    return hold_contest(training, recipe, [base], _TAXONOMY)


def _base(data: Dataset) -> Model:
    """The shipped recipe on these artists alone, without the `MISSING` classes."""
    model = shipped_recipe.fit(data[~np.isin(data.labels, MISSING)])
    whole = model.subgenres.classifier
    assert isinstance(whole, LinearClassifier)
    kept = ~np.isin(whole.classes_, MISSING)
    rest = LinearClassifier(
        whole.classes_[kept], whole.weights[:, kept], whole.bias[kept]
    )
    artists = artists_by_subgenre(data.labels[data.metal], data.artists[data.metal])
    card = Card(
        artists={label: len(names) for label, names in artists.items()},
        artist_hashes=frozenset(map(artist_hash, data.artists.tolist())),
    )
    return replace(
        model, subgenres=replace(model.subgenres, classifier=rest), card=card
    )


def _examples(data: Dataset, artists: Strings) -> Examples:
    """Each artist's clips are one album."""
    own = data[np.isin(data.artists, artists)]
    labels, also = np.where(own.metal, own.labels, ""), [*map(frozenset, own.also)]
    return Examples(
        own.features, (SHIPPED_ENCODER,), labels, also, own.metal, own.artists
    )


def _shuffled(examples: Examples, random: np.random.Generator) -> Examples:
    """Give each band the label of another."""
    _, first, band = np.unique(examples.artists, return_index=True, return_inverse=True)
    rows = random.permutation(first)[band]
    also = [examples.also[row] for row in rows]
    return replace(examples, subgenres=examples.subgenres[rows], also=also)


def _figures(model: Model, tested: Examples) -> dict[str, float]:
    scores, policy = model.predict(tested.features), Policy.of(model, _TAXONOMY)
    is_missing = np.isin(tested.subgenres, MISSING)
    every, shipped, missing, other = (
        Guesses.of(scores, tested, rows, policy).at(model.min_confidence)
        for rows in (
            tested.metal,
            tested.metal & ~is_missing,
            is_missing,
            ~tested.metal,
        )
    )
    return {
        "right": every.right,
        "wrong": every.wrong,
        "shipped classes: right": shipped.right,
        "shipped classes: wrong": shipped.wrong,
        "missing classes: right": missing.right,
        "missing classes: wrong": missing.wrong,
        "confidence less accuracy": every.confidence - every.precision,
        "metal that passes the gate": float(
            np.mean(every.guesses.confidence[:, 0] > 0)
        ),
        "other music: tagged": other.coverage,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.own_library", description=__doc__)
    script.main(parser, run)

"""Fit the constants with which evidence is weighed, beside those in the code.

They are fitted on held-out scores of the clips as they are and shifted, and without
the dominant source, since the encoder was trained on the corpus and finds it easy.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.evaluation import artist_weights
from metalcore_model.verdicts import Policy, claims
from metalcore_model.verdicts.pooling import log_odds
from metalcore_model.vocabulary import NOT_METAL
from rebuild import dataset, script, shipped_recipe, validation
from rebuild.corpus import Clip
from rebuild.embedding import SHIFTED, WHOLE
from rebuild.scenarios import (
    BandVerdict,
    BandVerdicts,
    CorpusBand,
    Simulation,
    bands_in,
)
from rebuild.validation import Scored

SHARED_ERRORS = np.linspace(0.2, 0.8, 7).tolist()
FOLDS = 5
# The errors that each strength is allowed on single clips.
TRUE_TAGS_DOUBTED = 0.15
LISTED_METAL_STOPPED = 0.02
NAMESAKES_PASSED = 0.1


def hard_metal(tested: Scored, *views: str) -> list[CorpusBand]:
    """The metal bands that do not come from a dominant source."""
    metal = tested[tested.data.metal]
    metal = metal[shipped_recipe.source_shares(metal.data) == 1]
    return [band for view in views for band in bands_in(metal.seen_as(view))]


def fit_shared_error(bands: Sequence[CorpusBand], policy: Policy) -> float:
    """The value under which the pooled sound gives the bands' subgenres most chance."""

    def log_loss(shared_error: float) -> float:
        pooled = Simulation(replace(policy, shared_error=shared_error)).by_sound(bands)
        chances = [
            sum(verdict.candidates.get(name, 0) for name in band.subgenres)
            for band, verdict in pooled.outcomes
        ]
        # Noise and subgenres that the model lacks have no chance under any value.
        return -float(pooled.weights @ np.log([chance or 1 for chance in chances]))

    return min(SHARED_ERRORS, key=log_loss)


def cross_fitted(
    fitting: Sequence[CorpusBand], policy: Policy
) -> Callable[[Sequence[CorpusBand]], BandVerdicts]:
    """Judging by sound with a shared error that was fitted on other artists."""
    pooling = [band for band in fitting if len(band.clips) > 1]
    artists = sorted({band.artist for band in pooling})
    fold_of = {artist: place % FOLDS for place, artist in enumerate(artists)}
    fitted = [
        fit_shared_error([b for b in pooling if fold_of[b.artist] != fold], policy)
        if len(artists) > 1
        else policy.shared_error
        for fold in range(FOLDS)
    ]

    def by_sound(bands: Sequence[CorpusBand]) -> BandVerdicts:
        outcomes: list[BandVerdict] = []
        for fold, shared_error in enumerate(fitted):
            held_out = [band for band in bands if fold_of.get(band.artist, 0) == fold]
            simulation = Simulation(replace(policy, shared_error=shared_error))
            outcomes += simulation.by_sound(held_out).outcomes
        return BandVerdicts(outcomes, policy.taxonomy)

    return by_sound


def _fits(
    bands: Sequence[CorpusBand], names: Sequence[str], policy: Policy
) -> tuple[Floats, Floats, Floats]:
    """For each clip: its relative support for the name, the odds it lacks, a weight."""
    rows = [(b, c, n) for b, n in zip(bands, names, strict=True) for c in b.clips]
    sounds = [dict(zip(c.labels, c.subgenres[0], strict=True)) for _, c, _ in rows]
    fits = np.array(
        [
            claims.support(name, sound, policy.taxonomy)
            for (_, _, name), sound in zip(rows, sounds, strict=True)
        ]
    )
    short = [log_odds(policy.min_metal) - log_odds(c.metal[0]) for _, c, _ in rows]
    weights = artist_weights(np.array([band.artist for band, _, _ in rows]))
    best = [max(sound.values()) for sound in sounds]
    return fits / best, np.exp(short) / np.sqrt(fits), weights


def _quantile(values: Floats, share: float, weights: Floats) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))


def run(clips: Sequence[Clip], args: argparse.Namespace) -> None:
    tested = validation.cross_validate(dataset.build(clips))
    policy = validation.default_policy()
    metal = hard_metal(tested, WHOLE, SHIFTED)
    other = tested.labelled(NOT_METAL)
    acts = [act for view in (WHOLE, SHIFTED) for act in bands_in(other.seen_as(view))]
    labels = [band.subgenres[0] for band in metal]
    drawn = np.random.default_rng(0).choice(labels, len(acts)).tolist()
    fits, lacking, weights = _fits(metal, labels, policy)
    _, namesakes_lack, namesake_weights = _fits(acts, drawn, policy)
    rows = {
        "shared error": (
            fit_shared_error([band for band in metal if len(band.clips) > 1], policy),
            policy.shared_error,
        ),
        "support at which a genre tag is half believed": (
            _quantile(fits, TRUE_TAGS_DOUBTED, weights),
            claims.GENRE_TAG.half_believed,
        ),
        "odds of metal for a listed band": (
            _quantile(lacking, 1 - LISTED_METAL_STOPPED, weights),
            claims.LISTED.metal_odds,
        ),
        "odds of metal for a name of one word": (
            _quantile(namesakes_lack, NAMESAKES_PASSED, namesake_weights),
            claims.ONE_WORD_NAME.metal_odds,
        ),
    }
    for name, (fitted, used) in rows.items():
        print(f"{name}: {fitted:.3g} fitted, {used:g} in the code")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.constants", description=__doc__)
    script.main(parser, run)

"""Fit the constants of the evidence, and print them beside those in the code.

The loss is the surprise at the truth in an all-metal, a mixed and the corpus's library,
with and without tags. Half of the clips are under stress, since the encoder was trained
on the corpus and finds it easy. Each constant is moved in turn until none gains.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from random import Random
from statistics import fmean

from metalcore_model.verdicts import Constants
from rebuild.libraries import POLICY, Library, corpus_bands, judged, play
from rebuild.verdicts import TAGS, VIEWS, Lists, parse_lists

FITTED = ("usual", "doubtful", "sound", "shared_error", "prior_years")
STEP = 1.5
# A smaller gain is within the noise of so few clips.
MIN_GAIN = 0.001
MIXED_ALBUMS = 1500


def libraries_to_fit(lists: Lists) -> list[Library]:
    mixed = Random(0).sample(lists.critics, min(MIXED_ALBUMS, len(lists.critics)))
    played = product((lists.radio, mixed), TAGS.values(), VIEWS.values())
    return [
        *(play(albums, tags, stressed=stressed) for albums, tags, stressed in played),
        *(corpus_bands(stressed=stressed) for stressed in VIEWS.values()),
    ]


def loss(constants: Constants, libraries: Sequence[Library]) -> float:
    policy = replace(POLICY, constants=constants)
    return fmean(judged(library, policy).log_loss() for library in libraries)


def scaled(constants: Constants, name: str, factor: float) -> Constants:
    """Multiply an amount, or the odds of a share."""
    value = getattr(constants, name)
    rest = 1 - value + factor * value if value < 1 else 1
    return constants._replace(**{name: factor * value / rest})


def fit(libraries: Sequence[Library]) -> Constants:
    best, start = Constants(), None
    least = loss(best, libraries)
    while best != start:
        start = best
        for name, factor in product(FITTED, (STEP, 1 / STEP)):
            moved = scaled(best, name, factor)
            if (surprise := loss(moved, libraries)) < least - MIN_GAIN:
                best, least = moved, surprise
    # The ceiling has no part in the loss. It is what makes confidence match accuracy.
    ceilings = [best._replace(ceiling=percent / 100) for percent in range(90, 99)]
    return min(ceilings, key=lambda constants: _gap(constants, libraries))


def _gap(constants: Constants, libraries: Sequence[Library]) -> float:
    policy = replace(POLICY, constants=constants)
    return fmean(judged(it, policy).metal.overconfidence() ** 2 for it in libraries)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.constants", description=__doc__)
    lists = parse_lists(parser, required=True)
    assert lists
    fitted = fit(libraries_to_fit(lists))
    for name in (*FITTED, "ceiling"):
        value, used = getattr(fitted, name), getattr(Constants(), name)
        print(f"{name}: {value:.3g} fitted, {used:g} in the code")

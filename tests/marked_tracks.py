"""Labels and scores written out by hand, for tests of how they are marked."""

import numpy as np

from metalcore_model.evaluation.examples import Examples
from metalcore_model.model.fitted import Scores


def labelled(subgenres, artists=None, also=None, metal=None):
    """Each track is by another artist, unless `artists` says otherwise."""
    count = len(subgenres)
    return Examples(
        features=np.empty((count, 0)),
        sets=(),
        subgenres=np.array(subgenres),
        also=[frozenset(names) for names in also or [()] * count],
        metal=np.array(metal or [True] * count),
        artists=np.array(list(artists or range(count)), str),
    )


def scoring(labels, probabilities, metal=None):
    ones = np.ones(len(probabilities))
    metal = ones if metal is None else np.array(metal)
    return Scores(tuple(labels), np.array(probabilities, float), metal, ones)


def guessing(guesses, labels=()):
    """Scores that are certain of each guess."""
    labels = sorted({*map(str, guesses), *labels})
    return scoring(labels, np.array(guesses)[:, None] == labels)

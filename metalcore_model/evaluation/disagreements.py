"""Albums that sound unlike their labels, which may therefore be wrong."""

import math
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from metalcore_model.arrays import Bools
from metalcore_model.evaluation.examples import Examples
from metalcore_model.model import Scores
from metalcore_model.verdicts import Policy
from metalcore_model.vocabulary import NOT_METAL

# A guess that leads the label by less than this is a tie.
MIN_LEAD = 0.1
# A less likely guess is no clear case, however unlikely the label is.
MIN_GUESS = 0.35


@dataclass(frozen=True)
class Disagreement:
    """An album, or its tracks with one label, that sounds like something else.

    Either name may be "not metal". A subgenre's probability supposes metal, and is NaN
    for a label that the model lacks.
    """

    rows: list[int] = field(repr=False)  # positions among the examples
    label: str
    label_probability: float
    sounds_like: str
    probability: float
    metal: float  # the probability that it is metal at all
    acceptable: bool


def find_disagreements(
    scores: Scores,
    examples: Examples,
    selected: Bools,
    policy: Policy,
) -> tuple[Disagreement, ...]:
    """List the albums that sound clearly unlike their label, the plainest case first.

    Whether an album is metal is settled first, and only then its subgenre.
    """
    taxonomy = policy.taxonomy
    stand_ins = cache(lambda label: taxonomy.heard_as(label, scores.labels))
    labels = np.where(examples.metal, "metal", NOT_METAL)
    labels = np.where(examples.labelled, examples.subgenres, labels).tolist()
    groups = examples.rows_by_album(selected & examples.metal)
    groups += examples.rows_by_album(selected & ~examples.metal)

    found = []
    for rows in (group.tolist() for group in groups):
        label = labels[rows[0]]
        metal, means = float(scores.metal[rows].mean()), scores.subgenres[rows].mean(0)
        sound = dict(zip(scores.labels, means.tolist(), strict=True))
        guess = scores.labels[means.argmax()]
        if label == NOT_METAL:
            lead = 2 * metal - 1 if metal >= policy.min_metal else 0
        elif metal < 0.5:
            guess, lead = NOT_METAL, 1 - 2 * metal
        elif stand_ins(label):
            names = {label}.union(*(examples.also[row] for row in rows))
            lead = sound[guess] - max(sound[s] for n in names for s in stand_ins(n))
        else:
            continue
        sound[NOT_METAL] = 1 - metal
        if lead >= MIN_LEAD and sound[guess] >= MIN_GUESS:
            near = taxonomy.acceptable(label, guess)
            own = sound.get(label, math.nan)
            each = Disagreement(rows, label, own, guess, sound[guess], metal, near)
            # The model often confuses neighbours, so a lead between two counts half.
            found.append((lead / 2 if near else lead, each))
    return tuple(each for _, each in sorted(found, key=lambda pair: -pair[0]))

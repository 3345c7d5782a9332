"""Cross-validating the recipe by artist, and the figures that come of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
from sklearn.metrics import confusion_matrix

from metalcore_model.arrays import Bools, Floats, Ints, Strings
from metalcore_model.evaluation import weighted_mean
from metalcore_model.model import Model, Scores, load_shipped
from metalcore_model.verdicts import Policy, verdicts_by_sound
from metalcore_model.vocabulary import NOT_METAL, TableRows, Taxonomy
from rebuild import shipped_recipe
from rebuild.dataset import Dataset

# With so few artists, the figures of a single split are off by a point or two.
SHUFFLES = 5
NINE = [
    *("heavy metal", "power metal", "thrash metal", "death metal"),
    *("melodic death metal", "black metal", "metalcore", "nu metal"),
    "progressive metal",
]


@dataclass(frozen=True, eq=False)
class Scored:
    """Rows of a dataset, each scored by a model that never met its artist."""

    data: Dataset
    scores: Scores
    shuffles: Ints  # which split into folds each row comes from

    def __getitem__(self, rows: Bools) -> Scored:
        return Scored(self.data[rows], self.scores.take(rows), self.shuffles[rows])

    def seen_as(self, view: str) -> Scored:
        return self[self.data.views == view]

    def labelled(self, *labels: str) -> Scored:
        """Those with one of `labels`; by default, with any that the model knows."""
        return self[np.isin(self.data.labels, labels or self.scores.labels)]

    @property
    def right(self) -> Bools:
        """Which class is each row's own, [rows, classes]."""
        return np.asarray(self.data.labels[:, None] == np.array(self.scores.labels))

    def guesses(self, *among: str) -> Strings:
        labels = np.array(self.scores.labels)
        allowed = np.isin(labels, among or labels)
        return labels[(self.scores.subgenres * allowed).argmax(axis=1)]

    def share(self, hits: Bools | list[bool]) -> float:
        return weighted_mean(hits, self.data.weights)


def cross_validate(data: Dataset) -> Scored:
    """Every row `SHUFFLES` times, with the whole recipe fitted inside each fold."""
    parts = [
        score(shipped_recipe.fit(others), data[rows], seed)
        for seed in range(SHUFFLES)
        for others, rows in data.folds(seed)
    ]
    tested = reduce(add, (part.data for part in parts))
    shuffles = np.concatenate([part.shuffles for part in parts])
    return Scored(tested, Scores.joined([part.scores for part in parts]), shuffles)


def score(model: Model, data: Dataset, shuffle: int = 0) -> Scored:
    return Scored(data, model.predict(data.features), np.full(len(data.views), shuffle))


def default_policy() -> Policy:
    floors = shipped_recipe.MIN_CONFIDENCE, shipped_recipe.MIN_METAL
    return Policy(Taxonomy.load(), *floors, load_shipped().mix)


def figures(scored: Scored, policy: Policy) -> dict[str, float]:
    """The headline shares, every artist weighing the same. Albums do not count."""
    metal, nine = scored.labelled(), scored.labelled(*NINE)
    truth, weights = metal.data.labels, metal.data.weights
    verdicts = verdicts_by_sound(metal.scores, policy)
    tagged = np.array([verdict.subgenre is not None for verdict in verdicts])
    pairs = list(zip(truth.tolist(), verdicts, strict=True))
    acceptable = [policy.taxonomy.acceptable(t, v.subgenre or "") for t, v in pairs]
    listed = [t in (v.subgenre, *v.alternatives) for t, v in pairs]
    confidence, right = metal.scores.subgenres.max(axis=1), metal.guesses() == truth
    tenth = np.minimum((confidence * 10).astype(int), 9)
    gaps = np.bincount(tenth, weights * (confidence - right))
    return {
        "accuracy": metal.share(right),
        "accuracy among the nine largest": nine.share(
            nine.guesses(*NINE) == nine.data.labels
        ),
        "metal that gets a subgenre": metal.share(tagged),
        "of that, right or acceptable": weighted_mean(acceptable, weights * tagged),
        "of that, the subgenre or an alternative is right": weighted_mean(
            listed, weights * tagged
        ),
        "non-metal that gets a subgenre": share_tagged(
            scored.labelled(NOT_METAL), policy
        ),
        "calibration error": float(np.abs(gaps).sum() / weights.sum()),
    }


def share_tagged(
    scored: Scored, policy: Policy, listed: TableRows | None = None
) -> float:
    verdicts = verdicts_by_sound(scored.scores, policy, listed=listed)
    return scored.share([verdict.subgenre is not None for verdict in verdicts])


def share_heard_as_music(scored: Scored, policy: Policy) -> float:
    """What would get a subgenre if nothing but the music gate stood in its way."""
    return share_tagged(scored, replace(policy, min_confidence=0, min_metal=0))


def confusion(scored: Scored) -> Floats:
    metal = scored.labelled()
    truth, guess = metal.right.argmax(axis=1), metal.scores.subgenres.argmax(axis=1)
    labels, weights = np.arange(len(metal.scores.labels)), metal.data.weights
    return confusion_matrix(truth, guess, labels=labels, sample_weight=weights)

"""Cross-validating the recipe by artist, and the figures that come of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from metalcore_model.arrays import Bools, Floats, Strings
from metalcore_model.evaluation import metrics
from metalcore_model.model import Model, Scores
from metalcore_model.verdicts import Policy, judge_tracks
from metalcore_model.vocabulary import Taxonomy
from rebuild import recipe
from rebuild.corpus import NOT_METAL
from rebuild.dataset import Dataset

# One split of so few artists is a point or two lucky or unlucky.
SHUFFLES = 5
NINE = [
    *("heavy metal", "power metal", "thrash metal", "death metal"),
    *("melodic death metal", "black metal", "metalcore", "nu metal"),
    "progressive metal",
]


@dataclass(frozen=True, eq=False)
class Trials:
    """Rows of a dataset, each scored by a model that never met its artist."""

    data: Dataset
    scores: Scores

    def __getitem__(self, rows: Bools) -> Trials:
        return Trials(self.data[rows], self.scores.take(rows))

    def seen_as(self, view: str) -> Trials:
        return self[self.data.views == view]

    def labelled(self, *labels: str) -> Trials:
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
        return metrics.weighted_mean(hits, self.data.weights)


def cross_validate(data: Dataset) -> Trials:
    """Every row `SHUFFLES` times, with the whole recipe fitted inside each fold."""
    parts = [
        trial(recipe.fit(others), data[rows])
        for seed in range(SHUFFLES)
        for others, rows in data.folds(seed)
    ]
    joined = (
        np.concatenate([getattr(part.scores, name) for part in parts])
        for name in ("subgenres", "metal", "music")
    )
    tested = reduce(add, (part.data for part in parts))
    return Trials(tested, Scores(parts[0].scores.labels, *joined))


def trial(model: Model, data: Dataset) -> Trials:
    return Trials(data, model.predict(data.features))


def default_policy() -> Policy:
    return Policy(Taxonomy.load(), recipe.MIN_CONFIDENCE, recipe.MIN_METAL)


def figures(trials: Trials, policy: Policy) -> dict[str, float]:
    """The headline shares, every artist weighing the same. Albums do not count."""
    metal, nine = trials.labelled(), trials.labelled(*NINE)
    truth, weights = metal.data.labels, metal.data.weights
    verdicts = judge_tracks(metal.scores, policy)
    tagged = np.array([verdict.subgenre is not None for verdict in verdicts])
    pairs = list(zip(truth.tolist(), verdicts, strict=True))
    acceptable = [policy.taxonomy.acceptable(t, v.subgenre or "") for t, v in pairs]
    listed = [t in (v.subgenre, *v.alternatives) for t, v in pairs]
    confidence, right = metal.scores.subgenres.max(axis=1), metal.guesses() == truth
    return {
        "accuracy": metal.share(right),
        "accuracy among the nine largest": nine.share(
            nine.guesses(*NINE) == nine.data.labels
        ),
        "metal that gets a subgenre": metal.share(tagged),
        "of that, right or acceptable": metrics.weighted_mean(
            acceptable, weights * tagged
        ),
        "of that, the subgenre or an alternative is right": metrics.weighted_mean(
            listed, weights * tagged
        ),
        "non-metal that gets a subgenre": share_tagged(
            trials.labelled(NOT_METAL), policy
        ),
        "calibration error": metrics.calibration_error(confidence, right, weights),
    }


def share_tagged(trials: Trials, policy: Policy) -> float:
    verdicts = judge_tracks(trials.scores, policy)
    return trials.share([verdict.subgenre is not None for verdict in verdicts])


def share_heard_as_music(trials: Trials, policy: Policy) -> float:
    """What would get a subgenre if nothing but the music gate stood in its way."""
    return share_tagged(trials, replace(policy, min_confidence=0, min_metal=0))


def confusion(trials: Trials) -> Floats:
    metal = trials.labelled()
    truth, guess = metal.right.argmax(axis=1), metal.scores.subgenres.argmax(axis=1)
    classes = len(metal.scores.labels)
    return metrics.confusion_matrix(truth, guess, classes, metal.data.weights)

"""Line a model's classes up with the user's labels, and mark each guess."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from metalcore_model.errors import LabelError
from metalcore_model.evaluation.metrics import confusion_matrix, weighted_mean
from metalcore_model.evaluation.splits import artist_weights

if TYPE_CHECKING:
    from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

    from metalcore_model.arrays import Bools, Floats, Ints, Strings
    from metalcore_model.evaluation.examples import Examples
    from metalcore_model.model import Scores
    from metalcore_model.vocabulary import Taxonomy

# A guess that leads every name of the album by less than this is a tie.
MIN_DISAGREEMENT = 0.1


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A model's guesses for the tracks that have a subgenre, and the right answers."""

    rows: Ints  # positions among the examples
    artists: Strings
    classes: tuple[str, ...]  # the model's and the user's, family by family
    known: Bools  # [classes], those that the model can give
    truth: Ints  # indices into `classes`
    accepted: Bools  # [tracks, classes], the label and the further names
    probabilities: Floats  # [tracks, classes]

    @cached_property
    def weights(self) -> Floats:
        return artist_weights(self.artists)

    @cached_property
    def guess(self) -> Ints:
        return np.asarray(self.probabilities.argmax(axis=1))

    @cached_property
    def confidence(self) -> Floats:
        return np.asarray(self.probabilities.max(axis=1))

    @cached_property
    def right(self) -> Bools:
        return self.accepted[np.arange(len(self.rows)), self.guess]

    @property
    def column(self) -> Ints:
        """Where each track stands in the confusion matrix: if right, at its label."""
        return np.where(self.right, self.truth, self.guess)

    @property
    def accuracy(self) -> float:
        return weighted_mean(self.right, self.weights)

    def confusion(self, guess: Ints, weights: Floats | None = None) -> Floats:
        return confusion_matrix(self.truth, guess, len(self.classes), weights)


@dataclass(frozen=True)
class Disagreement:
    """An album, or its tracks with one label, that sounds like something else."""

    rows: tuple[int, ...]  # positions among the examples
    label: str
    label_probability: float
    sounds_like: str
    probability: float
    acceptable: bool


def ancestors_to_count(
    examples: Examples, vocabularies: Iterable[Collection[str]], taxonomy: Taxonomy
) -> dict[str, str]:
    """Map each label that some model lacks to the ancestor which that model has.

    Models that are set side by side then answer the same question: none is asked
    for "technical death metal" while another gets by with "death metal".
    """
    labels = set(examples.subgenres.tolist()).union(*set(examples.also)) - {""}
    too_fine: set[str] = set()
    for vocabulary in vocabularies:
        for lineage in map(taxonomy.lineage, labels):
            known = (step for step, name in enumerate(lineage) if name in vocabulary)
            too_fine.update(lineage[: next(known, 0)])
    return {
        label: next(name for name in taxonomy.lineage(label) if name not in too_fine)
        for label in sorted(too_fine)
    }


def line_up(
    scores: Scores,
    examples: Examples,
    taxonomy: Taxonomy,
    counted_as: Mapping[str, str],
) -> Outcomes:
    """Put scores and labels over one list of classes, renamed by `counted_as`."""
    rows = np.flatnonzero(examples.labelled)
    if not len(rows):
        raise LabelError("no track has a subgenre to be scored against")
    labels, label_of = np.unique(examples.subgenres[rows], return_inverse=True)
    names = {*scores.labels, *labels.tolist()}
    classes = _by_family({counted_as.get(name, name) for name in names}, taxonomy)
    column = {name: index for index, name in enumerate(classes)}
    column |= {old: column[new] for old, new in counted_as.items() if new in column}

    truth = np.array([column[label] for label in labels.tolist()])[label_of]
    accepted = np.zeros((len(rows), len(classes)), bool)
    accepted[np.arange(len(rows)), truth] = True
    for track, row in enumerate(rows.tolist()):
        for name in examples.also[row]:
            if name in column:
                accepted[track, column[name]] = True

    probabilities = np.zeros(accepted.shape)
    known = np.zeros(len(classes), bool)
    for name, scored in zip(scores.labels, scores.subgenres.T, strict=True):
        probabilities[:, column[name]] += scored[rows]
        known[column[name]] = True
    return Outcomes(
        rows, examples.artists[rows], classes, known, truth, accepted, probabilities
    )


def find_disagreements(
    outcomes: Outcomes, albums: Sequence[Hashable], taxonomy: Taxonomy
) -> tuple[Disagreement, ...]:
    """Which albums sound clearly unlike their label. Each example has an album key.

    The strongest contradiction comes first. A label that the model cannot give is
    no evidence of a mistake, so it is never listed.
    """
    groups: dict[tuple[Hashable, int], list[int]] = defaultdict(list)
    labelled = zip(outcomes.rows.tolist(), outcomes.truth.tolist(), strict=True)
    for track, (row, truth) in enumerate(labelled):
        if outcomes.known[truth]:
            groups[albums[row], truth].append(track)

    found = []
    for (_, truth), tracks in groups.items():
        sound = outcomes.probabilities[tracks].mean(axis=0)
        guess = int(sound.argmax())
        accepted = outcomes.accepted[tracks].any(axis=0)
        if sound[guess] - sound[accepted].max() >= MIN_DISAGREEMENT:
            label, sounds_like = outcomes.classes[truth], outcomes.classes[guess]
            found.append(
                Disagreement(
                    rows=tuple(outcomes.rows[tracks].tolist()),
                    label=label,
                    label_probability=float(sound[truth]),
                    sounds_like=sounds_like,
                    probability=float(sound[guess]),
                    acceptable=taxonomy.acceptable(label, sounds_like),
                )
            )
    return tuple(sorted(found, key=_strength, reverse=True))


def _strength(found: Disagreement) -> float:
    """The model often confuses neighbours, so a gap between two counts half."""
    gap = found.probability - found.label_probability
    return gap / 2 if found.acceptable else gap


def _by_family(names: Iterable[str], taxonomy: Taxonomy) -> tuple[str, ...]:
    """Relatives side by side, so that near misses lie near a matrix's diagonal."""

    def place(name: str) -> tuple[str, bool, tuple[str, ...]]:
        family = taxonomy.family(name)
        return family, name != family, taxonomy.lineage(name)[::-1]

    return tuple(sorted(names, key=place))

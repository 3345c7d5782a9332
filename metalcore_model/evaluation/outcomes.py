"""Line a model's classes up with the user's labels, and mark each guess."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from metalcore_model.arrays import Bools, Floats, Ints, Strings
from metalcore_model.errors import LabelError
from metalcore_model.evaluation.examples import Examples
from metalcore_model.evaluation.splits import artist_weights, weighted_mean
from metalcore_model.model import Scores
from metalcore_model.vocabulary import Taxonomy

_BINS = 10  # of confidence
_ONE_SIDED_95 = 1.645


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

    def share(self, tracks: Bools, among: Bools | bool = True) -> float:
        """Measure the share of `tracks` among some or all, artists weighing alike."""
        return weighted_mean(tracks, self.weights * among)

    def reliability(self) -> Iterator[dict[str, float]]:
        """Sort the guesses into equal bins of confidence, and describe those in use."""
        bin_of = np.minimum((self.confidence * _BINS).astype(int), _BINS - 1)
        for index in np.unique(bin_of).tolist():
            own = bin_of == index
            yield {
                "low": index / _BINS,
                "high": (index + 1) / _BINS,
                "share": self.share(own),
                "confidence": weighted_mean(self.confidence, self.weights * own),
                "accuracy": self.share(self.right, among=own),
            }

    @property
    def beats_chance(self) -> bool:
        """Whether the guesses are right more often than if dealt out at random.

        Calibration cannot show this. Where one class is most of a library, a model that
        always names it is well calibrated and confident, yet useless.
        """
        confusion = self.confusion(self.guess, self.weights)
        artists = confusion.sum()
        chance = min(confusion.sum(axis=0) @ confusion.sum(axis=1) / artists**2, 1.0)
        margin = _ONE_SIDED_95 * np.sqrt(chance * (1 - chance) / artists)
        return bool(np.trace(confusion) / artists > chance + margin)

    def confusion(self, guess: Ints, weights: Floats | None = None) -> NDArray:
        """Add up the tracks, or their weights, for each [truth, guess]."""
        n = len(self.classes)
        return np.bincount(self.truth * n + guess, weights, n**2).reshape(n, n)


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


def _by_family(names: Iterable[str], taxonomy: Taxonomy) -> tuple[str, ...]:
    """Relatives side by side, so that near misses lie near a matrix's diagonal."""

    def place(name: str) -> tuple[str, bool, tuple[str, ...]]:
        family = taxonomy.family(name)
        return family, name != family, taxonomy.lineage(name)[::-1]

    return tuple(sorted(names, key=place))

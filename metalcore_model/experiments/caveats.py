"""Sentences that say what a set of figures leaves out, or should not be trusted for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from metalcore_model.evaluation import artist_weights, metrics
from metalcore_model.formats import counted, listed, percent

if TYPE_CHECKING:
    from collections.abc import Iterator

    from metalcore_model.arrays import Bools
    from metalcore_model.evaluation import Evaluation, Examples

FEW_ARTISTS = 20


def left_out(model: str, examples: Examples, rows: Bools) -> Iterator[str]:
    """`rows` are the tracks that go unscored because the model knows their artists."""
    if rows.any():
        yield f"Left out: {_by_artists(examples, rows)} that {model} was trained on."


def gate_leaves_out(scored: Bools, wanted: Bools) -> Iterator[str]:
    """There is no note if no track is scored, as there are then no figures either."""
    if scored.any() and (tracks := int((wanted & ~scored).sum())):
        yield (
            f"The figures for the metal gate leave out {counted(tracks, 'track')}"
            " by artists that it was trained on."
        )


def refitted(model: str, folds: int) -> str:
    return (
        f"{model} was trained in this library, so it was trained again"
        f" {counted(folds, 'time')}, each time without the artists to be scored."
    )


def nothing_left(model: str, examples: Examples, rows: Bools) -> str:
    return (
        f"{model} was trained on every artist to be scored"
        f" ({_by_artists(examples, rows)}), so its score would only show its memory."
        " Select other artists, or cross-validate with"
        " `beet metalgenre compare --method default`"
    )


def too_little(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.artists < FEW_ARTISTS:
        yield (
            f"Only {counted(evaluation.artists, 'artist')}: these figures are"
            " rough. Label more artists, or widen the query."
        )
    if sum(each.tracks > 0 for each in evaluation.classes) == 1:
        yield (
            f"Every label is {evaluation.majority_label}, so this does not show"
            " how well subgenres are told apart."
        )


def unknown_labels(evaluation: Evaluation) -> Iterator[str]:
    unknown = [each for each in evaluation.classes if not each.known]
    if not unknown:
        return
    unknown.sort(key=lambda each: -each.tracks)
    outcomes = evaluation.outcomes
    rest = outcomes.known[outcomes.truth]
    names = [f"{each.name} ({counted(each.tracks, 'track')})" for each in unknown]
    sentence = f"{evaluation.model} cannot give {listed(names)}. Those count as errors"
    if outcomes.right[~rest].any():
        sentence += " unless it gives another of the track's names"
    if rest.any():
        weights = artist_weights(outcomes.artists[rest])
        accuracy = metrics.weighted_mean(outcomes.right[rest], weights)
        sentence += f"; without them its accuracy by track is {percent(accuracy, 1)}"
    yield f"{sentence}."


def _by_artists(examples: Examples, rows: Bools) -> str:
    artists = counted(examples.count_artists(rows), "artist")
    return f"{counted(int(rows.sum()), 'track')} by {artists}"

"""What `evaluate` and `compare` say in words, on a page and in the terminal alike."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.formats import counted, listed, percent

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from metalcore_model.evaluation import Evaluation, GateResult, Interval, McNemar
    from metalcore_model.experiments import Comparison


class Figure(NamedTuple):
    title: str
    attribute: str  # of an `Evaluation`, or of its `pooled`
    meaning: str


POOLED_FIGURES = (
    Figure("Gets a subgenre", "coverage", "the rest is unsure, or not heard as metal"),
    Figure("Of that, right", "precision", "one of your names for the track"),
    Figure("Far off", "unacceptable", "gets one that is not even a neighbour"),
    Figure("Best guess right", "accuracy", "counting the unsure guesses too"),
)
_FIGURES = (
    Figure("With album context", "album_accuracy", "each album heard as a whole"),
    Figure("Main label only", "strict_accuracy", "further names do not count"),
    Figure("Top-3 accuracy", "top3_accuracy", "right within three guesses"),
    Figure("Family accuracy", "family_accuracy", "at least in the right family"),
    Figure("Balanced accuracy", "balanced_accuracy", "each subgenre weighs the same"),
    Figure("Near misses", "classification_quality", "the errors that name a neighbour"),
)

SOUND_ALONE = (
    "That is what a band gets if no band table, genre tag or label of yours names it:"
    " its tracks are heard together, and nothing else counts here."
)
COLUMNS = (
    "Recognised (recall) is the share of a subgenre that the best guess gets right."
    " Reliable (precision) is how often a guess of that subgenre is right. Near misses"
    " (classification quality) are the errors that name a neighbour, such as heavy for"
    " power metal."
)
LUCK = (
    "p is how often two equally good methods would differ this much by luck"
    " (McNemar's test). Below 0.05, the gap counts as clear."
)


def figures(*results: Evaluation) -> Iterator[Figure]:
    """The further figures that were measured, and that add something."""
    for figure in _FIGURES:
        shares = [getattr(result, figure.attribute) for result in results]
        is_repeat = figure.attribute == "strict_accuracy" and all(
            math.isclose(each.strict_accuracy, each.accuracy) for each in results
        )
        if None not in shares and not is_repeat:
            yield figure


def sample(result: Evaluation) -> str:
    tracks = counted(result.tracks, "track")
    return f"{tracks} by {counted(result.artists, 'artist')}"


def weighting(result: Evaluation) -> str:
    return (
        f"Measured on {sample(result)}. Each artist weighs the same in every"
        " percentage, however many tracks they have."
    )


def span(interval: Interval) -> str:
    return f"{100 * interval.low:.0f}-{percent(interval.high)}"


def p_value(test: McNemar) -> str:
    return "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}"


def baselines(result: Evaluation) -> str:
    return (
        f"Chance scores {percent(result.chance)}, and always saying"
        f" {result.majority_label} scores {percent(result.majority)}."
    )


def split(comparison: Comparison) -> str:
    return (
        "Each method heard one track at a time, and was scored only on artists that it"
        f" had not learnt ({comparison.split})."
    )


def summary(result: Evaluation) -> str:
    """The result in a sentence, and one more if there are two models."""
    if pooled := result.pooled:
        # Rounded first, so that the three add up.
        right, tagged = round(100 * pooled.right), round(100 * pooled.coverage)
        sentence = (
            f"By sound alone, {result.model} gives the right subgenre to {right}% of"
            f" the metal that you labelled, a wrong one to {tagged - right}%, and none"
            f" to {100 - tagged}%."
        )
    else:
        sentence = (
            f"By sound alone, {result.model} guesses the right subgenre for"
            f" {percent(result.accuracy)} of the metal that you labelled."
        )
    if not result.versus:
        return sentence
    rival, test = result.versus.evaluation, result.versus.mcnemar
    return f"{sentence} {gap(result, rival, test)}"


def gap(first: Evaluation, second: Evaluation, test: McNemar) -> str:
    if not round(test.difference, 9):
        return f"Track by track, {first.model} and {second.model} are right as often."
    better, worse = (first, second) if test.difference > 0 else (second, first)
    luck = "which is too much to be luck" if test.significant else "which could be luck"
    return (
        f"Track by track, {better.model} is right more often than {worse.model}"
        f" ({percent(better.accuracy)} against {percent(worse.accuracy)}), {luck}."
    )


def gap_in_detail(first: Evaluation, second: Evaluation, test: McNemar) -> str:
    return (
        f"{first.model} does better on {counted(test.first_better, 'artist')} and"
        f" {second.model} on {test.second_better:,} ({p_value(test)}). {LUCK}"
    )


def comparison_summary(comparison: Comparison) -> str:
    best, *others = comparison.methods
    place = f" does best of the {len(others) + 1}: it" if others else ""
    sentences = [
        f"{best.name}{place} guesses the right subgenre for"
        f" {percent(best.evaluation.accuracy)} of the metal that you labelled."
    ]
    worse = [m.name for m in others if m.against_best and m.against_best.significant]
    if close := [method.name for method in others if method.name not in worse]:
        sentences.append(f"Its lead over {listed(close)}, if any, could be luck.")
    if worse:
        beaten = worse[0] if len(worse) == 1 else f"the other {len(worse)}"
        sentences.append(f"It clearly beats {beaten}.")
    return " ".join(sentences)


def gate(result: GateResult) -> str:
    sentences = [
        "The metal gate decides whether a track is metal at all, and must be"
        f" {percent(result.min_metal)} sure. Here it hears each track alone."
    ]
    if result.metal_tracks:
        tracks = counted(result.metal_tracks, "track")
        sentences.append(
            f"It passes {percent(result.metal_passed)} of metal ({tracks})."
        )
    if result.other_tracks:
        tracks = counted(result.other_tracks, "track")
        stopped = percent(result.other_stopped)
        sentences.append(f"It stops {stopped} of other music ({tracks}).")
    if result.metal_tracks and result.other_tracks:
        sentences.append(
            f"Metal outscores other music {percent(result.auc)} of the time (AUC)."
        )
    return " ".join(sentences)


def notes(sentences: Iterable[str], result: Evaluation) -> list[str]:
    pairs = [f"{old} as {new}" for old, new in result.counted_as.items()]
    broader = [f"Counted as a broader subgenre: {listed(pairs)}."] if pairs else []
    return [*sentences, *broader]

"""What `evaluate` and `compare` say in words, on a page and in the terminal alike.

A label is the user's, a guess is the model's likeliest subgenre, and a chance is a
probability that the model gives.
"""

import math
import shlex
from collections.abc import Sequence

from metalcore_model.evaluation import (
    AlbumResult,
    Disagreement,
    Evaluation,
    Interval,
    McNemar,
)
from metalcore_model.experiments import Comparison
from metalcore_model.formats import counted, listed, percent
from metalcore_model.report.tracks import ShownTrack
from metalcore_model.vocabulary import NOT_METAL

SOUND_ALONE = (
    "That is what an unknown band without genre tags would get: your labels only mark"
    " the answers, and no band table helps."
)
DISAGREEMENTS = (
    "Either side may be wrong, so listen first. The command makes the sound's answer"
    " your label. A label that the model lacks is checked against its neighbours, and"
    " one that has none only for being metal."
)


def weighting(result: Evaluation) -> str:
    return (
        f"Measured on {counted(result.tracks, 'track')} by"
        f" {counted(result.artists, 'artist')}. Each artist weighs the same in every"
        " share, however many tracks they have."
    )


def span(interval: Interval) -> str:
    return f"{100 * interval.low:.0f}-{percent(interval.high)}"


def baselines(result: Evaluation) -> str:
    return (
        f"A random guess is right for {percent(result.chance)} of the tracks, and"
        f" always saying {result.majority_label} for {percent(result.majority)}."
    )


def right_and_wrong(result: AlbumResult) -> str:
    return (
        f"right for {percent(result.right)} of the albums and wrong for"
        f" {percent(result.wrong)}"
    )


def summary(results: Sequence[Evaluation]) -> str:
    """Say what tagging by sound gives with each model, all by that one measure."""
    sentences = [f"{it.model} is {right_and_wrong(it.albums)}." for it in results]
    if len(results) == 2:
        first, second = results
        sentences.append(
            gap(first.model, second.model, first.albums.against(second.albums))
        )
    return f"By sound alone, {' '.join(sentences)}"


def gap(first: str, second: str, test: McNemar) -> str:
    """Say which model the test favours, and whether that could be luck."""
    if not round(test.difference, 9):
        return f"{first} and {second} do equally well."
    better, worse = (first, second) if test.difference > 0 else (second, first)
    luck = "beyond mere luck" if test.significant else "which could be luck"
    return f"{better} does better than {worse}, {luck}."


def comparison_summary(comparison: Comparison) -> str:
    best, *others = comparison.methods
    place = f" does best of the {len(others) + 1}: it" if others else ""
    sentences = [f"{best.name}{place} is {right_and_wrong(best.evaluation.albums)}."]
    worse = [m.name for m in others if m.against_best and m.against_best.significant]
    if close := [method.name for method in others if method.name not in worse]:
        sentences.append(f"Its lead over {listed(close)}, if any, could be luck.")
    if worse:
        sentences.append(f"Its lead over {listed(worse)} is beyond mere luck.")
    return " ".join(sentences)


def disagreement(found: Disagreement, tracks: Sequence[ShownTrack]) -> tuple[str, ...]:
    """Give its name, its chances in words, and the command that would settle it."""
    first, *rest = own = [tracks[row] for row in found.rows]
    what = f"{first.album} ({counted(len(own), 'track')})" if rest else first.title
    chances = f"By its sound, the chance that it is metal is {percent(found.metal)}."
    if NOT_METAL not in (found.label, found.sounds_like):
        chances += f" If it is, the chance of {found.sounds_like} is"
        chances += f" {percent(found.probability)}, and " + (
            f"the model lacks {found.label}."
            if math.isnan(found.label_probability)
            else f"that of {found.label} {percent(found.label_probability)}."
        )
    answer = "none" if found.sounds_like == NOT_METAL else found.sounds_like
    command = f"beet metalgenre set {shlex.quote(answer)} {_query(own)}"
    name = " - ".join(filter(None, (first.artist, what.strip())))
    return name, chances, command


def _query(tracks: Sequence[ShownTrack]) -> str:
    """A query for just these tracks, such as "id:4..9 , id:12"."""
    ids = {track.id for track in tracks}
    starts = sorted(each for each in ids if each - 1 not in ids)
    ends = sorted(each for each in ids if each + 1 not in ids)
    runs = zip(starts, ends, strict=True)
    return " , ".join(f"id:{a}" if a == b else f"id:{a}..{b}" for a, b in runs)

"""What `train` learnt, how well, and what became of the model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.table import Table

from beetsplug.metalgenre.terminal import out, plain, say
from beetsplug.metalgenre.views import figures
from beetsplug.metalgenre.views.models import show_workings
from metalcore_model.fitting.confidence import NEVER_SURE, WANTED_ACCURACY
from metalcore_model.report.formats import counted, percent

if TYPE_CHECKING:
    from metalcore_model.evaluation.results import Evaluation
    from metalcore_model.fitting.contest import Contest
    from metalcore_model.fitting.training import Training

MAX_LINES_OF_RULES = 60


def show_training(training: Training, contest: Contest | None) -> None:
    for thin in training.thin_classes:
        fate = f"counted as {thin.counted_as}" if thin.counted_as else "left out"
        tracks = counted(thin.tracks, "track")
        say(plain(f"{thin.name} has one artist, so it is {fate} ({tracks})."))
    say("")
    out.print(_classes(training))
    if untaught := sorted(set(training.model.labels) - set(training.model.card.tracks)):
        out.print(plain(f"Still possible, without examples: {', '.join(untaught)}."))
    show_workings(training.model, training.columns, MAX_LINES_OF_RULES)
    say(f"\nOn unheard artists ({len(training.folds)} folds; artists weigh the same):")
    out.print(_figures(training, contest))
    for note in _notes(training, contest):
        out.print(plain(note))
    say("")


def objection(training: Training, contest: Contest | None) -> str | None:
    """Why the new model should not become the active one."""
    if not training.beats_chance:
        return "it cannot be told from chance"
    if contest and contest.new_is_worse:
        return "it is worse"
    if training.model.min_confidence == NEVER_SURE:
        return "it would tag nothing"
    return None


def show_decision(name: str, active: str, objection: str | None) -> None:
    if objection:
        say(plain(f"{name} is not activated, as {objection}; {active} stays active."))
        say(f"To use it all the same: beet metalgenre models use {name}")
    else:
        say(f"{name} is now the active model. To retag: beet metalgenre")


def _classes(training: Training) -> Table:
    table = figures.table("Learnt", "Artists", "Tracks", "Recall")
    for each in training.evaluation.classes:
        if each.tracks:
            counts = f"{each.artists:,}", f"{each.tracks:,}"
            table.add_row(plain(each.name), *counts, percent(each.recall))
    return table


def _figures(training: Training, contest: Contest | None) -> Table:
    headings = "Accuracy", "95% interval", "Balanced", "Top 3", "Quality"
    table = figures.table("Model", *headings)
    table.add_row(*_row("new", contest.new if contest else training.evaluation))
    if contest:
        table.add_row(*_row("active", contest.rival))
    return table


def _row(role: str, result: Evaluation) -> tuple[str, ...]:
    return (
        plain(f"{result.model} ({role})"),
        percent(result.accuracy, 1),
        figures.interval(result),
        percent(result.balanced_accuracy),
        percent(result.top3_accuracy),
        percent(result.classification_quality),
    )


def _notes(training: Training, contest: Contest | None) -> Iterator[str]:
    result = contest.new if contest else training.evaluation
    yield "Quality is the share of errors that are acceptable."
    yield f"Always saying {result.majority_label} scores {percent(result.majority)}."
    if contest:
        yield from _footing(contest)
    yield _confidence(training)
    yield _gate(training)


def _footing(contest: Contest) -> Iterator[str]:
    name, footing = contest.rival.model, contest.footing
    if footing is footing.REFITTED:
        yield f"{name} was trained here, so its recipe was refitted for each fold."
    elif footing is footing.REFITTED_FOR_WANT_OF_ARTISTS:
        yield (
            f"{name} was trained on most of these artists, so its recipe stands in "
            "for it, refitted for each fold."
        )
    elif contest.left_out_artists:
        artists = counted(contest.left_out_artists, "artist")
        yield f"Both rows leave out {artists} that {name} was trained on."
    if contest.test.difference:
        strength = "more than" if contest.test.significant else "within"
        p = figures.p_value(contest.test.p)
        yield f"The gap is {strength} chance (McNemar's p: {p})."


def _confidence(training: Training) -> str:
    threshold = training.model.min_confidence
    if threshold == NEVER_SURE:
        cause = (
            f"Even its surest answers are not right {WANTED_ACCURACY:.0%} of the time"
            if training.beats_chance
            else "On these labels it does not clearly beat chance"
        )
        return (
            f"{cause}, so it calls every track unsure unless you set min_confidence. "
            "More artists, or labels that follow the sound, would help."
        )
    points = training.evaluation.coverage
    point = next(each for each in points if each.min_confidence == threshold)
    return (
        f"It tags from a confidence of {threshold:.2f}: {percent(point.coverage)} of "
        f"tracks, {percent(point.accuracy)} of them rightly."
    )


def _gate(training: Training) -> str:
    others, gate = training.examples.non_metal_artists, training.gate
    if not others:
        return "The metal gate is unchanged: no track is labelled as other music."
    adapted = (
        f"The metal gate was adapted with other music by {counted(others, 'artist')}."
    )
    if not gate.metal_tracks or not gate.other_tracks:
        return adapted
    return (
        f"{adapted} It passes {percent(gate.metal_passed)} of metal and stops "
        f"{percent(gate.other_stopped)} of the rest."
    )

"""An evaluation in the terminal: the summary, then each model in detail."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre.terminal import out, plain
from beetsplug.metalgenre.views import figures
from beetsplug.metalgenre.views.blocks import bar, subgenre
from beetsplug.metalgenre.views.confusion import show_confusion
from beetsplug.metalgenre.views.figures import heading, paragraph, table
from metalcore_model.report.colours import codes
from metalcore_model.report.formats import counted, percent

if TYPE_CHECKING:
    from collections.abc import Mapping

    from metalcore_model.evaluation.results import (
        ClassResult,
        Evaluation,
        GateResult,
        Versus,
    )

BAR_WIDTH = 10

# Each row of the summary: its name, the figure that it shows, and what that means.
_SUMMARY = (
    ("With album context", "album_accuracy", "each track blended with its album"),
    ("Main label only", "strict_accuracy", "further names do not count"),
    ("Balanced accuracy", "balanced_accuracy", "the subgenres' mean recall"),
    ("Top-3 accuracy", "top3_accuracy", "right within three guesses"),
    ("Family accuracy", "family_accuracy", "in the right family"),
    ("Classification quality", "classification_quality", "errors that are acceptable"),
    ("Calibration error", "calibration_error", "confidence against accuracy"),
)


def show_evaluation(evaluation: Evaluation) -> None:
    versus = evaluation.versus
    results = [evaluation, versus.evaluation] if versus else [evaluation]
    paragraph(f"{figures.sample(evaluation)}, each artist weighing the same", "bold")
    out.print()
    out.print(_summary(results))
    out.print()
    paragraph(figures.baselines(evaluation))
    if versus:
        paragraph(_verdict(evaluation, versus))
    figures.show_notes(evaluation.notes, evaluation)
    names = {name for result in results for name in result.labels}
    names |= {family.name for family in evaluation.families}
    for result in results:
        if versus:
            out.print()
            out.rule(Text(plain(result.model), "bold"), style="dim")
        _show_details(result, codes(names))


def _summary(results: list[Evaluation]) -> Table:
    summary = table("")
    for result in results:
        model = Text(plain(result.model), "bold not dim")
        summary.add_column(model, justify="right", overflow="fold")
    summary.add_column(style="dim")
    accuracies = (percent(result.accuracy, 1) for result in results)
    summary.add_row("Accuracy", *accuracies, style="bold")
    summary.add_row("95% interval", *map(figures.interval, results), "over artists")
    for name, figure, meaning in _SUMMARY:
        values = [getattr(result, figure) for result in results]
        no_news = figure == "strict_accuracy" and all(
            (r.outcomes.right == (r.outcomes.truth == r.outcomes.guess)).all()
            for r in results
        )
        if None not in values and not no_news:
            summary.add_row(name, *(percent(value, 1) for value in values), meaning)
    return summary


def _verdict(first: Evaluation, versus: Versus) -> str:
    test = versus.mcnemar
    outcome = "is unlikely to be" if test.significant else "could be"
    return (
        f"{first.model} does better on {counted(test.first_better, 'artist')} and"
        f" {versus.evaluation.model} on {test.second_better:,}. The difference"
        f" {outcome} luck (McNemar's p: {figures.p_value(test.p)})."
    )


def _show_details(result: Evaluation, code: Mapping[str, str]) -> None:
    heading("By subgenre")
    out.print(_classes(result, code))
    show_confusion(result, code)
    heading("By family")
    out.print(_families(result, code))
    out.print()
    pair = Table.grid(padding=(0, 6))
    pair.add_row("Calibration", "Coverage against accuracy", style="bold")
    pair.add_row(_calibration(result), _coverage(result))
    out.print(pair)
    if result.gate:
        _show_gate(result.gate)


def _classes(result: Evaluation, code: Mapping[str, str]) -> Table:
    headings = "Tracks", "Artists", "Recall", "Prec.", "F", "Quality"
    rows = table("Subgenre", *headings)
    for each in result.classes:
        rest = each.precision, each.f_measure, each.classification_quality
        rows.add_row(
            subgenre(each.name, code[each.name]),
            f"{each.tracks:,}",
            f"{each.artists:,}",
            _recall(each),
            *map(percent, rest),
        )
    return rows


def _recall(each: ClassResult) -> Text:
    if not each.known:
        return Text.assemble(("unknown", "dim"), percent(each.recall).rjust(8))
    return _meter(each.recall, each.name) if each.tracks else Text("n/a")


def _families(result: Evaluation, code: Mapping[str, str]) -> Table:
    rows = table("Family", "Tracks", "In the family", "Exactly right")
    for each in result.families:
        rows.add_row(
            subgenre(each.name, code[each.name]),
            f"{each.tracks:,}",
            _meter(each.family_accuracy, each.name),
            percent(each.accuracy),
        )
    return rows


def _meter(share: float, name: str) -> Text:
    return Text.assemble(bar(share, name, BAR_WIDTH), percent(share).rjust(5))


def _calibration(result: Evaluation) -> Table:
    rows = table("Confidence", "Share", "Claims", "Right")
    for each in result.calibration:
        shares = each.share, each.confidence, each.accuracy
        rows.add_row(f"{each.low:.1f} to {each.high:.1f}", *map(percent, shares))
    return rows


def _coverage(result: Evaluation) -> Table:
    rows = table("min_confidence", "Coverage", "Accuracy")
    for each in result.coverage:
        in_use = each.min_confidence == result.min_confidence
        rows.add_row(
            f"{each.min_confidence:.2f}{' (in use)' if in_use else ''}",
            percent(each.coverage),
            percent(each.accuracy),
            style="bold" if in_use else "",
        )
    return rows


def _show_gate(gate: GateResult) -> None:
    heading("Metal gate", f"passes at {gate.min_metal:.2f}")
    sides = (
        (gate.metal_tracks, "metal track", f"Passed {percent(gate.metal_passed, 1)}"),
        (gate.other_tracks, "other track", f"Stopped {percent(gate.other_stopped, 1)}"),
    )
    for tracks, noun, outcome in sides:
        measured = f"{outcome} of {counted(tracks, noun)}."
        paragraph(measured if tracks else f"No {noun}s to try it on.")
    if gate.metal_tracks and gate.other_tracks:
        paragraph(f"The area under its ROC curve is {gate.auc:.3f}.")

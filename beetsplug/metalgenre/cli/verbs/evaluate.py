"""Score a model against your own labels, judging the audio alone.

Every artist weighs the same, and no model is scored on artists that it has
learnt: one that was trained in this library is refitted without them, and for
any other they are left out. Give --model twice to set two models side by side.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre.cli import figures, options
from beetsplug.metalgenre.cli.confusion import ACCEPTABLE, UNACCEPTABLE, show_confusion
from beetsplug.metalgenre.cli.figures import (
    as_track,
    bar,
    heading,
    paragraph,
    subgenre,
    table,
)
from beetsplug.metalgenre.cli.measuring import (
    analyse,
    feature_sets,
    load_models,
    require_labels,
)
from beetsplug.metalgenre.cli.terminal import (
    out,
    plain,
    print_json,
    progress,
    save_text,
)
from beetsplug.metalgenre.labels.collecting import add_label_options, collect_labels
from metalcore_model.errors import ModelError
from metalcore_model.evaluation import FOLDS
from metalcore_model.experiments import evaluate_models
from metalcore_model.formats import counted, percent
from metalcore_model.report import codes, colour, evaluation_json
from metalcore_model.vocabulary import artist_hash

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.labels.collecting import Labelled
    from metalcore_model.evaluation import (
        ClassResult,
        Disagreement,
        Evaluation,
        GateResult,
        Versus,
    )
    from metalcore_model.model import Model
    from metalcore_model.report import Track


def add_options(parser: ArgumentParser) -> None:
    add_label_options(parser)
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="a model's name or file (default: the active one); twice to compare two",
    )
    parser.add_argument(
        "--disagreements",
        action="store_true",
        help="list the albums whose sound most contradicts their label",
    )
    options.add_json(parser)
    options.add_html(parser)
    options.add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    models = _models(context, args.model)
    sets = feature_sets(context, models)
    labelled = require_labels(context, args)
    selected = {item.id for item in labelled.items}
    refitted = [model for model in models if model.card.library == context.library_id]
    if refitted and args.query:
        labelled = _with_training_tracks(context, args, selected, refitted)
    items, examples = analyse(context, labelled, sets)

    with progress(FOLDS * len(refitted), "Scoring") as advance:
        evaluation = evaluate_models(
            models,
            examples,
            context.taxonomy,
            library=context.library_id,
            albums=[
                (item.album_id or -item.id, artist)
                for item, artist in zip(items, examples.artists, strict=True)
            ],
            seconds=[item.length for item in items],
            selected=np.array([item.id in selected for item in items]),
            tick=advance,
        )

    tracks = [as_track(item) for item in items]
    if args.json:
        print_json(evaluation_json(evaluation, tracks))
    elif args.disagreements:
        show_disagreements(evaluation, tracks)
    else:
        show_evaluation(evaluation)
    if args.html:
        from metalcore_model.report import evaluation_page

        save_text(args.html, evaluation_page(evaluation, tracks, context.taxonomy))


def _models(context: Context, names: list[str]) -> list[Model]:
    """The models, with the `min_confidence` that tagging would use."""
    if len(names) > 2:
        raise ModelError("evaluate takes one or two models; compare takes any number")
    models = load_models(context, names) or [context.load_model()]
    if (floor := context.settings.min_confidence) is None:
        return models
    return [replace(model, min_confidence=floor) for model in models]


def _with_training_tracks(
    context: Context, args: Namespace, selected: set[int | None], models: list[Model]
) -> Labelled:
    """The selection, and all else by the artists that the models have learnt.

    Refitted on a query such as genres:doom alone, a model could hardly be wrong.
    """
    library = collect_labels(context, args, context.require_items([]))
    hashes = frozenset().union(*(model.card.artist_hashes for model in models))
    learnt = {name for name in set(library.artists) if artist_hash(name) in hashes}
    return library.take(
        [
            row
            for row, item in enumerate(library.items)
            if item.id in selected or library.artists[row] in learnt
        ]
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


MAX_LISTED = 50


def show_disagreements(evaluation: Evaluation, tracks: Sequence[Track]) -> None:
    _show_list(evaluation, tracks)
    if evaluation.versus:
        out.print()
        _show_list(evaluation.versus.evaluation, tracks)
    figures.show_notes(evaluation.notes, evaluation)


def _show_list(result: Evaluation, tracks: Sequence[Track]) -> None:
    found = result.disagreements
    paragraph(
        f"{result.model} hears {counted(len(found), 'disagreement')}"
        f" in {figures.sample(result)}",
        "bold",
    )
    if not found:
        return
    rows = Table(box=None, pad_edge=False, header_style="dim")
    rows.add_column()
    for name in ("Album or track", "Your label", "Sounds like"):
        rows.add_column(name, overflow="fold")
    for each in found[:MAX_LISTED]:
        rows.add_row(
            Text(*(ACCEPTABLE if each.acceptable else UNACCEPTABLE)),
            _name(each, tracks),
            _probability(each.label, each.label_probability),
            _probability(each.sounds_like, each.probability),
        )
    out.print()
    out.print(rows)
    if len(found) > MAX_LISTED:
        paragraph(f"and {len(found) - MAX_LISTED:,} weaker ones, which --json lists")
    out.print()
    out.print(
        Text.assemble(
            UNACCEPTABLE, " far apart   ", ACCEPTABLE, " neighbours   "
        ).append("Either side may be wrong: listen.", "dim")
    )


def _name(found: Disagreement, tracks: Sequence[Track]) -> str:
    first = tracks[found.rows[0]]
    parts = [first.artist, first.album]
    if len(found.rows) == 1:
        parts.append(first.title)
    return plain(" - ".join(filter(None, parts)))


def _probability(name: str, share: float) -> Text:
    return Text.assemble((plain(name), colour(name)), (f" {percent(share)}", "dim"))

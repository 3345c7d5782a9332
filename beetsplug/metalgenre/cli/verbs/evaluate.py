"""Score a model against what is known of your albums, judging the audio alone.

Every artist weighs the same, and no model is scored on artists that it has
learnt: one that was trained in this library is refitted without them, and for
any other they are left out. Give --model twice to set two models side by side.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.label_input import (
    add_label_options,
    label_source,
    labels_to_score,
    unheard,
)
from beetsplug.metalgenre.cli.model_choice import feature_sets, load_all_to_score
from beetsplug.metalgenre.cli.result_tables import show_evaluation, show_notes
from beetsplug.metalgenre.cli.widgets import as_shown, heading, paragraph
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.tagging.teaching import (
    LabelledTrack,
    as_examples,
    collect_labels,
)
from metalcore_model.errors import ModelError
from metalcore_model.evaluation import FOLDS, Evaluation
from metalcore_model.experiments import describe, evaluate_models
from metalcore_model.formats import counted
from metalcore_model.model import Model
from metalcore_model.report import (
    ShownTrack,
    evaluation_json,
    playlist,
    result_text,
    results_page,
)
from metalcore_model.vocabulary import artist_hash

MAX_LISTED = 50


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
    parser.add_argument(
        "--m3u", type=Path, metavar="FILE", help="save those albums as a playlist"
    )
    options.add_json(parser)
    options.add_html(parser)
    options.add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    models = _models(context, args.model)
    sets = feature_sets(context, models)
    labelled, on_labels = labels_to_score(context, args)
    selected = {each.track.id for each in labelled}
    own = [model for model in models if model.card.is_from(context.library_id)]
    if own and args.query:
        labelled = _with_training_tracks(context, args, selected, own)
    rows, examples = as_examples(context, labelled, sets)

    with terminal.progress(FOLDS * len(own), "Scoring") as tick:
        results, notes = evaluate_models(
            models,
            examples,
            context.taxonomy,
            library=context.library_id,
            selected=np.array([row.id in selected for row in rows]),
            tick=tick,
        )

    names = [f"{model.name}: {describe(model)}" for model in models]
    notes = [*names, *on_labels, *unheard(len(selected - {r.id for r in rows})), *notes]
    tracks = [as_shown(row, context.settings.relative_to) for row in rows]
    # Files are saved first, as the reader of the output may leave.
    if args.m3u:
        doubted = (row for each in results[0].disagreements for row in each.rows)
        terminal.save_text(args.m3u, playlist(tracks[row] for row in doubted))
    if args.html:
        page = results_page("evaluation.html", results, tracks, notes=notes)
        terminal.save_text(args.html, page)
    if args.json:
        terminal.print_json(
            evaluation_json(results, [as_shown(row) for row in rows], notes)
        )
    elif args.disagreements:
        for result in results:
            _show_disagreements(result, tracks)
        show_notes(notes)
    else:
        show_evaluation(results, notes)


def _models(context: Context, names: list[str]) -> list[Model]:
    """The models, with the `min_confidence` that tagging would use."""
    if len(names) > 2:
        raise ModelError("evaluate takes one or two models; compare takes any number")
    models = load_all_to_score(context, names or [context.settings.model])
    if (floor := context.settings.min_confidence) is None:
        return models
    return [replace(model, min_confidence=floor) for model in models]


def _with_training_tracks(
    context: Context, args: Namespace, selected: set[int], models: list[Model]
) -> list[LabelledTrack]:
    """The selection, and all else by the artists that the models have learnt.

    A model that was refitted on just the tracks of a query such as genres:doom could
    hardly be wrong.
    """
    library, _ = collect_labels(context, [], label_source(args))
    hashes = frozenset().union(*(model.card.artist_hashes for model in models))
    bands = (each.band for each in library)
    names = {(band.key, band.name if band.is_real else band.key) for band in bands}
    learnt = {key for key, name in names if artist_hash(name) in hashes}
    return [e for e in library if e.track.id in selected or e.band.key in learnt]


def _show_disagreements(result: Evaluation, tracks: Sequence[ShownTrack]) -> None:
    found = result.disagreements
    count = counted(len(found), "disagreement")
    paragraph(f"{result.model} hears {count} with your labels.", "bold")
    paragraph(result_text.DISAGREEMENTS)
    for each in found[:MAX_LISTED]:
        name, chances, command = result_text.disagreement(each, tracks)
        heading(name)
        paragraph(f"Your label is {each.label}, but it sounds like {each.sounds_like}.")
        paragraph(chances, "dim")
        terminal.say(terminal.plain(command))
    if len(found) > MAX_LISTED:
        heading(f"{len(found) - MAX_LISTED:,} weaker ones are in --json and --m3u.")

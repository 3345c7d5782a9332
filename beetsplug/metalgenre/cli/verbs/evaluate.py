"""Score a model against your own labels, judging the audio alone.

Every artist weighs the same, and no model is scored on artists that it has
learnt: one that was trained in this library is refitted without them, and for
any other they are left out. Give --model twice to set two models side by side.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre.cli import options
from beetsplug.metalgenre.cli.label_input import (
    add_label_options,
    labels_to_score,
)
from beetsplug.metalgenre.cli.model_choice import (
    feature_sets,
    load_all_to_score,
    load_to_score,
)
from beetsplug.metalgenre.cli.result_tables import (
    ACCEPTABLE,
    UNACCEPTABLE,
    show_evaluation,
    show_notes,
)
from beetsplug.metalgenre.cli.terminal import (
    out,
    plain,
    print_json,
    progress,
    save_text,
)
from beetsplug.metalgenre.cli.widgets import as_shown, paragraph
from beetsplug.metalgenre.database import with_album_mates
from beetsplug.metalgenre.labels.collecting import as_examples, collect_labels
from beetsplug.metalgenre.tagging.discography import releases_of
from metalcore_model.errors import ModelError
from metalcore_model.evaluation import FOLDS
from metalcore_model.experiments import evaluate_models
from metalcore_model.formats import counted, percent
from metalcore_model.report import colour, evaluation_json, playlist, result_text
from metalcore_model.vocabulary import artist_hash

if TYPE_CHECKING:
    from collections.abc import Sequence

    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.labels.collecting import LabelledTrack
    from metalcore_model.evaluation import Disagreement, Evaluation
    from metalcore_model.model import Model
    from metalcore_model.report import ShownTrack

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
    labelled = labels_to_score(context, args)
    selected = {each.track.id for each in labelled}
    own = [model for model in models if model.card.is_from(context.library_id)]
    if own and args.query:
        labelled = _with_training_tracks(context, args, selected, own)
    rows, examples = as_examples(context, labelled, sets)

    with progress(FOLDS * len(own), "Scoring") as tick:
        evaluation = evaluate_models(
            models,
            examples,
            context.taxonomy,
            library=context.library_id,
            albums=_release_numbers(context, rows),
            seconds=[row.length for row in rows],
            selected=np.array([row.id in selected for row in rows]),
            tick=tick,
        )

    tracks = [as_shown(row, context.settings.relative_to) for row in rows]
    if args.json:
        print_json(evaluation_json(evaluation, [as_shown(row) for row in rows]))
    elif args.disagreements:
        show_disagreements(evaluation, tracks)
    else:
        show_evaluation(evaluation)
    if args.m3u:
        doubted = (row for each in evaluation.disagreements for row in each.rows)
        save_text(args.m3u, playlist(tracks[row] for row in doubted))
    if args.html:
        from metalcore_model.report import evaluation_page

        save_text(args.html, evaluation_page(evaluation, tracks, context.taxonomy))


def _models(context: Context, names: list[str]) -> list[Model]:
    """The models, with the `min_confidence` that tagging would use."""
    if len(names) > 2:
        raise ModelError("evaluate takes one or two models; compare takes any number")
    models = load_all_to_score(context, names) or [
        load_to_score(context, context.settings.model)
    ]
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
    library, _ = collect_labels(context, [], args.field, args.labels)
    hashes = frozenset().union(*(model.card.artist_hashes for model in models))
    bands = (each.band for each in library)
    names = {(band.key, band.name if band.is_real else band.key) for band in bands}
    learnt = {key for key, name in names if artist_hash(name) in hashes}
    return [e for e in library if e.track.id in selected or e.band.key in learnt]


def _release_numbers(context: Context, tracks: list[Track]) -> list[int]:
    """The same number for the tracks that tagging would pool as one album."""
    releases = releases_of(with_album_mates(context.lib, tracks))
    numbers = {t.id: n for n, release in enumerate(releases) for t in release.tracks}
    return [numbers[track.id] for track in tracks]


def show_disagreements(evaluation: Evaluation, tracks: Sequence[ShownTrack]) -> None:
    _show_list(evaluation, tracks)
    if evaluation.versus:
        out.print()
        _show_list(evaluation.versus.evaluation, tracks)
    show_notes(evaluation.notes, evaluation)


def _show_list(result: Evaluation, tracks: Sequence[ShownTrack]) -> None:
    found = result.disagreements
    paragraph(
        f"{result.model} hears {counted(len(found), 'disagreement')}"
        f" with your labels, in {result_text.sample(result)}.",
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
        Text.assemble(UNACCEPTABLE, " far off   ", ACCEPTABLE, " near miss   ").append(
            "Either side may be wrong: listen, with --m3u FILE.", "dim"
        )
    )


def _name(found: Disagreement, tracks: Sequence[ShownTrack]) -> str:
    first = tracks[found.rows[0]]
    parts = [first.artist, first.album]
    if len(found.rows) == 1:
        parts.append(first.title)
    return plain(" - ".join(filter(None, parts)))


def _probability(name: str, share: float) -> Text:
    return Text.assemble((plain(name), colour(name)), (f" {percent(share)}", "dim"))

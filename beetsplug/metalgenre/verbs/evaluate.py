"""Score a model against your own labels, judging the audio alone.

Every artist weighs the same, and no model is scored on artists that it has
learnt: one that was trained in this library is refitted without them, and for
any other they are left out. Give --model twice to set two models side by side.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from beetsplug.metalgenre import options
from beetsplug.metalgenre.albums import is_one_work
from beetsplug.metalgenre.describing import as_track
from beetsplug.metalgenre.labelling import add_label_options, collect_labels
from beetsplug.metalgenre.measuring import (
    analyse,
    feature_sets,
    load_models,
    require_labels,
)
from beetsplug.metalgenre.terminal import print_json, progress, save_page
from beetsplug.metalgenre.views.disagreements import show_disagreements
from beetsplug.metalgenre.views.evaluation import show_evaluation
from metalcore_model.errors import ModelError
from metalcore_model.evaluation.as_json import evaluation_json
from metalcore_model.evaluation.assessment import Album, assess
from metalcore_model.evaluation.splits import FOLDS
from metalcore_model.fitting.held_out import trained_in
from metalcore_model.vocabulary.artists import artist_hash

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.labelling import Labelled
    from metalcore_model.model import Model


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
    refitted = [model for model in models if trained_in(model, context.library_id)]
    if refitted and args.query:
        labelled = _with_training_tracks(context, args, selected, refitted)
    items, examples = analyse(context, labelled, sets)

    with progress(FOLDS * len(refitted), "Scoring") as advance:
        evaluation = assess(
            models,
            examples,
            context.taxonomy,
            library=context.library_id,
            albums=_albums(items, blend=context.settings.album_context),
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
        from metalcore_model.report.pages import evaluation_page

        save_page(args.html, evaluation_page(evaluation, tracks, context.taxonomy))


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
    library = collect_labels(context, args, context.items([]))
    hashes = frozenset().union(*(model.card.artist_hashes for model in models))
    learnt = {name for name in set(library.artists) if artist_hash(name) in hashes}
    return library.take(
        [
            row
            for row, item in enumerate(library.items)
            if item.id in selected or library.artists[row] in learnt
        ]
    )


def _albums(items: list[Item], *, blend: bool) -> list[Album]:
    """Each album. Singletons and the tracks of a compilation stand alone."""
    groups: dict[object, list[int]] = defaultdict(list)
    for row, item in enumerate(items):
        groups[item.album_id or ("singleton", row)].append(row)
    albums = []
    for rows in groups.values():
        tracks = [items[row] for row in rows]
        if is_one_work(tracks):
            albums.append(Album(rows, [track.length for track in tracks], blend))
        else:
            albums += [Album([row], [items[row].length], False) for row in rows]
    return albums

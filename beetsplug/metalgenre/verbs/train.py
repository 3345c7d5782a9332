"""Fit a model on your own labels, and test it on artists that it has not heard.

The new model becomes active unless it is worse. No earlier model is lost.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from beetsplug.metalgenre.labelling import add_label_options, collect_labels
from beetsplug.metalgenre.options import add_features, add_jobs
from beetsplug.metalgenre.terminal import out, progress, warn
from beetsplug.metalgenre.views import models as model_views
from beetsplug.metalgenre.views import training as views
from metalcore_model import features
from metalcore_model.errors import ModelError
from metalcore_model.evaluation.methods import parse_classifier
from metalcore_model.evaluation.splits import FOLDS
from metalcore_model.fitting.recipe import Recipe
from metalcore_model.fitting.thin_classes import artists_by_subgenre, require_enough
from metalcore_model.learn import CLASSIFIERS, SELECTORS
from metalcore_model.model.model_store import new_name
from metalcore_model.model.stage import DEFAULT_KIND

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from beetsplug.metalgenre.context import Context
    from metalcore_model.fitting.contest import Contest
    from metalcore_model.fitting.training import Training
    from metalcore_model.model import Model


def add_options(parser: ArgumentParser) -> None:
    add_label_options(parser)
    parser.add_argument(
        "--name", default="mine", help="what to call the model (default: mine)"
    )
    parser.add_argument(
        "--own-classes",
        action="store_true",
        help="give only the subgenres that you have examples of",
    )
    add_features(parser)
    parser.add_argument(
        "--select",
        type=str.lower,
        metavar="METHOD",
        help=f"keep only the features chosen by {', '.join(SELECTORS)}",
    )
    parser.add_argument(
        "--classifier",
        type=str.lower,
        default=DEFAULT_KIND,
        metavar="NAME",
        help=f"{', '.join(CLASSIFIERS)}; knn:5 sets k, and adaboost:25 the rounds",
    )
    add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    # Whatever can be refused is refused before hours of analysis, not after.
    name = new_name(args.name)
    recipe = _recipe(args)
    rival = _active_model(context)
    needs = f"{recipe.needs}+{rival.features}" if rival else recipe.needs
    sets = features.resolve(needs, context.models.encoders)
    recipe.segments(sets)
    labelled = collect_labels(context, args)
    labelled.report.show(out)
    artists = artists_by_subgenre(labelled.subgenres, labelled.artists)
    require_enough(artists, (), context.taxonomy)
    _, examples = labelled.examples(context, sets)
    del labelled  # its items take more memory than their features

    # These import scikit-learn, which --help and a refusal need not wait for.
    from metalcore_model.fitting.contest import hold_contest
    from metalcore_model.fitting.training import train

    taxonomy, library = context.taxonomy, context.library_id
    with progress(FOLDS + 1, "Training") as tick:
        training = train(
            examples, recipe, taxonomy, name=name, library=library, tick=tick
        )
    with progress(FOLDS, "Scoring the active model") as tick:
        contest = hold_contest(training, rival, taxonomy, tick) if rival else None
    _keep(context, training, contest)


def _recipe(args: Namespace) -> Recipe:
    classifier, options = parse_classifier(args.classifier)
    return Recipe(args.features, args.select, classifier, options, args.own_classes)


def _active_model(context: Context) -> Model | None:
    """A broken active model must not stand in the way of its replacement."""
    try:
        model = context.models.load()
        context.models.feature_sets(model)
    except ModelError as error:
        warn(f"nothing to compare with: {error}")
        return None
    return model


def _keep(context: Context, training: Training, contest: Contest | None) -> None:
    store, model = context.models, training.model
    predecessor = store.save(model)
    objection = views.objection(training, contest)
    if not objection:
        store.activate(model.name)
    views.show_training(training, contest)
    model_views.show_saved(model.name, predecessor)
    views.show_decision(model.name, store.active, objection)
    model_views.show_override(context.settings.model, store.active)

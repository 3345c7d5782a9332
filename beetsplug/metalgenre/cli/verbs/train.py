"""Fit a model on your own labels, and test it on artists that are new to it.

The new model becomes active unless it is worse. No earlier model is lost.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from beetsplug.metalgenre.cli.label_input import (
    add_label_options,
    require_learnable,
    show_tally,
)
from beetsplug.metalgenre.cli.model_choice import feature_sets, load_to_score
from beetsplug.metalgenre.cli.options import add_features, add_jobs
from beetsplug.metalgenre.cli.result_tables import show_notes, show_table
from beetsplug.metalgenre.cli.terminal import out, plain, progress, say, warn
from beetsplug.metalgenre.cli.verbs.models import (
    save_model,
    show_override,
    show_workings,
)
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.labels.collecting import as_examples, collect_labels
from metalcore_model.errors import ModelError
from metalcore_model.evaluation import FOLDS, Examples
from metalcore_model.experiments import (
    Contest,
    hold_contest,
    objection,
    parse_classifier,
)
from metalcore_model.features import FeatureSet
from metalcore_model.formats import counted, listed, percent
from metalcore_model.learn import (
    CLASSIFIERS,
    NEVER_SURE,
    SELECTORS,
    WANTED_ACCURACY,
    Recipe,
    Training,
    train,
)
from metalcore_model.model import DEFAULT_CLASSIFIER, Model, ModelStore, new_name
from metalcore_model.report import result_text, tables

MAX_LINES_OF_RULES = 60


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
        default=DEFAULT_CLASSIFIER,
        metavar="NAME",
        help=f"{', '.join(CLASSIFIERS)}; knn:5 sets k, and adaboost:25 the rounds",
    )
    add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    # Analysis can take hours, so whatever can be refused is refused first.
    name = new_name(args.name)
    classifier, options = parse_classifier(args.classifier)
    recipe = Recipe(args.features, args.select, classifier, options, args.own_classes)
    rival = _active_model(context)
    sets = feature_sets(context, filter(None, (recipe, rival)))
    examples = _examples(context, args, sets)

    taxonomy, library = context.taxonomy, context.library_id
    with progress(FOLDS + 1, "Training") as tick:
        training = train(
            examples, recipe, taxonomy, name=name, library=library, tick=tick
        )
    with progress(FOLDS, "Scoring the active model") as tick:
        contest = hold_contest(training, rival, taxonomy, tick) if rival else None
    store, reason = context.models, objection(training, contest)
    # The model is saved first, as the reader of the report may leave.
    saved = save_model(store, training.model)
    if not reason:
        store.activate(name)
    _show(store, training, contest)
    say(f"\n{saved}")
    if reason:
        say(
            plain(f"{name} is not activated, as {reason}; {store.active} stays active.")
        )
        say(f"To use it all the same: beet metalgenre models use {name}")
    else:
        say(f"{name} is now the active model. To retag: beet metalgenre")
    show_override(context)


def _examples(
    context: Context, args: Namespace, sets: Sequence[FeatureSet]
) -> Examples:
    """Only the examples are kept, as the tracks would take as much memory again."""
    labelled, tally = collect_labels(context, args.query, args.field, args.labels)
    show_tally(tally, context.taxonomy, out)
    require_learnable(labelled, context.taxonomy)
    return as_examples(context, labelled, sets)[1]


def _active_model(context: Context) -> Model | None:
    """A broken active model must not stand in the way of its replacement."""
    try:
        model = load_to_score(context, None)
        context.models.feature_sets(model)
    except ModelError as error:
        warn(f"nothing to compare with: {error}")
        return None
    return model


def _show(store: ModelStore, training: Training, contest: Contest | None) -> None:
    """Report in the tables of `evaluate`."""
    result = training.evaluation
    show_table(tables.by_subgenre(result), tables.subgenre_codes([result]))
    show_workings(store, training.model, MAX_LINES_OF_RULES)
    for table in tables.overview([contest.new, contest.rival] if contest else [result]):
        show_table(table)
    show_notes(_notes(training, contest))


def _notes(training: Training, contest: Contest | None) -> Iterator[str]:
    yield from training.model.card.notes
    for name, ancestor in training.thin_classes.items():
        fate = f"counted as {ancestor}" if ancestor else "left out"
        yield f"{name} has one artist, so it is {fate}."
    if untaught := sorted(set(training.model.labels) - set(training.model.card.tracks)):
        yield f"Still possible, without examples: {', '.join(untaught)}."
    if contest:
        yield result_text.gap(contest.new, contest.rival, contest.test)
        if contest.is_refitted:
            yield "The active model had learnt these artists, so each fold refitted it."
        elif contest.left_out_artists:
            artists = counted(contest.left_out_artists, "artist")
            yield f"The comparison leaves out {artists} that the active model knew."
        if contest.added_classes:
            yield f"Only the new model can give {listed(contest.added_classes)}."
    yield _confidence(training)


def _confidence(training: Training) -> str:
    threshold = training.model.min_confidence
    if threshold == NEVER_SURE:
        cause = (
            f"Even its surest answers are not right {WANTED_ACCURACY:.0%} of the time"
            if training.evaluation.outcomes.beats_chance
            else "On these labels it does not clearly beat chance"
        )
        return (
            f"{cause}, so it calls every track unsure unless you set min_confidence. "
            "More artists, or labels that follow the sound, would help."
        )
    point = training.evaluation.outcomes.kept_at(threshold)
    return (
        f"It tags from a confidence of {threshold:.2f}. Heard alone, "
        f"{percent(point.coverage)} of tracks reach that, and "
        f"{percent(point.accuracy)} of those are right."
    )

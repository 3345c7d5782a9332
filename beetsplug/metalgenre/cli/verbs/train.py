"""Learn the sound of your library, from all that is known of its albums.

That is your own labels, and otherwise the band tables and your genre tags. The new
model is tested on bands that it has not learnt, and becomes active unless it is worse.
No earlier model is lost.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace

from beetsplug.metalgenre.cli.label_input import (
    add_label_options,
    label_source,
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
from beetsplug.metalgenre.tagging.teaching import as_examples, collect_labels
from metalcore_model.errors import ModelError
from metalcore_model.evaluation import FOLDS, Examples
from metalcore_model.experiments import (
    Contest,
    hold_contest,
    parse_classifier,
)
from metalcore_model.features import FeatureSet
from metalcore_model.formats import listed, percent
from metalcore_model.learn import (
    CLASSIFIERS,
    SELECTORS,
    Recipe,
    Training,
    train,
)
from metalcore_model.model import (
    DEFAULT_CLASSIFIER,
    Model,
    ModelStore,
    load_shipped,
    new_name,
)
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
    parser.add_argument("-v", "--verbose", action="store_true", help="show the details")
    add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    # Analysis can take hours, so whatever can be refused is refused first.
    name = new_name(args.name)
    classifier, options = parse_classifier(args.classifier)
    recipe = Recipe(args.features, args.select, classifier, options, args.own_classes)
    active = _active_model(context)
    sets = feature_sets(context, filter(None, (recipe, active)))
    examples = _examples(context, args, sets)
    taxonomy, library, store = context.taxonomy, context.library_id, context.models
    with progress(FOLDS + 2, "Training") as tick:
        training = train(
            examples, recipe, taxonomy, name=name, library=library, tick=tick
        )
        rivals = [*filter(None, [active]), load_shipped()]
        contest = hold_contest(training, recipe, rivals, taxonomy)
    # The model is saved first, as the reader of the report may leave.
    saved = save_model(store, contest.model)
    if not contest.objection:
        store.activate(name)
    for line in (*_answer(contest, active), saved, *_outcome(contest, store)):
        say(plain(line))
    show_override(context)
    show_workings(store, contest.model, MAX_LINES_OF_RULES)
    if args.verbose:
        _show_details(training, contest)


def _examples(
    context: Context, args: Namespace, sets: Sequence[FeatureSet]
) -> Examples:
    """Only the examples are kept, as the tracks would take as much memory again."""
    labelled, tally = collect_labels(context, args.query, label_source(args))
    # Words of the user's own choosing may have been misread, so those are shown.
    if args.verbose or args.field or tally.unused_rows:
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


def _answer(contest: Contest, active: Model | None) -> Iterator[str]:
    new, rival, old = contest.new, contest.rival, contest.old
    yield (
        f"By sound alone, on {new.artists:,} of your bands that it had not learnt, the"
        f" new model is {result_text.right_and_wrong(new)}."
    )
    if active and rival is not active:
        yield f"Too few of your bands are new to {active.name} to compare with it."
    if rival and old:
        name = (
            f"the previous {rival.name}"
            if rival.name == contest.model.name
            else rival.name
        )
        shares = f"{percent(old.right)} and {percent(old.wrong)}"
        yield f"On the same albums, {name} gets {shares}."
        if not contest.objection:
            yield result_text.gap("the new model", name, new.against(old)).capitalize()
    known = (active or load_shipped()).labels
    if added := [label for label in contest.model.labels if label not in known]:
        yield f"Only the new model can say {listed(added)}."


def _outcome(contest: Contest, store: ModelStore) -> Iterator[str]:
    name = contest.model.name
    if contest.objection:
        stays = f"{store.active} stays active"
        yield f"{name} is not activated, as {contest.objection}; {stays}."
        yield f"To use it all the same: beet metalgenre models use {name}"
    else:
        yield f"{name} is now the active model. To retag: beet metalgenre"


def _show_details(training: Training, contest: Contest) -> None:
    """Report in the tables of `evaluate`."""
    result = replace(training.evaluation, pooled=contest.new)
    for table in tables.overview([result]):
        show_table(table)
    show_table(tables.by_subgenre(result), tables.subgenre_codes([result]))
    show_notes(_notes(training, contest.model))


def _notes(training: Training, model: Model) -> Iterator[str]:
    yield from model.card.notes
    for name, ancestor in training.thin_classes.items():
        fate = f"counted as {ancestor}" if ancestor else "left out"
        yield f"{name} has too few artists, so it is {fate}."
    if untaught := sorted(set(model.labels) - set(model.card.tracks)):
        yield f"Still possible, without examples: {', '.join(untaught)}."
    yield f"It tags from a confidence of {model.min_confidence:.2f}."

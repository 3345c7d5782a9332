"""Cross-validate several methods on your labels, on the same folds by artist.

A method is FEATURES/SELECTOR/CLASSIFIER. Leave out a part for its default, join
feature sets with +, and give knn its k or adaboost its rounds after a colon:

  beet metalgenre compare -m default -m mitri/cfs/c45 -m embedding+mitri/knn:5
  beet metalgenre compare --preset thesis -m default
  beet metalgenre compare --model shipped --model discogs
"""

import textwrap
from argparse import ArgumentParser, Namespace

from beetsplug.metalgenre.cli import options
from beetsplug.metalgenre.cli.label_input import (
    add_label_options,
    labels_to_score,
    require_learnable,
    unheard,
)
from beetsplug.metalgenre.cli.model_choice import feature_sets, load_all_to_score
from beetsplug.metalgenre.cli.result_tables import show_notes, show_table
from beetsplug.metalgenre.cli.terminal import print_json, progress, save_text
from beetsplug.metalgenre.cli.widgets import as_shown, paragraph
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.tagging.teaching import as_examples
from metalcore_model.errors import MetalgenreError
from metalcore_model.evaluation import FOLDS, artist_folds
from metalcore_model.experiments import (
    BASELINE,
    PRESETS,
    compare,
    method_name,
    method_parts,
    parse_method,
    train_command,
)
from metalcore_model.learn import Recipe
from metalcore_model.model import Model
from metalcore_model.report import comparison_json, results_page, tables
from metalcore_model.report import result_text as text

MAX_FOLDS = 100


def add_options(parser: ArgumentParser) -> None:
    parser.epilog = "\n".join(
        textwrap.fill(line, 78, subsequent_indent="  ", break_on_hyphens=False)
        for line in method_parts()
    )
    add_label_options(parser)
    parser.add_argument(
        "-m", "--method", action="append", default=[], help="a method to include"
    )
    parser.add_argument(
        "--preset",
        action="append",
        default=[],
        type=str.lower,
        choices=PRESETS,
        help="a set of methods to include (default: quick, and the model in use)",
    )
    parser.add_argument(
        "--model", action="append", default=[], help="a saved model to include"
    )
    split = parser.add_mutually_exclusive_group()
    split.add_argument(
        "--folds",
        type=options.whole_number(2, MAX_FOLDS),
        metavar="N",
        help=f"the number of folds (default: {FOLDS}, or the preset's)",
    )
    split.add_argument(
        "--half",
        action="store_true",
        help="train on half the artists and test on the rest, as the thesis did",
    )
    options.add_json(parser)
    options.add_html(parser)
    options.add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    methods = _methods(context, args)
    sets = feature_sets(context, methods.values())
    labelled, on_labels = labels_to_score(context, args)
    recipes = sum(isinstance(method, Recipe) for method in methods.values())
    if recipes:
        require_learnable(labelled, context.taxonomy)
    labelled = [each for each in labelled if each.subgenre]
    rows, examples = as_examples(context, labelled, sets)

    usual = max((PRESETS[name].folds for name in args.preset), default=FOLDS)
    count = 2 if args.half else args.folds or usual
    folds = artist_folds(examples.subgenres, examples.artists, count)
    folds = folds[1:] if args.half else folds
    with progress(recipes * len(folds), "Fitting") as tick:
        comparison = compare(
            methods,
            examples,
            folds,
            context.taxonomy,
            library=context.library_id,
            jobs=context.settings.workers,
            tick=tick,
        )
    context.failures += len(comparison.failures)

    notes = [*comparison.notes, *on_labels, *unheard(len(labelled) - len(rows))]
    advice = _advice(methods[comparison.best.model], args)
    # The page is saved first, as the reader of the output may leave.
    if args.html:
        tracks = [as_shown(row, context.settings.relative_to) for row in rows]
        results = [method.evaluation for method in comparison.methods]
        values = {"comparison": comparison, "notes": notes, "advice": advice}
        save_text(args.html, results_page("comparison.html", results, tracks, **values))
    if args.json:
        print_json(comparison_json(comparison) | {"notes": notes})
    else:
        paragraph(text.comparison_summary(comparison), "bold")
        paragraph(advice)
        show_table(tables.ranking(comparison))
        show_notes([text.weighting(comparison.best), *notes])


def _methods(context: Context, args: Namespace) -> dict[str, Recipe | Model]:
    presets = args.preset or ([] if args.method or args.model else ["quick"])
    if not args.preset and len(args.query) == 1 and args.query[0].lower() in PRESETS:
        (word,) = args.query
        raise MetalgenreError(
            f"say --preset {word.lower()} for the preset, or title:{word} for a query"
        )
    texts = [each for name in presets for each in PRESETS[name].methods] + args.method
    recipes = {method_name(recipe): recipe for recipe in map(parse_method, texts)}
    is_default = not (args.preset or args.method or args.model)
    models = load_all_to_score(
        context, [context.settings.model] if is_default else args.model
    )
    return {model.name: model for model in models} | recipes


def _advice(best: Recipe | Model, args: Namespace) -> str:
    """Say how to tag with the winner. No folder is named, as a page may be shared."""
    if not isinstance(best, Recipe):
        if not args.model:
            return "That is the model in use."
        if best.name in args.model:
            return f"To tag with it, run `beet metalgenre models use {best.name}`."
        return "To tag with it, give its name or file to `beet metalgenre --model`."
    if best.classifier == BASELINE:
        return "The winner ignores the sound, so there is nothing to tag with."
    is_narrowed = args.query or args.field or args.labels
    same = " with the same labels and query as here" if is_narrowed else ""
    return f"To tag with it, run `{train_command(best)}`{same}, then `beet metalgenre`."

"""Cross-validate several methods on your labels, on the same folds by artist.

A method is FEATURES/SELECTOR/CLASSIFIER. Leave out a part for its default, join
feature sets with +, and give knn its k or adaboost its rounds after a colon:

  beet metalgenre compare -m default -m mitri/cfs/c45 -m embedding+mitri/knn:5
  beet metalgenre compare --preset thesis -m default
  beet metalgenre compare --model shipped --model discogs
"""

from __future__ import annotations

import textwrap
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from rich.text import Text

from beetsplug.metalgenre.cli import figures, options
from beetsplug.metalgenre.cli.figures import as_track, paragraph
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
from beetsplug.metalgenre.labels.collecting import add_label_options
from metalcore_model.errors import MetalgenreError
from metalcore_model.evaluation import FOLDS, SIGNIFICANT, artist_folds
from metalcore_model.experiments import (
    PRESETS,
    compare,
    method_name,
    parse_method,
    vocabulary,
)
from metalcore_model.formats import percent
from metalcore_model.learn import Recipe, artists_by_subgenre, require_enough
from metalcore_model.report import comparison_json

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from metalcore_model.evaluation import Examples, Fold
    from metalcore_model.experiments import Comparison, MethodResult
    from metalcore_model.model import Model

MAX_FOLDS = 100


def add_options(parser: ArgumentParser) -> None:
    parser.epilog = "\n".join(
        textwrap.fill(line, 78, subsequent_indent="  ", break_on_hyphens=False)
        for line in vocabulary()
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
        help="a set of methods to include (default: quick, if nothing else is given)",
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
    labelled = require_labels(context, args)
    recipes = sum(isinstance(method, Recipe) for method in methods.values())
    if recipes:
        artists = artists_by_subgenre(labelled.subgenres, labelled.artists)
        require_enough(artists, (), context.taxonomy)
    rows = [row for row, subgenre in enumerate(labelled.subgenres) if subgenre]
    items, examples = analyse(context, labelled.take(rows), sets)

    folds = _folds(examples, args)
    with progress(recipes * len(folds), "Fitting") as advance:
        comparison = compare(
            methods,
            examples,
            folds,
            context.taxonomy,
            library=context.library_id,
            jobs=context.settings.workers,
            tick=advance,
        )
    context.failures += len(comparison.failures)

    if args.json:
        print_json(comparison_json(comparison))
    else:
        show_comparison(comparison)
    if args.html:
        from metalcore_model.report import comparison_page

        tracks = [as_track(item) for item in items]
        save_text(args.html, comparison_page(comparison, tracks, context.taxonomy))


def _methods(context: Context, args: Namespace) -> dict[str, Recipe | Model]:
    presets = args.preset or ([] if args.method or args.model else ["quick"])
    if not args.preset and len(args.query) == 1 and args.query[0].lower() in PRESETS:
        (word,) = args.query
        raise MetalgenreError(
            f"say --preset {word.lower()} for the preset, or title:{word} for a query"
        )
    texts = [text for name in presets for text in PRESETS[name].methods] + args.method
    methods: dict[str, Recipe | Model] = {
        method_name(recipe): recipe for recipe in map(parse_method, texts)
    }
    return methods | {model.name: model for model in load_models(context, args.model)}


def _folds(examples: Examples, args: Namespace) -> list[Fold]:
    if args.half:
        return artist_folds(examples.subgenres, examples.artists, 2)[1:]
    usual = max((PRESETS[name].folds for name in args.preset), default=FOLDS)
    return artist_folds(examples.subgenres, examples.artists, args.folds or usual)


def show_comparison(comparison: Comparison) -> None:
    best = comparison.best
    paragraph(f"{figures.sample(best)}; {comparison.split}", "bold")
    rows = figures.table("Method", "Accuracy (95%)", "Quality", "Feat.", "CPU", "p ")
    rows.padding = (0, 0, 0, 1)
    for method in comparison.methods:
        result = method.evaluation
        spread = f" ({figures.interval(result)})".rjust(9)
        rows.add_row(
            plain(method.name),
            Text.assemble(percent(result.accuracy, 1), (spread, "dim")),
            percent(result.classification_quality),
            f"{method.features_used:.0f}",
            _duration(method.seconds),
            _against_best(method),
            style="bold" if result is best else "",
        )
    out.print()
    out.print(rows)
    out.print()
    paragraph(figures.baselines(best))
    paragraph(
        "Quality is the share of errors that are acceptable, and Feat. the number of"
        " features that the classifier got. p is McNemar's, against the best: * marks"
        f" a method that is clearly worse (p < {SIGNIFICANT}).",
        "dim",
    )
    for failure in comparison.failures:
        out.print()
        paragraph(f"{failure.name} could not run: {failure.reason}.", "red")
    figures.show_notes(comparison.notes, best)


def _duration(seconds: float) -> str:
    return f"{seconds:.1f}s" if seconds < 100 else f"{seconds / 60:.0f}min"


def _against_best(method: MethodResult) -> str:
    if (test := method.against_best) is None:
        return "best "
    return figures.p_value(test.p) + ("*" if test.significant else " ")

"""Export each track's features to stdout, for Weka or a notebook.

A row holds the track's id, artist, album, title and path, then its features,
and last its class: your own subgenre for it, "not metal", or nothing.
"""

import os
import sys
from argparse import ArgumentParser, Namespace

from beets.library import Item

from beetsplug.metalgenre.cli.label_input import add_label_options, given_classes
from beetsplug.metalgenre.cli.options import add_features, add_jobs
from beetsplug.metalgenre.cli.terminal import configure_stdout, plain
from beetsplug.metalgenre.context import Context
from metalcore_model.features import resolve
from metalcore_model.report import WRITERS, FeatureTable

TEXT_COLUMNS = ("id", "artist", "album", "title", "path")


def add_options(parser: ArgumentParser) -> None:
    add_features(parser)
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=WRITERS,
        default="csv",
        help="arff is Weka's own (default: csv)",
    )
    parser.add_argument(
        "--no-text",
        action="store_true",
        help="only the features and the class: Weka's classifiers refuse text",
    )
    add_label_options(parser)
    add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    sets = resolve(args.features, context.models.encoders)
    items = context.require_items(args.query)
    classes = {key: plain(name) for key, name in given_classes(context, args).items()}
    table = FeatureTable(
        name="+".join(feature_set.name for feature_set in sets),
        text_columns=() if args.no_text else TEXT_COLUMNS,
        feature_columns=[name for feature_set in sets for name in feature_set.columns],
        classes=sorted(set(classes.values())),
    )
    rows = (
        (_texts(item, table), features, classes.get(item.id))
        for item, features in context.stream(items, sets)
    )
    # The same bytes in every locale, each row as soon as it is ready.
    configure_stdout(encoding="utf-8", newline="", line_buffering=True)
    WRITERS[args.format](sys.stdout, table, rows)


def _texts(item: Item, table: FeatureTable) -> list[str]:
    """A row's texts, safe for a terminal. Line breaks stay, in both formats."""
    texts = (
        os.fsdecode(item.path) if column == "path" else str(item[column])
        for column in table.text_columns
    )
    return ["\n".join(map(plain, text.split("\n"))) for text in texts]

"""Measure how far label fields agree: two people's, lastgenre's, the plugin's.

No model can be expected to agree with you much more often than another careful
listener does, so this shows what accuracy is even possible. Words with a colon
are the query, as in: beet metalgenre agreement mine theirs year:1990..
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import asdict
from itertools import combinations

from rich.table import Table

from beetsplug.metalgenre.cli import options, widgets
from beetsplug.metalgenre.cli.terminal import out, plain, print_json, say, warn
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.database import Track
from beetsplug.metalgenre.labels.fields import (
    GENRES,
    SUBGENRE,
    Values,
    find_field,
    read_field,
    stored_values,
)
from beetsplug.metalgenre.labels.track_label import labels_of
from metalcore_model.errors import LabelError
from metalcore_model.evaluation import Agreement, measure_agreement, pair_up
from metalcore_model.formats import counted
from metalcore_model.vocabulary import Taxonomy, is_filler_genre, words

MAX_CATEGORIES = 40
MAX_CONFUSIONS = 3


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "fields", nargs="+", metavar="FIELD", help="two or more fields of labels"
    )
    options.add_json(parser)


def run(context: Context, args: Namespace) -> None:
    query = [word for word in args.fields if ":" in word] + args.query
    typed = [word for word in args.fields if ":" not in word]
    fields = list(dict.fromkeys(find_field(context.lib, name) for name in typed))
    if len(fields) < 2:
        raise LabelError("name at least two different fields, such as: mine genres")
    tracks = context.require_tracks(query)
    labels = {field: _labels(context, tracks, field) for field in fields}
    results = {
        (first, second): measure_agreement(pairs, context.taxonomy)
        if (pairs := pair_up(labels[first], labels[second]))
        else None
        for first, second in combinations(fields, 2)
    }
    if not any(results.values()):
        counts = (f"{field} on {sum(map(bool, labels[field])):,}" for field in fields)
        raise LabelError(
            "no track has a label in two of these fields"
            f' (labelled: {", ".join(counts)}; "Metal" alone is no label)'
        )
    if args.json:
        figures = {f: asdict(r) if r else {"tracks": 0} for f, r in results.items()}
        print_json([{"fields": pair, **each} for pair, each in figures.items()])
    else:
        _show(results)
    if {GENRES, SUBGENRE} <= set(fields) and context.settings.use_genres:
        warn(
            "with use_genres on, verdicts follow the genre tag, so these two are not"
            " independent; `beet metalgenre evaluate` scores the audio alone"
        )


def _labels(context: Context, tracks: list[Track], field: str) -> list[Values]:
    # The genres that the plugin added would only agree with the plugin.
    values = (
        [label.genres for label in labels_of(context, tracks)]
        if field == GENRES
        else stored_values(context.lib, tracks, field)
    )
    names = {each: _names(field, each, context.taxonomy) for each in set(values)}
    return [names[each] for each in values]


def _names(field: str, values: Values, taxonomy: Taxonomy) -> Values:
    """Subgenres where there are any. Other genres are categories as they stand."""
    if subgenres := read_field(field, values, taxonomy).subgenres:
        return subgenres
    specific = (value for value in values if not is_filler_genre(value))
    return tuple(filter(None, (" ".join(words(value)) for value in specific)))


def _show(results: Mapping[tuple[str, str], Agreement | None]) -> None:
    for (first, second), result in results.items():
        shared = counted(result.tracks if result else 0, "track")
        say(plain(f"{first} and {second}: {shared} labelled in both"))
        if result:
            _show_figures(result)
            out.print(_categories(result))
        say("")
    rates = [1 - result.disagreement for result in results.values() if result]
    low, high = f"{min(rates):.1%}", f"{max(rates):.1%}"
    out.print(
        f"The fields agree on {low if low == high else f'{low} to {high}'} of tracks."
        " Between independent listeners, that is about the accuracy to hope for."
    )


def _show_figures(result: Agreement) -> None:
    kappa = "undefined" if result.kappa is None else f"{result.kappa:.2f}"
    say(f"Disagreement {result.disagreement:.1%}, kappa {kappa}")
    if result.acceptable is not None:
        say(f"{result.acceptable:.0%} of disagreements are between close subgenres")
    for (first, second), count in result.confusions[:MAX_CONFUSIONS]:
        say(plain(f"  {first} against {second}: {counted(count, 'track')}"))


def _categories(result: Agreement) -> Table:
    table = widgets.table("Category", "Agreement", "In both", "In either")
    for each in result.categories[:MAX_CATEGORIES]:
        counts = f"{each.agreed:,}", f"{each.total:,}"
        table.add_row(plain(each.name), f"{each.agreement:.0%}", *counts)
    if (more := len(result.categories) - MAX_CATEGORIES) > 0:
        table.add_row(f"and {more:,} more in --json")
    return table

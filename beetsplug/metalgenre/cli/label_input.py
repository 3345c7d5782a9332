"""The options that say where labels are, and an account of how they were read."""

from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict

from rich.console import Console
from rich.table import Table

from beetsplug.metalgenre.cli.terminal import err, plain
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.labels.fields import GENRES, SUBGENRE, read_field
from beetsplug.metalgenre.tagging.teaching import (
    LabelledTrack,
    LabelSource,
    Tally,
    collect_labels,
)
from metalcore_model.errors import LabelError
from metalcore_model.formats import counted, listed
from metalcore_model.learn import MAX_CLASSES, artists_by_subgenre, require_enough
from metalcore_model.vocabulary import NOT_METAL, Taxonomy, is_unknown_genre

MAX_LISTED = 20
MAX_SPELLING = 80

_JUST_METAL = "metal (teaches the gate)"
_NOT_METAL = "not metal (teaches the gate)"
_VAGUE = "too vague (teaches nothing)"
_UNKNOWN = "unknown (teaches nothing)"
_WITHOUT_SUBGENRE = (_JUST_METAL, _NOT_METAL, _VAGUE, _UNKNOWN)


def add_label_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--field",
        action="append",
        help="the field that holds your labels; repeat it to fall back on another"
        " (default: the band tables and genre tags). What you `set` comes first",
    )
    parser.add_argument(
        "--labels",
        metavar="CSV",
        help="a band table, which outranks the fields, or `shipped` for that alone",
    )


def label_source(args: Namespace) -> LabelSource:
    return LabelSource(args.field or (), args.labels)


def given_classes(context: Context, args: Namespace) -> dict[int | None, str]:
    """Map the selected tracks' ids to their subgenre or "not metal", if any."""
    source = label_source(args)
    if not (source.fields or source.is_shipped):
        source = source._replace(fields=(SUBGENRE, GENRES))
    labelled, tally = collect_labels(context, args.query, source, own_first=False)
    if args.field or args.labels:
        show_tally(tally, context.taxonomy)
    named = (each for each in labelled if each.subgenre or not each.metal)
    return {each.track.id: each.subgenre or NOT_METAL for each in named}


def labels_to_score(
    context: Context, args: Namespace
) -> tuple[list[LabelledTrack], list[str]]:
    """Read the selection's labels, of which at least one must be a subgenre.

    Also returns notes on where they come from, and on what was left out.
    """
    labelled, tally = collect_labels(context, args.query, label_source(args))
    names = {each.subgenre for each in labelled} - {""}
    if len(names) > MAX_CLASSES:
        raise LabelError(
            f"the labels name {len(names):,} subgenres, and at most {MAX_CLASSES} can"
            " be scored; is this the right field?"
        )
    if not names:
        show_tally(tally, context.taxonomy)
        raise LabelError(
            "no selected track has a known subgenre to be scored against. Label some"
            " with `beet metalgenre review`, or point at them with --field or --labels"
        )
    origin = f"The labels are those that you set, or else from {label_source(args)}."
    return labelled, [origin, *tally.notes]


def unheard(count: int) -> list[str]:
    """Write the note on labelled tracks that gave no features, if there are any."""
    tracks = counted(count, "track")
    return [f"Left out: {tracks} with no sound that could be read."] if count else []


def require_learnable(labelled: list[LabelledTrack], taxonomy: Taxonomy) -> None:
    """Refuse too few labels before hours of analysis, not after."""
    subgenres = (each.subgenre for each in labelled)
    artists = artists_by_subgenre(subgenres, (each.band.key for each in labelled))
    require_enough(artists, (), taxonomy)


def show_tally(tally: Tally, taxonomy: Taxonomy, console: Console = err) -> None:
    """Print how each spelling was understood, and what was left out and why."""
    by_meaning: dict[str, Counter[str]] = defaultdict(Counter)
    for (field, value), tracks in tally.spellings.items():
        by_meaning[_meaning(field, value, taxonomy)][value] += tracks
    table = Table(box=None, pad_edge=False)
    table.add_column("Understood as", overflow="fold")
    table.add_column("Spelled (tracks)", overflow="fold")
    for meaning in (*sorted(by_meaning.keys() - _WITHOUT_SUBGENRE), *_WITHOUT_SUBGENRE):
        if found := by_meaning.get(meaning):
            texts = [f"{t[:MAX_SPELLING]} ({n:,})" for t, n in found.most_common()]
            table.add_row(plain(meaning), plain(listed(texts, MAX_LISTED)))
    if by_meaning:
        console.print(table)
    for note in tally.notes:
        console.print(plain(note), soft_wrap=True)


def _meaning(field: str, value: str, taxonomy: Taxonomy) -> str:
    reading = read_field(field, (value,), taxonomy)
    if reading.metal is None:
        return _UNKNOWN if is_unknown_genre(value, taxonomy) else _VAGUE
    if not reading.subgenres:
        return _JUST_METAL if reading.metal else _NOT_METAL
    name, *others = reading.subgenres
    if not taxonomy.resolve(name):
        close = taxonomy.suggest(name)
        name += ": your own class" + (f", or {close} misspelt" if close else "")
    return f"{name} (also {', '.join(others)})" if others else name

"""Give tracks a subgenre of your own, which no run changes.

The album's subgenre, the genre tag, the files and their folders follow. Other albums of
the band and era that will follow at the next `beet metalgenre` are listed first.

  beet metalgenre set thrash artist:Slayer
  beet metalgenre set black/death -a album:Satanica
  beet metalgenre set none artist:Wardruna
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from beetsplug.metalgenre.cli import options
from beetsplug.metalgenre.cli.prompts import read_names
from beetsplug.metalgenre.cli.relabelling import chosen_tracks, relabel
from beetsplug.metalgenre.storage.plan import Change
from metalcore_model.errors import LabelError

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from metalcore_model.vocabulary import Taxonomy

MAX_NAME_WORDS = 5


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name",
        metavar="NAME",
        help="a subgenre in any spelling, several joined by /, or none for never tag",
    )
    options.add_relabelling(parser)


def run(context: Context, args: Namespace) -> None:
    _refuse_misplaced_words(args.name, args.query, context.taxonomy)
    names = read_names(args.name, context, may_ask=not (args.yes or args.pretend))
    change = Change.to_label(names, replaces_label=True)
    relabel(context, args, [(track, change) for track in chosen_tracks(context, args)])


def _refuse_misplaced_words(name: str, query: list[str], taxonomy: Taxonomy) -> None:
    """Either slip would label the wrong tracks, or give them the wrong name."""
    if ":" in name:
        raise LabelError(
            f"{name!r} is no subgenre; the name comes first, as in `set thrash"
            " artist:Slayer`"
        )
    for count in range(min(len(query), MAX_NAME_WORDS), 0, -1):
        whole = " ".join([name, *query[:count]])
        if all(map(str.isalpha, query[:count])) and taxonomy.resolve(whole):
            raise LabelError(
                f'put a name of several words in quotes, as in "{whole}"; to search'
                f" for {query[0]}, name the field, as in artist:{query[0]}"
            )

"""Give tracks a subgenre of your own, which no run changes.

The album's subgenre, the genre tag, the files and their folders follow. The band's
other albums follow at the next `beet metalgenre`.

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
from beetsplug.metalgenre.tagging.tagger import wish_for_label

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name",
        metavar="NAME",
        help="a subgenre in any spelling, several joined by /, or none for never tag",
    )
    options.add_relabelling(parser)


def run(context: Context, args: Namespace) -> None:
    may_ask = not (args.yes or args.pretend)
    names = read_names(args.name, context.taxonomy, may_ask=may_ask)
    wish = wish_for_label(names, displaces_label=True)
    relabel(context, args, [(track, wish) for track in chosen_tracks(context, args)])

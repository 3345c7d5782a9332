"""Lay the library out on a self-organising map, where like sounds lie together.

Only the audio decides where a track lies. Its colour is its subgenre, or for a
track not yet tagged the verdict that `tag` would give; with --field or
--labels, it is your label. Nothing is stored.
"""

from __future__ import annotations

import argparse
import re
from itertools import chain
from typing import TYPE_CHECKING

from beetsplug.metalgenre import options, terminal
from beetsplug.metalgenre.describing import as_track, users_label
from beetsplug.metalgenre.judging import Judge
from beetsplug.metalgenre.labelling import add_label_options, collect_labels
from beetsplug.metalgenre.storage.tags import Tags
from beetsplug.metalgenre.views.map import show_fit, show_map
from metalcore_model import features
from metalcore_model.errors import MetalgenreError
from metalcore_model.learn.lattice import MAX_SIDE, TOPOLOGIES, default_shape
from metalcore_model.learn.som import FINAL_RADIUS, SelfOrganisingMap
from metalcore_model.report.colours import NO_SUBGENRE, NOT_METAL
from metalcore_model.report.explanation import label_for
from metalcore_model.report.formats import counted
from metalcore_model.report.library_map import LibraryMap
from metalcore_model.report.map_page import map_page

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_html(parser)
    options.add_features(parser)
    parser.add_argument(
        "--size",
        type=_size,
        metavar="COLUMNSxROWS",
        help="such as 11x11 (default: grows with the library, up to 19x15)",
    )
    parser.add_argument(
        "--topology",
        choices=TOPOLOGIES,
        default="hexagonal",
        help="the shape of the grid (default: %(default)s)",
    )
    parser.add_argument(
        "--neighbourhood",
        choices=tuple(FINAL_RADIUS),
        default="gaussian",
        help="how a cell pulls on those around it (default: %(default)s)",
    )
    add_label_options(parser)
    options.add_model(parser)
    options.add_jobs(parser)


def run(context: Context, args: argparse.Namespace) -> None:
    sets = features.resolve(args.features, context.models.encoders)
    judge = Judge(context, context.load_model(args.model))
    items = context.require_items(args.query)
    given = _given_labels(context, args, items) if args.field or args.labels else None
    items, vectors = context.analyse(items, sets)
    if len(items) < 2:
        found = counted(len(items), "track")
        raise MetalgenreError(f"a map needs two tracks with sound, and has {found}")

    som = SelfOrganisingMap(
        *(args.size or default_shape(len(items))),
        topology=args.topology,
        neighbourhood=args.neighbourhood,
    )
    labels = _subgenres(judge, items) if given is None else given
    library = LibraryMap(
        som.fit(vectors),
        tracks=[as_track(item) for item in items],
        labels=[labels.get(item.id, NO_SUBGENRE) for item in items],
        features="+".join(each.name for each in sets),
        coloured_by="subgenre" if given is None else "your labels",
    )
    if args.html:
        terminal.save_page(args.html, map_page(library))
    else:
        show_map(library)
    show_fit(library)


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,3})\s*[x\u00d7*,]\s*(\d{1,3})\s*", text, re.I)
    if not found or not all(2 <= int(side) <= MAX_SIDE for side in found.groups()):
        raise argparse.ArgumentTypeError(
            f"must be like 11x11, with sides from 2 to {MAX_SIDE}, not {text!r}"
        )
    return int(found[1]), int(found[2])


def _given_labels(
    context: Context, args: argparse.Namespace, items: list[Item]
) -> dict[int | None, str]:
    labelled = collect_labels(context, args, items)
    labelled.report.show()
    return labelled.by_track()


def _subgenres(judge: Judge, items: list[Item]) -> dict[int | None, str]:
    """Each track's stored subgenre, or else the one that tagging would give it."""
    labels, untagged = {}, []
    for item in items:
        tags = Tags.of_item(item)
        if tags.is_users:
            own = tags.subgenre and users_label(item, judge.policy.taxonomy)
            labels[item.id] = own or NOT_METAL
        elif tags.source:
            labels[item.id] = tags.subgenre or NO_SUBGENRE
        else:
            untagged.append(item)
    with terminal.progress(len(untagged), "Judging") as advance:
        for item, verdict, _ in chain.from_iterable(judge.selection(untagged)):
            advance()
            labels[item.id] = label_for(verdict)
    return labels

"""Lay the library out on a self-organising map, where like sounds lie together.

Only the audio decides where a track lies. Its colour is its subgenre, or for a
track not yet judged the verdict that a run would give; with --field or
--labels, it is your label. Nothing is stored.
"""

import argparse
import re
from collections.abc import Sequence

from rich.columns import Columns
from rich.text import Text

from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.label_input import add_label_options, given_classes
from beetsplug.metalgenre.cli.terminal import out, plain
from beetsplug.metalgenre.cli.widgets import as_shown, glyph, painted, subgenre
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.database import Track
from beetsplug.metalgenre.labels.track_label import labels_of
from beetsplug.metalgenre.tagging.judging import Judge
from metalcore_model import features
from metalcore_model.errors import MetalgenreError
from metalcore_model.formats import counted, percent
from metalcore_model.learn import (
    FINAL_RADIUS,
    MAX_SIDE,
    TOPOLOGIES,
    Lattice,
    SelfOrganisingMap,
    default_shape,
)
from metalcore_model.report import LibraryMap, map_page
from metalcore_model.verdicts import Status
from metalcore_model.vocabulary import NO_SUBGENRE, NOT_METAL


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
    tracks = context.require_tracks(args.query)
    given = given_classes(context, args) if args.field or args.labels else None
    tracks, vectors = context.analyse(tracks, sets)
    if len(tracks) < 2:
        found = counted(len(tracks), "track")
        raise MetalgenreError(f"a map needs two tracks with sound, and has {found}")

    som = SelfOrganisingMap(
        *(args.size or default_shape(len(tracks))),
        topology=args.topology,
        neighbourhood=args.neighbourhood,
    )
    labels = _subgenres(context, judge, tracks) if given is None else given
    names = "+".join(each.name for each in sets)
    is_default = names == features.DEFAULT_FEATURES
    library = LibraryMap(
        som.fit(vectors),
        tracks=[as_shown(track, context.settings.relative_to) for track in tracks],
        labels=[labels.get(track.id, NO_SUBGENRE) for track in tracks],
        laid_out_by="sound" if is_default else f"the {names} features",
        coloured_by="subgenre" if given is None else "your labels",
    )
    if args.html:
        terminal.save_text(args.html, map_page(library))
    out.print(plain(library.summary))
    if not args.html:
        _show_map(library)
    out.print(
        f"{library.layout} Quantisation error {som.quantisation_error_:.2f},"
        f" topographic error {percent(som.topographic_error_, 1)} of the tracks."
    )


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,3})\s*[x\u00d7*,]\s*(\d{1,3})\s*", text, re.I)
    if not found or not all(2 <= int(side) <= MAX_SIDE for side in found.groups()):
        raise argparse.ArgumentTypeError(
            f"must be like 11x11, with sides from 2 to {MAX_SIDE}, not {text!r}"
        )
    return int(found[1]), int(found[2])


def _subgenres(
    context: Context, judge: Judge, tracks: list[Track]
) -> dict[int | None, str]:
    """What is stored of each track, or else what a run would say."""
    labels: dict[int | None, str] = {}
    unjudged = []
    for track, label in zip(tracks, labels_of(context, tracks), strict=True):
        stored, status = map(track.fields.get, ("subgenre", "subgenre_status"))
        if (names := label.names(context.taxonomy)) is not None:
            labels[track.id] = names[0] if names else NOT_METAL
        elif stored or status:
            labels[track.id] = _name(stored, status)
        else:
            unjudged.append(track)
    with terminal.progress(len(unjudged), "Judging") as advance:
        for track, verdict in judge.verdicts(unjudged):
            advance()
            labels[track.id] = _name(verdict.subgenre, verdict.status)
    return labels


def _name(subgenre: str | None, status: str | None) -> str:
    return NOT_METAL if status == Status.NOT_METAL else subgenre or Status.UNSURE.value


ROOMY_CELL, TIGHT_CELL = 4, 2
SHADES = (" ░▒▓█", " .:*#")


def _show_map(library: LibraryMap) -> None:
    """Draw the subgenres, the U-matrix and the legend, side by side where they fit."""
    lattice = library.som.lattice_
    room = out.width / (lattice.columns + 0.5)
    if room >= TIGHT_CELL:
        width = ROOMY_CELL if room >= ROOMY_CELL else TIGHT_CELL
        names = [cell[0][0] if cell else "" for cell in library.contents]
        codes = [_code(library, name, width) for name in names]
        heights = library.shades(library.som.u_matrix_)
        shades = [Text(glyph(each, *SHADES) * TIGHT_CELL) for each in heights]
        grids = (
            _grid("Commonest subgenre", codes, lattice),
            _grid(f"U-matrix ({glyph(1, *SHADES)} unlike)", shades, lattice),
        )
        out.print("", Columns(grids, padding=(1, 3)))
    else:
        out.print("The map is too wide for this terminal: use --html or --size.")
    legend = (
        Text.assemble(subgenre(name, library.codes[name]), (f" {count:,}", "dim"))
        for name, count in library.totals
    )
    out.print("", Columns(legend, padding=(0, 3), column_first=True), "")


def _code(library: LibraryMap, name: str, width: int) -> Text:
    code = library.codes.get(name, ".")[:width].center(width)
    return painted(code, name) if name else Text(code, "dim")


def _grid(title: str, cells: Sequence[Text], lattice: Lattice) -> Text:
    grid = Text.assemble((title, "bold"), no_wrap=True)
    for row in range(lattice.rows):
        shift = len(cells[0]) // 2 if lattice.hexagonal and row % 2 else 0
        own = cells[row * lattice.columns : (row + 1) * lattice.columns]
        grid.append(Text.assemble("\n", " " * shift, *own))
    return grid

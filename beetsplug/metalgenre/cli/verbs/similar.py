"""List what sounds most like the tracks that match, nearest first.

Only the sound counts, so it needs no labels and works for other music too. The
matching tracks are analysed if need be, and compared with those that already
are. They are not listed themselves, and neither are other takes of them.
With --bands, the subgenres count too.
"""

import argparse
from itertools import islice
from pathlib import Path

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.widgets import as_shown
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.database import Track
from beetsplug.metalgenre.similar import (
    LISTED,
    PER_ARTIST,
    SoundIndex,
    commonest_subgenre,
)
from metalcore_model.errors import MetalgenreError
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.report import playlist

MAX_LISTED = 1_000_000


def add_options(parser: argparse.ArgumentParser) -> None:
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument(
        "-a", "--album", action="store_true", help="match and list albums"
    )
    kind.add_argument(
        "--bands", action="store_true", help="list bands, by their sound and subgenres"
    )
    parser.add_argument(
        "-n",
        "--limit",
        type=options.whole_number(1, MAX_LISTED),
        default=LISTED,
        metavar="N",
        help="the most to list (default: %(default)s)",
    )
    parser.add_argument(
        "--per-artist",
        type=options.whole_number(0, MAX_LISTED),
        default=PER_ARTIST,
        metavar="N",
        help="the most to list of one artist; 0 for no limit (default: %(default)s)",
    )
    parser.add_argument(
        "--m3u", type=Path, metavar="FILE", help="save them as a playlist too"
    )
    options.add_json(parser)
    options.add_jobs(parser)


def run(context: Context, args: argparse.Namespace) -> None:
    if not args.query:
        raise MetalgenreError("say what to start from, as in `similar artist:slayer`")
    seeds = context.require_tracks(args.query, albums=args.album)
    seed_ids = [track.id for track, _ in context.stream(seeds, [SHIPPED_ENCODER])]
    if not seed_ids:
        raise MetalgenreError("no track that matches has sound to compare")

    tracks = database.read_tracks(context.lib, with_fields=False)
    index = SoundIndex(tracks, context.analyser)
    subgenres = database.subgenres(context.lib)
    if args.bands:
        nearest = index.nearest_bands(seed_ids, subgenres, context.taxonomy)
    else:
        nearest = index.nearest(seed_ids, albums=args.album, per_artist=args.per_artist)
    matches = list(islice(nearest, args.limit))
    if matches and args.m3u:
        folder = context.settings.relative_to
        most = args.per_artist if args.bands and args.per_artist else None
        listed = (track for each in matches for track in each.tracks[:most])
        terminal.save_text(args.m3u, playlist(as_shown(t, folder) for t in listed))
    for match in matches:
        name, fields = _described(match.tracks[0], index, args)
        subgenre = commonest_subgenre(match.tracks, subgenres)
        if args.json:
            extra = {
                "similarity": round(match.similarity, 4),
                "subgenre": subgenre or None,
            }
            terminal.print_json(fields | extra)
        else:
            remark = terminal.plain(f" ({subgenre})" if subgenre else "")
            terminal.say(f"{match.similarity:5.2f}  {name}{remark}")
    for note in index.notes():
        terminal.warn(note)
    if not matches:
        terminal.warn("there is nothing else to compare with")


def _described(
    track: Track, index: SoundIndex, args: argparse.Namespace
) -> tuple[str, dict[str, object]]:
    """Name a track, or its album or band, for the terminal and for JSON."""
    if args.bands:
        band = index.band_of(track)
        return terminal.plain(band), {"artist": band}
    if args.album:
        name = f"{track.albumartist or track.artist} - {track.album}"
        place = {"id": track.album_id, "path": str(Path(track.path).parent)}
        return terminal.plain(name), place | _fields(track, "albumartist", "album")
    fields = _fields(track, "id", "path", "artist", "album", "title")
    return terminal.track_name(track), fields


def _fields(track: Track, *names: str) -> dict[str, object]:
    return {name: getattr(track, name) for name in names}

"""List what sounds most like the tracks that match, nearest first.

Only the sound counts, so it needs no labels and works for other music too. The
matching tracks are analysed if need be, and compared with those that already
are. They are not listed themselves, and neither are other takes of them.
"""

import argparse
from itertools import islice
from pathlib import Path

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.widgets import as_shown
from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.similar import LISTED, PER_ARTIST, Match, SoundIndex
from metalcore_model.errors import MetalgenreError
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.report import playlist

MAX_LISTED = 1_000_000


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-a", "--album", action="store_true", help="match and list albums"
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
    nearest = index.nearest(seed_ids, albums=args.album, per_artist=args.per_artist)
    matches = list(islice(nearest, args.limit))
    if matches and args.m3u:
        folder = context.settings.relative_to
        listed = (as_shown(track, folder) for each in matches for track in each.tracks)
        terminal.save_text(args.m3u, playlist(listed))
    for match in matches:
        if args.json:
            terminal.print_json(_fields(match, album=args.album))
        else:
            terminal.say(_line(match, album=args.album))
    for note in index.notes():
        terminal.warn(note)
    if not matches:
        terminal.warn("there is nothing else to compare with")


def _line(match: Match, *, album: bool) -> str:
    track = match.tracks[0]
    name = terminal.track_name(track)
    if album:
        name = terminal.plain(f"{track.albumartist or track.artist} - {track.album}")
    return f"{match.similarity:5.2f}  {name}"


def _fields(match: Match, *, album: bool) -> dict[str, object]:
    track = match.tracks[0]
    names = ("albumartist", "album") if album else ("artist", "album", "title")
    return {
        "id": track.album_id if album else track.id,
        "path": str(Path(track.path).parent) if album else track.path,
        "similarity": round(match.similarity, 4),
    } | {name: getattr(track, name) for name in names}

"""Give each track a subgenre, store it, and write it to the file.

A subgenre of your own is never changed. Audio is analysed once, so a second run is
quick, and a run with another model revises the earlier verdicts from the cache.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from beets import config, ui

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.digest import Digest
from beetsplug.metalgenre.cli.tag_report import (
    Summary,
    advise_on_genres,
    has_news,
    show_release,
)
from beetsplug.metalgenre.storage.plan import Update
from beetsplug.metalgenre.storage.saving import Saver
from beetsplug.metalgenre.storage.stored import STATUS, Stored
from beetsplug.metalgenre.tagging.judging import Judge
from beetsplug.metalgenre.tagging.tagger import save_verdicts
from beetsplug.metalgenre.tagging.up_to_date import UpToDate
from metalcore_model.verdicts import Status, Verdict

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track

MAX_ALBUMS_LISTED = 50


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_changes(parser)
    parser.add_argument(
        "-f",
        "--force",
        action="store_true",
        help="analyse again and check the files' tags; your own labels still stay",
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list every track")
    options.add_jobs(parser)
    options.add_model(parser)
    options.add_json(parser)


def run(context: Context, args: argparse.Namespace) -> None:
    lib, write = context.lib, ui.should_write(args.write)
    judge = Judge(context, context.load_model(args.model))
    up_to_date = UpToDate(context, args.model, write=write)
    tracks = database.select_tracks(lib, args.query, albums=args.album)
    if not tracks:
        terminal.warn("no tracks match")
        return
    summary = Summary(judge.model, pretend=args.pretend)
    is_whole_library = not (args.query or args.album)
    lists_tracks = args.verbose or bool(config["verbose"].get(int))
    needs_verdicts = args.force or args.json or lists_tracks or not is_whole_library
    if not needs_verdicts and up_to_date.holds(tracks, judge.sets):
        rows = zip(tracks, map(Stored.of_track, tracks), strict=True)
        summary.add(Update(track, row, row) for track, row in rows)
        summary.show(terminal.out)
    else:
        _tag(judge, tracks, args, summary, lists_tracks=lists_tracks)
        if is_whole_library and not args.pretend:
            up_to_date.remember()
            context.analyser.prune([track.path for track in tracks])
    if is_whole_library and not args.json:
        for line in summary.advice.lines(context, judge.model):
            terminal.say(line)


def _tag(
    judge: Judge,
    tracks: Sequence[Track],
    args: argparse.Namespace,
    summary: Summary,
    *,
    lists_tracks: bool,
) -> None:
    context, finder = judge.context, judge.discographies
    bands = finder.of(tracks) if args.query or args.album else finder.of_library(tracks)
    is_first_run = not database.any_track_has(context.lib, STATUS, Status.TAGGED.value)
    write = ui.should_write(args.write)
    saver = Saver(context, write=write, pretend=args.pretend, force=args.force)
    judged = judge.judge(bands, {track.id for track in tracks}, refresh=args.force)
    digest, news = Digest(context.taxonomy), 0
    try:
        with terminal.progress(len(tracks), "Tagging") as advance:
            saved = save_verdicts(context, saver, judge.model.name, judged)
            for release, verdicts, updates in saved:
                advance(len(updates))
                summary.add(updates)
                digest.add(release, verdicts, updates)
                news += has_news(updates)
                if args.json:
                    for line in map(_as_json, verdicts, updates):
                        terminal.print_json(line)
                elif lists_tracks or news <= MAX_ALBUMS_LISTED:
                    show_release(release, updates, every_track=lists_tracks)
    finally:
        summary.show(terminal.err if args.json else terminal.out)
    if not args.json:
        _show_digest(digest, 0 if lists_tracks else news, pretend=args.pretend)
        if is_first_run and summary.tagged:
            advise_on_genres()


def _show_digest(digest: Digest, albums: int, *, pretend: bool) -> None:
    is_large = albums > MAX_ALBUMS_LISTED
    if is_large:
        terminal.say(
            f"Only {MAX_ALBUMS_LISTED} of {albums:,} albums are listed; -v lists all."
        )
    for line in digest.lines() if is_large or pretend else ():
        terminal.say(terminal.plain(line))


def _as_json(verdict: Verdict, update: Update) -> dict[str, object]:
    tags = update.new.tags
    line: dict[str, object] = {
        "id": update.track.id,
        "path": update.track.path,
        "status": verdict.status.value,
        "subgenre": verdict.subgenre,
        "alternatives": verdict.alternatives,
        "confidence": _rounded(verdict.confidence, 2),
        "basis": verdict.basis.value,
        "metal": _rounded(verdict.metal, 4),
        "scores": {name: round(p, 6) for name, p in verdict.scores.items()} or None,
        "reason": verdict.reason or None,
    }
    if update.error:
        line |= dict.fromkeys(("subgenre", "confidence", "basis"))
        line |= {
            "status": Status.FAILED.value,
            "alternatives": (),
            "reason": update.error,
        }
    elif tags.is_users:
        line |= {
            "status": Status.KEPT.value,
            "subgenre": tags.subgenre or None,
            "alternatives": tags.alternatives,
            "confidence": None,
            "basis": update.new.basis,
            "reason": "your own label" if tags.subgenre else "you said never to tag it",
        }
    return line


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)

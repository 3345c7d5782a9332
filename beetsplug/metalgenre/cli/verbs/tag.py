"""Predict each track's subgenre, store it, and write it to the file.

A subgenre of your own is never changed. Audio is analysed once, so a second run is
quick, and a run with another model revises the earlier verdicts from the cache.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from beets import ui

from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.tag_report import Summary, describe_outcome
from beetsplug.metalgenre.storage.saving import Saver
from beetsplug.metalgenre.tagging.judging import Judge, Judgement
from beetsplug.metalgenre.tagging.tagger import Outcome, save_verdicts
from metalcore_model.verdicts import Status

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_changes(parser)
    parser.add_argument(
        "-f",
        "--force",
        action="store_true",
        help="analyse again and check the files' tags; your own labels still stay",
    )
    options.add_jobs(parser)
    options.add_model(parser)
    options.add_json(parser)


def run(context: Context, args: argparse.Namespace) -> None:
    judge = Judge(context, context.load_model(args.model))
    items = context.items(args.query, albums=args.album)
    if not items:
        terminal.warn("no tracks match")
        return
    saver = Saver(context, write=ui.should_write(args.write), pretend=args.pretend)
    summary = Summary(judge.model, pretend=args.pretend)
    try:
        with terminal.progress(len(items), "Tagging") as advance:

            def judged() -> Iterator[list[Judgement]]:
                for album in judge.selection(items, refresh=args.force):
                    advance(len(album))
                    yield album

            for outcome in save_verdicts(saver, judge.model, judged()):
                summary.add(outcome)
                if args.json:
                    terminal.print_json(_as_json(outcome))
                elif _is_news(outcome):
                    terminal.say(describe_outcome(outcome))
    finally:
        summary.show(terminal.err if args.json else terminal.out)


def _is_news(outcome: Outcome) -> bool:
    verdict, change, is_new = outcome
    changed = change.new != change.old or change.writes
    return verdict.status is not Status.FAILED and (changed or is_new)


def _as_json(outcome: Outcome) -> dict[str, object]:
    verdict, item = outcome.verdict, outcome.change.item
    return {
        "id": item.id,
        "path": os.fsdecode(item.path),
        "status": verdict.status.value,
        "subgenre": verdict.subgenre,
        "alternatives": verdict.alternatives,
        "confidence": _rounded(verdict.confidence, 2),
        "metal": _rounded(verdict.metal, 4),
        "scores": {name: round(p, 6) for name, p in verdict.scores.items()} or None,
        "reason": verdict.reason or None,
    }


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)

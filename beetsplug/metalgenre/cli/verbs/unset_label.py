"""Remove your own subgenre from tracks, and judge them again.

The album's subgenre, the genre tag, the files and their folders follow.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from beetsplug.metalgenre.cli import options
from beetsplug.metalgenre.cli.relabelling import chosen_tracks, relabel
from beetsplug.metalgenre.tagging.judging import Judge
from beetsplug.metalgenre.tagging.tagger import wish_for_verdict
from metalcore_model.verdicts import Status

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context


def add_options(parser: ArgumentParser) -> None:
    options.add_relabelling(parser)
    options.add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    judge = Judge(context, context.load_model())
    tracks = chosen_tracks(context, args)
    bands, selected = judge.discographies.of(tracks), {track.id for track in tracks}
    wishes = []
    with context.progress(len(tracks), "Judging") as advance:
        for _, judgements in judge.judge(bands, selected, forget_labels=True):
            advance(len(judgements))
            for track, verdict, _ in judgements:
                if verdict.status is Status.FAILED:
                    context.fail(track, verdict.reason)
                else:
                    wish = wish_for_verdict(verdict, judge.model.name)
                    wishes.append((track, wish._replace(displaces_label=True)))
    relabel(context, args, wishes)

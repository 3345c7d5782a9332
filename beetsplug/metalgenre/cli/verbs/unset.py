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

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context


def add_options(parser: ArgumentParser) -> None:
    options.add_relabelling(parser)
    options.add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    judge = Judge(context, context.load_model())
    tracks, name = chosen_tracks(context, args), judge.model.name
    judged = judge.judge_with_progress(tracks, "Judging", forget_labels=True)
    wishes = [
        (track, wish_for_verdict(verdict, name)._replace(displaces_label=True))
        for _, judgements in judged
        for track, verdict, _ in judgements
    ]
    relabel(context, args, wishes)

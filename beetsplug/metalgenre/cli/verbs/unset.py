"""Remove your own subgenre from tracks, and judge them again.

The album's subgenre, the genre tag, the files and their folders follow.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from beetsplug.metalgenre.cli import options
from beetsplug.metalgenre.cli.relabelling import chosen_tracks, relabel
from beetsplug.metalgenre.storage.plan import Change
from beetsplug.metalgenre.storage.stored import Stored
from beetsplug.metalgenre.tagging.judging import Judge

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context


def add_options(parser: ArgumentParser) -> None:
    options.add_relabelling(parser)
    options.add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    judge = Judge(context, context.load_model())
    tracks, name = chosen_tracks(context, args), judge.model.name
    changes = []
    unlabelled = {track.id: Stored() for track in tracks}
    with context.progress(len(tracks), "Judging") as advance:
        for track, verdict in judge.verdicts(tracks, supposing=unlabelled):
            advance()
            # A track that cannot be judged loses its label too.
            change = Change.to_verdict(verdict, name, replaces_label=True)
            changes.append((track, change))
    relabel(context, args, changes)

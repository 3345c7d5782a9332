"""Show why a track gets its verdict, and its subgenres from start to end.

The verdict is the one that `tag` gives. With it come the scores, what the gate,
the album and the genre tag did, the alternatives, and the nearest tracks that
you have labelled. The page adds a spectrogram. Nothing is stored.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from beetsplug.metalgenre import options, terminal
from beetsplug.metalgenre.context import Context, nothing_selected
from beetsplug.metalgenre.describing import as_track
from beetsplug.metalgenre.judging import Judge
from beetsplug.metalgenre.nearest import LabelledTracks
from beetsplug.metalgenre.storage.ownership import user_genres
from beetsplug.metalgenre.views.explain import show_explanation
from metalcore_model.errors import AudioError
from metalcore_model.features.encoder import Encoder
from metalcore_model.model.model_store import SHIPPED
from metalcore_model.report.explanation import Explanation
from metalcore_model.report.timeline import Timeline, hear_segments, judge_segments
from metalcore_model.verdicts import Status
from metalcore_model.vocabulary.labels import read_genres

if TYPE_CHECKING:
    from beets.library import Item

    from metalcore_model.model import Model

MAX_LIMIT = 100


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_html(parser)
    parser.add_argument(
        "--limit",
        type=options.whole_number(1, MAX_LIMIT),
        default=10,
        metavar="N",
        help="the most tracks to explain (default: %(default)s)",
    )
    options.add_model(parser)
    options.add_jobs(parser)


def run(context: Context, args: argparse.Namespace) -> None:
    model = context.load_model(args.model)
    matches = context.lib.items(args.query)
    if not matches:
        raise nothing_selected(args.query)
    items = [matches[index] for index in range(min(len(matches), args.limit))]
    explainer = _Explainer(context, model)
    notes = explainer.notes
    if len(items) < len(matches):
        notes.append(
            f"Only the first {len(items)} of {len(matches):,} matches are explained; "
            "narrow the query, or raise --limit."
        )
    explanations = []
    with terminal.progress(len(items), "Listening") as advance:
        for explanation in explainer.explain(items):
            explanations.append(explanation)
            advance()
    if args.html:
        from metalcore_model.report.explain_page import explain_page

        terminal.save_page(args.html, explain_page(explanations, model.name, notes))
    else:
        for explanation in explanations:
            show_explanation(explanation)
    for note in notes:
        terminal.err.print(terminal.plain(note))


class _Explainer:
    def __init__(self, context: Context, model: Model) -> None:
        self._context = context
        self._judge = self._timeline_judge = Judge(context, model)
        self._labelled = LabelledTracks(context)
        self.notes = list(self._labelled.notes)
        if not all(isinstance(s, Encoder) for s in self._judge.sets):
            self._timeline_judge = Judge(context, context.load_model(SHIPPED))
            self.notes.append(
                f"The timeline is the shipped model's: the features of {model.name} "
                "describe a whole track, not a few seconds of it."
            )

    def explain(self, items: list[Item]) -> Iterator[Explanation]:
        context = self._context
        verdicts = {it.id: said for it, said in self._judge.verdicts(items)}
        for item in items:
            verdict = verdicts[item.id]
            if verdict.status is Status.FAILED:
                context.fail(item, verdict.reason)
            genres = read_genres(user_genres(item), context.taxonomy)
            yield Explanation(
                as_track(item),
                verdict,
                self._judge.policy,
                genres=genres if context.settings.use_genres else None,
                without_album=self._why_no_album(item),
                neighbours=self._labelled.nearest(item) if verdict.scores else [],
                timeline=self._timeline(item) if verdict.scores else None,
            )

    def _why_no_album(self, item: Item) -> str:
        if not self._context.settings.album_context:
            return "album_context is off"
        if not item.album_id:
            return "the track is a singleton"
        return "it is a compilation or a split, or has no other music"

    def _timeline(self, item: Item) -> Timeline | None:
        context, judge = self._context, self._timeline_judge
        path = os.fsdecode(item.path)
        try:
            segments = context.analyser.call(hear_segments, path, judge.sets)
        except AudioError as error:
            context.fail(item, f"no timeline: {error}")
            return None
        return judge_segments(segments, judge.model)

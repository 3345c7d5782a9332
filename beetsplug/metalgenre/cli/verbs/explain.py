"""Show why a track gets its verdict, and its subgenres from start to end.

The verdict is the one that `tag` gives. With it come the scores, what the gate,
the album and the genre tag did, the alternatives, and the nearest tracks that
you have labelled. The page adds a spectrogram. Nothing is stored.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.describing import as_track
from beetsplug.metalgenre.cli.figures import bar, glyph, painted, subgenre
from beetsplug.metalgenre.cli.nearest import LabelledTracks
from beetsplug.metalgenre.cli.terminal import out, plain
from beetsplug.metalgenre.context import Context, nothing_selected
from beetsplug.metalgenre.labels.ownership import user_genres
from beetsplug.metalgenre.tagging.judging import Judge
from metalcore_model.errors import AudioError
from metalcore_model.features import Encoder
from metalcore_model.formats import clock, percent, time_marks
from metalcore_model.model import SHIPPED
from metalcore_model.report import Explanation, colour
from metalcore_model.verdicts import Status, Timeline, hear_segments, judge_segments
from metalcore_model.vocabulary import read_genres

if TYPE_CHECKING:
    from beets.library import Item

    from metalcore_model.model import Model
    from metalcore_model.report import Track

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
        from metalcore_model.report import explain_page

        terminal.save_text(args.html, explain_page(explanations, model.name, notes))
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


MAX_WIDTH = 120
TITLE_WIDTH = 9
NAME_WIDTH = 24
TWO_BARS_WIDTH = 54
PASSAGES_LISTED = 12


def show_explanation(it: Explanation) -> None:
    width = min(out.width, MAX_WIDTH)
    table = Table.grid()
    table.add_column(style="bold", width=TITLE_WIDTH, no_wrap=True)
    table.add_column(overflow="fold")
    for title, content in _rows(it, max(width - TITLE_WIDTH, 12)):
        table.add_row(title, content)
    out.print(Text(_name(it.track, album=True), "bold"))
    out.print(table, width=width)
    out.print()


def _rows(it: Explanation, width: int) -> Iterator[tuple[str, RenderableType]]:
    headline = painted(f" {it.headline} ", it.label)
    yield "Verdict", Text.assemble(headline, " ", plain(it.grounds))
    if it.verdict.scores:
        yield "", ""
        yield "Scores", _scores(it, width)
        yield "", ""
    for title, sentence in it.steps.items():
        yield title, plain(sentence)
    if it.alternatives:
        yield "Also", _alternatives(it)
    if it.neighbours:
        yield "", ""
        yield "Nearest", _neighbours(it)
    if it.timeline:
        yield "", ""
        yield "Timeline", Text(it.timeline_note, "dim")
        yield from _strips(it.timeline, it.codes, width)
        yield "", ""
        yield "Passages", _passages(it.timeline, it.codes)


def _name(track: Track, *, album: bool = False) -> str:
    parts = (track.artist, track.album if album else "", track.title)
    return plain(" - ".join(filter(None, parts)))


def _scores(it: Explanation, width: int) -> Table:
    columns = {
        "this track": it.verdict.scores,
        "with its album": it.verdict.album_scores,
    }
    shown = {title: scores for title, scores in columns.items() if scores}
    if width < TWO_BARS_WIDTH:
        shown.pop("with its album", None)
    length = max((width - NAME_WIDTH) // len(shown) - 6, 1)
    table = Table.grid(padding=(0, 1))
    table.add_column(max_width=NAME_WIDTH, no_wrap=True)
    if len(shown) > 1:
        table.add_row("", *(Text(title, "dim") for title in shown))
    for name in it.leading_scores:
        bars = [
            Text.assemble(f"{percent(each[name]):>4} ", bar(each[name], name, length))
            for each in shown.values()
        ]
        table.add_row(subgenre(name, it.codes[name]), *bars)
    return table


def _alternatives(it: Explanation) -> Group:
    return Group(
        *(
            Text.assemble(subgenre(name, it.codes[name]), (f" ({plain(why)})", "dim"))
            for name, why in it.alternatives.items()
        )
    )


def _neighbours(it: Explanation) -> Table:
    table = Table.grid(padding=(0, 1), expand=True)
    table.add_column(max_width=NAME_WIDTH, no_wrap=True)
    table.add_column(style="dim", no_wrap=True)
    table.add_column(ratio=1, no_wrap=True, overflow="crop")
    for track, label, similarity in it.neighbours:
        name = subgenre(label, it.codes[label])
        table.add_row(name, f"{similarity:.2f}", _name(track))
    return table


def _strips(
    timeline: Timeline, codes: dict[str, str], width: int
) -> Iterator[tuple[str, Text]]:
    """The passages, the leading subgenres' probabilities, and the time axis."""
    count = len(timeline.labels)
    segments = [int((column + 0.5) * count / width) for column in range(width)]
    ribbon = Text()
    for label, run in groupby(timeline.labels[segment] for segment in segments):
        length = len(list(run))
        text = codes[label] if length <= 2 else f"|{codes[label]}"
        ribbon.append(painted(text[:length].ljust(length), label))
    yield "", ribbon
    for name, probabilities in timeline.lanes.items():
        levels = (glyph(probabilities[at], " ▁▂▃▄▅▆▇", " .:+#") for at in segments)
        yield f"{codes[name]:>{TITLE_WIDTH - 1}}", Text("".join(levels), colour(name))
    axis = ""
    for second in time_marks(timeline.duration, max(width // 10, 1)):
        axis = axis.ljust(round(second / timeline.duration * width)) + clock(second)
    yield "", Text(axis[:width], "dim")


def _passages(timeline: Timeline, codes: dict[str, str]) -> Table:
    """Every passage; or, if there are too many, each label's share of the track."""
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right")
    if len(timeline.passages) > PASSAGES_LISTED:
        for label, share in timeline.shares:
            table.add_row(f"{percent(share)} of it", subgenre(label, codes[label]))
        return table
    for start, end, label, probability in timeline.passages:
        table.add_row(
            f"{clock(start)}-{clock(end)}",
            subgenre(label, codes[label]),
            Text(percent(probability) if probability else "", "dim"),
        )
    return table

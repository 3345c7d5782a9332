"""Show why a track gets its verdict, and its subgenres from start to end.

It opens with what is stored, what a run would say now, and what decided that.
Each source follows, with what it says and whether it counted, and then a timeline.
The page adds a spectrogram. Nothing is stored.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.terminal import out, plain
from beetsplug.metalgenre.cli.widgets import as_shown, glyph, painted, subgenre
from beetsplug.metalgenre.context import Context, nothing_selected
from beetsplug.metalgenre.storage.stored import Stored
from beetsplug.metalgenre.tagging.judging import Judge
from metalcore_model import features
from metalcore_model.errors import AudioError
from metalcore_model.formats import clock, percent, time_marks
from metalcore_model.model import SHIPPED_MODEL_NAME
from metalcore_model.report import Explanation, colour, explain_page
from metalcore_model.verdicts import Status, Timeline, hear_segments, label_segments

if TYPE_CHECKING:
    from beetsplug.metalgenre.database import Track
    from metalcore_model.model import Model

MAX_LIMIT = 100
PASSAGES_LISTED = 12
MAX_WIDTH = 120
TITLE_WIDTH = 9

_SWITCHES = (
    "album_context",
    "band_context",
    "collection_context",
    "use_genres",
    "bands",
    "metal_only",
)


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
    judge = Judge(context, context.load_model(args.model))
    matches = context.lib.items(args.query)
    if not matches:
        raise nothing_selected(args.query)
    ids = [matches[index].id for index in range(min(len(matches), args.limit))]
    tracks = database.read_tracks(context.lib, "id", ids)
    tracks.sort(key=lambda track: ids.index(track.id))

    notes, timeline_model = [], judge.model
    if off := [name for name in _SWITCHES if not getattr(context.settings, name)]:
        notes.append(f"Turned off in your configuration: {', '.join(off)}.")
    if not all(isinstance(each, features.Encoder) for each in judge.sets):
        timeline_model = context.load_model(SHIPPED_MODEL_NAME)
        notes.append(
            f"The timeline is the shipped model's: the features of {judge.model.name} "
            "describe a whole track, not a few seconds of it."
        )
    if len(ids) < len(matches):
        notes.append(
            f"Only the first {len(ids)} of {len(matches):,} matches are explained; "
            "narrow the query, or raise --limit."
        )
    explanations = list(_explain(judge, timeline_model, tracks))
    if args.html:
        page = explain_page(explanations, judge.model.name, notes)
        terminal.save_text(args.html, page)
    else:
        for explanation in explanations:
            _show(explanation)
    for note in notes:
        terminal.err.print(plain(note))


def _explain(
    judge: Judge, timeline_model: Model, tracks: Sequence[Track]
) -> Iterator[Explanation]:
    context = judge.context
    with terminal.progress(len(tracks), "Listening") as advance:
        verdicts = {track.id: verdict for track, verdict in judge.verdicts(tracks)}
        for track in tracks:
            verdict, stored = verdicts[track.id], Stored.of_track(track).with_status()
            if verdict.status is Status.FAILED:
                context.fail(track, verdict.reason)
            yield Explanation(
                as_shown(track),
                stored.tags.subgenre or (stored.status.value if stored.status else ""),
                verdict,
                _timeline(context, timeline_model, track) if verdict.scores else None,
            )
            advance()


def _timeline(context: Context, model: Model, track: Track) -> Timeline | None:
    sets = context.models.feature_sets(model)
    try:
        segments = context.analyser.call(hear_segments, track.path, sets)
    except AudioError as error:
        context.fail(track, f"no timeline: {error}")
        return None
    return label_segments(segments, model)


def _show(it: Explanation) -> None:
    width = min(out.width, MAX_WIDTH)
    table = Table.grid()
    table.add_column(style="bold", width=TITLE_WIDTH, no_wrap=True)
    table.add_column(overflow="fold")
    for title, content in _rows(it, max(width - TITLE_WIDTH, 12)):
        table.add_row(title, content)
    name = " - ".join(filter(None, (it.track.artist, it.track.album, it.track.title)))
    out.print(Text(plain(name), "bold"))
    out.print(plain(it.summary), width=width)
    out.print(table, width=width)
    out.print()


def _rows(it: Explanation, width: int) -> Iterator[tuple[str, RenderableType]]:
    if it.steps:
        yield "", ""
        yield "Evidence", _steps(it)
    if it.timeline:
        yield "", ""
        yield "Timeline", Text(it.timeline_note, "dim")
        yield from _strips(it.timeline, it.codes, width)
        yield "", ""
        yield "Passages", _passages(it.timeline, it.codes)


def _steps(it: Explanation) -> Table:
    table = Table.grid()
    table.add_column(overflow="fold")
    for title, says, counts in it.steps:
        line = f"{title}: {says}" + ("" if counts else " (not counted)")
        table.add_row(Text(plain(line), "" if counts else "dim"))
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
    for second in time_marks(timeline.segments.duration, max(width // 10, 1)):
        axis = axis.ljust(round(second / timeline.segments.duration * width)) + clock(
            second
        )
    yield "", Text(axis[:width], "dim")


def _passages(timeline: Timeline, codes: dict[str, str]) -> Table:
    """Every passage; or, if there are too many, each label's share of the track."""
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right")
    if len(timeline.passages) > PASSAGES_LISTED:
        for label, share in timeline.shares:
            name = subgenre(label, codes[label])
            table.add_row(f"{percent(share)} of the running time", name)
        return table
    for start, end, label, probability in timeline.passages:
        table.add_row(
            f"{clock(start)}-{clock(end)}",
            subgenre(label, codes[label]),
            Text(f"{percent(probability)} likely" if probability else "", "dim"),
        )
    return table

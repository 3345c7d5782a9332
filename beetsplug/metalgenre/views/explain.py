"""One track's explanation in the terminal."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre.terminal import out, plain
from beetsplug.metalgenre.views.blocks import bar, glyph, painted, subgenre
from metalcore_model.report.colours import colour
from metalcore_model.report.formats import clock, percent, time_marks

if TYPE_CHECKING:
    from metalcore_model.report.explanation import Explanation
    from metalcore_model.report.timeline import Timeline
    from metalcore_model.report.tracks import Track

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

"""Show why a track gets its verdict, and its subgenres from start to end.

It opens with what is stored, what a run would say now, and what decided that.
Each step of the evidence follows, then the alternatives and the nearest tracks
that you have labelled. The page adds a spectrogram. Nothing is stored.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import compress, groupby
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre import database
from beetsplug.metalgenre.cli import options, terminal
from beetsplug.metalgenre.cli.terminal import out, plain
from beetsplug.metalgenre.cli.widgets import as_shown, bar, glyph, painted, subgenre
from beetsplug.metalgenre.context import Context, nothing_selected
from beetsplug.metalgenre.labels.track_label import labels_of
from beetsplug.metalgenre.similar import SoundIndex
from beetsplug.metalgenre.storage.stored import Stored
from beetsplug.metalgenre.tagging.judging import Judge
from metalcore_model import features
from metalcore_model.errors import AudioError
from metalcore_model.formats import clock, counted, percent, time_marks
from metalcore_model.model import SHIPPED_MODEL_NAME
from metalcore_model.report import Explanation, LabelledMatch, colour, explain_page
from metalcore_model.verdicts import Status, Timeline, hear_segments, judge_segments
from metalcore_model.vocabulary import NOT_METAL

if TYPE_CHECKING:
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.labels.track_label import Label
    from metalcore_model.model import Model

MAX_LIMIT = 100
NEAREST = 5
# Explaining one track must stay quick, however much is still to be analysed.
MAX_TO_ANALYSE = 40

_SWITCHES = ("album_context", "band_context", "use_genres", "bands", "metal_only")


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
    explainer = _Explainer(context, context.load_model(args.model))
    matches = context.lib.items(args.query)
    if not matches:
        raise nothing_selected(args.query)
    ids = [matches[index].id for index in range(min(len(matches), args.limit))]
    tracks = database.read_tracks(context.lib, "id", ids)
    explanations = explainer.explain(sorted(tracks, key=lambda t: ids.index(t.id)))
    notes = explainer.notes
    if len(ids) < len(matches):
        notes.append(
            f"Only the first {len(ids)} of {len(matches):,} matches are explained; "
            "narrow the query, or raise --limit."
        )
    if args.html:
        page = explain_page(explanations, explainer.model.name, notes)
        terminal.save_text(args.html, page)
    else:
        for explanation in explanations:
            _show(explanation)
    for note in notes:
        terminal.err.print(plain(note))


class _Explainer:
    """Gathers what explanations hold. `notes` grow to say what they leave out."""

    def __init__(self, context: Context, model: Model) -> None:
        self.model = model
        self.notes: list[str] = []
        self._context = context
        self._judge = Judge(context, model)
        if off := [name for name in _SWITCHES if not getattr(context.settings, name)]:
            self.notes.append(f"Turned off in your configuration: {', '.join(off)}.")
        self._timeline_model = model
        if not all(isinstance(each, features.Encoder) for each in self._judge.sets):
            self._timeline_model = context.load_model(SHIPPED_MODEL_NAME)
            self.notes.append(
                f"The timeline is the shipped model's: the features of {model.name} "
                "describe a whole track, not a few seconds of it."
            )

    def explain(self, tracks: Sequence[Track]) -> list[Explanation]:
        explanations = []
        with terminal.progress(len(tracks), "Listening") as advance:
            verdicts = {track.id: said for track, said in self._judge.verdicts(tracks)}
            for track in tracks:
                verdict, stored = verdicts[track.id], Stored.of_track(track)
                if verdict.status is Status.FAILED:
                    self._context.fail(track, verdict.reason)
                status = stored.with_status().status
                is_music = verdict.scores and verdict.steps[0].leading
                explanation = Explanation(
                    as_shown(track),
                    stored.tags.subgenre or (status.value if status else ""),
                    verdict,
                    self._judge.policy,
                    nearest=self._nearest(track) if is_music else [],
                    timeline=self._timeline(track) if verdict.scores else None,
                )
                explanations.append(explanation)
                advance()
        return explanations

    def _timeline(self, track: Track) -> Timeline | None:
        context, model = self._context, self._timeline_model
        sets = context.models.feature_sets(model)
        try:
            segments = context.analyser.call(hear_segments, track.path, sets)
        except AudioError as error:
            context.fail(track, f"no timeline: {error}")
            return None
        return judge_segments(segments, model)

    def _nearest(self, track: Track) -> list[LabelledMatch]:
        """The labelled tracks that sound most like this one, one from each album."""
        if not self._labels:
            return []
        by_album: dict[int, LabelledMatch] = {}
        matches = self._index.nearest([track.id], per_artist=0, among=self._labels)
        for (other,), similarity in matches:
            match = LabelledMatch(as_shown(other), self._labels[other.id], similarity)
            by_album.setdefault(other.album_key, match)
            if len(by_album) == NEAREST:
                break
        return list(by_album.values())

    @cached_property
    def _library(self) -> list[Track]:
        return database.read_tracks(self._context.lib)

    @cached_property
    def _labels(self) -> dict[int, str]:
        """By track id: the user's own subgenre, or else the one in their genre tag."""

        @cache
        def name(label: Label) -> str | None:
            reading = label.reading(self._context.taxonomy)
            is_denied = label.subgenre and reading.metal is False
            return next(iter(reading.subgenres), NOT_METAL if is_denied else None)

        names = map(name, labels_of(self._context.lib, self._library))
        return {t.id: it for t, it in zip(self._library, names, strict=True) if it}

    @cached_property
    def _index(self) -> SoundIndex:
        analyser, sets = self._context.analyser, [features.SHIPPED_ENCODER]
        paths = [track.path for track in self._library if track.id in self._labels]
        missing = list(compress(paths, ~analyser.analysed(paths, sets)))
        if len(missing) <= MAX_TO_ANALYSE:
            list(analyser.analyse(missing, sets))
        else:
            self.notes.append(
                f"{counted(len(missing), 'labelled track')} are not analysed yet, so "
                "they cannot be among the nearest; `beet metalgenre -p` analyses them."
            )
        return SoundIndex(self._library, analyser)


MAX_WIDTH = 120
TITLE_WIDTH = 9
NAME_WIDTH = 24
TWO_BARS_WIDTH = 54
PASSAGES_LISTED = 12


def _show(it: Explanation) -> None:
    width = min(out.width, MAX_WIDTH)
    table = Table.grid()
    table.add_column(style="bold", width=TITLE_WIDTH, no_wrap=True)
    table.add_column(overflow="fold")
    for title, content in _rows(it, max(width - TITLE_WIDTH, 12)):
        table.add_row(title, content)
    out.print(Text(_name(it.track.artist, it.track.album, it.track.title), "bold"))
    out.print(plain(it.summary), width=width)
    out.print(table, width=width)
    out.print()


def _rows(it: Explanation, width: int) -> Iterator[tuple[str, RenderableType]]:
    if it.steps:
        yield "", ""
        yield "Evidence", _steps(it)
        yield "Verdict", _conclusion(it)
    if it.alternatives:
        yield "Also", _alternatives(it)
    if it.scores:
        yield "", ""
        yield "Scores", _scores(it, width)
        if it.scores_note:
            yield "", Text(it.scores_note, "dim")
    if it.nearest:
        yield "", ""
        yield "Nearest", _nearest(it)
    if it.timeline:
        yield "", ""
        yield "Timeline", Text(it.timeline_note, "dim")
        yield from _strips(it.timeline, it.codes, width)
        yield "", ""
        yield "Passages", _passages(it.timeline, it.codes)


def _name(*parts: str) -> str:
    return plain(" - ".join(filter(None, parts)))


def _steps(it: Explanation) -> Table:
    """Each source with what it says, and beneath it where things then stood."""
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for number, (title, fact, guesses, metal) in enumerate(it.steps, 1):
        table.add_row(f"{number}.", plain(f"{title}: {fact}" if fact else title))
        names = ", ".join(f"{name} {percent(chance)}" for name, chance in guesses)
        standing = "; ".join(filter(None, (names, f"{percent(metal)} metal")))
        table.add_row("", Text(plain(f"-> {standing}"), "dim"))
    return table


def _conclusion(it: Explanation) -> Text:
    return Text.assemble(
        painted(f" {it.headline} ", it.label), " ", plain(it.conclusion)
    )


def _scores(it: Explanation, width: int) -> Table:
    columns = list(it.scores.items())[-2 if width >= TWO_BARS_WIDTH else -1 :]
    length = max((width - NAME_WIDTH) // len(columns) - 6, 1)
    table = Table.grid(padding=(0, 1))
    table.add_column(max_width=NAME_WIDTH, no_wrap=True)
    titles = ("If it is metal", *(title for title, _ in columns))
    table.add_row(*(Text(title, "dim") for title in titles))
    for name in it.scored:
        bars = [
            Text.assemble(f"{percent(each[name]):>4} ", bar(each[name], name, length))
            if name in each
            else Text("cannot be heard", "dim")
            for _, each in columns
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


def _nearest(it: Explanation) -> Table:
    table = Table.grid(padding=(0, 1), expand=True)
    table.add_column(max_width=NAME_WIDTH, no_wrap=True)
    table.add_column(style="dim", justify="right", no_wrap=True)
    table.add_column(ratio=1, no_wrap=True, overflow="crop")
    for track, label, similarity in it.nearest:
        name = subgenre(label, it.codes[label])
        table.add_row(name, f"{similarity:.2f}", _name(track.artist, track.title))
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

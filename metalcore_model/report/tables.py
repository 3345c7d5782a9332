"""The tables of `evaluate` and `compare`, which a page and the terminal both draw."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from metalcore_model.evaluation import Evaluation, Interval
from metalcore_model.experiments import Comparison
from metalcore_model.formats import percent
from metalcore_model.report import colours
from metalcore_model.report import result_text as text

RIGHT, NEAR_MISS, FAR_OFF = "right", "near miss", "far off"
_NEAR_MISSES = "of the wrong guesses name a neighbour"

# Each figure's title, its attribute of an `Evaluation`, and what it is a share of.
_POOLED = (
    (
        "Right",
        "pooled.right",
        "of the albums get a label of theirs, a kind or a parent",
    ),
    ("Wrong", "pooled.wrong", "of the albums get another subgenre"),
    ("Far off", "pooled.unacceptable", "of the albums get one that is no neighbour"),
    ("Reliable", "pooled.precision", "of the subgenres given are right"),
    ("Confidence", "pooled.confidence", "should be, by their mean confidence"),
)
_BY_TRACK = (
    ("Accuracy", "accuracy", "of the tracks get a right guess, however unsure"),
    ("First label only", "strict_accuracy", "of the tracks, if no other label counts"),
    ("Top-3 accuracy", "top3_accuracy", "of the tracks are right within three guesses"),
    ("Family accuracy", "family_accuracy", "of the tracks get a guess in their family"),
    ("Balanced accuracy", "balanced_accuracy", "of the average subgenre is recognised"),
    ("Near misses", "classification_quality", _NEAR_MISSES),
)
_GATE = (
    ("Metal passed", "gate.metal_passed", "of your metal is taken for metal"),
    ("Others stopped", "gate.other_stopped", "of your other music is taken for that"),
)


class Bar(NamedTuple):
    share: float
    interval: Interval | None = None


class Line(NamedTuple):
    name: str
    cells: Sequence[str | Bar]
    remark: str = ""


class Table(NamedTuple):
    """`columns` has each heading after the first, and what its shares are of."""

    title: str
    note: str
    heading: str
    columns: Sequence[tuple[str, str]]
    rows: Sequence[Line]


def overview(results: Sequence[Evaluation]) -> Iterator[Table]:
    """Tabulate the main figures, with a column for each model."""

    def table(title: str, note: str, figures: Sequence[tuple[str, str, str]]) -> Table:
        rows = [
            Line(name, [percent(attrgetter(figure)(r), 1) for r in results], meaning)
            for name, figure, meaning in figures
        ]
        return Table(title, note, "", [(each.model, "") for each in results], rows)

    first = results[0]
    if first.pooled:
        yield table("Each album heard as a whole", "As tagging hears it.", _POOLED)
    spans = " and ".join(text.span(each.interval) for each in results)
    note = f"With other artists, the accuracy would probably be {spans} (95% interval)."
    yield table("Each track heard alone", f"{note} {text.baselines(first)}", _BY_TRACK)
    if (gate := first.gate) and gate.metal_tracks + gate.other_tracks:
        note = (
            f"{gate.metal_tracks:,} metal and {gate.other_tracks:,} other tracks by"
            f" artists new to the model, each heard alone. {first.model} takes a track"
            f" for metal from a chance of {percent(gate.min_metal)}."
        )
        yield table("Metal or not", note, _GATE)


def by_subgenre(result: Evaluation) -> Table:
    columns = (
        ("Recognised", "of its tracks get a right guess (recall)"),
        ("Reliable", "of the guesses of it are right (precision)"),
        ("F", "as the harmonic mean of those two"),
        ("Near misses", _NEAR_MISSES),
        ("Tracks", ""),
        ("Artists", ""),
    )
    rows = []
    for each in result.classes:
        shares = each.precision, each.f_measure, each.classification_quality
        counts = f"{each.tracks:,}", f"{each.artists:,}"
        bar = Bar(each.recall, each.recall_interval)
        remark = "" if each.known else "the model lacks it"
        rows.append(Line(each.name, [bar, *map(percent, shares), *counts], remark))
    note = "A neighbour is a close subgenre, as heavy metal is to power metal."
    return Table("By subgenre", note, "Subgenre", columns, rows)


def coverage(result: Evaluation) -> Table:
    columns = ("Kept", "of the albums get a subgenre"), ("Right", "of those")
    rows = []
    for each in result.coverage:
        now = " (now)" if each.min_confidence == result.min_confidence else ""
        shares = percent(each.coverage), percent(each.accuracy)
        rows.append(Line(f"{each.min_confidence:.2f}{now}", shares))
    note = (
        "An album with less confidence than min_confidence becomes unsure. It is now"
        f" {result.min_confidence:.2f}; set it under `metalgenre:` in the file that"
        " `beet config -e` opens."
    )
    return Table("Fewer guesses, better guesses", note, "min_confidence", columns, rows)


def ranking(comparison: Comparison) -> Table:
    columns = (
        ("Right", "of the albums get a right subgenre"),
        ("Wrong", "of the albums get a wrong one"),
        ("Accuracy", "of the tracks, each heard alone, get a right guess"),
        ("Features", ""),
        ("CPU", ""),
        ("Against best", ""),
    )
    rows = []
    for method in comparison.methods:
        result, test = method.evaluation, method.against_best
        cells = (
            percent(result.albums.right),
            percent(result.albums.wrong),
            Bar(result.accuracy, result.interval),
            f"{method.features_used:.0f}",
            f"{method.seconds:,.1f}s",
            f"p = {test.p:.3f}".replace("= 0.000", "< 0.001") if test else "the best",
        )
        rows.append(Line(method.name, cells, method.description))
    note = (
        f"Each was scored only on artists that it had not learnt ({comparison.split})."
        f" {text.baselines(comparison.best)} p is how often two that are equally good"
        " would differ this much in right less wrong; below 0.05, a gap is clear."
    )
    return Table("Ranking", note, "Method", columns, rows)


def confusion(result: Evaluation) -> list[list[tuple[str, str]]]:
    """Give each cell its kind, and its number of tracks or "" for none."""

    def cell(row: int, column: int) -> tuple[str, str]:
        kind = NEAR_MISS if result.acceptable[row, column] else FAR_OFF
        tracks = int(result.confusion[row, column])
        number = f"{tracks / 1000:.0f}k" if tracks >= 1000 else str(tracks or "")
        return RIGHT if row == column else kind, number

    places = range(len(result.labels))
    return [[cell(row, column) for column in places] for row in places]


def subgenre_codes(results: Sequence[Evaluation]) -> dict[str, str]:
    """Choose a code for every name that a view of these results can show."""
    names = {name for each in results for name in each.labels}
    for each in results:
        names.update(n for d in each.disagreements for n in (d.label, d.sounds_like))
    return colours.codes(names)

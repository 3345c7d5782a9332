"""The table of methods that `compare` prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from beetsplug.metalgenre.terminal import out, plain
from beetsplug.metalgenre.views import figures
from beetsplug.metalgenre.views.figures import paragraph
from metalcore_model.evaluation.significance import SIGNIFICANT
from metalcore_model.report.formats import percent

if TYPE_CHECKING:
    from metalcore_model.evaluation.results import Comparison, MethodResult


def show_comparison(comparison: Comparison) -> None:
    best = comparison.best
    paragraph(f"{figures.sample(best)}; {comparison.split}", "bold")
    rows = figures.table("Method", "Accuracy (95%)", "Quality", "Feat.", "CPU", "p ")
    rows.padding = (0, 0, 0, 1)
    for method in comparison.methods:
        result = method.evaluation
        spread = f" ({figures.interval(result)})".rjust(9)
        rows.add_row(
            plain(method.name),
            Text.assemble(percent(result.accuracy, 1), (spread, "dim")),
            percent(result.classification_quality),
            f"{method.features_used:.0f}",
            _duration(method.seconds),
            _against_best(method),
            style="bold" if result is best else "",
        )
    out.print()
    out.print(rows)
    out.print()
    paragraph(figures.baselines(best))
    paragraph(
        "Quality is the share of errors that are acceptable, and Feat. the number of"
        " features that the classifier got. p is McNemar's, against the best: * marks"
        f" a method that is clearly worse (p < {SIGNIFICANT}).",
        "dim",
    )
    for failure in comparison.failures:
        out.print()
        paragraph(f"{failure.name} could not run: {failure.reason}.", "red")
    figures.show_notes(comparison.notes, best)


def _duration(seconds: float) -> str:
    return f"{seconds:.1f}s" if seconds < 100 else f"{seconds / 60:.0f}min"


def _against_best(method: MethodResult) -> str:
    if (test := method.against_best) is None:
        return "best "
    return figures.p_value(test.p) + ("*" if test.significant else " ")

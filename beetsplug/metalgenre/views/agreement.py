"""Agreement between label fields, in the terminal."""

from __future__ import annotations

from collections.abc import Mapping

from rich.table import Table

from beetsplug.metalgenre.terminal import out, plain, say
from beetsplug.metalgenre.views import figures
from metalcore_model.evaluation.agreement import Agreement
from metalcore_model.report.formats import counted

MAX_CATEGORIES = 40
MAX_CONFUSIONS = 3


def show_agreement(results: Mapping[tuple[str, str], Agreement | None]) -> None:
    for (first, second), result in results.items():
        shared = counted(result.tracks if result else 0, "track")
        say(plain(f"{first} and {second}: {shared} labelled in both"))
        if result:
            _show_figures(result)
            out.print(_categories(result))
        say("")
    rates = [1 - result.disagreement for result in results.values() if result]
    low, high = f"{min(rates):.1%}", f"{max(rates):.1%}"
    out.print(
        f"The fields agree on {low if low == high else f'{low} to {high}'} of tracks."
        " Between independent listeners, that is about the accuracy to hope for."
    )


def _show_figures(result: Agreement) -> None:
    kappa = "undefined" if result.kappa is None else f"{result.kappa:.2f}"
    say(f"Disagreement {result.disagreement:.1%}, kappa {kappa}")
    if result.acceptable is not None:
        say(f"{result.acceptable:.0%} of disagreements are between close subgenres")
    for (first, second), count in result.confusions[:MAX_CONFUSIONS]:
        say(plain(f"  {first} against {second}: {counted(count, 'track')}"))


def _categories(result: Agreement) -> Table:
    table = figures.table("Category", "Agreement", "In both", "In either")
    for each in result.categories[:MAX_CATEGORIES]:
        counts = f"{each.agreed:,}", f"{each.total:,}"
        table.add_row(plain(each.name), f"{each.agreement:.0%}", *counts)
    if (more := len(result.categories) - MAX_CATEGORIES) > 0:
        table.add_row(f"and {more:,} more in --json")
    return table

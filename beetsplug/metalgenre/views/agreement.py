"""Agreement between label fields, in the terminal."""

from __future__ import annotations

from collections.abc import Mapping

from rich.table import Table

from beetsplug.metalgenre.terminal import out, plain, say
from beetsplug.metalgenre.views.labels import tracks
from metalcore_model.evaluation.agreement import Agreement

MAX_CATEGORIES = 40
MAX_CONFUSIONS = 3


def show_agreement(results: Mapping[tuple[str, str], Agreement | None]) -> None:
    for (first, second), result in results.items():
        shared = tracks(result.tracks if result else 0)
        say(plain(f"{first} and {second}: {shared} labelled in both"))
        if result:
            _show_figures(result)
            out.print(_categories(result))
        say("")
    rates = [1 - result.disagreement for result in results.values() if result]
    low, high = f"{min(rates):.1%}", f"{max(rates):.1%}"
    say(
        f"The fields agree on {low if low == high else f'{low} to {high}'} of tracks."
        " Between independent listeners, that is about the accuracy to hope for."
    )


def _show_figures(result: Agreement) -> None:
    kappa = "undefined" if result.kappa is None else f"{result.kappa:.2f}"
    say(f"Disagreement {result.disagreement:.1%}, kappa {kappa}")
    if result.acceptable is not None:
        say(f"{result.acceptable:.0%} of disagreements are between close subgenres")
    for (first, second), count in result.confusions[:MAX_CONFUSIONS]:
        say(plain(f"  {first} against {second}: {tracks(count)}"))


def _categories(result: Agreement) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Category", overflow="fold")
    for heading in ("Agreement", "In both", "In either"):
        table.add_column(heading, justify="right")
    for each in result.categories[:MAX_CATEGORIES]:
        counts = f"{each.agreed:,}", f"{each.total:,}"
        table.add_row(plain(each.name), f"{each.agreement:.0%}", *counts)
    if (more := len(result.categories) - MAX_CATEGORIES) > 0:
        table.add_row(f"and {more:,} more in --json")
    return table

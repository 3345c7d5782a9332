"""The albums that sound unlike their label."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from beetsplug.metalgenre.terminal import out, plain
from beetsplug.metalgenre.views import figures
from beetsplug.metalgenre.views.confusion import ACCEPTABLE, UNACCEPTABLE
from beetsplug.metalgenre.views.figures import paragraph
from metalcore_model.report.colours import colour
from metalcore_model.report.formats import counted, percent

if TYPE_CHECKING:
    from collections.abc import Sequence

    from metalcore_model.evaluation.results import Disagreement, Evaluation
    from metalcore_model.report.tracks import Track

MAX_LISTED = 50


def show_disagreements(evaluation: Evaluation, tracks: Sequence[Track]) -> None:
    _show_list(evaluation, tracks)
    if evaluation.versus:
        out.print()
        _show_list(evaluation.versus.evaluation, tracks)
    figures.show_notes(evaluation.notes, evaluation)


def _show_list(result: Evaluation, tracks: Sequence[Track]) -> None:
    found = result.disagreements
    paragraph(
        f"{result.model} hears {counted(len(found), 'disagreement')}"
        f" in {figures.sample(result)}",
        "bold",
    )
    if not found:
        return
    rows = Table(box=None, pad_edge=False, header_style="dim")
    rows.add_column()
    for name in ("Album or track", "Your label", "Sounds like"):
        rows.add_column(name, overflow="fold")
    for each in found[:MAX_LISTED]:
        rows.add_row(
            Text(*(ACCEPTABLE if each.acceptable else UNACCEPTABLE)),
            _name(each, tracks),
            _probability(each.label, each.label_probability),
            _probability(each.sounds_like, each.probability),
        )
    out.print()
    out.print(rows)
    if len(found) > MAX_LISTED:
        paragraph(f"and {len(found) - MAX_LISTED:,} weaker ones, which --json lists")
    out.print()
    out.print(
        Text.assemble(
            UNACCEPTABLE, " far apart   ", ACCEPTABLE, " neighbours   "
        ).append("Either side may be wrong: listen.", "dim")
    )


def _name(found: Disagreement, tracks: Sequence[Track]) -> str:
    first = tracks[found.rows[0]]
    parts = [first.artist, first.album]
    if len(found.rows) == 1:
        parts.append(first.title)
    return plain(" - ".join(filter(None, parts)))


def _probability(name: str, share: float) -> Text:
    return Text.assemble((plain(name), colour(name)), (f" {percent(share)}", "dim"))

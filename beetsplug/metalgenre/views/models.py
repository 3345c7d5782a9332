"""Models and their cards, in the terminal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.table import Table

from beetsplug.metalgenre.terminal import out, plain, say
from beetsplug.metalgenre.views import figures
from metalcore_model.errors import ModelError
from metalcore_model.report.formats import counted, percent

if TYPE_CHECKING:
    from metalcore_model.model import Model


def show_list(models: Mapping[str, Model | ModelError], active: str) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in ("", "Name", "Made", "Recipe"):
        table.add_column(heading, overflow="fold")
    for heading in ("Subgenres", "Accuracy"):
        table.add_column(heading, justify="right")
    for name, model in models.items():
        cells = ("", "unusable") if isinstance(model, ModelError) else _summary(model)
        table.add_row("*" if name == active else "", name, *map(plain, cells))
    out.print(table)
    for name, model in models.items():
        if isinstance(model, ModelError):
            say(plain(f"{name}: {model}"))
    if active not in models:
        say(plain(f"The active model, {active}, is missing: choose one with `use`."))


def show_card(model: Model, file: Path, *, active: bool) -> None:
    card, heard = model.card, len(model.card.artist_hashes)
    facts = {
        "Name": model.name + (" (active)" if active else ""),
        "About": card.description,
        "Made": card.created,
        "Recipe": ", ".join(f"{key}: {value}" for key, value in card.recipe.items()),
        "Analyses": ", ".join(model.feature_keys),
        "Has heard": counted(heard, "artist") if heard else "",
        "Confidence": f"{'calibrated' if card.calibrated else 'uncalibrated'}; "
        f"unsure below {model.min_confidence:.2f}",
        "Gate": f"not metal below {model.min_metal:.2f}",
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for heading, text in facts.items():
        if text:
            table.add_row(heading, plain(text))
    for row, (name, share) in enumerate(card.scores.items()):
        table.add_row("" if row else "Scores", plain(f"{percent(share, 1):>6} {name}"))
    out.print(table)
    say(plain(f"File        {file}"))
    for note in card.notes:
        out.print(plain(note))
    say("")
    out.print(_classes(model))


def show_workings(
    model: Model, columns: Sequence[str], limit: int | None = None
) -> None:
    """The features that a selector chose, and a tree or rule, up to `limit` lines."""
    stage = model.subgenres
    used = [columns[column] for column in stage.columns]
    if selector := model.card.recipe.get("select"):
        say("")
        say(plain(f"{selector} chose {counted(len(used), 'feature')}:"))
        out.print(plain(", ".join(used)))
    if describe := getattr(stage.classifier, "describe", None):
        lines = describe(used).splitlines()
        say("")
        for line in lines[:limit]:
            say(plain(line))
        if more := len(lines) - len(lines[:limit]):
            say(f"... {more:,} more lines: beet metalgenre models show {model.name}")


def show_saved(name: str, predecessor: str | None) -> None:
    kept = f" The previous {name} is kept as {predecessor}." if predecessor else ""
    say(f"Saved as {name}.{kept}")


def show_override(configured: str | None, active: str) -> None:
    if configured and configured.strip().lower() != active:
        say(
            plain(
                f"But your configuration says `model: {configured}`, which overrides "
                "the active model."
            )
        )


def _summary(model: Model) -> tuple[str, ...]:
    parts = map(model.card.recipe.get, ("features", "select", "classifier"))
    return (
        model.card.created,
        ", ".join(filter(None, parts)),
        str(len(model.labels)),
        percent(model.card.scores.get("accuracy")),
    )


def _classes(model: Model) -> Table:
    table = figures.table("Subgenre", "Artists", "Tracks")
    for label in model.labels:
        counts = model.card.artists.get(label, 0), model.card.tracks.get(label, 0)
        table.add_row(plain(label), *(f"{count:,}" for count in counts))
    return table

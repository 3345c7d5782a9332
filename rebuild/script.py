"""What the commands in this folder have in common."""

import argparse
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from threadpoolctl import threadpool_limits

from metalcore_model.errors import MetalgenreError
from rebuild.corpus import Clip, read_clips


def main(
    parser: argparse.ArgumentParser,
    run: Callable[[Sequence[Clip], argparse.Namespace], None],
) -> None:
    parser.add_argument("corpus", type=Path, help="folder with clips.csv and audio/")
    args = parser.parse_args()
    try:
        # With one thread, sums are added in one order on any number of cores.
        with threadpool_limits(1):
            run(read_clips(args.corpus), args)
    except MetalgenreError as error:
        parser.exit(1, f"error: {error}\n")


def table(title: str, columns: Mapping[str, Mapping[str, float]]) -> Table:
    """A table of shares, from each column's value for each row."""
    shown = Table(title, box=box.MARKDOWN)
    for heading in columns:
        shown.add_column(heading, justify="right")
    for row in next(iter(columns.values())):
        shares = [column[row] for column in columns.values()]
        shown.add_row(row, *("-" if math.isnan(s) else f"{s:.1%}" for s in shares))
    return shown


def show(*tables: Table) -> None:
    Console(width=200).print(*tables)

"""What the commands that read a corpus have in common."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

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

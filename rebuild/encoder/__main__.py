"""Train the audio encoder to imitate its teachers, and save it as ONNX."""

import argparse
import logging
import random
import sys
from pathlib import Path

import torch

from metalcore_model.errors import MetalgenreError
from rebuild.encoder.batches import Windows
from rebuild.encoder.distil import Bank, train
from rebuild.encoder.music import read_music
from rebuild.encoder.onnx_file import export, verify
from rebuild.encoder.teachers import Teachers

# option: (default, meaning)
SIZES = {
    "--tracks": (1000, "the most tracks to learn from, up to 15 MB each"),
    "--batch": (64, "examples of 31 s in a batch, 0.4 MB each"),
    "--bank": (2304, "batches drawn once and kept in memory"),
    "--steps": (50_000, "batches to train on"),
}


def main() -> None:
    args = _parser().parse_args()
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    try:
        rebuild(args)
    except MetalgenreError as error:
        sys.exit(f"error: {error}")


def rebuild(args: argparse.Namespace) -> None:
    # Checked now, so that a slip does not cost the whole run.
    if args.output.is_dir() or not args.output.parent.is_dir():
        raise MetalgenreError(f"{args.output}: not a file in an existing folder")
    random.seed(0)
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    device = "cuda" if torch.cuda.is_available() else "cpu"
    teachers = Teachers(args.teachers, device)
    windows = Windows(read_music(args.music, args.tracks), teachers, device)
    bank = Bank(windows, args.bank, args.batch)
    del windows  # frees the audio
    network = train(bank, args.steps, device)
    export(network, args.output)
    verify(network, args.output)
    print(f"saved {args.output}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m rebuild.encoder", description=__doc__)
    parser.add_argument("music", type=Path, help="the corpus, or any folder of music")
    parser.add_argument("teachers", type=Path, help="folder of the teachers' weights")
    parser.add_argument("output", type=Path, help="the ONNX file to write")
    for option, (default, meaning) in SIZES.items():
        text = f"{meaning} (default: {default})"
        parser.add_argument(option, type=count, default=default, metavar="N", help=text)
    return parser


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


if __name__ == "__main__":
    main()

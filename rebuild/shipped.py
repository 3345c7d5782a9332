"""Rebuild the shipped model, and its held-out scores, from a corpus."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from metalcore_model import features
from metalcore_model.model import DEFAULT_CLASSIFIER, Card, model_file
from metalcore_model.vocabulary import artist_hash
from rebuild import dataset, held_out, script, shipped_recipe, validation
from rebuild.corpus import Clip
from rebuild.embedding import WHOLE

_NOTES = (
    "Labels are model-labelled, per artist. Sludge metal is counted as doom metal.",
    "The scores are cross-validated by artist, and accuracy runs 10 to 15 points high: "
    "the encoder was trained on this audio, and the thresholds and the strength of "
    "shrinkage were picked on the same cross-validation.",
    "The encoder imitates Adam Montgomerie's metal CRNN (MIT), and musicnn by Jordi "
    "Pons and Xavier Serra (ISC).",
)


def make_card(data: dataset.Dataset, tested: validation.Scored) -> Card:
    """It has no date, so that the same corpus gives the same file."""
    clips = data.seen_as(WHOLE)
    labels, artists = clips.labels.tolist(), clips.artists.tolist()
    pairs = set(zip(labels, artists, strict=True))
    scores = validation.figures(tested.seen_as(WHOLE), validation.default_policy())
    return Card(
        description=(
            f"The encoder's styles, corrected on {len(labels)} clips by "
            f"{len(set(artists))} artists, with a gate that also met made-up noises"
        ),
        recipe={
            "features": features.DEFAULT_FEATURES,
            "classifier": DEFAULT_CLASSIFIER,
        },
        tracks=dict(Counter(sorted(labels))),
        artists=dict(Counter(label for label, _ in sorted(pairs))),
        scores={name: round(share, 3) for name, share in scores.items()},
        notes=_NOTES,
        artist_hashes=frozenset(map(artist_hash, artists)),
        calibrated=True,
    )


def run(clips: Sequence[Clip], args: argparse.Namespace) -> None:
    data = dataset.build(clips)
    tested = validation.cross_validate(data)
    model = replace(shipped_recipe.fit(data), card=make_card(data, tested))
    model_file.save(model, args.output)
    print(f"Wrote {args.output}")
    if args.output == model_file.SHIPPED_PATH:
        held_out.write(tested)
        print(f"Wrote {held_out.FILE}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.shipped", description=__doc__)
    parser.add_argument(
        "--output",
        type=Path,
        default=model_file.SHIPPED_PATH,
        help="where to write it, if not over the one in the package",
    )
    script.main(parser, run)

"""Labelled feature vectors with a known structure, without any audio."""

import numpy as np

from metalcore_model.evaluation.examples import Examples
from metalcore_model.features.encoder import SHIPPED_ENCODER

NOT_METAL = "not metal"


def library(artists, tracks=3, *, signal=1.0, sets=(SHIPPED_ENCODER,), seed=0):
    """`artists` maps a label to a number of artists, or to their names.

    A track is its label's sound times `signal`, plus its artist's, plus noise. The
    label "" is metal without a subgenre.
    """
    random = np.random.default_rng(seed)
    width = sum(len(each.columns) for each in sets)
    labels, names, vectors = [], [], []
    for label, who in artists.items():
        sound = np.random.default_rng(list(label.encode())).standard_normal(width)
        for name in (
            [f"{label}{n}" for n in range(who)] if isinstance(who, int) else who
        ):
            centre = signal * sound + 0.5 * random.standard_normal(width)
            vectors.append(centre + 0.2 * random.standard_normal((tracks, width)))
            labels += [label] * tracks
            names += [name] * tracks
    labels = np.array(labels)
    return Examples(
        features=np.concatenate(vectors, dtype=np.float32),
        sets=tuple(sets),
        subgenres=np.where(labels == NOT_METAL, "", labels),
        also=[frozenset()] * len(labels),
        metal=labels != NOT_METAL,
        artists=np.array(names),
    )

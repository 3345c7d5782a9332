"""How alike tracks sound, from the shipped encoder's vectors."""

import numpy as np

from metalcore_model.arrays import Bools, Floats
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.model import softmax
from metalcore_model.verdicts.constants import (
    COMPONENTS,
    NEIGHBOURS,
    SAME_FAMILY,
    SAME_RECORDING,
    STYLE_WEIGHT,
    SUBGENRE_WEIGHT,
)
from metalcore_model.vocabulary import Taxonomy

# These keep a small or uniform collection from magnifying rounding errors.
_SPREAD_FLOOR = 0.01
_VARIANCE_FLOOR = 0.1
_MAX_FITTED = 8192
_BATCH = 4096


def sound_points(vectors: Floats) -> Floats:
    """Give unit vectors [tracks, dimensions] whose dot product is a similarity.

    `vectors` [tracks, columns] are a whole collection, because what counts is how
    each track differs from the rest of it.
    """
    styles = len(SHIPPED_ENCODER.styles)
    points = np.empty((len(vectors), COMPONENTS + styles), np.float32)
    if not len(vectors):
        return points
    sample = vectors[:: len(vectors) // _MAX_FITTED + 1].astype(np.float64)
    centre = sample.mean(axis=0).astype(np.float32)
    axes = _half_whitening(sample - centre).astype(np.float32)
    for first in range(0, len(vectors), _BATCH):
        batch, part = vectors[first : first + _BATCH], points[first : first + _BATCH]
        components = _unit((batch - centre) @ axes)
        part[:, :COMPONENTS] = (1 - STYLE_WEIGHT) ** 0.5 * components
        part[:, COMPONENTS:] = np.sqrt(STYLE_WEIGHT * softmax(batch[:, -styles:]))
    return points


def mean_point(points: Floats) -> Floats:
    """Give the point [dimensions] that stands for several tracks, such as an album."""
    return _unit(points.mean(axis=0))


def band_similarity(sound: float, first: str, second: str, taxonomy: Taxonomy) -> float:
    """Mix how alike two bands sound with how near their subgenres are, if any."""
    first, second = taxonomy.normalise(first), taxonomy.normalise(second)
    if first == second:
        nearness = 1.0
    elif taxonomy.family(first) == taxonomy.family(second):
        nearness = SAME_FAMILY
    else:
        nearness = NEIGHBOURS * taxonomy.acceptable(first, second)
    return SUBGENRE_WEIGHT * nearness + (1 - SUBGENRE_WEIGHT) * sound


def same_recording(vector: Floats, others: Floats) -> Bools:
    """Tell which of `others` [tracks, columns] sound like a copy of the track."""
    distances = np.linalg.norm(others - vector, axis=1)
    return distances < SAME_RECORDING * np.linalg.norm(vector)


def _half_whitening(centred: Floats) -> Floats:
    """[columns, components]: the main axes of the standardised vectors.

    Each is scaled half-way to equal variance. Otherwise the first few would decide
    alone, and with full whitening the last ones add only noise.
    """
    spread = centred.std(axis=0) + _SPREAD_FLOOR
    scaled = centred / spread
    variances, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
    scales = (variances[-COMPONENTS:] + _VARIANCE_FLOOR) ** -0.25
    return axes[:, -COMPONENTS:] * scales / spread[:, None]


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)

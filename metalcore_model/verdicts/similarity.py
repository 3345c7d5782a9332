"""How alike tracks sound."""

import numpy as np

from metalcore_model.arrays import Floats


def cosine_similarity(track: Floats, others: Floats) -> Floats:
    """[others]: from 1, for the same vector as `track`, down to -1."""
    lengths = np.linalg.norm(others, axis=1) * np.linalg.norm(track)
    return others @ track / np.maximum(lengths, 1e-12)

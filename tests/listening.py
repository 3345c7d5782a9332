"""Comparing what the shipped encoder hears."""

from functools import cache

import numpy as np

from metalcore_model.analysis import extract
from metalcore_model.features.encoder import RATE, SHIPPED_ENCODER
from tests import sounds

NEAR = 0.12


def vector(path):
    """A file's vector, computed in this process; its fault is raised."""
    [outcome] = extract(path, [SHIPPED_ENCODER])
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


@cache
def vector_of(index, seconds):
    """The vector of `sounds.metal(index, seconds)`, with no file in between."""
    return SHIPPED_ENCODER.describe([sounds.metal(index, seconds, RATE)])


def distance(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)

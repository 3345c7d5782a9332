"""Fitting the gate, from nothing or from an earlier one."""

from dataclasses import replace

import numpy as np

from metalcore_model.arrays import Bools, Floats, Ints
from metalcore_model.learn.default import DefaultClassifier
from metalcore_model.model import (
    DEFAULT_KIND,
    PASS,
    STOP,
    Gate,
    LinearClassifier,
    Stage,
)


def fit_metal_stage(
    features: Floats,
    metal: Bools,
    weights: Floats,
    columns: Ints,
    base: LinearClassifier | None = None,
) -> Stage:
    """Tell metal from other music, as if a library held as much of each."""
    classifier = DefaultClassifier(base, popularity=0)
    classifier.fit(features[:, columns], np.where(metal, PASS, STOP), weights)
    return Stage(DEFAULT_KIND, classifier.linear_, columns)


def adapt_gate(base: Gate, features: Floats, metal: Bools, weights: Floats) -> Gate:
    """Move `base` towards a user's idea of metal. Their library has no test tones,
    so what counts as music stays as it is.
    """
    columns = base.metal.columns
    known = base.metal.knowledge(columns)
    return replace(
        base, metal=fit_metal_stage(features, metal, weights, columns, known)
    )

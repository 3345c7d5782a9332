"""Classifiers and feature selectors by name, each imported only when it is used."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np

from metalcore_model.errors import ModelError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from metalcore_model.arrays import Floats
    from metalcore_model.vocabulary import Taxonomy


@dataclass(frozen=True)
class Method:
    """Where an estimator lives, as "module:Class", and how its name sets it up."""

    target: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    options: tuple[str, ...] = ()  # the parameters that a user may set
    uses_segments: bool = False
    uses_hierarchy: bool = False

    def make(self, parameters: Mapping[str, Any]) -> Any:
        estimator = resolve_name(f"{__package__}.{self.target}")
        return estimator(**{**self.parameters, **parameters})


CLASSIFIERS = {
    "default": Method("default:DefaultClassifier"),
    "reference": Method("papers.reference:ReferenceVectors"),
    "reference-voting": Method("papers.reference:ReferenceVectors", uses_segments=True),
    "reference-hierarchy": Method(
        "papers.reference:ReferenceVectors",
        uses_segments=True,
        uses_hierarchy=True,
    ),
    "c45": Method("papers.classifiers:C45"),
    "c45-unpruned": Method("papers.classifiers:C45", {"pruned": False}),
    "adaboost": Method("papers.classifiers:AdaBoostM1", options=("rounds",)),
    "knn": Method("papers.classifiers:NearestNeighbours", options=("k",)),
    "oner": Method("papers.classifiers:OneR"),
    "zeror": Method("papers.classifiers:ZeroR"),
}

SELECTORS = {
    "cfs": Method("papers.selectors:CFS"),
    "wrapper-knn": Method("papers.selectors:NeighbourWrapper"),
    "wrapper-c45": Method("papers.selectors:TreeWrapper"),
    "ranked": Method("papers.selectors:RankedSearch"),
    "ranked-knn": Method("papers.selectors:RankedSearch", {"start": "wrapper-knn"}),
}


def make_classifier(
    name: str,
    *,
    segments: int = 1,
    taxonomy: Taxonomy | None = None,
    **parameters: Any,
) -> Any:
    """Return an unfitted classifier.

    `segments` is the number of equal blocks in a feature vector, and `taxonomy`
    relates the class names. Each reaches only the classifiers that use it.
    `parameters` go to the constructor: `k` for knn, `rounds` for adaboost.
    """
    method = look_up(CLASSIFIERS, name, "classifier")
    if method.uses_segments:
        parameters["segments"] = segments
    if method.uses_hierarchy and taxonomy is not None:
        parameters["parents"] = {
            child: parent
            for child in taxonomy.names
            if (parent := taxonomy.parent(child))
        }
    return method.make(parameters)


def make_selector(name: str, **parameters: Any) -> Any:
    """Return an unfitted selector, whose `fit` takes artists as `groups`."""
    return look_up(SELECTORS, name, "selector").make(parameters)


def look_up(table: Mapping[str, Method], name: str, kind: str) -> Method:
    if name not in table:
        raise ModelError(f"unknown {kind} {name!r}; choose from {', '.join(table)}")
    return table[name]


def sample_weights(given: ArrayLike | None, rows: int) -> Floats:
    """An estimator's own copy of its `sample_weight`, checked: one for each row."""
    weights = np.broadcast_to(np.asarray(1 if given is None else given, float), rows)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("sample weights must be finite, not negative, not all zero")
    return weights.copy()

"""Classifiers and feature selectors by name, each imported only when it is used."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from metalcore_model.errors import MetalgenreError

if TYPE_CHECKING:
    from metalcore_model.vocabulary.taxonomy import Taxonomy


@dataclass(frozen=True)
class Method:
    """Where an estimator lives, as "module.Class", and how its name sets it up."""

    target: str
    summary: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    uses_segments: bool = False
    uses_hierarchy: bool = False

    def load(self) -> Any:
        module, name = self.target.split(".")
        return getattr(import_module(f"{__name__}.{module}"), name)

    def make(self, parameters: Mapping[str, Any]) -> Any:
        return self.load()(**{**self.parameters, **parameters})


CLASSIFIERS = {
    "default": Method("default.DefaultClassifier", "the shipped model's classifier"),
    "reference": Method("reference.ReferenceVectors", "pairwise reference vectors"),
    "reference-voting": Method(
        "reference.ReferenceVectors",
        "reference vectors, with a vote for each one-second segment",
        uses_segments=True,
    ),
    "reference-hierarchy": Method(
        "reference.ReferenceVectors",
        "reference vectors, with the segments' votes added up the taxonomy",
        uses_segments=True,
        uses_hierarchy=True,
    ),
    "c45": Method("c45.C45", "a pruned C4.5 decision tree"),
    "c45-unpruned": Method("c45.C45", "an unpruned C4.5 tree", {"pruned": False}),
    "adaboost": Method("adaboost.AdaBoostM1", "AdaBoost.M1 over pruned C4.5 trees"),
    "knn": Method("knn.NearestNeighbours", "a vote of the nearest tracks"),
    "oner": Method("oner.OneR", "a rule on the single best feature"),
    "zeror": Method("zeror.ZeroR", "always the commonest class"),
}

SELECTORS = {
    "cfs": Method("cfs.CFS", "correlation-based selection"),
    "wrapper-knn": Method("wrapper.NeighbourWrapper", "what helps k-NN most"),
    "wrapper-c45": Method("wrapper.TreeWrapper", "what helps C4.5 most"),
    "ranked": Method("ranked.RankedSearch", "CFS, resized for reference vectors"),
    "ranked-knn": Method(
        "ranked.RankedSearch",
        "the k-NN wrapper, resized for reference vectors",
        {"start": "wrapper-knn"},
    ),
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
    method = _look_up(CLASSIFIERS, name, "classifier")
    if method.uses_segments:
        parameters["segments"] = segments
    if method.uses_hierarchy and taxonomy is not None:
        parameters["parents"] = {
            child: parent
            for child in taxonomy.names
            if (parent := taxonomy.parent(child))
        }
    return method.make(parameters)


def classifier_class(name: str) -> Any:
    """Return the class whose `from_arrays` restores a stored classifier."""
    return _look_up(CLASSIFIERS, name, "classifier").load()


def make_selector(name: str, **parameters: Any) -> Any:
    """Return an unfitted selector, whose `fit` takes artists as `groups`."""
    return _look_up(SELECTORS, name, "selector").make(parameters)


def _look_up(table: Mapping[str, Method], name: str, kind: str) -> Method:
    if name not in table:
        raise MetalgenreError(
            f"unknown {kind} {name!r}; choose from {', '.join(table)}"
        )
    return table[name]

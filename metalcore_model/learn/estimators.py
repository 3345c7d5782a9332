"""Classifiers and feature selectors by name, each imported only when it is used."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

from metalcore_model.errors import ModelError
from metalcore_model.vocabulary import Taxonomy


class EstimatorSpec(NamedTuple):
    """Where an estimator lives, as "module:Class", and how its name sets it up."""

    target: str
    parameters: Mapping[str, Any] = {}
    options: tuple[str, ...] = ()  # the parameters that a user may set
    uses_segments: bool = False
    uses_hierarchy: bool = False

    def make(self, **parameters: Any) -> Any:
        """Import the estimator, and return a new one."""
        estimator = resolve_name(f"{__package__}.{self.target}")
        return estimator(**{**self.parameters, **parameters})


_PAIRWISE = "papers.reference:ReferenceVectors"
_GREEDY = "papers.selectors:GreedySelector"

CLASSIFIERS = {
    "default": EstimatorSpec("default:DefaultClassifier"),
    "reference": EstimatorSpec(_PAIRWISE),
    "reference-voting": EstimatorSpec(_PAIRWISE, uses_segments=True),
    "reference-hierarchy": EstimatorSpec(
        _PAIRWISE, uses_segments=True, uses_hierarchy=True
    ),
    "c45": EstimatorSpec("papers.classifiers:C45"),
    "c45-unpruned": EstimatorSpec("papers.classifiers:C45", {"pruned": False}),
    "adaboost": EstimatorSpec("papers.classifiers:AdaBoostM1", options=("rounds",)),
    "knn": EstimatorSpec("papers.classifiers:NearestNeighbours", options=("k",)),
    "oner": EstimatorSpec("papers.classifiers:OneR"),
    "zeror": EstimatorSpec("papers.classifiers:ZeroR"),
}

SELECTORS = {
    "cfs": EstimatorSpec(_GREEDY, {"merit": "cfs"}),
    "wrapper-knn": EstimatorSpec(_GREEDY, {"merit": "knn"}),
    "wrapper-c45": EstimatorSpec(_GREEDY, {"merit": "c45"}),
    "ranked": EstimatorSpec(_GREEDY, {"merit": "cfs", "ranked": True}),
    "ranked-knn": EstimatorSpec(_GREEDY, {"merit": "knn", "ranked": True}),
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
    spec = look_up(CLASSIFIERS, name, "classifier")
    if spec.uses_segments:
        parameters["segments"] = segments
    if spec.uses_hierarchy:
        parameters["taxonomy"] = taxonomy
    return spec.make(**parameters)


def make_selector(name: str) -> Any:
    """Return an unfitted selector, whose `fit` takes artists as `groups`."""
    return look_up(SELECTORS, name, "selector").make()


def look_up(table: Mapping[str, EstimatorSpec], name: str, kind: str) -> EstimatorSpec:
    """Find `name` in the table, or raise ModelError with the choices."""
    if name not in table:
        raise ModelError(f"unknown {kind} {name!r}; choose from {', '.join(table)}")
    return table[name]

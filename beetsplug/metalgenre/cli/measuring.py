"""What `evaluate` and `compare` both need: models, labels and analysed tracks."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from beetsplug.metalgenre.labels.collecting import Labelled, collect_labels
from metalcore_model import features
from metalcore_model.errors import LabelError
from metalcore_model.learn import MAX_CLASSES, Recipe

if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Iterable, Sequence

    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from metalcore_model.evaluation import Examples
    from metalcore_model.features import FeatureSet
    from metalcore_model.model import Model


def load_models(context: Context, typed: Sequence[str]) -> list[Model]:
    """The models that were asked for. Namesakes go by what the user typed."""
    models = [context.load_model(text) for text in typed]
    names = [model.name for model in models]
    return [
        model if names.count(model.name) == 1 else replace(model, name=text)
        for model, text in zip(models, typed, strict=True)
    ]


def feature_sets(
    context: Context, methods: Iterable[Recipe | Model]
) -> tuple[FeatureSet, ...]:
    """Every set that the methods read. A mismatch is refused before any analysis."""
    sets: dict[str, FeatureSet] = {}
    for method in methods:
        if isinstance(method, Recipe):
            own = features.resolve(method.needs, context.models.encoders)
            method.segments(own)
        else:
            own = context.models.feature_sets(method)
        sets |= {each.name: each for each in own}
    return tuple(sets.values())


def require_labels(context: Context, args: Namespace) -> Labelled:
    """The selection's labels, of which at least one is a subgenre."""
    labelled = collect_labels(context, args)
    names = set(filter(None, labelled.subgenres))
    if len(names) > MAX_CLASSES:
        raise LabelError(
            f"the labels name {len(names):,} subgenres, and at most {MAX_CLASSES} can"
            " be scored; is this the right field?"
        )
    if names:
        labelled.report.show_notes()
        return labelled
    labelled.report.show()
    raise LabelError(
        "no selected track has a subgenre of yours to be scored against. Label some"
        " with `beet metalgenre review`, or point at them with --field or --labels"
    )


def analyse(
    context: Context, labelled: Labelled, sets: Sequence[FeatureSet]
) -> tuple[list[Item], Examples]:
    items, examples = labelled.examples(context, sets)
    if not examples.labelled.any():
        raise LabelError("none of the tracks that have a subgenre could be analysed")
    return items, examples

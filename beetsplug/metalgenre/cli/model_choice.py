"""The models that `train`, `evaluate` and `compare` measure, and what they read."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from beetsplug.metalgenre.context import Context
from beetsplug.metalgenre.database import credits
from metalcore_model import features
from metalcore_model.features import FeatureSet
from metalcore_model.learn import Recipe
from metalcore_model.model import Model, is_model_path, load_shipped
from metalcore_model.vocabulary import artist_hash

# The share of a model's artists that a moved library must still hold.
MIN_ARTISTS_KEPT = 0.75


def load_all_to_score(context: Context, typed: Sequence[str | None]) -> list[Model]:
    """Load the models that were asked for. Two of one name are numbered."""
    models = [load_to_score(context, text) for text in typed]
    names = [model.name for model in models]
    return [
        replace(model, name=f"{model.name} ({n})")
        if names.count(model.name) > 1
        else model
        for n, model in enumerate(models, 1)
    ]


def load_to_score(context: Context, typed: str | None) -> Model:
    """Load a model, by default the active one, and mark whether it was trained here.

    A library's id changes when the library moves. So a stored model with another id
    gets this library's, provided that its artists are here.
    """
    model = context.models.load(typed)
    card = model.card
    if card.library in (None, context.library_id) or is_model_path(typed or ""):
        return model
    taught = card.artist_hashes - load_shipped().card.artist_hashes
    names = {credit[0] for credit in credits(context.lib)}
    if len(taught & set(map(artist_hash, names))) < MIN_ARTISTS_KEPT * len(taught):
        return model
    return replace(model, card=replace(card, library=context.library_id))


def feature_sets(
    context: Context, methods: Iterable[Recipe | Model]
) -> tuple[FeatureSet, ...]:
    """Find every set that the methods read, and refuse a mismatch before analysis."""
    sets: dict[str, FeatureSet] = {}
    for method in methods:
        if isinstance(method, Recipe):
            own = features.resolve(method.needs, context.models.encoders)
            method.segments(own)
        else:
            own = context.models.feature_sets(method)
        sets |= {each.name: each for each in own}
    return tuple(sets.values())

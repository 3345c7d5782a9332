"""The short names of methods, such as "mitri/cfs/c45", and the papers' experiments."""

from __future__ import annotations

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import NamedTuple

from metalcore_model.errors import ModelError
from metalcore_model.evaluation import FOLDS
from metalcore_model.features import DEFAULT_FEATURES, FEATURE_SETS
from metalcore_model.learn import CLASSIFIERS, SELECTORS, Recipe
from metalcore_model.model import DEFAULT_CLASSIFIER, SHIPPED_MODEL_NAME, Model

MAX_NUMBER = 500

# What the number in "knn:5" sets.
_NUMBERS = {name: it.options[0] for name, it in CLASSIFIERS.items() if it.options}
_PARTS: dict[str, Collection[str]] = {
    "features": FEATURE_SETS,
    "selectors": SELECTORS,
    "classifiers": CLASSIFIERS,
}
# Each part of a method in plain words.
_MEANINGS = {
    "embedding": "the plugin's own encoding of the sound (the embedding)",
    "discogs": "the Discogs encoder",
    "mitri": "the features of Mitri et al. (2004)",
    "tsatsishvili": "the features of Tsatsishvili's thesis",
    "barbedo": "the features of Barbedo and Lopes",
    "cfs": "those that follow the labels but not each other",
    "wrapper-knn": "those that serve nearest neighbours best",
    "wrapper-c45": "those that serve a decision tree best",
    "ranked": "the best ranked of them",
    "ranked-knn": "the best ranked of those that serve nearest neighbours",
    "default": "The default classifier of train",
    "reference": "Subgenres meet in pairs, and the nearer reference track wins",
    "reference-voting": "Parts of a track vote by their nearest reference tracks",
    "reference-hierarchy": "Parts of a track vote by reference tracks, family first",
    "c45": "A decision tree",
    "c45-unpruned": "A decision tree with every branch left on",
    "adaboost": "Decision trees vote",
    "knn": "The most similar labelled tracks vote",
    "oner": "One rule on a single feature",
}
BASELINE = "zeror"


class Preset(NamedTuple):
    methods: tuple[str, ...]
    folds: int = FOLDS


PRESETS = {
    "quick": Preset(("default", "knn:5", "c45", "oner", "zeror")),
    # Table 12 of Tsatsishvili (2011).
    "thesis": Preset(
        (
            "tsatsishvili/ranked/reference",
            "tsatsishvili/ranked-knn/reference",
            "tsatsishvili/cfs/adaboost:30",
            "tsatsishvili/wrapper-c45/adaboost:25",
            "tsatsishvili/cfs/knn:2",
            "tsatsishvili/wrapper-knn/knn:2",
        )
    ),
    # Tables 2, 4, 7 and 8 of Mitri et al. (2004).
    "mitri": Preset(
        (
            "mitri/zeror",
            "mitri/oner",
            "mitri/c45",
            "mitri/c45-unpruned",
            "mitri/cfs/c45",
            "mitri/cfs/c45-unpruned",
        ),
        folds=10,
    ),
}


def parse_method(text: str) -> Recipe:
    """Read "FEATURES/SELECTOR/CLASSIFIER:NUMBER", where any part may be left out."""
    found: dict[str, list[str]] = {kind: [] for kind in _PARTS}
    options: dict[str, int] = {}
    for part in re.findall(r"[^/+,\s]+", text.lower()) or [text]:
        name = part.partition(":")[0]
        found[_kind_of(name)].append(name)
        options |= parse_classifier(part)[1]
    features, selectors, classifiers = found.values()
    for names in (selectors, classifiers):
        if len(names) > 1:
            raise ModelError(
                f"one method cannot use both {names[0]} and {names[1]};"
                " give --method once for each"
            )
    return Recipe(
        "+".join(features) or DEFAULT_FEATURES,
        selectors[0] if selectors else None,
        classifiers[0] if classifiers else DEFAULT_CLASSIFIER,
        options,
    )


def parse_classifier(text: str) -> tuple[str, dict[str, int]]:
    """Read the name and the options in "knn:5"."""
    name, colon, number = text.partition(":")
    if not colon:
        return name, {}
    if name not in _NUMBERS:
        raise ModelError(f"{name} takes no number; only {' and '.join(_NUMBERS)} do")
    if not re.fullmatch(r"[0-9]{1,9}", number) or not 1 <= int(number) <= MAX_NUMBER:
        raise ModelError(
            f"{name} takes a whole number from 1 to {MAX_NUMBER}, as in {name}:5,"
            f" not {number[:50]!r}"
        )
    return name, {_NUMBERS[name]: int(number)}


def method_name(recipe: Recipe) -> str:
    """Write the text that `parse_method` reads back as this recipe."""
    return "/".join(filter(None, (recipe.features, recipe.select, _classifier(recipe))))


def describe(method: Recipe | Model) -> str:
    """Say what a method or a model is, for someone who does not know its name."""
    if isinstance(method, Model):
        if method.name == SHIPPED_MODEL_NAME:
            return "The model that comes with the plugin."
        return "A model that you trained or added."
    if method.classifier == BASELINE:
        return "A baseline that ignores the sound and names the commonest subgenre."
    kept = f", keeping {_in_words(method.select)}" if method.select else ""
    return (
        f"{_in_words(method.classifier)}, going by {_in_words(method.features)}{kept}."
    )


def train_command(recipe: Recipe) -> str:
    """Write the command that makes a model by this recipe."""
    select = f" --select {recipe.select}" if recipe.select else ""
    options = f"--features {recipe.features}{select} --classifier {_classifier(recipe)}"
    return f"beet metalgenre train {options}"


def _classifier(recipe: Recipe) -> str:
    return ":".join([recipe.classifier, *map(str, recipe.options.values())])


def _in_words(parts: str) -> str:
    return " and ".join(_MEANINGS[part] for part in parts.split("+"))


def method_parts() -> list[str]:
    """Write a line for each part of a method, with the names that it takes."""
    return [f"{kind}: {', '.join(table)}" for kind, table in _PARTS.items()]


def _kind_of(name: str) -> str:
    kinds = {known: kind for kind, table in _PARTS.items() for known in table}
    if name in kinds:
        return kinds[name]
    name = name[:50]
    if name in PRESETS:
        hint = f"did you mean --preset {name}?"
    elif close := get_close_matches(name, kinds, n=1):
        hint = f"did you mean {close[0]}?"
    else:
        hint = f"there are {'; '.join(method_parts())}"
    raise ModelError(f"{name!r} is no feature set, selector or classifier; {hint}")

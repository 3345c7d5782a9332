"""How the shipped model is fitted. The constants were picked by cross-validation."""

from collections import Counter

import numpy as np

from metalcore_model import features
from metalcore_model.arrays import Floats
from metalcore_model.features import SHIPPED_ENCODER
from metalcore_model.learn import (
    DefaultClassifier,
    fit_temperature,
    soften,
    style_prior,
)
from metalcore_model.model import (
    DEFAULT_CLASSIFIER,
    PASS,
    STOP,
    Card,
    Gate,
    Model,
    Stage,
)
from rebuild.corpus import UNLABELLED
from rebuild.dataset import Dataset
from rebuild.embedding import MADE_UP, ROUGH, VARIED, WINDOW
from rebuild.made_up import MUSICAL_KINDS

MIN_CONFIDENCE = 0.4
MIN_METAL = 0.78

# With more artists of one subgenre from one source, the model would learn that source's
# sound.
MAX_ARTISTS_PER_SOURCE = 12
# What a made-up sound weighs against an artist when the question is "metal?".
MADE_UP_WEIGHT = 0.05
# An album's sound cannot rescue a track that is taken for noise, so metal weighs more
# when the question is "music?".
METAL_AS_MUSIC_WEIGHT = 10
MUSIC_SPREAD = 4.0

PRIOR = style_prior(SHIPPED_ENCODER)
_COLUMNS = np.arange(len(SHIPPED_ENCODER.columns))


def fit(data: Dataset) -> Model:
    """A model with an empty card, fitted on nothing but `data`."""
    return Model(
        name="shipped",
        features=features.DEFAULT_FEATURES,
        feature_keys=(SHIPPED_ENCODER.key,),
        width=len(_COLUMNS),
        subgenres=fit_subgenres(data),
        temperature=calibrate(data),
        gate=Gate(fit_metal(data), fit_music(data)),
        min_confidence=MIN_CONFIDENCE,
        min_metal=MIN_METAL,
        card=Card(),
    )


def with_subgenre(data: Dataset) -> Dataset:
    return data[np.isin(data.labels, PRIOR.classes_)]


def fit_subgenres(data: Dataset) -> Stage:
    data = with_subgenre(data.seen_as(WINDOW, VARIED))
    rows, labels, weights = soften(
        data.labels, list(data.also), _capped_weights(data), PRIOR.classes_
    )
    classifier = DefaultClassifier(PRIOR).fit(data.features[rows], labels, weights)
    return Stage(DEFAULT_CLASSIFIER, classifier.fitted_, _COLUMNS)


def calibrate(data: Dataset) -> float:
    data = with_subgenre(data)
    probabilities = np.empty((len(data.labels), len(PRIOR.classes_)))
    for others, rows in data.folds():
        probabilities[rows] = fit_subgenres(others).predict_proba(data.features[rows])
    windows = data.views == WINDOW
    right = data.labels[windows, None] == PRIOR.classes_
    return fit_temperature(
        probabilities[windows], right, _capped_weights(data[windows])
    )


def fit_metal(data: Dataset) -> Stage:
    data = data[data.labels != UNLABELLED].seen_as(WINDOW, VARIED, ROUGH, MADE_UP)
    weights = data.weights * np.where(data.views == MADE_UP, MADE_UP_WEIGHT, 1)
    classifier = DefaultClassifier(popularity=0)
    classifier.fit(data.features, np.where(data.metal, PASS, STOP), weights)
    return Stage(DEFAULT_CLASSIFIER, classifier.fitted_, _COLUMNS)


def fit_music(data: Dataset) -> Stage:
    """One class for each kind of made-up sound, as they lie all around music."""
    data = data[~np.isin(data.labels, [*MUSICAL_KINDS])]
    data = data.seen_as(WINDOW, VARIED, ROUGH, MADE_UP)
    classifier = DefaultClassifier(new_spread=MUSIC_SPREAD, popularity=1).fit(
        data.features,
        np.where(data.views == MADE_UP, data.labels, PASS),
        data.weights * np.where(data.metal, METAL_AS_MUSIC_WEIGHT, 1),
    )
    return Stage(DEFAULT_CLASSIFIER, classifier.fitted_, _COLUMNS)


def source_shares(data: Dataset) -> Floats:
    """What each row counts for: below 1 where one source dominates a subgenre."""
    groups = list(zip(data.labels, data.sources, strict=True))
    artists = Counter(group for group, _ in set(zip(groups, data.artists, strict=True)))
    return np.minimum(1, [MAX_ARTISTS_PER_SOURCE / artists[group] for group in groups])


def _capped_weights(data: Dataset) -> Floats:
    return data.weights * source_shares(data)

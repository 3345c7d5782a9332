"""What a new model knows before it has seen any of the user's labels."""

from dataclasses import dataclass, replace

import numpy as np

from metalcore_model import features
from metalcore_model.arrays import Bools, Ints
from metalcore_model.evaluation import Examples
from metalcore_model.features import SHIPPED_ENCODER, Encoder, discogs
from metalcore_model.learn.recipe import Recipe
from metalcore_model.model import (
    DEFAULT_CLASSIFIER,
    Gate,
    LinearClassifier,
    Stage,
    load_shipped,
    untrained_model,
)

# Each subgenre's logit is the mean of these styles' logits.
_STYLES_OF = {
    "black metal": ("black metal",),
    "death metal": ("death metal",),
    "deathcore": ("deathcore",),
    "doom metal": ("doom metal",),
    "folk metal": ("folk metal",),
    "grindcore": ("grindcore",),
    "heavy metal": ("hard rock", "glam metal"),
    "industrial metal": ("industrial metal",),
    "melodic death metal": ("melodic death metal",),
    "metalcore": ("metalcore",),
    "nu metal": ("nu metal",),
    "power metal": ("power metal",),
    "progressive metal": ("progressive metal",),
    "stoner metal": ("stoner rock",),
    "symphonic metal": ("symphonic metal",),
    "thrash metal": ("thrash metal",),
}


@dataclass(frozen=True)
class StartingPoint:
    """A base model's parts, laid out for some examples' columns."""

    name: str
    subgenres: Stage | None  # None if the recipe cannot build on it
    prior: LinearClassifier | None  # `subgenres` before any label, if it learnt some
    temperature: float  # that of `subgenres`, or 0 without them
    gate: Gate
    min_metal: float
    artist_hashes: frozenset[str]
    labelled_artists: int  # how many of them taught it the subgenres

    @property
    def labels(self) -> tuple[str, ...]:
        return self.subgenres.labels if self.subgenres else ()

    def knows(self, examples: Examples) -> Bools:
        """Which rows are by artists whose subgenres it may have learnt."""
        return examples.by_artists(self.artist_hashes if self.prior else frozenset())

    def overlap(self, examples: Examples, rows: Ints) -> float:
        """Measure the share of its labelled artists that `rows` would teach again."""
        again = examples.count_artists(rows[self.knows(examples)[rows]])
        return again and min(1, again / self.labelled_artists)

    def forgetting(self, share: float, columns: Ints) -> LinearClassifier | None:
        """Give its classifier for `columns`, moved `share` of the way to its prior."""
        stage, prior = self.subgenres, self.prior
        if stage and prior and share:
            taught = stage.classifier.to_arrays()
            weights = share * prior.weights + (1 - share) * taught["weights"]
            bias = share * prior.bias + (1 - share) * taught["bias"]
            between = LinearClassifier(prior.classes_, weights, bias)
            stage = replace(stage, classifier=between)
        return stage.as_base(columns) if stage else None


def starting_point(examples: Examples, recipe: Recipe) -> StartingPoint:
    """Start from the Discogs styles if the recipe uses them, or else from its base."""
    names = features.names_in(recipe.features)
    base, prior = recipe.base or load_shipped(), None
    builds_on_it = (
        recipe.classifier == DEFAULT_CLASSIFIER
        and recipe.select is None
        and not {features.DEFAULT_FEATURES, discogs.NAME}.isdisjoint(names)
    )
    if discogs.NAME in names:
        (encoder,) = examples.only(discogs.NAME).sets
        assert isinstance(encoder, Encoder)
        base = untrained_model(encoder, base)
    elif builds_on_it:
        prior = style_prior(SHIPPED_ENCODER)
    positions = examples.positions(base.features)
    return StartingPoint(
        base.name,
        base.subgenres.moved(positions) if builds_on_it else None,
        prior,
        base.temperature if builds_on_it else 0,
        Gate(base.gate.metal.moved(positions), base.gate.music.moved(positions)),
        base.min_metal,
        base.card.artist_hashes,
        sum(base.card.artists.get(label, 0) for label in base.labels),
    )


def style_prior(encoder: Encoder) -> LinearClassifier:
    """Make a classifier of the encoder's vector that reads only its styles."""
    first_style = len(encoder.columns) - len(encoder.styles)
    weights = np.zeros((len(encoder.columns), len(_STYLES_OF)))
    for column, styles in enumerate(_STYLES_OF.values()):
        rows = [first_style + encoder.styles.index(style) for style in styles]
        weights[rows, column] = 1 / len(rows)
    return LinearClassifier(np.array([*_STYLES_OF]), weights, np.zeros(len(_STYLES_OF)))

"""What an encoder's styles say about subgenres, before any label is seen."""

import numpy as np

from metalcore_model.features import Encoder
from metalcore_model.model import LinearClassifier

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


def style_prior(encoder: Encoder) -> LinearClassifier:
    """A classifier of the shipped encoder's vector that reads only its styles."""
    first_style = len(encoder.columns) - len(encoder.styles)
    weights = np.zeros((len(encoder.columns), len(_STYLES_OF)))
    for column, styles in enumerate(_STYLES_OF.values()):
        rows = [first_style + encoder.styles.index(style) for style in styles]
        weights[rows, column] = 1 / len(rows)
    return LinearClassifier(np.array([*_STYLES_OF]), weights, np.zeros(len(_STYLES_OF)))

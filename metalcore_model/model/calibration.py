"""Making a classifier's probabilities as sure as it is right."""

from dataclasses import dataclass

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.model.linear import softmax

# Trees and neighbours answer exactly 0, which no temperature could soften.
_FLOOR = 1e-6

TEMPERATURES = (0.1, 50.0)  # the range that a fit may choose from


@dataclass(frozen=True)
class Calibration:
    """Temperature scaling: above 1 softens, below 1 sharpens, and the order stays."""

    temperature: float = 1.0

    def apply(self, probabilities: Floats) -> Floats:
        return softmax(np.log(probabilities + _FLOOR) / self.temperature)

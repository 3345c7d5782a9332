"""The numba set-up and the entropy term that the compiled loops share.

Modules that import this one are loaded only to fit, never to predict.
"""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np

F = TypeVar("F", bound=Callable[..., object])

# Weights and gains that differ by less than this are equal, as they are to Weka.
EPSILON = 1e-6

# Unweighted rows only ever ask for whole numbers.
_WHOLE_TERMS = np.arange(4096) * np.log2(np.arange(4096).clip(min=1))


def compiled(function: F) -> F:
    """Compile on first use, and keep the result on disk if there is a place for it."""
    try:
        return cast(
            F, numba.njit(function, cache=True, nogil=True, error_model="numpy")
        )
    except RuntimeError:  # neither the package nor the home folder is writable
        return cast(F, numba.njit(function, nogil=True, error_model="numpy"))


@compiled
def xlogx(weight: float) -> float:
    """A group of total weight W holds xlogx(W) - sum(xlogx(class weight)) bits."""
    whole = int(weight)
    if whole == weight and 0 <= whole < len(_WHOLE_TERMS):
        return _WHOLE_TERMS[whole]
    return weight * np.log2(weight) if weight > EPSILON else 0.0

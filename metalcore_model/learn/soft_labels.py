"""Teaching a classifier that a track's other subgenres are partly right too."""

from collections.abc import Collection, Sequence

import numpy as np

from metalcore_model.arrays import Floats, Ints, Strings

ALSO_SHARE = 0.3


def soften(
    subgenres: Strings,
    also: Sequence[Collection[str]],
    weights: Floats,
    classes: Collection[str],
) -> tuple[Ints, Strings, Floats]:
    """Repeat each row for those of its `also` names that are among `classes`.

    The repeats share `ALSO_SHARE` of the row's weight. Returns, for every resulting
    example, its row, its label and its weight.
    """
    examples = []
    for row, (subgenre, names) in enumerate(zip(subgenres, also, strict=True)):
        others = sorted(name for name in names if name in classes)
        examples.append((row, subgenre, 1 - ALSO_SHARE if others else 1))
        examples += [(row, name, ALSO_SHARE / len(others)) for name in others]
    rows, labels, shares = map(np.array, zip(*examples, strict=True))
    return rows, labels, shares * weights[rows]

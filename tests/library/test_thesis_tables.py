"""The metrics against Tables 6 to 11 of Tsatsishvili (2011)."""

import numpy as np
import pytest

from metalcore_model.evaluation import evaluate
from metalcore_model.vocabulary.taxonomy import Taxonomy
from tests.marked_tracks import guessing, labelled

STYLES = "black", "death", "gothic", "heavy", "progressive", "power", "melodic death"
GENRES = [f"{style} metal" for style in STYLES]

# Each row: the guesses for one genre, then its recall, precision and F as printed.
TABLES = {
    6: """
        10  2  0  1  2  0  0   0.667  0.5    0.5714
         3  7  0  1  2  1  1   0.467  0.4667 0.4667
         1  0  2  4  3  4  1   0.133  0.3333 0.1905
         2  0  0  8  1  3  1   0.5333 0.3478 0.4211
         1  4  1  2  6  0  1   0.4    0.3158 0.3529
         2  1  1  5  1  2  3   0.133  0.1818 0.1538
         1  1  2  2  4  1  4   0.2667 0.3636 0.3077
    """,
    7: """
         9  1  0  1  2  2  0   0.6    0.8182 0.6923
         0 10  0  1  3  1  0   0.6667 0.625  0.6452
         0  0  5  2  4  1  3   0.3333 0.625  0.4348
         1  0  3  3  0  6  2   0.2    0.1429 0.1667
         1  3  0  2  5  2  2   0.3333 0.2381 0.125
         0  1  0  7  3  2  2   0.1333 0.1176 0.1379
         0  1  0  5  4  3  2   0.1333 0.1818 0.1538
    """,
    8: """
        11  1  1  0  0  0  2   0.733  0.688  0.71
         3  9  0  2  0  0  1   0.6    0.5    0.545
         0  1 10  3  1  0  0   0.667  0.385  0.488
         1  2  7  4  1  0  0   0.267  0.1429 0.25
         0  2  3  2  6  1  1   0.4    0.235  0.387
         0  1  4  2  3  3  2   0.2    0.75   0.316
         1  2  1  4  5  0  2   0.133  0.25   0.174
    """,
    9: """
         8  2  1  1  0  0  3   0.533  0.8    0.64
         1  8  0  2  1  1  2   0.533  0.5    0.516
         0  0  8  5  2  0  0   0.533  0.571  0.552
         0  1  2  7  3  1  1   0.467  0.269  0.341
         0  3  0  6  3  3  0   0.2    0.25   0.222
         0  1  1  4  3  4  2   0.267  0.25   0.258
         1  1  2  1  0  7  3   0.2    0.273  0.231
    """,
    10: """
        12  1  1  0  0  0  1   0.8    0.667  0.727
         4  9  0  0  0  1  1   0.6    0.529  0.563
         0  1  5  6  2  1  0   0.333  0.455  0.385
         0  4  1  6  3  1  0   0.4    0.333  0.364
         1  0  2  3  5  4  0   0.333  0.357  0.345
         0  1  1  1  2  7  3   0.467  0.389  0.424
         1  1  1  2  2  4  4   0.267  0.444  0.333
    """,
    11: """
        11  2  0  0  0  0  2   0.733  0.786  0.759
         1 10  1  0  1  0  2   0.667  0.476  0.556
         0  0  7  5  2  0  1   0.467  0.5    0.483
         2  3  0  5  1  2  2   0.333  0.263  0.294
         0  0  3  2  4  3  3   0.267  0.444  0.333
         0  3  1  3  0  4  4   0.267  0.4    0.32
         0  3  2  4  1  1  4   0.267  0.222  0.242
    """,
}
# Table 9's matrix holds 41 of 105, where the text says 44.8%.
ACCURACIES = {6: 0.3714, 7: 0.3429, 8: 0.428, 9: 41 / 105, 10: 0.457, 11: 0.428}
# (table, row, figure): what the printed matrix gives instead of the printed figure.
MISPRINTS = {(7, 4, 2): 0.278, (7, 5, 2): 0.125, (8, 3, 1): 0.235, (8, 4, 1): 0.375}


@pytest.mark.parametrize("number", TABLES)
def test_the_figures_follow_from_the_matrix(number):
    table = np.array(TABLES[number].split(), float).reshape(7, 10)
    matrix, printed = table[:, :7].astype(int), table[:, 7:]
    for (where, *cell), value in MISPRINTS.items():
        if where == number:
            printed[tuple(cell)] = value
    truth, guess = np.array(GENRES)[np.indices((7, 7)).reshape(2, -1)].repeat(
        matrix.ravel(), axis=1
    )

    result = evaluate("thesis", guessing(guess), labelled(truth), Taxonomy.load())

    assert result.accuracy == pytest.approx(ACCURACIES[number], abs=0.001)
    assert result.balanced_accuracy == pytest.approx(result.accuracy)
    assert result.chance == pytest.approx(0.1428, abs=0.0001)
    order = [result.labels.index(name) for name in GENRES]
    assert (result.confusion[np.ix_(order, order)] == matrix).all()
    figures = [(c.recall, c.precision, c.f_measure) for c in result.classes]
    assert np.array(figures)[order] == pytest.approx(printed, abs=0.001)

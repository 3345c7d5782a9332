"""The terminal views with more classes, and longer names, than samples can give."""

import numpy as np
import pytest
from rich.cells import cell_len

from beetsplug.metalgenre.cli.result_tables import show_confusion, show_table
from beetsplug.metalgenre.cli.terminal import out
from metalcore_model.evaluation import evaluate
from metalcore_model.report import tables
from metalcore_model.vocabulary.taxonomy import Taxonomy
from tests.marked_tracks import guessing, labelled

TAXONOMY = Taxonomy.load()


@pytest.fixture
def shown(monkeypatch):
    monkeypatch.setattr(out, "_width", 80)

    def show(truth, guesses):
        result = evaluate("it", guessing(guesses), labelled(truth), TAXONOMY)
        with out.capture() as captured:
            codes = tables.subgenre_codes([result])
            show_table(tables.by_subgenre(result), codes)
            show_confusion(result, codes)
        return captured.get()

    return show


@pytest.mark.parametrize("classes", [3, 17, 19, 20, 45])
def test_every_cell_of_the_matrix_fits_in_80_columns(shown, classes):
    names = [*TAXONOMY.names[: classes - 2], "重金属" * 20, "[bold]\x1b[2J"]
    text = shown(np.repeat(names, classes), np.tile(names, classes))
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "\x1b" not in text and "…" not in text
    matrix = text[text.index("in tracks") : text.index("= right")]
    assert matrix.count("=") == classes
    assert matrix.count("~") + matrix.count("!") == classes * (classes - 1)


def test_marks_tell_the_kinds_of_error_apart(shown):
    guesses = ["heavy metal"] + ["power metal"] * 3 + ["death metal"] * 6
    assert "He   6!  1=  3~" in shown(["heavy metal"] * 10, guesses)

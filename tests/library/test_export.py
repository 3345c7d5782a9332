import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metalcore_model.report.feature_table import (
    WRITERS,
    FeatureTable,
    write_arff,
    write_csv,
)

TABLE = FeatureTable("set", ["title"], ["a", "b"], ["black metal", "d'beat"])
FEATURES = np.array([0.1, -2e-9], np.float32)


def written(write, *rows):
    stream = io.StringIO(newline="")
    write(stream, TABLE, rows)
    return stream.getvalue()


def csv_row(row):
    header, cells = csv.reader(io.StringIO(written(write_csv, row), newline=""))
    assert header == ["title", "a", "b", "class"]
    return cells


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "\r\n=1", "\uff1d1"]
)
def test_a_formula_becomes_text_but_a_negative_number_does_not(text):
    inert = f"'{text}"
    assert csv_row(([text], FEATURES, text)) == [
        inert,
        "0.1",
        "-2e-09",
        inert,
    ]


@given(
    st.text("a=,;\"'\r\n ö").map("A{}".format),
    st.lists(st.floats(width=32, allow_nan=False), min_size=2, max_size=2),
)
def test_other_text_and_all_numbers_survive_csv(text, numbers):
    title, *cells, label = csv_row(([text], np.array(numbers, np.float32), None))
    assert (title, label) == (text, "")
    assert np.array(cells, np.float32).tolist() == numbers


def test_arff_escapes_text_and_ends_with_a_nominal_class():
    rows = (
        (["100% 'true'\n{a,b} \\"], FEATURES, "d'beat"),
        (["?"], FEATURES, None),
    )
    assert written(write_arff, *rows).splitlines() == [
        "@relation set",
        "",
        "@attribute title string",
        "@attribute a numeric",
        "@attribute b numeric",
        r"@attribute class {'black metal','d\'beat'}",
        "",
        "@data",
        r"'100\% \'true\'\n{a,b} \\',0.1,-2e-09,'d\'beat'",
        "'?',0.1,-2e-09,?",
    ]


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_each_row_is_written_before_the_next_is_asked_for(write):
    stream = io.StringIO()

    def rows():
        yield (["first"], FEATURES, None)
        assert "first" in stream.getvalue()
        yield (["second"], FEATURES, None)

    write(stream, TABLE, rows())
    assert "second" in stream.getvalue()

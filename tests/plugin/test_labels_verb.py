import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beetsplug.metalgenre.labels.exporting import LabelledAlbum, fewest_rows
from metalcore_model.vocabulary import (
    TableRows,
    Taxonomy,
    load_band_table,
    write_band_table,
)
from tests.plugin.files import DEATH

TAXONOMY = Taxonomy.load()
MBID = "abcdef11-22ab-33cd-44ef-5555aaaa6666"


def test_labels_read_back_as_the_same_subgenres(beet):
    albums = [
        ("Darkthrone", "Soulside Journey", 1991, "grindcore"),
        ("Darkthrone", "Panzerfaust", 1995, None),
        ("=Mötör", "One", 2001, "black/speed"),
        ("=Mötör", "Two", 2002, "black/speed"),
        ("1349", "Talk", 2003, "none"),
    ]
    for artist, album, year, label in albums:
        mbid = MBID if artist == "1349" else ""
        beet.add(DEATH, artist=artist, album=album, year=year, mb_artistid=mbid)
        if label:
            beet("metalgenre", "set", "-yM", label, f"album:{album}")
    beet("metalgenre")
    before = [item.get("subgenre", "").split("; ")[0] for item in beet.items()]

    printed = beet("metalgenre", "labels").stdout
    (beet.folder / "mine.csv").write_text(printed, encoding="utf-8")
    beet.configure(bands=["mine.csv", "shipped"])
    beet("metalgenre", "unset", "-yM", "")

    assert [row[:5] for row in csv.reader(io.StringIO(printed))][1:] == [
        ["'1349", "", "Talk", "not metal", MBID],
        ["'=Mötör", "'2001-2002", "", "black metal; speed metal", ""],
        ["Darkthrone", "", "Soulside Journey", "grindcore", ""],
    ]
    assert [item.get("subgenre", "") for item in beet.items()] == before
    assert "user" not in {item.get("subgenre_source") for item in beet.items()}


def test_a_label_that_no_row_can_hold_is_named(beet):
    for title in ("Cover", "Two", "Three"):
        beet.add(DEATH, artist="Band", album="Album", title=title)
    beet("metalgenre", "set", "-yM", "power", "title:Cover")

    result = beet("metalgenre", "labels")

    assert len(result.stdout.splitlines()) == 1
    assert "left out 1 track" in result.stderr and "Cover" in result.stderr


def as_albums(labels, years):
    names = [None if each == "-" else (f"{each} metal",) for each in labels]
    return [
        LabelledAlbum(f"Album {number}", year, label)
        for number, (year, label) in enumerate(zip(years, names, strict=False))
    ]


@pytest.mark.parametrize(
    ("labels", "rows"),
    [("doom doom doom", 1), ("death death doom doom doom", 2), ("doom doom - doom", 2)],
)
def test_a_run_of_years_takes_one_row(labels, rows):
    assert len(fewest_rows(as_albums(labels.split(), range(1990, 2000)))) == rows


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.lists(st.sampled_from(["death", "doom", "black", "-"]), min_size=1, max_size=8),
    st.lists(st.sampled_from([0, *range(1990, 1996)]), min_size=8, max_size=8),
)
def test_rows_give_each_album_its_label_and_no_other(tmp_path_factory, labels, years):
    albums = as_albums(["power", *labels], [1980, *years])
    path = tmp_path_factory.mktemp("labels") / "mine.csv"
    with path.open("w", encoding="utf-8") as file:
        write_band_table([("Band", *row[:3], "") for row in fewest_rows(albums)], file)

    tables = [load_band_table(path, TAXONOMY)]

    for title, year, label in albums:
        found = TableRows.find(tables, ["Band"], title, year).label
        assert (found and found.named) == label

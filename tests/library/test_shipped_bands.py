import math
from collections import Counter, defaultdict
from itertools import pairwise

import pytest

from metalcore_model.vocabulary import NOT_METAL, Taxonomy, artist_key, load_band_table
from metalcore_model.vocabulary.band_table import SHIPPED_TABLE
from metalcore_model.vocabulary.eras import read_eras
from metalcore_model.vocabulary.table_file import read_rows

TAXONOMY = Taxonomy.load()
TABLE = load_band_table(None, TAXONOMY)
ROWS = list(read_rows(SHIPPED_TABLE.read_text("utf-8"), TAXONOMY, ()))


def test_it_lists_thousands_of_bands():
    assert len({artist_key(row.artist) for row in ROWS}) >= 2500


def test_every_subgenre_is_spelled_as_the_taxonomy_does():
    names = {name for row in ROWS for name in row.label.split("; ")}
    assert names - {*TAXONOMY.names, NOT_METAL} == set()


def test_every_row_is_found_and_reads_as_it_is_written():
    def is_found(row):
        written = () if row.label == NOT_METAL else tuple(row.label.split("; "))
        names = filter(None, [row.artist, *row.other_names.split("; ")])
        return all(
            (row.line, written)
            in [(each.line, each.subgenres) for each in TABLE.find(name, row.album)]
            for name in names
        )

    assert [row for row in ROWS if not is_found(row)] == []


def test_no_row_repeats_another():
    counts = Counter(
        (artist_key(row.artist), row.years, row.album, row.label) for row in ROWS
    )
    assert [subject for subject, count in counts.items() if count > 1] == []
    assert {row.shared_name for row in ROWS} == {"", "yes"}


def test_eras_lie_in_the_age_of_rock_and_do_not_overlap():
    eras = defaultdict(list)
    for row in ROWS:
        for era in read_eras(row.years):
            assert all(1960 <= year <= 2040 for year in era if math.isfinite(year)), row
            if not row.shared_name and not row.album:
                eras[artist_key(row.artist)].append(era)
    assert [
        band
        for band, each in eras.items()
        if any(early.last >= late.first for early, late in pairwise(sorted(each)))
    ] == []


@pytest.mark.parametrize(
    ("band", "year", "subgenre"),
    [("SLAYER", 1986, "thrash metal"), ("Dream Theater", 0, "progressive metal")],
)
def test_well_known_bands(band, year, subgenre):
    listing = TABLE.find(band, "", year)[0]
    assert listing.subgenres[0] == subgenre
    assert "model-labelled" in str(listing)

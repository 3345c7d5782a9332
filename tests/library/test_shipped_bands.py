"""The shipped band table is corrected by hand, and these tests catch the slips."""

import csv
import math
import unicodedata
from collections import Counter, defaultdict
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import pytest

from metalcore_model.vocabulary import NOT_METAL, Taxonomy, artist_key, load_band_table
from metalcore_model.vocabulary.eras import read_eras


class Row(NamedTuple):
    artist: str
    years: str
    album: str
    subgenres: str
    other_names: str
    shared_name: str


def split(cell):
    return tuple(cell.split("; ")) if cell else ()


TAXONOMY = Taxonomy.load()
TABLE = load_band_table(None, TAXONOMY)
TEXT = files("metalcore_model").joinpath("data/bands.csv").read_text("utf-8")
HEADER, *LINES = csv.reader(TEXT.splitlines(), strict=True)
ROWS = [Row(*cells) for cells in LINES if len(cells) == len(Row._fields)]
PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "ð": "d", "đ": "d", "ł": "l", "ø": "o", "œ": "oe", "þ": "th"}
)


def alphabetical(text):
    """Only the letters and digits of a text, without their case and accents."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(PLAIN_LETTERS)
    return "".join(filter(str.isalnum, letters)) or text


def repeated(things):
    return [thing for thing, count in Counter(things).items() if count > 1]


def test_it_lists_thousands_of_bands():
    assert len({artist_key(row.artist) for row in ROWS}) >= 9000


def test_every_line_has_the_six_cells_without_stray_spaces():
    assert [name.replace(" ", "_") for name in HEADER] == list(Row._fields)
    assert [cells for cells in LINES if len(cells) != len(HEADER)] == []
    assert [
        cell for row in ROWS for cell in row if cell != " ".join(cell.split())
    ] == []
    assert {row.shared_name for row in ROWS} == {"", "yes"}


def test_it_is_sorted_by_artist_ignoring_case_accents_spaces_and_punctuation():
    assert [
        f"{below.artist} belongs above {above.artist}"
        for above, below in pairwise(ROWS)
        if alphabetical(below.artist) < alphabetical(above.artist)
    ] == []


def test_every_subgenre_is_spelled_as_the_taxonomy_does():
    names = {name for row in ROWS for name in split(row.subgenres)}
    assert names - {*TAXONOMY.names, NOT_METAL} == set()


def test_a_row_names_subgenres_once_each_or_says_only_not_metal():
    def is_clear(names):
        return names == (NOT_METAL,) or (
            names and NOT_METAL not in names and not repeated(names)
        )

    assert [row for row in ROWS if not is_clear(split(row.subgenres))] == []


def test_every_row_is_found_under_each_name_and_reads_as_it_is_written():
    def is_found(row):
        written = () if row.subgenres == NOT_METAL else split(row.subgenres)
        return all(
            written in [each.subgenres for each in TABLE.find(name, row.album)]
            for name in (row.artist, *split(row.other_names))
        )

    assert [row for row in ROWS if not is_found(row)] == []


def test_no_row_for_a_band_or_an_era_repeats_another():
    rows = [row for row in ROWS if not row.album]
    subjects = [(artist_key(row.artist), row.years, row.subgenres) for row in rows]
    assert repeated(subjects) == []


def test_another_name_belongs_to_one_band():
    owners = defaultdict(set)
    for row in ROWS:
        for name in (row.artist, *split(row.other_names)):
            owners[artist_key(name)].add(artist_key(row.artist))
    assert {name: bands for name, bands in owners.items() if len(bands) > 1} == {}


def test_an_album_is_listed_once_without_years_beside_a_row_for_its_band():
    albums = [row for row in ROWS if row.album]
    titles = [(artist_key(row.artist), alphabetical(row.album)) for row in albums]
    assert repeated(titles) == []
    bands = {row.artist for row in ROWS if not row.album}
    assert [row for row in albums if row.years or row.artist not in bands] == []


def test_eras_lie_in_the_age_of_rock_and_do_not_overlap():
    eras = defaultdict(list)
    for row in ROWS:
        assert bool(read_eras(row.years)) == bool(row.years), row
        for era in read_eras(row.years):
            assert all(1960 <= year <= 2040 for year in era if math.isfinite(year)), row
            if not row.shared_name:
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

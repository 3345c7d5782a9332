import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary import old_table_file as table_file
from metalcore_model.vocabulary.bands import artist_key
from metalcore_model.vocabulary.label_table import read_label_table
from metalcore_model.vocabulary.taxonomy import Taxonomy

TAXONOMY = Taxonomy.load()
ROWS = [
    ("Motörhead", "", "Heavy Metal"),
    ("Death", "Leprosy", "Death Metal"),
    ("Venom", "Black Metal", "Speed Metal; Black Metal"),
    ("Sólstafir", "Ótta, Live", "post-metal"),
]
ARTISTS = {artist_key(row[0]) for row in ROWS}


def read(folder, text, encoding="utf-8"):
    path = folder / "labels.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    return read_label_table(path, TAXONOMY, ARTISTS)


def contents(table):
    return [row[1:] for row in table.rows.values()]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    delimiter=st.sampled_from(",;\t|"),
    order=st.permutations(range(3)),
    header=st.sampled_from(
        [None, ("artist", "album", "subgenre"), ("Band Name", "Albums", "Sub-Genre:")]
    ),
    preamble=st.sampled_from(["", "\n\n", "My labels\n\n", "sep={}\n", "{0}{0}\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_layout_reads_the_same(
    tmp_path_factory, delimiter, order, header, preamble, encoding, newline, quoting
):
    path = tmp_path_factory.getbasetemp() / "layout.csv"
    with path.open("w", encoding=encoding, newline=newline) as file:
        file.write(preamble.format(delimiter))
        out = csv.writer(
            file, delimiter=delimiter, quoting=quoting, lineterminator="\n"
        )
        out.writerows([row[i] for i in order] for row in [header, *ROWS] if row)
    assert contents(read_label_table(path, TAXONOMY, ARTISTS)) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("artist", ["Motörhead", "Mägo de Oz", "Møl", "Queensrÿche"])
def test_one_accent_in_a_tiny_file(tmp_path, artist, encoding):
    table = read(tmp_path, f"artist,subgenre\n{artist},heavy", encoding)
    assert contents(table) == [(artist, "", "heavy")]


@pytest.mark.parametrize("header", ["", "artist, album, subgenre\n"])
def test_typed_rows_may_leave_the_album_out(tmp_path, header):
    table = read(tmp_path, f"{header}Venom, speed\nDeath , Human , tech death\n")
    assert contents(table) == [("Venom", "", "speed"), ("Death", "Human", "tech death")]


def test_other_columns_are_ignored(tmp_path):
    table = read(tmp_path, "Label,Genre,Artist,Subgenre\nCombat,Metal,Death,osdm\n")
    assert contents(table) == [("Death", "", "osdm")]


def test_an_albums_row_outranks_its_artists(tmp_path):
    table = read(tmp_path, "Death,-,death\nDEATH,human,tech death\n")
    assert table.find(["Death"], "Human (Remastered)").label == "tech death"
    assert table.find(["Guest", "Death"], "Leprosy").label == "death"
    assert table.find(["Venom"], "Human") is None


def test_incomplete_rows_are_listed_by_line(tmp_path):
    table = read(tmp_path, "artist,subgenre\n\nDeath,death\nVenom,\n,doom\nX,?\n")
    assert table.incomplete == [(4, "subgenre"), (5, "artist"), (6, "subgenre")]


def test_a_repeated_row_is_no_conflict(tmp_path):
    assert len(read(tmp_path, "Death,death\ndeath,Death Metal\n").rows) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Death,death\nDeath,doom", "line 2: 'Death' is 'doom' here but .* line 1"),
        ("artist,subgenre\nDeath,death,doom", "line 2: more cells than the header"),
        ('artist,subgenre\n"Death,death\nVenom,speed', "line 2: check its quotation"),
        ("artist,album\nDeath,Human", "line 1: no column is named 'subgenre'"),
        ("artist,genre,genre\nDeath,a,b", "line 1: two columns are 'genre'"),
        ("Death,Human,1991,death", "line 1: 4 columns; add a first line"),
        ("Venom,Black Metal,Speed Metal", "line 1: cannot tell album"),
        ("Death,death;doom", "either ',' or ';'"),
        ("Death death", "no row has both"),
        ("", "no row has both"),
        (b"PK\x03\x04\x14\0\0\0\x08\0\xc3\x81\x8d", "save it as CSV"),
    ],
)
def test_ambiguous_or_broken_files_name_the_cause(tmp_path, text, message):
    with pytest.raises(LabelError, match=rf"labels\.csv: .*{message}"):
        read(tmp_path, text)


def test_missing_and_oversized_files(tmp_path, monkeypatch):
    with pytest.raises(LabelError, match="No such file"):
        read_label_table(tmp_path / "absent.csv", TAXONOMY)
    monkeypatch.setattr(table_file, "MAX_BYTES", 5)
    with pytest.raises(LabelError, match="larger than the limit"):
        read(tmp_path, "Death,death")

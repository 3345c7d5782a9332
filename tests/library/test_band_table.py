import csv
import io
from types import SimpleNamespace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary import (
    Taxonomy,
    is_various,
    load_band_table,
    read_label_file,
    read_labels,
    table_file,
    write_band_table,
)

TAXONOMY = Taxonomy.load()
ROWS = [
    ("Motörhead", "", "Heavy Metal"),
    ("Death", "Leprosy", "Death Metal"),
    ("Venom", "Black Metal", "Speed Metal; Black Metal"),
    ("Sólstafir", "Ótta, Live", "post-metal"),
]
TRACKS = [(artist, artist, album, 0) for artist, album, _ in ROWS]


def save(folder, text, encoding="utf-8"):
    path = folder / "labels.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    return path


def contents(path):
    return [row[1:4] for row in load_band_table(path, TAXONOMY).rows]


def load(folder, text):
    return load_band_table(save(folder, text), TAXONOMY)


def label(folder, text, tracks=TRACKS):
    with_ids = [(*track, "")[:5] for track in tracks]
    labels, unused = read_label_file(save(folder, text), TAXONOMY, with_ids)
    return SimpleNamespace(labels=labels, unused=unused)


def found(table, *track):
    """The subgenres of each candidate, without their "metal"."""
    names = ("; ".join(listing.subgenres) for listing in table.find(*track))
    return [each.replace(" metal", "") for each in names]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    delimiter=st.sampled_from(",;\t|"),
    order=st.permutations(range(3)),
    header=st.sampled_from(
        [("artist", "album", "subgenre"), ("Band Name", "Albums", "Sub-Genre:")]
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
        out.writerows([row[i] for i in order] for row in [header, *ROWS])
    assert contents(path) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("artist", ["Motörhead", "Mägo de Oz", "Møl", "Queensrÿche"])
def test_one_accent_in_a_tiny_file(tmp_path, artist, encoding):
    path = save(tmp_path, f"artist,subgenre\n{artist},heavy", encoding)
    assert contents(path) == [(artist, "", "heavy")]


def test_a_typed_row_that_lacks_a_cell_is_named(tmp_path):
    header = "artist, album, subgenre\n"
    path = save(tmp_path, f"{header}Venom, speed\nDeath , Human , tech death\n")
    assert contents(path)[1] == ("Death", "Human", "tech death")
    warnings = load_band_table(path, TAXONOMY).warnings()
    assert warnings == ["labels.csv: line 2 has no subgenre"]


def test_other_columns_are_ignored(tmp_path):
    path = save(tmp_path, "Label,Genre,Artist,Subgenre\nCombat,Metal,Death,osdm\n")
    assert contents(path) == [("Death", "", "osdm")]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.text(st.characters(categories=["So", "Sm", "L", "P"], exclude_characters='",'))
)
def test_valid_utf_8_is_utf_8_whatever_the_notes_hold(tmp_path_factory, notes):
    text = f"artist,subgenre,notes\nMøl,black,{notes}\n"
    assert table_file.read_text(save(tmp_path_factory.getbasetemp(), text))[0] == text


@pytest.mark.parametrize(
    "rows",
    [
        "Д.И.В.,doom,✅\n",  # noqa: RUF001
        "Darkenhöld,doom,👍  🔥👍✅\nVirgin Snatch,doom,\n",
    ],
)
def test_emoji_are_no_sign_of_another_encoding(tmp_path, rows):
    text = f"artist,subgenre,notes\n{rows}"
    assert table_file.read_text(save(tmp_path, text)) == (text, False)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16(tmp_path, encoding):
    text = "artist,subgenre\nАрия,heavy\nКоррозия Металла,thrash\n"  # noqa: RUF001
    assert table_file.read_text(save(tmp_path, f"\ufeff{text}", encoding))[0] == text


OPETH = """artist,years,album,subgenres,other names,shared name
Opeth,1995-2008,,prog death; progressive metal,,
Opeth,2011-,,not metal,,
Opeth,,Damnation,not metal,,
Rhapsody of Fire,,,power,Rhapsody; Thundercross,
Shining,,,dsbm,,yes
Shining,2010-,,avant-garde,,yes
Pantera,,,groove,,
Pantera,-1988,,glam,,
"""
PROG_DEATH = "progressive death; progressive"


@pytest.mark.parametrize(
    ("track", "candidates"),
    [
        (("Opeth", "Still Life", 1999), [PROG_DEATH]),
        (("Opeth", "Demo", 1990), [PROG_DEATH]),
        (("Opeth", "Live", 2010), [""]),
        (("Opeth", "Still Life", 0), [PROG_DEATH, ""]),
        (("Opeth", "Damnation", 2003), [""]),
        (("THE RHAPSODY feat. X", "", 0), ["power"]),
        (("Shining", "", 2012), ["depressive black", "avant-garde"]),
        (("Shining", "", 2005), ["depressive black"]),
        (("Pantera", "", 1988), ["glam"]),
        (("Pantera", "", 1989), ["groove"]),
        (("Opeth Tribute", "Damnation", 0), []),
    ],
)
def test_an_album_outranks_an_era_and_an_era_the_band(tmp_path, track, candidates):
    assert found(load(tmp_path, OPETH), *track) == candidates


def test_a_listing_says_where_it_comes_from(tmp_path):
    table = load(tmp_path, OPETH)
    (listing,) = table.find("opeth", "Heritage", 2011)
    assert str(listing) == "labels.csv, line 3 (Opeth, 2011-)"
    assert (listing.metal, listing.is_shared_name) == (False, False)
    assert all(each.is_shared_name for each in table.find("Shining"))


@pytest.mark.parametrize(
    "years",
    [
        *["1985-1990", "1985 – 1990", "1985-90", "from 1985 to 1990", "1980s", "1987"],  # noqa: RUF001
        *["-1990", "until 1990", "1985-", "1985-present", "1985+", "since 1985"],
        *["1987.0", "1970-1972; 1986-1988", "'-1990"],
    ],
)
def test_years_as_people_type_them(tmp_path, years):
    table = load(tmp_path, f"band|era|style\nX|N/A|doom\nX|{years}|thrash")
    assert found(table, "X", "", 1987) == ["thrash"]


@pytest.mark.parametrize("years", ["80s", "1990-1985", "19855", "c. 1985"])
def test_years_that_make_no_sense(tmp_path, years):
    text = f"artist,years,subgenre\nDeath,{years},death"
    with pytest.raises(LabelError, match=r"labels\.csv: line 2: cannot read the years"):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("listed", "tagged", "is_same"),
    [
        ("Human", "Human (Remastered)", True),
        ("Human", "HUMAN [Japan]", True),
        ("Human", "Human - 2011 Remaster", True),
        ("Human", "Human Deluxe Edition", True),
        ("Human (2011 Reissue)", "Human", True),
        ("Keeper (Part I)", "Keeper, Part I (Expanded Edition)", True),
        ("Keeper (Part I)", "Keeper (Part II)", False),
        ("Human", "Human - Live", False),
        ("(Remastered)", "", False),
    ],
)
def test_editions_of_an_album(tmp_path, listed, tagged, is_same):
    table = load(tmp_path, f"artist;album;subgenre\nDeath;{listed};death")
    assert bool(table.find("Death", tagged)) is is_same


@pytest.mark.parametrize(
    ("style", "candidates"),
    [
        ("Extreme progressive,Progressive rock,Gothic", ["progressive; gothic"]),
        ("Heavy,Bay area thrash", ["heavy; thrash"]),
        ("Gothenburg", ["melodic death"]),
        ("Viking folk", ["folk; viking"]),
        ("Folk", ["folk"]),
        ("Alternative,Nu", ["alternative; nu"]),
        ("Alternative,Progressive rock", ["alternative"]),
        ("Alternative & Punk", []),
        ("Death Metal (early)| Gothic Rock (later)", ["death", ""]),
        ("Raw Black Metal", ["black"]),
        ("deth metal", ["death"]),
        ("Pirate Metal", ["pirate"]),
        ("Atmospheric Metal", ["atmospheric"]),
        ("Heavy Metal (early); AOR (later)", ["heavy", ""]),
        ("Progressive,Progressive rock", ["progressive"]),
        ("Metal", [""]),
        ("Hard rock", []),
        ("Noise rock,Hardcore", []),
    ],
)
def test_styles_as_public_tables_write_them(tmp_path, style, candidates):
    rest = "1,1,Bbb,3,Thrash\n" * 9
    table = load(tmp_path, f',id,band_name,fans,style\n{rest}0,0,Aaa,12,"{style}"')
    assert found(table, "Aaa") == candidates


def test_namesakes_are_candidates_and_repeats_are_not(tmp_path):
    rows = "name,genre\nAaa,Death\nAaa,Doom\nBbb,Black\nBbb,Black\n"
    table = load(tmp_path, rows)
    assert [each.is_shared_name for each in table.find("Aaa")] == [True, True]
    assert [each.is_shared_name for each in table.find("Bbb")] == [False]


def test_a_table_that_lost_its_accented_letters(tmp_path):
    table = load(tmp_path, "band,style\nMotrhead,Heavy\nTr,Folk\nX,Doom\n")
    assert found(table, "Motörhead") == found(table, "Moto\u0308rhead") == ["heavy"]
    assert found(table, "Týr") == ["folk"]
    assert found(table, "Ария X") == []


def test_nobody_matches_a_table(tmp_path):
    table = load(tmp_path, "artist,subgenre\nVarious Artists,doom")
    assert not table.find("Various Artists")


def test_labels_by_either_credit(tmp_path):
    text = "artist,album,subgenre\n"
    text += "Death,-,death\nDEATH,human,tech death\nVarious Artists,Sampler,doom"
    tracks = [
        ("Death", "", "Human (Remastered)", 0),
        ("Guest", "Death", "Leprosy", 0),
        ("Venom", "", "Human", 0),
        ("Death", "Various Artists", "Sampler", 0),
    ]
    assert label(tmp_path, text, tracks).labels == ["tech death", "death", "", "doom"]


def test_labels_by_era(tmp_path):
    tracks = [("Pantera", "", "", year) for year in (1985, 1992)]
    assert label(tmp_path, OPETH, tracks).labels == ["glam", "groove"]


def test_unused_rows_are_listed_by_line(tmp_path):
    text = (
        "artist,subgenre\n\nDeath,death\nVenom,\n,doom\nX,?\n" + "Y,doom\nY,nu\n" * 20
    )
    result = label(tmp_path, text)
    assert result.unused[:4] == [
        "labels.csv: line 4 has no subgenre",
        "labels.csv: line 5 has no artist",
        "labels.csv: line 6 has no subgenre",
        "labels.csv: line 7 labels no track: Y",
    ]
    assert result.unused[20:] == ["labels.csv: and 23 more such rows"]


def test_a_repeated_row_is_no_conflict(tmp_path):
    result = label(tmp_path, "band,style\nDeath,death\ndeath,Death Metal\n")
    assert (result.labels[1], result.unused) == ("death", [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("band,style\nDeath,death\nDeath,doom", "line 3: 'Death' is 'doom' .* line 2"),
        ("artist,subgenre\nDeath,death,doom", "line 2: more cells than the header"),
        ('artist,subgenre\n"Death,death\nVenom,speed', "line 2: check its quotation"),
        ("artist,album\nDeath,Human", "line 1: no column is named 'subgenre'"),
        ("artist,genre,genre\nDeath,a,b", "line 1: two columns are 'genre'"),
        ("Death,Human,death", "no line names the columns; .* artist,album,subgenre"),
        pytest.param("a,b\n" * 1_100_000, "limit of 1,048,576 lines", id="lines"),
        ("artist,subgenre\nDeath,", "no row has both"),
        ("", "no line names the columns"),
        (b"PK\x03\x04\x14\0\0\0\x08\0\xc3\x81\x8d", "save it as CSV"),
    ],
)
def test_ambiguous_or_broken_files_name_the_cause(tmp_path, text, message):
    with pytest.raises(LabelError, match=rf"labels\.csv: .*{message}"):
        label(tmp_path, text)


def test_missing_and_oversized_files(tmp_path, monkeypatch):
    with pytest.raises(LabelError, match="No such file"):
        load_band_table(tmp_path / "absent.csv", TAXONOMY)
    monkeypatch.setattr(table_file, "MAX_BYTES", 5)
    with pytest.raises(LabelError, match="larger than the limit"):
        load(tmp_path, "Death,death")


VENOM_ID = "8a1b2c3d-0000-4000-8000-00000000000a"
OTHER_ID = "8a1b2c3d-0000-4000-8000-00000000000b"


def test_a_bands_own_rows_whatever_the_year(tmp_path):
    table = load(tmp_path, OPETH)
    eras = [listing.eras for listing in table.find("Opeth")]
    assert eras == [((1995, 2008),), ((2011, float("inf")),)]
    assert len(table) == 4


def test_a_row_with_an_id_is_only_for_that_artist(tmp_path):
    address = f"https://musicbrainz.org/artist/{VENOM_ID.upper()}"
    table = load(tmp_path, f"artist,subgenre,mbid\nVenom,speed,{address}\nX,doom,\n")
    (listing,) = table.find("Another Spelling", mbid=VENOM_ID)
    assert (listing.subgenres, listing.mbid) == (("speed metal",), VENOM_ID)
    assert not table.find("Venom", mbid=OTHER_ID)
    assert not table.find("Venom")
    assert table.find("X", mbid=OTHER_ID)


def written(folder, rows):
    path = folder / "written.csv"
    with path.open("w", encoding="utf-8") as file:
        write_band_table(rows, file)
    return path


def test_written_labels_come_back_as_labels(tmp_path):
    rows = [
        ("Møl", "-2019", "", ["blackgaze", "pirate metal"], ""),
        ("Venom", "", "Live", [], VENOM_ID),
        ("X", "", "", ["deth metal"], ""),
    ]
    table = load_band_table(path := written(tmp_path, rows), TAXONOMY)
    assert path.read_bytes().startswith(b"\xef\xbb\xbfartist,")
    for artist, years, album, subgenres, mbid in rows:
        (listing,) = table.find(artist, album, mbid=mbid)
        assert (listing.years, list(listing.subgenres)) == (years, subgenres)
        assert (listing.metal, listing.is_label) == (bool(subgenres), True)
    other = load(tmp_path, "artist,subgenre,source\nX,doom,a friend")
    assert not other.find("X")[0].is_label


@pytest.mark.parametrize(
    "name",
    ["1349", "16", "3-1", "1.5", "May 1", "1e5", "12:00", "TRUE", "=1+1", "+X", "@x"],
)
def test_a_spreadsheet_leaves_written_cells_as_text(name):
    write_band_table([(name, "-1990", name, [], "")], file := io.StringIO())
    _, row = csv.reader(io.StringIO(file.getvalue()))
    assert row[:3] == [f"'{name}", "'-1990", f"'{name}"]


typed = st.text(
    st.sampled_from("'\"=+-@;,|1 aE/") | st.characters(categories=["L", "P", "S"]),
    min_size=1,
).filter(lambda text: text == text.strip())


@settings(derandomize=True, max_examples=200, deadline=None)
@given(typed, typed, typed | st.sampled_from(TAXONOMY.names))
def test_written_rows_read_back_unchanged(tmp_path_factory, artist, album, words):
    subgenres = read_labels([words], TAXONOMY).named
    assume(artist.strip("?-–—") and not is_various(artist))  # noqa: RUF001
    rows = [(artist, "", album, subgenres, VENOM_ID)]
    table = load_band_table(written(tmp_path_factory.getbasetemp(), rows), TAXONOMY)
    (listing,) = table.find(artist, album, mbid=VENOM_ID)
    assert (listing.artist, listing.album) == (artist, album)
    assert listing.subgenres == subgenres


@pytest.mark.parametrize(
    ("listed", "tagged", "is_shared"),
    [
        ("Venom", "Venom (8)", True),
        ("Pentagram", "Pentagram (US)", True),
        ("Pentagram [CL]", "Pentagram", True),
        ("Pentagram (US)", "pentagram (us)", False),
        ("Motörhead", "Motoerhead", False),
        ("Motoerhead", "Motörhead", False),
        ("Ozzy Osbourne", "Osbourne, Ozzy", False),
        ("Osbourne, Ozzy", "Ozzy Osbourne", False),
    ],
)
def test_other_spellings_match_and_a_suffix_hints_at_a_namesake(
    tmp_path, listed, tagged, is_shared
):
    (listing,) = load(tmp_path, f"band;style\n{listed};doom").find(tagged)
    assert listing.is_shared_name is is_shared


def test_a_joint_credit_has_its_members_rows_but_not_a_guests(tmp_path):
    table = load(tmp_path, "band,style\nBell Witch,funeral doom\nGuest,power")
    members = ["Bell Witch", "Aerial Ruin", "Guest"]
    (listing,) = table.find("Bell Witch & Aerial Ruin feat. Guest", members=members)
    assert listing.artist == "Bell Witch"


@pytest.mark.parametrize("metal_rows", [0, 1, 20])
def test_country_and_folk_is_never_folk_metal(tmp_path, metal_rows):
    text = 'artist,genre\nJo Example,"Country, Folk"\n' + "X,Thrash\n" * metal_rows
    assert [each.metal for each in load(tmp_path, text).find("Jo Example")] == [False]


def test_in_a_general_list_a_short_form_settles_nothing(tmp_path):
    table = load(tmp_path, "artist,genre\nAaa,Folk\nBbb,Jazz\nCcc,Folk Metal\nDdd,Soul")
    assert (found(table, "Aaa"), found(table, "Ccc")) == ([], ["folk"])
    (warning,) = table.warnings()
    assert "line 2 is not used: 'Folk' may or may not be metal" in warning


def test_a_dump_of_encyclopaedia_metallum(tmp_path):
    text = """Band ID,Name,URL,Country,Genre,Status,Label
1,Aaa,x,Sweden,Death Metal (early); Progressive Rock (later),Active,Doom Records
2,Bbb,x,Chile,Melodic Doom/Death Metal,Active,
3,Bbb,x,Peru,"Raw Black Metal, Ambient",Split-up,
"""
    table = load(tmp_path, text)
    assert [each.metal for each in table.find("Aaa", "", 2000)] == [True, False]
    assert found(table, "Bbb") == ["death-doom", "black"]
    assert all(each.is_shared_name for each in table.find("Bbb"))
    assert table.warnings() == []


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Ария", "cp1251"), ("Drużyna", "cp1250")],
)
def test_a_row_that_a_guessed_encoding_garbles_is_named(tmp_path, name, encoding):
    text = f"artist,subgenre\n{name},heavy\n".encode(encoding) + b"M\xf8l,black\n"
    (warning,) = load(tmp_path, text).warnings([name, "Møl"])
    assert warning.startswith("labels.csv: line 2 matches nothing")
    assert warning.endswith("save the file as UTF-8")


def test_incomplete_rows_are_named(tmp_path):
    text = "artist,album,subgenre,mbid\nX,A,doom,\n,B,doom,\nY,,nu,1234\n"
    warnings = load(tmp_path, text + ",C,doom,\n" * 30).warnings()
    assert warnings[:2] == [
        "labels.csv: line 3 has no artist",
        "labels.csv: line 4 has an mbid that is no MusicBrainz id",
    ]
    assert warnings[-1] == "labels.csv: and 12 more such rows"


def test_labels_by_id(tmp_path):
    text = f"artist,subgenre,mbid\nVenom,speed,{VENOM_ID}"
    tracks = [("Venom", "", "", 0, mbid) for mbid in (VENOM_ID, OTHER_ID)]
    assert label(tmp_path, text, tracks).labels == ["speed", ""]

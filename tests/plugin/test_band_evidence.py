"""What a band's name, its other albums and the user's labels do to a verdict."""

import sqlite3

import mutagen
import pytest

from tests import sounds
from tests.beet import tag
from tests.plugin.files import DEATH, OTHER_DEATH, our_tags, snapshot

SECTOID = sounds.SAMPLES[3]


def add_album(beet, artist, album, *sources, **fields):
    return [
        beet.add(
            source,
            f"{artist}/{album}{number}.ogg",
            artist=artist,
            albumartist=artist,
            album=album,
            track=number,
            **fields,
        )
        for number, source in enumerate(sources or [DEATH], start=1)
    ]


def answer(verdict):
    return verdict["subgenre"], verdict["basis"]


@pytest.mark.parametrize("off", [[], False])
def test_a_listed_band_is_looked_up_unless_the_tables_are_off(beet, off):
    (item,) = add_album(beet, "SLAYER", "Reign")

    assert answer(beet.tag()["Reign1"]) == ("thrash metal", "band table")
    stored = beet.item("Reign1")
    assert (stored.subgenre_status, stored.subgenre_basis) == ("tagged", "band table")
    assert set(our_tags(item.filepath)).isdisjoint(
        {"SUBGENRE_STATUS", "SUBGENRE_BASIS"}
    )

    beet.configure(bands=off)
    assert answer(beet.tag()["Reign1"]) == ("death metal", "sound")


def test_the_users_table_outranks_the_shipped_one_and_an_edit_to_it_counts(beet):
    add_album(beet, "Slayer", "Reign")
    add_album(beet, "Obituary", "Slowly", OTHER_DEATH)
    table = beet.folder / "mine.csv"
    table.write_text("Band;Genre\nslayer;Black Metal\n")
    beet.configure(bands=["mine.csv", "shipped"])

    beet("metalgenre")
    assert [item.subgenre for item in beet.items()] == ["black metal", "death metal"]

    table.write_text("Band;Genre\nslayer;Grindcore\n")
    beet("metalgenre")
    assert beet.item("Reign1").subgenre == "grindcore"


def test_a_missing_table_is_named(beet):
    beet.configure(bands="nowhere.csv")

    result = beet("metalgenre", check=False)

    assert result.returncode == 1
    assert str(beet.folder / "nowhere.csv") in result.stderr


def test_a_later_import_follows_the_users_label_and_changes_nothing_else(
    beet, tmp_path
):
    add_album(beet, "Slayer", "Early", year=1985)
    add_album(beet, "Slayer", "Middle", year=1990)
    beet("metalgenre")
    beet("metalgenre", "set", "-yM", "black", "album:Early")
    before = snapshot(beet.music)
    later = sounds.write(tmp_path / "in/later.flac", sounds.metal(1))
    tag(later, title="later", artist="slayer", album="Late", year=1995)

    printed = beet("import", "-A", later.parent).stdout

    item = beet.item("later")
    assert (item.subgenre, item.subgenre_basis) == ("black metal", "your labels")
    assert "slayer - Late - later: black metal" in printed
    assert before.items() <= snapshot(beet.music).items()


def test_band_context_can_be_turned_off_and_namesakes_stay_apart(beet):
    one, two = (f"{digit * 8}-0000-0000-0000-000000000000" for digit in "12")
    add_album(beet, "Band", "First", subgenre="doom metal", mb_artistid=one)
    add_album(beet, "Band", "Second", OTHER_DEATH, mb_artistid=one)
    add_album(beet, "Band", "Namesake", OTHER_DEATH, mb_artistid=two)

    verdicts = beet.tag("-p")
    assert answer(verdicts["Second1"]) == ("doom metal", "your labels")
    assert answer(verdicts["Namesake1"]) == ("death metal", "sound")

    beet.configure(band_context=False)
    assert answer(beet.tag("-p")["Second1"]) == ("death metal", "sound")


@pytest.mark.parametrize("nobody", ["Unknown Artist", ""])
def test_a_label_does_not_spread_among_tracks_by_nobody(beet, nobody):
    beet.add(DEATH, "a/first.ogg", artist=nobody, subgenre="doom metal")
    beet.add(OTHER_DEATH, "a/second.ogg", artist=nobody)

    assert answer(beet.tag("-p")["second"]) == ("death metal", "sound")


def test_one_track_is_judged_as_in_a_whole_run_without_hearing_the_whole_band(beet):
    for year in range(1990, 2010):
        clip = sounds.write(
            beet.folder / "clip.flac", sounds.metal(year % 2, year / 250)
        )
        beet.add(clip, f"{year}.flac", artist="Band", album=str(year), year=year)

    alone = beet.tag("-p", "year:2000")
    with sqlite3.connect(beet.folder / "metalgenre/cache.db") as cache:
        ((heard,),) = cache.execute("SELECT count(*) FROM files")

    assert 2 < heard < 20
    assert alone == {"2000": beet.tag("-p")["2000"]}


def test_the_plugins_own_verdicts_and_genres_are_no_evidence(beet):
    add_album(beet, "Band", "First", SECTOID)
    add_album(beet, "Band", "Second")
    beet.configure(genres="replace")

    assert beet.tag() == beet.tag()


def test_the_first_of_a_crowds_tags_is_chosen_and_style_counts_too(beet):
    add_album(beet, "Uno", "Tagged", SECTOID, genres=["Thrash Metal", "Speed Metal"])
    add_album(beet, "Duo", "Styled", SECTOID, style="Power Metal")

    verdicts = beet.tag("-p")

    assert answer(verdicts["Tagged1"]) == ("thrash metal", "genre tag")
    assert answer(verdicts["Styled1"]) == ("power metal", "genre tag")


def test_a_verdict_that_only_drifts_rewrites_no_file(beet):
    (first,) = add_album(beet, "Band", "First", OTHER_DEATH)
    earlier = beet.tag()["First1"]
    before = snapshot(first.filepath.parent)
    add_album(beet, "Band", "Second", OTHER_DEATH)

    later = beet.tag()["First1"]

    assert later["subgenre"] == earlier["subgenre"]
    assert later["confidence"] != earlier["confidence"]
    assert before.items() <= snapshot(beet.music).items()


def test_an_album_that_beets_holds_in_halves_is_judged_as_one(beet):
    halves = [{"albumartist": name, "artist": "Band"} for name in ("Band", "BAND")]
    beet.add(DEATH, "one.ogg", album="Demo", **halves[0])
    beet.add(OTHER_DEATH, "two.ogg", album="demo", **halves[1])

    verdicts = beet.tag("-p")

    assert len({item.album_id for item in beet.items()}) == 2
    assert verdicts["one"]["confidence"] == verdicts["two"]["confidence"]


@pytest.mark.parametrize(
    ("name", "ids"), [("スレイヤー", "{0}"), ("Slayer & Guest", "{0}/{1}")]
)
def test_another_credit_with_a_bands_id_is_that_band_under_any_query(beet, name, ids):
    own, guest = (f"{digit * 8}-0000-0000-0000-000000000000" for digit in "12")
    add_album(beet, "Slayer", "Plain", mb_artistid=own)
    add_album(beet, name, "Other", OTHER_DEATH, mb_artistid=ids.format(own, guest))

    verdicts = beet.tag("-p")

    assert answer(verdicts["Other1"]) == ("thrash metal", "band table")
    assert beet.tag("-p", "album:Plain") == {"Plain1": verdicts["Plain1"]}


def test_a_label_edited_in_another_albums_file_counts_under_any_query(beet):
    (first,) = add_album(beet, "Band", "First")
    add_album(beet, "Band", "Second", OTHER_DEATH)
    beet("metalgenre")
    file = mutagen.File(first.filepath)
    file["SUBGENRE"] = "doom metal"
    file.save()

    verdict = beet.tag("-p", "album:Second")["Second1"]

    assert answer(verdict) == ("doom metal", "your labels")


def test_a_split_that_loses_a_band_gets_the_others_subgenre(beet):
    for artist in ("Obituary", "Slayer", "Slayer"):
        beet.add(DEATH, artist=artist, albumartist="Obituary / Slayer", album="Split")
    beet("metalgenre")
    assert beet("ls", "-af", "$album_subgenre").stdout == "thrash metal\n"

    beet("remove", "-f", "artist::^Slayer")
    beet("metalgenre")

    assert beet("ls", "-af", "$album_subgenre").stdout == "death metal\n"


def test_an_album_subgenre_set_on_one_track_of_a_split_reaches_both_bands(beet):
    split = {"albumartist": "Obituary / Slayer", "album": "Split"}
    beet.add(DEATH, artist="Obituary", **split)
    beet.add(DEATH, artist="Slayer", album_subgenre="doom metal", **split)

    beet("metalgenre")

    assert [item.subgenre for item in beet.items()] == ["doom metal"] * 2


def test_two_ids_under_a_listed_name_are_not_both_that_band(beet):
    one, two = (f"{digit * 8}-0000-0000-0000-000000000000" for digit in "12")
    add_album(beet, "Sabaton", "First", *[OTHER_DEATH] * 3, mb_artistid=one)
    assert beet.tag("-p")["First1"]["subgenre"] == "power metal"

    add_album(beet, "Sabaton", "Second", SECTOID, mb_artistid=two)
    verdicts = beet.tag("-p")

    assert verdicts["First1"]["subgenre"] in ("death metal", None)
    assert verdicts["Second1"]["subgenre"] == "power metal"


def test_a_compilations_year_chooses_no_era(beet):
    (beet.folder / "mine.csv").write_text(
        "artist,years,subgenre\nBand,-1996,death metal\nBand,1997-,not metal\n"
    )
    beet.configure(bands="mine.csv")
    sampler = {"albumartist": "Various Artists", "album": "Sampler", "comp": True}
    beet.add(DEATH, "song.ogg", artist="Band", year=2013, original_year=2013, **sampler)

    assert answer(beet.tag("-p")["song"]) == ("death metal", "band table")


def test_tracks_by_various_artists_are_judged_apart(beet):
    add_album(beet, "Various Artists", "Mix", SECTOID, SECTOID, SECTOID, DEATH)
    beet.add(DEATH, "alone.ogg")

    verdicts = beet.tag("-p")

    assert verdicts["Mix4"]["subgenre"] == "death metal"
    assert verdicts["Mix4"]["confidence"] == verdicts["alone"]["confidence"]


def test_the_library_is_the_prior_under_any_query_unless_that_is_off(beet):
    add_album(beet, "Band", "Unknown", SECTOID)
    alone = beet.tag("-p")["Unknown1"]
    for number in range(30):
        add_album(beet, f"Band {number}", f"Known{number}-", genres=["Thrash Metal"])

    assert alone["subgenre"] != "thrash metal"
    assert answer(beet.tag("-p", "Unknown")["Unknown1"]) == ("thrash metal", "sound")
    beet.configure(collection_context=False)
    assert beet.tag("-p", "Unknown")["Unknown1"]["subgenre"] != "thrash metal"


def test_set_lists_the_albums_that_will_follow_and_leaves_other_eras_alone(beet):
    (beet.folder / "mine.csv").write_text(
        "artist,years,subgenre\nBand,-1991,death metal\nBand,1992-,black metal\n"
    )
    beet.configure(bands="mine.csv")
    for year, title in ((1990, "Demo"), (1991, "Debut"), (1994, "Later")):
        add_album(beet, "Band", title, year=year, original_year=year)
    beet("metalgenre")

    printed = beet("metalgenre", "set", "grindcore", "album:Debut", input="y\n").stdout
    beet("metalgenre")

    before, _ = printed.split("(Y/n)")
    assert "will follow:\n  Band - Demo - Demo1: death metal -> grindcore\n" in before
    assert "Later" not in printed
    assert [item.subgenre for item in beet.items()] == [
        *["grindcore"] * 2,
        "black metal",
    ]


def test_a_bare_word_from_another_program_is_kept_and_makes_nothing_metal(beet):
    (first,) = add_album(beet, "Singer", "First", sounds.SAMPLES[2])
    add_album(beet, "Singer", "Second", sounds.SAMPLES[2])
    file = mutagen.File(first.filepath)
    file["SUBGENRE"] = "Folk"
    file.save()

    beet("metalgenre")

    assert beet.tag()["Second1"]["status"] == "not metal"
    assert mutagen.File(first.filepath)["SUBGENRE"] == ["Folk"]
    assert not beet("ls", "-a", "album_subgenre_status::.").stdout
    assert "Singer" not in beet("metalgenre", "labels").stdout


def test_a_row_that_cannot_be_used_is_named(beet):
    (beet.folder / "mine.csv").write_text("artist,subgenre\nBand,doom\n,sludge\n")
    beet.configure(bands="mine.csv")
    add_album(beet, "Band", "First")

    assert "mine.csv: line 3 has no artist" in beet("metalgenre").stderr

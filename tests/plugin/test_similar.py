import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from beetsplug.metalgenre.sound_query import query_terms
from tests import sounds
from tests.beet import Beet, tag

# Title: artist, album, sample, seconds. Cuts of one sample sound alike.
TRACKS = {
    "seed": ("Bolt Thrower", "First", 0, 12),
    "near1": ("Near", "Close", 0, 14),
    "near2": ("NEAR", "Close", 0, 16),
    "near3": ("Near feat. Guest", "Closer", 0, 18),
    "far1": ("Far", "Away", 2, 10),
    "far2": ("Further", "Gone", 3, 10),
}


def similar(beet, *words, **options):
    return beet("metalgenre", "similar", *words, **options)


def listed(beet, *words):
    return list(map(json.loads, similar(beet, "--json", *words).stdout.splitlines()))


def titles(beet, *words):
    return [each["title"] for each in listed(beet, *words)]


def fill(beet):
    for title, (artist, album, sample, seconds) in TRACKS.items():
        sound = sounds.metal(sample, seconds)
        beet.add(sound, f"{album}/{title}.flac", artist=artist, album=album)
    beet("metalgenre", "-p")
    return beet


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    return fill(Beet(tmp_path_factory.mktemp("similar")))


def test_the_nearest_come_first_and_two_of_an_artist_at_most(analysed):
    found = listed(analysed, "artist:bolt thrower")
    assert [each["title"][:3] for each in found] == ["nea", "nea", "far", "far"]
    similarities = [each["similarity"] for each in found]
    assert similarities == sorted(similarities, reverse=True)
    assert all(Path(each["path"]).is_file() for each in found)
    assert len(titles(analysed, "seed", "--per-artist", 0)) == 5
    assert titles(analysed, "seed", "--per-artist", 1, "-n", 2)[1].startswith("far")


def test_the_query_matches_what_the_verb_lists(analysed):
    wanted = sorted(titles(analysed, "artist:bolt thrower"))
    assert analysed.titles("similar:artist:bolt thrower album:first") == wanted
    # A flexible field makes beets match in Python instead of SQL.
    assert analysed.titles("similar:seed", "^mood:happy") == wanted
    assert analysed.titles("^similar:seed") == sorted(set(TRACKS) - set(wanted))


def test_albums_are_listed_and_saved_whole(analysed):
    found = listed(analysed, "-a", "album:first", "--m3u", "albums.m3u")
    albums = [each["album"] for each in found]
    assert sorted(albums[:2]) == ["Close", "Closer"]
    assert [Path(each["path"]).name for each in found] == albums
    queried = analysed("ls", "-a", "-f", "$album", "similar:album:first").stdout
    assert sorted(queried.split()) == sorted(albums) != []

    header, *lines = (analysed.folder / "albums.m3u").read_text("utf-8").splitlines()
    assert header == "#EXTM3U"
    assert "#EXTINF:-1,Far - far1" in lines[::2]
    saved = [Path(line).parent.name for line in lines[1::2]]
    assert list(dict.fromkeys(saved)) == albums
    assert len(saved) == 5


def test_smartplaylist_saves_the_query(analysed):
    playlists = [
        {"name": "tracks.m3u", "query": 'similar:"artist:bolt thrower"'},
        {"name": "whole.m3u", "album_query": "similar:album:first"},
    ]
    options = {"playlist_dir": str(analysed.folder), "playlists": playlists}
    plugins = ["metalgenre", "smartplaylist"]
    analysed.configure(beets={"plugins": plugins, "smartplaylist": options})
    analysed("splupdate")
    saved = (analysed.folder / "tracks.m3u").read_text().splitlines()
    assert sorted(saved) == sorted(each["path"] for each in listed(analysed, "seed"))
    assert len((analysed.folder / "whole.m3u").read_text().splitlines()) == 5


def test_copies_of_a_seed_are_left_out_by_tags_and_by_sound(beet):
    song = {"artist": "Band", "title": "Song", "mb_trackid": "recording"}
    beet.add(sounds.metal(0, 12), "seed.flac", comments="start", **song)
    beet.add(sounds.metal(0, 12), "untagged rip.mp3")
    beet.add(sounds.metal(0, 14), artist="The Band", title="song (2009 Remaster)")
    beet.add(sounds.metal(0, 16), title="Track 1", mb_trackid="recording")
    beet.add(sounds.metal(1, 10), artist="Cover Band", title="Song")
    beet.add(sounds.metal(1, 12), artist="Cover Band", title="Song - Remastered")
    beet.add(sounds.metal(2, 10), artist="Band", title="Another")
    beet("metalgenre", "-p")
    found = listed(beet, "comments:start")
    assert sorted(each["artist"] for each in found) == ["Band", "Cover Band"]
    assert "Another" in [each["title"] for each in found]


def test_untitled_tracks_are_no_copies_of_each_other(beet):
    for number in range(3):
        beet.add(sounds.metal(number, 10), artist="Band", title="Untitled")
    beet("metalgenre", "-p")
    assert titles(beet, "id:1") == ["Untitled"] * 2


def test_imported_and_moved_tracks_are_considered_without_another_run(beet):
    for number in range(3):
        source = beet.folder / "new" / f"{number}.flac"
        source.parent.mkdir(exist_ok=True)
        sounds.write(source, sounds.metal(number, 10))
        tag(source, title=f"Song {number}")
    beet("import", "-A", "-s", beet.folder / "new")
    beet("modify", "-y", "-m", "artist=Renamed", "id:2")
    queried = beet("ls", "-f", "$id", "similar:id:1")
    assert sorted(queried.stdout.split()) == ["2", "3"]
    assert not queried.stderr


def test_only_the_verbs_seeds_are_analysed_and_the_rest_are_counted(beet):
    for number, title in enumerate(["one", "two", "three"]):
        beet.add(sounds.metal(number, 10), title=title)
    beet.add(np.zeros_like(sounds.metal(0, 10)), title="quiet")

    queried = beet("ls", "similar:one")
    assert not queried.stdout
    assert "no track to start from has been analysed" in queried.stderr
    assert "could not consider 4 tracks" in queried.stderr
    assert (
        "no track that matches has sound" in similar(beet, "quiet", check=False).stderr
    )
    assert "could not consider 2 tracks" in similar(beet, "one").stderr
    second = similar(beet, "two")
    assert second.stdout.split()[1:] == ["one"]
    assert "could not consider 1 track," in second.stderr


def test_a_missing_file_gives_its_place_to_the_next(beet):
    fill(beet)
    for title in "near1", "near3":
        beet.item(title).filepath.unlink()
    result = similar(beet, "seed", "--m3u", "tracks.m3u")
    assert "left out 2 tracks whose file is missing" in result.stderr
    similar(beet, "-a", "album:first", "--m3u", "albums.m3u")
    for name in "tracks.m3u", "albums.m3u":
        saved = (beet.folder / name).read_text().splitlines()[2::2]
        assert sorted(Path(line).stem for line in saved) == ["far1", "far2", "near2"]
    assert beet.titles("similar:seed") == ["far1", "far2", "near2"]


def test_other_takes_of_a_song_are_left_out_but_not_its_other_parts(beet):
    takes = [
        "Song",
        "Song (Live)",
        "Song - Demo",
        "SONG [En Vivo, 1999]",
        "Song \N{EN DASH} Live at the Marquee",
        "Song (Rehearsal '89) (Bonus)",
        "Song - 2011 Re-Recording",
    ]
    others = ["(No) Song", "Song (II)", "Song (Pt. 3) [Live]", "Song - The Aftermath"]
    for number, title in enumerate([*takes, *others]):
        beet.add(sounds.metal(0, 7 + number), artist="Band", title=title)
    beet("metalgenre", "-p")
    for seed in "id:1", "id:2":
        assert sorted(titles(beet, seed, "--per-artist", 0)) == others


def test_no_seed_gives_a_message_and_no_playlist(analysed):
    for words, cause in [([], "say what to start from"), (["x:y"], "no tracks match")]:
        result = similar(analysed, "--m3u", "none.m3u", *words, check=False)
        assert result.returncode == 1
        assert cause in result.stderr
    assert not (analysed.folder / "none.m3u").exists()
    queried = analysed("ls", "similar:")
    assert not queried.stdout
    assert "nothing matches to start from" in queried.stderr


@pytest.mark.parametrize(
    ("pattern", "terms"),
    [
        ("slayer reign", ["slayer", "reign"]),
        ("artist:bolt thrower ^year:1991", ["artist:bolt thrower", "^year:1991"]),
        ("artist:'bolt thrower'", ["artist:bolt thrower"]),
        ("title:Don't Part 2: Scenes", ["title:Don't Part 2: Scenes"]),
        ("artist:at the gates , carcass", ["artist:at the gates", ",", "carcass"]),
    ],
)
def test_a_pattern_is_split_where_a_field_begins(pattern, terms):
    assert query_terms(pattern) == terms


def test_the_query_costs_other_commands_no_import():
    code = "import sys, beetsplug.metalgenre.sound_query; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "beetsplug.metalgenre.similar" not in loaded
    assert "metalcore_model.verdicts.similarity" not in loaded

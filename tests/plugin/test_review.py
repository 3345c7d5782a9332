import json
import os
import re
import shlex
import subprocess
import sys

import mutagen
import pytest

from tests import sounds
from tests.systems import needs_linux

RECORDER = "import sys, json; open('played', 'w').write(json.dumps(sys.argv[1:]))"
PLAYER = shlex.join([sys.executable, "-c", RECORDER])


def add_track(beet, **fields):
    return beet.add(sounds.metal(0, 8), **{"artist": "Band", **fields})


@pytest.fixture
def album(beet):
    return [add_track(beet, album="Demo") for _ in range(2)]


def review(beet, *answers, words=("--all",), **options):
    typed = "".join(f"{answer}\n" for answer in answers)
    return beet("metalgenre", "review", *words, input=typed, **options)


def labels(beet):
    return [
        (item.get("subgenre", ""), item.get("subgenre_source", ""))
        for item in beet.items()
    ]


def test_a_number_labels_the_album_in_the_database_and_the_files(beet, album):
    printed = review(beet, 2).stdout
    name = re.search(r"2\. (.+)", printed)[1]
    assert "[1/1] Band (1 album, 2 tracks)" in printed
    assert labels(beet) == [(name, "user")] * 2
    assert [mutagen.File(item.filepath)["SUBGENRE"] for item in album] == [[name]] * 2
    assert "Nothing to review" in review(beet).stdout


@pytest.mark.parametrize(
    ("answers", "name"),
    [
        (["t", "", "t", "Metal", "t", "Melo-Death"], "melodic death metal"),
        (["t", "deth metal", "y"], "death metal"),
        (["t", "Cavernous"], "cavernous"),
        (["x", "9", "²", "N"], ""),
        (["nu metal"], "nu metal"),
        (["black/death"], "black metal; death metal"),
    ],
)
def test_typed_names_and_not_metal(beet, answers, name):
    add_track(beet)
    review(beet, *answers)
    assert labels(beet) == [(name, "user")]


@pytest.mark.parametrize("answers", [[""], ["q", "1"], ["t"]])
def test_skip_quit_and_end_of_input_store_nothing(beet, answers):
    add_track(beet)
    assert "Labelled 0 tracks" in review(beet, *answers).stdout
    assert labels(beet) == [("", "")]


def test_each_artist_of_a_split_is_asked_about_and_an_answer_can_be_changed(beet):
    for artist in ("Uno", "Duo"):
        add_track(beet, artist=artist, albumartist="Uno / Duo", album="Split")
    printed = review(beet, "n", "b", "t", "doom").stdout
    assert "[2/2] Duo (1 album" in printed
    assert labels(beet) == [("doom metal", "user"), ("", "")]


def test_a_band_is_asked_about_once_and_can_be_taken_album_by_album(beet):
    add_track(beet, album="First", year=1990, subgenre="doom metal")
    add_track(beet, album="Second", year=1993)
    add_track(beet, album="Third", year=1996)
    beet.add(sounds.tone(), artist="Other", album="Tones")

    printed = review(beet, "a", "sludge", "stoner").stdout

    assert "[1/1] Band (2 albums, 2 tracks)\n  1993  Second" in printed
    assert "Your labels on the band: doom metal, on another album of 1990" in printed
    assert "Tones" not in printed
    names = [name for name, _ in labels(beet)]
    assert names == ["doom metal", "sludge metal", "stoner metal", ""]


def test_loose_tracks_by_nobody_are_asked_about_one_by_one(beet):
    for _ in range(2):
        add_track(beet, artist="Unknown Artist")

    printed = review(beet, "thrsh", "n", "doom", "thrsh", "y").stdout

    assert "[1/2] Unknown Artist (1 track)" in printed
    assert "Did you mean thrash metal (Y/n)?" in printed
    assert labels(beet) == [("doom metal", "user"), ("thrash metal", "user")]


def test_confirming_a_verdict_keeps_its_further_names(beet):
    add_track(beet, album="Demo", genres=["Death/Sludge Metal"])

    review(beet, 1)

    assert labels(beet) == [("death metal; sludge metal", "user")]


@pytest.fixture
def doubts(beet):
    """A known band, a disputed album of two tracks, and a doubtful single."""
    beet.add(sounds.metal(1, 9), artist="Obituary", album="Known")
    for _ in range(2):
        add_track(beet, artist="Sabaton", album="Namesake", genres=["Death/Thrash"])
    beet.add(
        sounds.SAMPLES[1], artist="Räudig & Co", album="Odd", genres=["Power Metal"]
    )
    beet("metalgenre")
    return beet


def test_only_doubts_are_asked_about_and_the_likeliest_mistakes_first(doubts):
    assert "In doubt: 3 tracks on 2 albums" in (doubts("metalgenre", "status").stdout)

    _, doubtful, disputed = review(doubts, "", "", words=()).stdout.split("\n[")

    assert disputed.startswith("2/2] Sabaton (1 album, 2 tracks)")
    assert "metal; death metal, then" in disputed
    assert "The genre tag: death metal; thrash metal" in disputed
    assert "The band table: power metal" in disputed and "(overruled)" in disputed
    assert re.search(r"Sounds nearest to: .*Obituary \(death metal\)", disputed)
    assert "search?searchString=R%C3%A4udig+%26+Co&type=band_name" in doubtful


def test_one_key_keeps_the_tag_and_an_answered_question_never_returns(doubts):
    review(doubts, "k", "k", words=())

    kept = [("death metal; thrash metal", "user")] * 2 + [("power metal", "user")]
    assert labels(doubts)[1:] == kept
    doubts("metalgenre", "-f")
    assert "Nothing to review" in review(doubts, words=()).stdout
    assert "review" not in doubts("metalgenre", "status").stdout


def test_own_labels_stay_and_a_missing_file_stops_nothing(beet, album):
    add_track(beet, album="Demo", subgenre="sludge metal")
    album[0].filepath.unlink()
    result = review(beet, "t", "doom", check=False)
    assert result.returncode == 1
    assert album[0].filepath.name in result.stderr
    assert [name for name, _ in labels(beet)] == ["", "doom metal", "sludge metal"]


def test_an_answer_is_stored_before_the_next_question(beet):
    for artist in ("Uno", "Duo"):
        add_track(beet, artist=artist)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    command = beet.command("metalgenre", "review", "--all")
    with subprocess.Popen(command, env=beet.env, **pipes) as process:
        print("t\ndoom", file=process.stdin, flush=True)
        assert any("[2/2]" in line for line in process.stdout)
        assert ("doom metal", "user") in labels(beet)
        process.communicate()


@pytest.mark.parametrize("raw", [True, False])
def test_play_uses_the_play_plugins_command(beet, raw):
    path = add_track(beet, name="$(touch oops) it's.flac").filepath
    command = f"{PLAYER} $args $playlist --last"
    beet.configure(beets={"play": {"command": command, "raw": raw}})
    review(beet, "p", "n")
    target, last = json.loads((beet.folder / "played").read_text())
    assert (target if raw else (beet.folder / target).read_text().strip()) == str(path)
    assert last == "--last"
    assert labels(beet) == [("", "user")]


@needs_linux("xdg-open")
def test_play_falls_back_on_the_system_opener(beet, tmp_path):
    path = add_track(beet).filepath
    opener = tmp_path / "xdg-open"
    opener.write_text(f'#!/bin/sh\n{PLAYER} "$@"\n')
    opener.chmod(0o755)
    review(beet, "p", env={"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"})
    assert json.loads((beet.folder / "played").read_text()) == [str(path)]


def test_a_missing_player_does_not_end_the_review(beet):
    add_track(beet)
    beet.configure(beets={"play": {"command": "no-such-player"}})
    assert "cannot play" in review(beet, "p", "n").stderr
    assert labels(beet) == [("", "user")]

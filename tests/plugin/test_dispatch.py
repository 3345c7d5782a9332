"""Choosing a verb, and how a verb ends when its reader has gone."""

import errno
import os
import re
import subprocess

import pytest

from beetsplug.metalgenre.cli import dispatch, terminal
from tests import sounds
from tests.plugin.files import DEATH, our_tags


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["reveiw"], "'review'"),
        (["Undo"], "'undo'"),
        (["eval"], "no verb"),
        (["taxonomie"], "'taxonomy'"),
        (["-w", "undo"], "must come first"),
        (["frobnicate"], "no verb"),
        (["sett", "-y", "doom", "Undo"], "'set'"),
        (["Status"], "run `beet metalgenre tag Status`"),
    ],
)
def test_a_mistyped_verb_gets_a_suggestion_and_changes_nothing(beet, words, hint):
    beet.add(DEATH, title="Undo the reveiw", artist="Status Quo")

    result = beet("metalgenre", *words, check=False)

    assert result.returncode == 1
    assert hint in result.stderr
    assert beet.titles("subgenre_status:tagged") == []


@pytest.mark.parametrize(
    ("artist", "typed"),
    [
        ("Delain", "delain"),
        ("Fates Warning", "Fates"),
        ("Status Quo", "Status Quo"),
        ("Status Minor", "artist:Status"),
    ],
)
def test_a_band_whose_name_is_like_a_verb_is_tagged(beet, artist, typed):
    beet.add(DEATH, "song.ogg", artist=artist)

    assert list(beet.tag("-p", *typed.split())) == ["song"]


def test_help_groups_the_verbs_and_completion_knows_the_flags(beet):
    beet.add(DEATH, title="Helpless")

    assert "correct it:\n  set " in beet("metalgenre", "help").stdout
    assert "--nomove" in beet("metalgenre", "help", "set").stdout
    assert beet.titles("subgenre:") == []
    (flags,) = (
        x for x in beet("completion").stdout.splitlines() if "__metalgenre" in x
    )
    assert {"--pretend", "-y", "--per-artist"} <= set(flags.replace("'", " ").split())


@pytest.mark.parametrize("verb", dispatch.VERBS)
def test_completion_knows_every_flag_in_a_verbs_usage(verb):
    usage = dispatch._parser(verb).format_usage()

    assert set(re.findall(r"(?<=[ \[(])--?\w[\w-]*", usage)) <= set(dispatch.flags())


def into_closed_pipe(beet, *words, **env):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        return subprocess.run(
            beet.command("metalgenre", *words),
            env=beet.env | {"PYTHONUNBUFFERED": ""} | env,
            stdout=pipe,
            stderr=subprocess.PIPE,
            text=True,
            timeout=120,
        )


@pytest.mark.parametrize(
    "words", ["features", "tag -p -v", "status", "models show", "set --help"]
)
def test_a_closed_pipe_ends_a_verb_quietly(beet, words):
    beet.add(sounds.noise(7))

    result = into_closed_pipe(beet, *words.split())

    assert result.stderr == ""
    assert result.returncode in (0, 1)


@pytest.mark.parametrize(
    "words",
    [
        "evaluate --html",
        "evaluate --m3u",
        "compare --model shipped --html",
        "map --html",
        "similar artist:A --m3u",
    ],
)
def test_a_file_is_saved_although_the_pipe_is_closed(beet, words, tmp_path):
    beet.add(DEATH, artist="A", genres=["Death Metal"])
    beet.add(sounds.metal(2), artist="B", genres=["Doom Metal"])
    beet.tag("-p")

    into_closed_pipe(beet, *words.split(), tmp_path / "saved", PYTHONUNBUFFERED="1")

    assert (tmp_path / "saved").read_text("utf-8")


def test_a_run_cut_short_by_its_reader_tells_players_and_can_go_on(beet):
    path = beet.add(DEATH).filepath
    (beet.folder / "player.py").write_text(
        "import sys\n"
        "from beets.plugins import BeetsPlugin\n"
        "class Player(BeetsPlugin):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.register_listener('cli_exit', lambda: sys.stderr.write('told'))\n"
    )
    plugins = ["metalgenre", "player"]
    beet.configure(beets={"plugins": plugins, "pluginpath": [str(beet.folder)]})

    result = into_closed_pipe(beet, "--json", PYTHONUNBUFFERED="1")

    assert result.returncode == 1
    assert result.stderr.endswith("told")
    beet.tag()
    assert our_tags(path)["SUBGENRE"] == ["death metal"]


@pytest.mark.parametrize(
    ("error", "outcome"),
    [
        (OSError(errno.EINVAL, "how Windows reports a closed pipe"), SystemExit),
        (OSError(errno.EINVAL, "how it reports a bad name", "what?.mp3"), OSError),
        (OSError(errno.ENOSPC, "a full disk"), OSError),
    ],
)
def test_only_a_closed_pipe_is_passed_over(error, outcome, monkeypatch):
    monkeypatch.setattr(os, "dup2", lambda *_: None)  # pytest still needs its stdout
    with pytest.raises(outcome), terminal.ending_at_closed_pipe():
        raise error

"""beets' own commands and plugins keep working, and lose nothing."""

import shlex
import sys

import pytest

from tests.plugin.files import DEATH, all_tags, our_tags

TRANSCODE = (
    "import sys; from tests import sounds; sounds.write(sys.argv[1], sounds.metal())"
)


@pytest.fixture
def tagged(beet):
    beet.add(DEATH, "song.ogg", album="Demo", comments="old", genres=["Rock"])
    beet.configure(genres="add")
    beet.tag()
    return our_tags(beet.item("song").filepath)


def assert_intact(beet, tagged):
    assert our_tags(beet.item("song").filepath) == tagged
    assert "Changed 0 in the database and wrote 0" in beet("metalgenre").stdout


def test_write_modify_move_and_update(beet, tagged):
    for command in (
        "write -f",
        "modify -y year=1999",
        "modify -ay album=New",
        "update",
    ):
        beet(*command.split())

    assert "New" in beet.item("song").filepath.parts
    assert_intact(beet, tagged)


def test_scrub(beet, tagged):
    beet.configure(beets={"plugins": ["scrub", "metalgenre"]})

    beet("scrub")

    assert_intact(beet, tagged)


@pytest.mark.parametrize("plugins", [["zero", "metalgenre"], ["metalgenre", "zero"]])
def test_zero_in_either_order(beet, tagged, plugins):
    zero = {"keep_fields": ["title", "genres", "genre"], "update_database": True}
    beet.configure(beets={"plugins": plugins, "zero": zero})

    beet("zero", "song")

    assert "COMMENT" not in all_tags(beet.item("song").filepath)
    assert_intact(beet, tagged)


def test_convert(beet, tagged, tmp_path, pytestconfig):
    command = shlex.join([sys.executable, "-c", TRANSCODE]) + " $dest"
    formats = {"mp3": {"command": command, "extension": "mp3"}}
    convert = {"dest": str(tmp_path / "out"), "formats": formats}
    beet.configure(beets={"plugins": ["convert", "metalgenre"], "convert": convert})

    beet("convert", "-y", "song", cwd=pytestconfig.rootpath)

    (converted,) = (tmp_path / "out").rglob("*.mp3")
    assert our_tags(converted) == tagged
    assert_intact(beet, tagged)


def test_smartplaylist(beet, tagged):
    playlists = [
        {"name": "death.m3u", "query": "subgenre:death"},
        {"name": "albums.m3u", "album_query": "sounds_like:death"},
    ]
    options = {"playlist_dir": str(beet.folder), "playlists": playlists}
    beet.configure(
        beets={"plugins": ["smartplaylist", "metalgenre"], "smartplaylist": options}
    )

    beet("splupdate")

    for playlist in playlists:
        assert "song.ogg" in (beet.folder / playlist["name"]).read_text()


def test_lastgenre(beet, tagged, tmp_path):
    """With no source to ask, lastgenre works offline and stores its fallback."""
    (tmp_path / "offline.py").write_text(OFFLINE_LASTFM)
    options = {"force": True, "keep_existing": False, "fallback": "Danish"}
    plugins = ["offline", "lastgenre", "metalgenre"]
    beet.configure(
        beets={"pluginpath": [str(tmp_path)], "plugins": plugins, "lastgenre": options}
    )

    beet("lastgenre")

    path = beet.item("song").filepath
    del tagged["SUBGENRE_GENRE_EDIT"]
    assert (all_tags(path)["GENRE"], our_tags(path)) == (["Danish"], tagged)
    beet("metalgenre", "undo")
    assert all_tags(path)["GENRE"] == beet.item("song").genres == ["Danish"]


OFFLINE_LASTFM = """
import pylast
from beets.plugins import BeetsPlugin

class Offline(BeetsPlugin):
    pylast._Taggable.get_top_tags = lambda *args, **kwargs: []
    pylast._Request.execute = None
"""

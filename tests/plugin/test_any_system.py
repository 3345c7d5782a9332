"""What differs between operating systems: encodings, long paths and open files."""

import os

from beets.util import syspath

from tests import sounds
from tests.beet import tag
from tests.plugin.files import DEATH, our_tags
from tests.systems import WINDOWS

# What Windows gives a pipe or a file in western Europe and the Americas.
LEGACY_PIPE = {"PYTHONIOENCODING": "cp1252"}


def test_a_name_that_a_pipe_cannot_encode_is_spelled_out(beet, tmp_path):
    song = sounds.write(tmp_path / "incoming" / "song.flac", sounds.metal())
    tag(song, artist="Żelazo", album="Demo")

    imported = beet("import", "-A", song.parent, env=LEGACY_PIPE)
    pretended = beet("metalgenre", "set", "-p", "doom", "album:Demo", env=LEGACY_PIPE)

    assert r"\u017belazo" in imported.stdout
    assert r"\u017belazo" in pretended.stdout


def test_a_path_of_over_260_characters_is_tagged(beet):
    item = beet.add(DEATH)
    path = beet.music.joinpath(*["a long name " * 7 + "indeed"] * 3, "song.ogg")
    os.renames(item.filepath, syspath(path))
    with beet.library() as lib:
        moved = lib.get_item(item.id)
        moved.path = os.fsencode(path)
        moved.store()

    beet.tag()

    assert our_tags(syspath(path))["SUBGENRE"] == ["death metal"]


def test_a_file_that_is_being_played_is_written_now_or_by_the_next_run(beet):
    path = beet.add(DEATH).filepath
    before = path.read_bytes()

    with path.open("rb") as playing:
        result = beet("metalgenre", check=False)
        assert playing.read() == before

    # Windows lets nobody replace a file that is open.
    assert (f"{path}: cannot write its tags" in result.stderr) == WINDOWS
    assert result.returncode == WINDOWS
    assert list(beet.music.iterdir()) == [path]
    beet.tag()
    assert our_tags(path)["SUBGENRE"] == ["death metal"]

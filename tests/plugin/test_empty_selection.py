import pytest
from beets.library import Item

VERBS = ["train", "review", "evaluate", "compare", "features", "explain", "map"]


@pytest.mark.parametrize("verb", [*VERBS, "agreement genres subgenre"])
def test_a_verb_without_tracks_says_so_and_fails(beet, verb):
    with beet.library() as lib:
        lib.add(Item(path=b"song.mp3", title="Song"))
    result = beet("metalgenre", *verb.split(), "title:other", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == "error: no tracks match\n"


def test_an_empty_library_is_named_as_the_cause(beet):
    assert "the library is empty" in beet("metalgenre", "train", check=False).stderr

"""Learning from a library without labels, and the advice that leads there."""

import json
import shlex

import pytest

from tests import sounds
from tests.beet import Beet
from tests.plugin.files import all_tags
from tests.plugin.forked import ForkedBeet, song

TABLE = "artist,subgenre,shared name\n" + "".join(
    f"{style} {part},{style},\n" for style in ("death", "sludge") for part in range(4)
)
FAKE_LASTFM = """
import pylast
from beets.plugins import BeetsPlugin

def top_tags(self, *args, **kwargs):
    return [pylast.TopItem(pylast.Tag("sludge metal", self.network), 100)]

class Fake(BeetsPlugin):
    pylast._Taggable.get_top_tags = top_tags
    pylast._Request.execute = None
"""


def clip(sample, part):
    return sounds.metal(sample, seconds=30)[part * 4 * sounds.RATE :][: 9 * sounds.RATE]


def add_band(beet, source, band, **fields):
    return beet.add(
        source, artist=band, albumartist=band, album="LP", title=band, **fields
    )


def said(result):
    return " ".join(result.stdout.split())


@pytest.fixture(scope="module")
def untagged(tmp_path_factory):
    """The table's death metal has one sound, and its sludge another."""
    beet = Beet(tmp_path_factory.mktemp("beets"))
    (beet.folder / "mine.csv").write_text(f"{TABLE}Common Word,doom,yes\n")
    beet.configure(bands=["mine.csv", "shipped"])
    for sample, style in enumerate(["death", "sludge"]):
        for part in range(4):
            add_band(beet, clip(sample, part), f"{style} {part}")
    add_band(beet, clip(1, 4), "Nobody Knows Us")
    add_band(beet, clip(1, 5), "Common Word")
    add_band(beet, clip(0, 5), "Broken Hope")
    beet("metalgenre")
    return beet


def test_an_unlisted_band_gets_a_subgenre_that_the_shipped_model_lacks(untagged):
    before = untagged.item("Nobody Knows Us").get("subgenre")

    answer = said(untagged("metalgenre", "train"))
    untagged("metalgenre")

    assert answer.startswith("By sound alone, on 9 of your bands")
    assert "Only the new model can say sludge metal" in answer and len(answer) < 500
    path = untagged.item("Nobody Knows Us").filepath
    assert all_tags(path)["SUBGENRE"] == ["sludge metal"] != [before]
    untagged("metalgenre", "models", "use", "shipped")
    untagged("metalgenre")
    assert untagged.item("Nobody Knows Us").get("subgenre") == before


@pytest.mark.parametrize(("words", "albums"), [([], 9), (["--labels", "shipped"], 1)])
def test_evaluate_needs_no_label_and_leaves_out_shared_names(untagged, words, albums):
    result = untagged("metalgenre", "evaluate", "--model", "shipped", "--json", *words)

    found = json.loads(result.stdout)
    assert found["pooled"]["albums"] == albums
    assert ("1 track with a shared band name" in " ".join(found["notes"])) != bool(
        words
    )


def test_the_users_word_outranks_the_table_and_a_dispute_teaches_nothing(tmp_path):
    beet = ForkedBeet(tmp_path / "beets")
    add_band(beet, song("death.mp3"), "Bolt Thrower", subgenre="doom metal")
    add_band(beet, song("death.mp3"), "Hail of Bullets", genres=["Power Metal"])
    add_band(beet, song("death.mp3"), "Jungle Rot", genres=["Death Metal"])
    beet("metalgenre", "set", "-yM", "none", "artist:Jungle")

    found = json.loads(beet("metalgenre", "evaluate", "--json").stdout)

    assert [each["name"] for each in found["classes"] if each["tracks"]] == [
        "doom metal"
    ]
    assert found["gate"]["other_tracks"] == 1


def test_the_advice_on_lastgenre_touches_only_what_the_sound_decided(tmp_path):
    beet = ForkedBeet(tmp_path / "beets")
    (tmp_path / "fake.py").write_text(FAKE_LASTFM)
    plugins = {
        "pluginpath": [str(tmp_path)],
        "plugins": ["fake", "lastgenre", "metalgenre"],
    }
    beet.configure(plugins, genres="replace")
    add_band(beet, song("death.mp3"), "Bolt Thrower")
    add_band(beet, song("death.mp3"), "Nobody Knows Us")
    add_band(beet, song("quiet.flac"), "Crooner", genres=["Pop"])

    printed = beet("metalgenre").stdout
    assert "The sound alone decided 1 metal album" in printed
    assert (
        "The sound alone decided 1 metal album" in beet("metalgenre", "status").stdout
    )
    assert "metalgenre train" not in printed
    command = next(line for line in printed.splitlines() if "lastgenre" in line)
    beet(*shlex.split(command.partition(": beet ")[2]))
    printed = beet("metalgenre").stdout

    genres = [item.genres for item in beet.items()]
    assert genres[0][0] == "Death Metal"
    assert genres[1:] == [["Sludge Metal"], ["Pop"]]
    assert "The sound alone" not in printed


def test_a_large_run_ends_with_a_digest_and_the_advice_to_train(tmp_path):
    beet = ForkedBeet(tmp_path / "beets")
    beet.configure(genres="replace")
    for number in range(52):
        add_band(
            beet, song("death.mp3"), f"Band {number}", genres=["Death", "Favourites"]
        )
    add_band(beet, song("death.mp3"), "Bolt Thrower", genres=["Power Metal"])
    add_band(beet, song("death.mp3"), "Nobody Knows Us")

    printed = beet("metalgenre", "-W").stdout

    assert "Only 50 of 54 albums are listed" in printed
    assert "Bolt Thrower - LP: power metal -> death metal" in printed
    assert "  Favourites (52 albums)" in printed
    assert "Learn from your 53 known bands: beet metalgenre train" in printed
    assert beet.titles("subgenre_doubt:disputed") == ["Bolt Thrower"]


def test_similar_bands_go_by_their_subgenres_before_their_sound(tmp_path):
    beet = ForkedBeet(tmp_path / "beets")
    add_band(beet, song("death.mp3"), "Seed", subgenre="heavy metal")
    add_band(beet, song("death.flac"), "Twin", subgenre="grindcore")
    add_band(beet, song("other.ogg"), "Kin", subgenre="nwobhm")
    add_band(beet, song("death.ogg"), "Far", subgenre="metalcore")
    beet("metalgenre", "-p")

    lines = beet("metalgenre", "similar", "--bands", "artist:Seed").stdout.splitlines()

    names = [line.split(maxsplit=1)[1] for line in lines]
    assert names[:2] == ["Kin (nwobhm)", "Twin (grindcore)"] and len(names) == 3

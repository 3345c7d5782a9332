"""The guide's settings and commands work, in the order in which it gives them."""

import re
import shlex
from pathlib import Path

import yaml

from tests import sounds
from tests.plugin.files import all_tags, our_tags

GUIDE = Path(__file__).parents[2] / "docs" / "guide.md"
# Each band's album, genre tag and sample.
LIBRARY = {
    "Slayer": ("Reign in Blood", "Metal", 0),
    "Sepultura": ("Roots", "Rock", 1),
    "Behemoth": ("Satanica", "Metal", 0),
    "Wardruna": ("Runaljod", "Folk", 2),
    "Opeth": ("Damnation", "Rock", 2),
    "Candlemass": ("Nightfall", "Other", 3),
    "Bolt Thrower": ("War Master", "Death Metal", 1),
    "Obituary": ("Cause of Death", "Death Metal", 0),
    "Incantation": ("Onward to Golgotha", "Metal", 3),
    "Portal": ("Swarth", "Metal", 3),
}


def test_every_recipe_of_the_guide(beet):
    for seconds, (artist, (album, genre, sample)) in enumerate(LIBRARY.items(), 10):
        fields = {"artist": artist, "albumartist": artist, "album": album}
        beet.add(sounds.metal(sample, seconds), title=artist, genres=[genre], **fields)

    for language, text in re.findall(
        r"```(\w+)\n(.*?)```", GUIDE.read_text("utf-8"), re.S
    ):
        if language == "csv":
            (beet.folder / "my-bands.csv").write_text(text)
        elif language == "yaml":
            settings = yaml.safe_load(text)
            options = settings.pop("metalgenre", {})
            beet.configure(beets=settings, **options)
        else:
            for program, *words in map(shlex.split, text.splitlines()):
                assert program == "beet"
                beet(*words, input="y\n" if "set" in "".join(words[:2]) else "")

    doom = beet.item("Candlemass").filepath
    assert doom.parent == beet.music / "Metal/Doom Metal/Candlemass/Nightfall"
    assert beet.item("Opeth").filepath.parent == beet.music / "Opeth/Damnation"
    assert doom.name in (beet.folder / "playlists/doom.m3u").read_text()
    for playlist in ("more.m3u", "playlists/like-bolt-thrower.m3u"):
        assert "Sepultura" in (beet.folder / playlist).read_text()
    assert "caverncore" in beet("metalgenre", "models", "show", "mine").stdout
    assert (our_tags(doom), all_tags(doom)["GENRE"]) == ({}, ["Other"])
    assert beet.titles("subgenre:") == [
        "Behemoth",
        "Incantation",
        "Portal",
        "Sepultura",
    ]

import re

import pytest

from tests import sounds


def draw(beet, *words, **options):
    return beet("metalgenre", "map", *words, **options)


def legend(output):
    below_the_map = output.split("\n\n")[-2]
    found = re.findall(r"\S\S ([a-z][a-z ]+) (\d+)", below_the_map)
    return {name: int(count) for name, count in found}


def test_tracks_are_coloured_by_their_label_or_else_as_tag_would(beet):
    beet.configure(min_confidence=0)
    beet.add(sounds.metal(0), "untagged.flac")
    beet.add(sounds.metal(1), subgenre="Funeral Doom")
    beet.add(sounds.metal(2), subgenre="djent", subgenre_source="shipped:djent")
    beet.add(sounds.tone())
    beet.add(sounds.silence(), "quiet.flac")

    result = draw(beet)
    assert not beet.item("untagged").get("subgenre")
    verdict = beet.tag("title:untagged")["untagged"]["subgenre"]
    names = {verdict, "funeral doom metal", "djent", "not metal"}
    assert legend(result.stdout) == dict.fromkeys(names, 1)
    assert "quiet.flac: left out" in result.stderr
    assert result.stdout.startswith("4 tracks by 1 artist. The largest groups: ")
    assert re.search(r"Quantisation\s+error\s+\d.*topographic", result.stdout, re.S)


def test_the_band_table_colours_a_track_before_and_after_a_run(beet):
    beet.add(sounds.metal(1), artist="Slayer")
    beet.add(sounds.noise())
    before = legend(draw(beet).stdout)
    beet.tag()
    beet.configure(bands=[])
    assert legend(draw(beet).stdout) == before == {"thrash metal": 1, "not metal": 1}


def test_an_unsure_track_is_called_so_before_and_after_a_run(beet):
    beet.configure(min_confidence=1)
    for sample in (0, 1):
        beet.add(sounds.metal(sample), artist=f"Band {sample}")
    before = legend(draw(beet).stdout)
    beet.tag()
    assert legend(draw(beet).stdout) == before == {"unsure": 2}


def test_any_field_feature_set_and_grid(beet):
    beet.add(sounds.metal(0), mine="doom")
    beet.add(sounds.metal(1), mine="doom")
    beet.add(sounds.metal(2))
    shown = draw(
        beet,
        *("--field", "mine", "--features", "mitri", "--size", "25X3"),
        *("--topology", "rectangular", "--neighbourhood", "bubble"),
    ).stdout
    assert legend(shown) == {"doom metal": 2, "no subgenre": 1}
    assert "rectangular map of 25x3 cells, laid out by the mitri" in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nothing"], "no tracks match"),
        ([], "needs two tracks with sound, and has 1"),
        (["--size", "500x500"], "sides from 2 to 50"),
        (["--features", "mitry"], "unknown feature set"),
    ],
)
def test_what_cannot_be_mapped_gives_a_message_and_no_page(beet, words, cause):
    beet.add(sounds.metal())
    result = draw(beet, "--html", "map.html", *words, check=False)
    assert result.returncode
    assert cause in result.stderr
    assert not (beet.folder / "map.html").exists()

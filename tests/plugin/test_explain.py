import re

import numpy as np
import pytest

from tests import sounds
from tests.systems import needs_posix


def explain(beet, *words, **options):
    return beet("metalgenre", "explain", *words, **options)


def section(output, title):
    """The lines from a title in the left margin up to the next blank line."""
    return re.search(rf"^{title} (.*?)\n *\n", output, re.S | re.M)[1]


def opening(output):
    """The sentence under the track's name."""
    return " ".join(re.match(r".*?\n(.*?)\n *\n", output, re.S)[1].split())


def test_it_gives_the_verdict_of_tag_with_the_whole_album_counting(beet):
    beet.configure(min_confidence=0)
    for index in (0, 1):
        beet.add(sounds.SAMPLES[index], title=f"song{index}", artist="A", album="LP")

    shown = explain(beet, "song0").stdout
    assert not any(item.get("subgenre") for item in beet.items())

    tagged = beet.tag("song0")["track1"]
    now = f"say {tagged['subgenre']} ({tagged['confidence']:.0%} sure)"
    assert (
        opening(shown)
        == f"Nothing is stored yet; a run now would {now}, going by the sound."
    )
    best = max(tagged["scores"], key=tagged["scores"].get)
    evidence = " ".join(section(shown, "Evidence").split())
    own = f"{tagged['metal']:.0%} metal; {best} {tagged['scores'][best]:.0%}"
    assert f"The track's sound: {own}" in evidence
    assert "(2 tracks)" in evidence
    assert "song1" not in shown


def test_what_is_stored_is_told_apart_from_what_a_run_would_say(beet):
    old = {"subgenre": "nu metal", "subgenre_source": "shipped:nu metal"}
    beet.add(sounds.metal(1), artist="Slayer", **old)
    shown = explain(beet).stdout
    assert re.fullmatch(
        r"Stored as nu metal; a run now would say thrash metal \(\d+% sure\), "
        r"going by the band table\.",
        opening(shown),
    )
    assert "model-labelled" in section(shown, "Evidence")

    beet.tag()
    assert "would also say thrash metal" in opening(explain(beet).stdout)
    beet.configure(bands=[], use_genres=False)
    result = explain(beet)
    assert opening(result.stdout).startswith("Stored as thrash metal; ")
    assert "band table" not in result.stdout
    assert "Turned off in your configuration: use_genres, bands." in result.stderr


def test_noise_gets_no_subgenre_scores(beet):
    beet.add(sounds.noise(), artist="Slayer", genres=["Black Metal"])
    beet.tag()
    shown = explain(beet).stdout
    assert opening(shown).startswith("Stored as not metal; a run now would also say")
    assert not re.search(r"metal \d+%", shown)


def test_the_timeline_marks_silence_and_what_is_not_metal(beet):
    parts = [sounds.metal(0, 30), sounds.silence(30), sounds.tone(20)]
    beet.add(np.concatenate(parts), "medley.wav")
    passages = section(explain(beet).stdout, "Passages")
    assert re.search(r"0:30-1:00 +\.\. silence.*\n *1:00-1:20 +-- not metal", passages)


def test_many_matches_are_cut_short_and_it_says_so(beet):
    for _ in range(3):
        beet.add(sounds.silence(1))
    result = explain(beet, "--limit", 2)
    assert result.stdout.count("Nothing is stored yet") == 2
    assert "first 2 of 3 matches" in result.stderr


def test_a_missing_file_fails_alone_on_the_page_too(beet):
    beet.add(sounds.metal(), "gone.flac").filepath.unlink()
    beet.add(sounds.metal(), "here.flac")
    result = explain(beet, "--html", "why.html", check=False)
    assert result.returncode == 1
    assert "gone.flac" in result.stderr
    page = (beet.folder / "why.html").read_text("utf-8")
    assert page.count("<article") == 2
    assert page.count("data:image/png") == 1


def test_no_match_gives_a_message_and_no_page(beet):
    result = explain(beet, "nothing", "--html", "why.html", check=False)
    assert result.returncode == 1
    assert "no tracks match" in result.stderr
    assert not (beet.folder / "why.html").exists()


@pytest.mark.parametrize(
    ("env", "coloured"),
    [
        ({"PYTHONIOENCODING": "ascii"}, False),
        pytest.param(
            {"FORCE_COLOR": "1", "TERM": "xterm-256color"},
            True,
            marks=needs_posix("colour in a pipe"),
        ),
        ({"FORCE_COLOR": "1", "TERM": "xterm-256color", "NO_COLOR": "1"}, False),
    ],
    ids=["ascii-pipe", "terminal", "no-color"],
)
def test_the_terminal_is_respected(beet, env, coloured):
    beet.add(sounds.metal(), artist="[bold]Mgła\x1b[2J", title="long " * 30)
    shown = explain(beet, env=env).stdout
    assert ("48;5;" in shown or "48;2;" in shown) == coloured
    text = re.sub(r"\x1b\[[\d;]*m", "", shown)
    assert text.startswith("[bold]Mg")
    assert "\x1b" not in text
    assert max(map(len, text.splitlines()[1:])) <= 80


def test_a_model_on_the_papers_features_borrows_the_shipped_timeline(beet):
    for number, genre in enumerate(["Djent", "Djent", "Doom", "Doom"]):
        beet.add(sounds.metal(number, 7), artist=f"band{number}", genres=[genre])
    beet("metalgenre", "train", "--features", "mitri", "--classifier", "zeror")

    result = explain(beet, "--model", "mine", "band0")
    assert "djent" in section(result.stdout, "Evidence")
    assert "0:00-0:07" in section(result.stdout, "Passages")
    assert "The timeline is the shipped model's" in result.stderr

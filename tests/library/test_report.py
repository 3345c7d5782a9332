import json
import os
import re
from urllib.parse import unquote_to_bytes

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metalcore_model.formats import clock, time_marks
from metalcore_model.learn.som import SelfOrganisingMap
from metalcore_model.model.fitted import Scores
from metalcore_model.model.model_file import load_shipped
from metalcore_model.report.colours import NO_SUBGENRE, codes, colour, ink
from metalcore_model.report.explanation import Explanation
from metalcore_model.report.library_map import LibraryMap, map_page
from metalcore_model.report.tracks import Track, playlist_entry
from metalcore_model.verdicts.evidence import Policy, judge_album
from metalcore_model.vocabulary.genre_tags import Reading
from metalcore_model.vocabulary.taxonomy import Taxonomy

TRACK = Track("Artist", "Album", "Title", "/music/track.flac")
POLICY = Policy(Taxonomy.load(), min_confidence=0.3, min_metal=0.5)
SOM = SelfOrganisingMap(2, 2).fit([[0.0], [0.0], [0.0], [1.0]])


def luminance(hex_colour):
    shares = np.frombuffer(bytes.fromhex(hex_colour[1:]), np.uint8) / 255
    linear = np.where(
        shares < 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4
    )
    return linear @ [0.2126, 0.7152, 0.0722]


def test_the_shipped_subgenres_differ_in_colour_and_keep_their_codes():
    names = load_shipped().labels
    assert len(set(map(colour, names))) == len(names)
    together = codes([*names, "deathgrind", "blackgaze"])
    assert all(codes([name]) == {name: together[name]} for name in names)


@given(st.sampled_from(POLICY.taxonomy.names) | st.text())
def test_a_code_is_legible_on_its_colour(name):
    darker, lighter = sorted(map(luminance, (colour(name), ink(name))))
    assert (lighter + 0.05) / (darker + 0.05) >= 4.5


@given(st.sets(st.text(), max_size=30))
def test_codes_are_distinct_and_plain(names):
    found = codes(names).values()
    assert len(set(found)) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9]{2,3}", code) for code in found)


def test_an_ordinary_path_goes_into_a_playlist_as_it_is():
    path = "/music/Mgła/#1 100% 人間椅子.flac"
    assert playlist_entry(path) == path


@given(st.binary(min_size=1).filter(lambda name: b"/" not in name and name != b"."))
def test_any_path_is_one_playlist_line_that_leads_back_to_it(name):
    path = b"/music/" + name
    entry = playlist_entry(os.fsdecode(path))
    assert entry.splitlines() == [entry.strip()]
    is_url = entry.startswith("file://")
    assert (unquote_to_bytes(entry[7:]) if is_url else entry.encode()) == path


@given(
    st.text() | st.sampled_from(["</script><b>", "<!--<script>", '"><img>', "{{7}}"])
)
def test_users_text_adds_no_markup_to_the_map(text):
    def page(word):
        tracks = [Track(word, word, word, "/music/a.flac")] * 4
        return map_page(LibraryMap(SOM, tracks, [word] * 4, word, word))

    html = page(text)
    assert html.count("<") == page("plain").count("<")
    data = json.loads(re.search(r'id="data">(.*?)</script>', html, re.S)[1])
    assert data["tracks"]["albums"] == [[text, text]]


def test_a_cell_is_named_after_a_subgenre_if_it_has_any():
    labels = [NO_SUBGENRE, NO_SUBGENRE, "doom metal", NO_SUBGENRE]
    library = LibraryMap(SOM, [TRACK] * 4, labels, "embedding", "subgenre")
    assert library.contents[SOM.labels_[0]] == [("doom metal", 1), (NO_SUBGENRE, 2)]


@given(st.floats(6, 200_000))
def test_time_marks_are_few_and_inside_the_track(duration):
    marks = time_marks(duration, 8)
    assert 1 <= len(marks) <= 8
    assert marks[-1] < duration


def test_clock():
    assert list(map(clock, (0, 59.6, 187, 3750))) == ["0:00", "1:00", "3:07", "1:02:30"]


def explain(own, metal=0.99, genres=None):
    """The first track of a heavy metal album."""
    labels = ("heavy metal", "power metal", "black metal")
    rows = np.array([own, *[(0.9, 0.08, 0.02)] * 4])
    scores = Scores(labels, rows, np.array([metal, *[0.99] * 4]), np.ones(5))
    genres = genres or Reading(None, ())
    verdict, *_ = judge_album(scores, POLICY, [100] * 5, [genres] * 5)
    return Explanation(TRACK, verdict, POLICY, genres, "", [], None)


def test_an_album_that_overturns_the_audio_is_said_to():
    album = explain((0.4, 0.5, 0.1)).steps["Album"]
    assert re.fullmatch(r"Moves heavy metal from 40% to \d+%, ahead of power.*", album)


def test_a_track_that_clearly_differs_is_left_alone():
    assert explain((0.01, 0.01, 0.98)).steps["Album"].startswith("Changes no score")


@pytest.mark.parametrize(
    ("genres", "rescuer"), [(None, "album"), (Reading(True, ()), "genre tag")]
)
def test_the_gate_says_who_let_a_quiet_track_through(genres, rescuer):
    gate = explain((0.4, 0.5, 0.1), metal=0.1, genres=genres).steps["Gate"]
    assert gate == f"10% metal, where 50% passes: passed because of its {rescuer}."


def test_alternatives_say_why_they_count():
    assert explain((0.02, 0.18, 0.8)).alternatives["power metal"].startswith("no neigh")
    assert explain((0.6, 0.39, 0.01)).alternatives == {
        "power metal": "acceptable: a neighbour of heavy metal"
    }

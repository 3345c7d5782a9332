import json
import math
import os
import re
from urllib.parse import unquote_to_bytes

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from metalcore_model.formats import clock, time_marks
from metalcore_model.learn.som import SelfOrganisingMap
from metalcore_model.model.model_file import load_shipped
from metalcore_model.report.colours import codes, colour, ink
from metalcore_model.report.library_map import LibraryMap, map_page
from metalcore_model.report.tracks import ShownTrack, playlist_entry
from metalcore_model.vocabulary import NO_SUBGENRE
from metalcore_model.vocabulary.taxonomy import Taxonomy
from tests.systems import needs_posix

TRACK = ShownTrack("Artist", "Album", "Title", "/music/track.flac")
TAXONOMY = Taxonomy.load()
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


def test_other_subgenres_are_shades_of_a_relative_and_pass_for_no_shipped_one():
    def rgb(name):
        return bytes.fromhex(colour(name)[1:])

    for name in {*TAXONOMY.names, "caverncore"} - {*load_shipped().labels}:
        for shipped in load_shipped().labels:
            assert math.dist(rgb(name), rgb(shipped)) > 35, (name, shipped)
    brutal = rgb("brutal death metal")
    nearest = min(load_shipped().labels, key=lambda name: math.dist(brutal, rgb(name)))
    assert nearest == "death metal"


@given(st.sampled_from(TAXONOMY.names) | st.text())
def test_a_code_is_legible_on_its_colour(name):
    darker, lighter = sorted(map(luminance, (colour(name), ink(name))))
    assert (lighter + 0.05) / (darker + 0.05) >= 4.5


@given(st.sets(st.text(), max_size=30))
def test_codes_are_distinct_and_plain(names):
    found = codes(names).values()
    assert len(set(found)) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9]{2,3}", code) for code in found)


def test_an_ordinary_path_goes_into_a_playlist_as_it_is():
    path = "/music/Mgła/#1 100%\N{NO-BREAK SPACE}人間椅子\N{IDEOGRAPHIC SPACE}\t.flac"
    assert playlist_entry(path) == path


@needs_posix("names of any bytes")
@given(
    st.sampled_from([b"/music/", b"", b"#", b" "]),
    st.binary(min_size=1).filter(lambda name: b"/" not in name and name != b"."),
)
def test_any_path_is_one_playlist_line_that_leads_back_to_it(start, name):
    path = os.fsdecode(start + name)
    entry = playlist_entry(path)
    assert entry.splitlines() == [entry.strip()] and not entry.startswith("#")
    as_url = os.fsdecode(unquote_to_bytes(entry.removeprefix("file://")))
    assert path in (entry.removeprefix("./"), as_url)


@given(
    st.text() | st.sampled_from(["</script><b>", "<!--<script>", '"><img>', "{{7}}"])
)
def test_users_text_adds_no_markup_to_the_map(text):
    def page(word):
        tracks = [ShownTrack(word, word, word, "/music/a.flac")] * 4
        return map_page(LibraryMap(SOM, tracks, [word] * 4, word, word))

    html = page(text)
    assert html.count("<") == page("plain").count("<")
    data = json.loads(re.search(r'id="data">(.*?)</script>', html, re.S)[1])
    assert data["albums"] == [[text, text, "/music/"]]


def test_a_cell_is_named_after_a_subgenre_if_it_has_any():
    labels = [NO_SUBGENRE, NO_SUBGENRE, "doom metal", NO_SUBGENRE]
    library = LibraryMap(SOM, [TRACK] * 4, labels, "sound", "subgenre")
    assert library.contents[SOM.labels_[0]] == [("doom metal", 1), (NO_SUBGENRE, 2)]


@given(st.floats(6, 200_000))
def test_time_marks_are_few_and_inside_the_track(duration):
    marks = time_marks(duration, 8)
    assert 1 <= len(marks) <= 8
    assert marks[-1] < duration


def test_clock():
    assert list(map(clock, (0, 59.6, 187, 3750))) == ["0:00", "1:00", "3:07", "1:02:30"]

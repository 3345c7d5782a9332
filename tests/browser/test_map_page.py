import numpy as np
import pytest
from playwright.sync_api import expect

from metalcore_model.learn.som import SelfOrganisingMap
from metalcore_model.report.library_map import LibraryMap, map_page
from metalcore_model.report.tracks import ShownTrack
from tests.browser.collection import MARKUP, ODD_FILE, TRACKS, save_playlist

SCREENS = {"phone": (360, 640), "phone, turned": (640, 360), "laptop": (1280, 720)}
# Whether each marked cell is what a finger would touch at its centre.
ALL_IN_SIGHT = """cells => cells.length > 0 && cells.every(cell => {
    const { x, y, width, height } = cell.getBoundingClientRect();
    return cell.contains(document.elementFromPoint(x + width / 2, y + height / 2));
})"""


@pytest.fixture(scope="module")
def large(collection):
    """A map of the largest default size, on which albums are spread over cells."""
    generator = np.random.default_rng(0)
    places = generator.uniform(size=(6000, 2))
    tracks = [
        ShownTrack(
            f"Band {n % 40}", f"Album {n % 120}", f"Song {n}.", f"/music/{n}.ogg"
        )
        for n in range(len(places))
    ]
    labels = np.select(
        [places.sum(axis=1) > 1.7, places.sum(axis=1) < 0.3],
        ["doom metal", "black metal"],
        "thrash metal",
    )
    som = SelfOrganisingMap(19, 15, tuning_epochs=3).fit(places)
    library = LibraryMap(som, tracks, labels.tolist(), "sound", "subgenre")
    (collection.folder / "large.html").write_text(map_page(library), "utf-8")
    return library


def test_clicking_the_cells_lists_every_track_once(visit):
    page, listed = visit("map"), []
    for cell in page.locator(".cell").all():
        cell.click()
        expect(cell).to_have_attribute("aria-pressed", "true")
        listed += page.locator("#opened h3").all_text_contents()
    albums = [f"{artist} · Album {n}" for n, (_, artist, _) in enumerate(TRACKS)]
    assert sorted(listed) == sorted(albums)
    assert page.locator("b").count() == 0


def test_search_ignores_case_and_accents(visit):
    page = visit("map")
    for typed, artist in [("MGLA ", "Mgła"), ("motley", "Mötley"), (MARKUP, MARKUP)]:
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator("#found h3")).to_have_text([artist])
        page.locator(".cell.hit").click()
        expect(page.locator("#opened > div:last-child h3").first).to_contain_text(
            artist
        )
    page.get_by_role("searchbox").fill("nobody (")
    expect(page.get_by_role("status")).to_contain_text("Nothing matches")
    expect(page.locator(".cell.hit")).to_have_count(0)


def test_a_cell_is_found_and_saved_by_keyboard_whatever_its_paths(visit, collection):
    page = visit("map")
    page.keyboard.type("/mgla\n")
    files = save_playlist(page)
    assert {file.name for file in files} == {ODD_FILE, "Mgła.flac"}
    assert all(file.is_file() and file.parent == collection.music for file in files)


def test_a_found_cell_is_named_for_what_was_sought_and_can_be_widened(visit):
    page = visit("map", viewport={"width": 360, "height": 640})
    for typed, artist in [("slow", "Slow"), ("fast", "Fast")]:
        page.get_by_role("searchbox").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#opened h2")).to_have_text(f"Around {artist}")
        expect(page.locator("#opened h2")).to_be_in_viewport()
    before = save_playlist(page)

    page.get_by_role("button", name="Add the cells around it").click()

    assert set(save_playlist(page)) > set(before)


def test_the_map_is_one_tab_stop_with_arrow_keys(visit):
    page = visit("map")
    page.get_by_role("searchbox").focus()
    for key in ["Tab", "ArrowLeft", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".cell").nth(6)).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Subgenres", exact=True)).to_be_focused()


def test_a_subgenre_is_saved_one_tab_from_the_legend(visit, large):
    page = visit("large")
    page.locator(".legend button").first.focus()
    for key in ["ArrowRight", "Enter", "Tab"]:
        page.keyboard.press(key)
    expect(page.locator(".legend button").nth(1)).to_have_attribute(
        "aria-pressed", "true"
    )
    expect(page.get_by_role("button", name="Save as M3U")).to_be_focused()


def test_search_forgives_punctuation_and_counts_as_the_legend_does(visit, collection):
    names = [
        "Guns \u2019n\u2019 Roses",
        "H.I.M.",
        "Chimaira",
        "AC/DC",
        "The Sword",
        "!!!",
    ]
    tracks = [ShownTrack(name, "Death Metal Hits", "Song", "/a") for name in names]
    labels = ["unsure", "death metal", *["brutal death metal"] * 4]
    som = SelfOrganisingMap(2, 2).fit(np.arange(6.0)[:, None])
    html = map_page(LibraryMap(som, tracks, labels, "sound", "subgenre"))
    (collection.folder / "names.html").write_text(html, "utf-8")
    page = visit("names")
    sought = "guns n' roses", "him", "maira", "acdc", "sword", "!!!"
    cases = [*zip(sought, names, strict=True), *zip(labels[:2], names, strict=False)]
    for typed, artist in cases:
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator("#found h3")).to_have_text([artist])


def test_a_phone_shows_every_column_legibly_and_a_way_back(visit, large):
    page = visit("large", viewport={"width": 360, "height": 640})
    assert page.evaluate("frame.scrollWidth - frame.clientWidth") == 0
    pixels = "t => parseFloat(getComputedStyle(t).fontSize) * t.getScreenCTM().a"
    assert page.locator(".code").first.evaluate(pixels) >= 11
    cell = page.locator(".cell").nth(40)
    cell.click()
    expect(page.get_by_role("button", name="Save as M3U")).to_be_in_viewport()
    page.get_by_role("button", name="Back to the map").click()
    expect(cell).to_be_in_viewport(ratio=1)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".cell").nth(41)).to_be_focused()


def test_closing_a_cell_goes_back_to_what_was_sought(visit, large):
    page = visit("large")
    page.get_by_role("searchbox").fill("band 7")
    sought = listed_files(page)
    page.locator(".cell.hit").first.click()
    assert listed_files(page) != sought
    page.get_by_role("button", name="Close this cell").click()
    assert listed_files(page) == sought


def test_the_legend_marks_a_subgenre_and_lets_go_again(visit):
    page = visit("map")
    entry = page.locator(".legend button").first
    entry.click()
    marked = sum(map(int, page.locator(".hit .hits text").all_text_contents()))
    assert marked == int(entry.locator("small").inner_text())
    entry.click()
    expect(page.locator(".cell.hit")).to_have_count(0)


def test_the_u_matrix_replaces_the_subgenres(visit):
    page = visit("map")
    expect(page.locator(".edges polygon").first).to_be_hidden()
    page.get_by_label("U-matrix").check()
    expect(page.locator(".edges polygon").first).to_be_visible()
    expect(page.locator(".ring").first).to_be_hidden()


def test_a_crowded_cell_is_listed_in_steps_but_saved_whole(visit, collection):
    tracks = [
        ShownTrack("A", f"{n // 10}", f"{n}", f"/music/{n}.ogg") for n in range(700)
    ]
    som = SelfOrganisingMap(2, 2).fit(np.zeros((700, 1)))
    library = LibraryMap(som, tracks, ["doom metal"] * 700, "sound", "subgenre")
    (collection.folder / "crowded.html").write_text(map_page(library), "utf-8")

    page = visit("crowded")
    page.locator(".cell").first.click()
    expect(page.locator(".albums li li")).to_have_count(300)
    assert len(save_playlist(page)) == 700
    page.get_by_role("button", name="400 left").click()
    page.get_by_role("button", name="100 left").click()
    expect(page.locator(".albums li li")).to_have_count(700)


def listed_files(page):
    titles = page.locator("#opened .albums li li bdi").all_text_contents()
    return [title.removeprefix("Song ") + "ogg" for title in titles]


@pytest.mark.parametrize("screen", SCREENS)
def test_what_was_asked_for_comes_into_view(visit, large, screen):
    width, height = SCREENS[screen]
    page = visit("large", viewport={"width": width, "height": height})
    hits, search = page.locator(".cell.hit"), page.get_by_role("searchbox")
    for entry in page.locator(".legend button").all():
        entry.click()
        assert hits.evaluate_all(ALL_IN_SIGHT), entry.inner_text()
    corners = [large.som.labels_.argmin(), large.som.labels_.argmax()]
    for typed in [*(f"song {n}." for n in corners), "band 7", "doom"]:
        search.fill(typed)
        assert hits.evaluate_all(ALL_IN_SIGHT), typed
        expect(search).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_search_covers_titles_subgenres_and_words_from_several_fields(visit, large):
    page = visit("large")
    doom = large.labels.count("doom metal")
    for typed, found in [("SONG 17.", 1), ("Doom", doom), ("band 3 5963.", 1)]:
        page.get_by_role("searchbox").fill(typed)
        assert len(listed_files(page)) == found
        expect(page.get_by_role("status")).to_contain_text(f"{found} track")


def test_the_panel_starts_at_its_top_for_each_cell(visit, large):
    page = visit("large", viewport={"width": 1280, "height": 500})
    panel = page.locator("#panel")
    first, second = np.argsort(-np.bincount(large.som.labels_))[:2].tolist()
    page.locator(".cell").nth(first).click()
    assert panel.evaluate("panel => (panel.scrollBy(0, 300), panel.scrollTop)") == 300
    page.locator(".cell").nth(second).click()
    assert panel.evaluate("panel => panel.scrollTop") == 0


def test_a_subgenre_is_saved_on_a_phone_in_the_order_shown(visit, large):
    page = visit("large", viewport={"width": 360, "height": 640})
    page.locator(".legend button", has_text="doom metal").click()
    page.get_by_role("button", name="List them").click()
    expect(page.get_by_role("button", name="Save as M3U")).to_be_in_viewport()
    saved = [file.name for file in save_playlist(page)]
    doom = [f"{n}.ogg" for n, name in enumerate(large.labels) if name == "doom metal"]
    assert saved == listed_files(page) != doom
    assert sorted(saved) == sorted(doom)


def test_a_cell_is_saved_in_the_order_shown_with_what_was_sought_first(visit, large):
    page = visit("large")
    page.get_by_role("searchbox").fill("song 5999.")
    page.locator(".cell.hit").click()
    saved = [file.name for file in save_playlist(page)]
    assert saved == listed_files(page)
    assert saved[0] == "5999.ogg" != saved[-1]

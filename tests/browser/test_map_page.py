import numpy as np
from playwright.sync_api import expect

from metalcore_model.learn.som import SelfOrganisingMap
from metalcore_model.report.library_map import LibraryMap
from metalcore_model.report.map_page import map_page
from metalcore_model.report.tracks import Track
from tests.browser.collection import MARKUP, ODD_FILE, TRACKS, save_playlist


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
        expect(page.locator("#opened h3").first).to_contain_text(artist)
    page.get_by_role("searchbox").fill("nobody (")
    expect(page.get_by_role("status")).to_contain_text("No artist or album matches")
    expect(page.locator(".cell.hit")).to_have_count(0)


def test_a_cell_is_found_and_saved_by_keyboard_whatever_its_paths(visit, collection):
    page = visit("map")
    page.keyboard.type("/mgla\n")
    files = save_playlist(page)
    assert {file.name for file in files} == {ODD_FILE, "Mgła.flac"}
    assert all(file.is_file() and file.parent == collection.music for file in files)


def test_the_map_is_one_tab_stop_with_arrow_keys(visit):
    page = visit("map")
    page.get_by_label("Subgenres", exact=True).focus()
    for key in ["Tab", "ArrowLeft", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#opened h2")).to_have_text("Row 2, column 3")
    page.keyboard.press("Tab")
    expect(page.locator(".legend button").first).to_be_focused()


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
    tracks = [Track("A", f"{n // 10}", f"{n}", f"/music/{n}.ogg") for n in range(700)]
    som = SelfOrganisingMap(2, 2).fit(np.zeros((700, 1)))
    library = LibraryMap(som, tracks, ["doom metal"] * 700, "embedding", "subgenre")
    (collection.folder / "crowded.html").write_text(map_page(library), "utf-8")

    page = visit("crowded")
    page.locator(".cell").first.click()
    expect(page.locator(".albums li li")).to_have_count(300)
    assert len(save_playlist(page)) == 700
    page.get_by_role("button", name="400 left").click()
    page.get_by_role("button", name="100 left").click()
    expect(page.locator(".albums li li")).to_have_count(700)

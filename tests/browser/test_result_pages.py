import json
import shutil

from playwright.sync_api import expect

from metalcore_model.model.model_file import SHIPPED_PATH
from tests.browser.collection import MARKUP, TRACKS, save_playlist


def test_each_cell_of_the_matrix_opens_its_tracks(visit, collection):
    page, artists = visit("evaluate"), []
    figures = json.loads(collection("metalgenre", "evaluate", "--json").stdout)
    expect(page.locator(".figures strong").first).to_have_text(
        f"{figures['accuracy']:.1%}"
    )
    for cell in page.locator(".matrix td[title]").all():
        cell.click()
        listed = page.locator(".panel h3 > bdi").all_text_contents()
        genres = {genre.lower() for _, artist, genre in TRACKS if artist in listed}
        assert genres == {cell.get_attribute("title").split(" taken for ")[0]}
        assert len(listed) == int(cell.inner_text()) == len(save_playlist(page))
        artists += listed
    assert sorted(artists) == sorted(artist for _, artist, _ in TRACKS)
    assert MARKUP in artists


def test_the_kinds_of_error_differ_in_more_than_colour(visit):
    marks = visit("evaluate").locator("[data-kind] .mark")
    shapes = marks.evaluate_all(
        "marks => marks.map(mark => getComputedStyle(mark).borderRadius)"
    )
    assert len(set(shapes)) == 3


def test_the_matrix_works_by_keyboard(visit):
    page = visit("evaluate")
    page.locator(".matrix td[tabindex='0']").focus()
    for key in ["ArrowDown", "Space"]:
        page.keyboard.press(key)
    first, second, *_ = page.locator(".matrix bdi").all_text_contents()
    expect(page.locator(".panel h2 bdi")).to_have_text([second, first])


def test_two_models_are_set_side_by_side(visit, collection):
    shutil.copyfile(SHIPPED_PATH, collection.folder / "twin.mgmodel")
    models = "--model", "shipped", "--model", "twin.mgmodel"
    collection("metalgenre", "evaluate", *models, "--html", "versus.html")
    page = visit("versus")
    expect(page.locator("main")).to_contain_text("chance (McNemar's test, p = 1.000)")
    expect(page.locator("#chooser option")).to_have_count(2)


def test_choosing_a_method_shows_its_own_results(visit):
    page = visit("compare")
    rows = page.locator("#ranking tbody tr").all()
    assert len(rows) == 2
    for row in reversed(rows):
        page.locator("#chooser").select_option(row.locator("th").inner_text())
        shown = page.locator(".result:visible")
        accuracy = row.locator("td").first.inner_text()
        expect(shown.locator(".figures strong").first).to_have_text(accuracy)
        cell = shown.locator(".matrix td[title]").last
        cell.click()
        expect(shown.locator(".albums li li")).to_have_count(int(cell.inner_text()))
    expect(page.locator("#mean-recall .whisker")).to_have_count(3)

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from metalcore_model.model.model_file import SHIPPED_PATH
from tests.browser.collection import MARKUP, TRACKS, save_playlist
from tests.browser.conftest import COMMANDS

PHONE = {"width": 360, "height": 740}
HIDDEN_PIXELS = """card => Math.max(...[...card.querySelectorAll("div, ul")].map(box =>
  getComputedStyle(box).overflow === "visible" ? 0
    : box.scrollWidth - box.clientWidth + box.scrollHeight - box.clientHeight))"""


def test_each_cell_of_the_matrix_opens_its_tracks(visit, collection):
    page, artists = visit("evaluate"), []
    figures = json.loads(collection("metalgenre", "evaluate", "--json").stdout)
    expect(page.locator(".figure-table").nth(1).locator("td").first).to_have_text(
        f"{figures['accuracy']:.1%}"
    )
    for cell in page.locator(".matrix td[title]").all():
        cell.click()
        listed = page.locator(".panel h3 > bdi").all_text_contents()
        genres = {genre.lower() for _, artist, genre in TRACKS if artist in listed}
        assert genres == {cell.get_attribute("title").split(" taken for ")[0]}
        assert len(listed) == len(save_playlist(page, page.locator(".panel")))
        artists += listed
    assert sorted(artists) == sorted(artist for _, artist, _ in TRACKS)
    assert MARKUP in artists


def test_the_kinds_of_error_differ_in_more_than_colour(visit):
    marks = visit("evaluate").locator(".key .mark")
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
    expect(page.locator(".lead")).to_contain_text("do equally well")
    expect(page.locator("#chooser option")).to_have_count(2)


def test_choosing_a_method_shows_its_own_results(visit):
    page = visit("compare")
    rows = page.locator(".ranking tbody tr").all()
    assert len(rows) == 2
    for row in reversed(rows):
        page.locator("#chooser").select_option(row.locator("th span").inner_text())
        shown = page.locator(".result:visible")
        accuracy = row.locator("td.meter").inner_text().strip()
        by_track = shown.locator(".figure-table").nth(1)
        expect(by_track.locator("td").first).to_have_text(accuracy)
        cell = shown.locator(".matrix td[title]").last
        cell.click()
        truth = cell.get_attribute("title").split(" taken for ")[0]
        expect(shown.locator(".panel h2 bdi").first).to_have_text(truth)


@pytest.mark.parametrize("name", ["evaluate", "compare"])
def test_the_page_and_the_terminal_open_with_the_same_result(visit, collection, name):
    page = visit(name, viewport=PHONE)
    result = page.locator(".lead strong")
    expect(result).to_be_in_viewport(ratio=1)
    expect(result).to_contain_text(re.compile(r"is right for \d+% of the albums"))
    said = collection("metalgenre", *COMMANDS[name]).stdout
    assert " ".join(said.split()).startswith(result.inner_text())


def test_the_matrix_counts_tracks(visit):
    marks = visit("evaluate").locator(".matrix .mark").all_inner_texts()

    assert sum(int(mark or 0) for mark in marks) == len(TRACKS)


def test_disagreements_are_all_in_view_and_make_a_playlist(visit, collection):
    card = visit("evaluate", viewport=PHONE).locator(".disagreements")
    found = json.loads(collection("metalgenre", "evaluate", "--json").stdout)
    paths = [Path(path) for each in found["disagreements"] for path in each["paths"]]
    assert paths and save_playlist(card.page, card) == paths
    expect(card.locator(".albums > li:visible")).to_have_count(len(paths))
    assert card.evaluate(HIDDEN_PIXELS) == 0


@pytest.mark.parametrize("name", ["evaluate", "compare"])
def test_on_a_phone_no_answer_is_off_the_screen(visit, name):
    page = visit(name, viewport=PHONE)
    cells = page.locator(":is(.bars, .matrix) td:visible")
    edges = cells.evaluate_all("all => all.map(td => td.getBoundingClientRect().right)")
    assert 300 < max(edges) <= PHONE["width"]


def test_only_a_winner_that_listens_is_offered_for_training(visit, collection):
    expect(visit("compare").locator(".lead")).to_contain_text("nothing to tag with")

    methods = "--folds", "2", "-m", "knn:1", "-m", "knn:3"
    collection("metalgenre", "compare", *methods, "--html", "listeners.html")

    expect(visit("listeners").locator(".lead code").first).to_contain_text("train")


def test_the_terms_are_explained(visit):
    ranking = visit("compare").locator(".ranking")
    for words in "similar labelled tracks vote", "ignores the sound", "p is how often":
        expect(ranking).to_contain_text(words)
    page = visit("evaluate")
    for words in (
        "shipped: The model that comes with",
        "The labels are those that you set",
    ):
        expect(page.locator(".caveats")).to_contain_text(words)
    expect(page.locator(".coverage .now")).to_have_text(re.compile(r"now 0\.\d\d"))
    expect(page.locator(".coverage")).to_contain_text("beet config -e")

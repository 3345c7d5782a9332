import pytest
from playwright.sync_api import expect

from tests.browser.collection import MARKUP

PAGES = ["map", "explain", "evaluate", "compare"]
BRIGHTNESS = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] / 255"


@pytest.mark.parametrize("name", PAGES)
def test_it_fits_a_phone_and_follows_the_colour_scheme(visit, name):
    page = visit(name, viewport={"width": 360, "height": 740}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate(BRIGHTNESS) < 0.2
    page.emulate_media(color_scheme="light")
    assert page.evaluate(BRIGHTNESS) > 0.8
    assert "nan" not in page.inner_text("body").lower().replace("%", " ").split()


@pytest.mark.parametrize("name", PAGES)
def test_its_policy_forbids_the_network(visit, name):
    policy = visit(name).locator("meta[http-equiv=Content-Security-Policy]")
    rules = dict(
        r.split(maxsplit=1) for r in policy.get_attribute("content").split(";")
    )
    assert rules["default-src"] == "'none'"
    assert all(source[0] == "'" or source == "data:" for source in rules.values())


def test_a_subgenre_has_one_colour_on_every_page(visit):
    chips = [visit(name).locator(".chip", has_text="De").first for name in PAGES]
    colours = {c.evaluate("c => getComputedStyle(c).backgroundColor") for c in chips}
    assert len(colours) == 1


def test_explain_draws_the_spectrogram_under_the_timeline(visit):
    track = visit("explain").locator("article", has_text=MARKUP + " · Album 0").first
    expect(track.locator(".track")).to_contain_text(MARKUP)
    ribbon = track.locator(".ribbon").bounding_box()
    picture = track.locator("img").bounding_box()
    assert track.locator("img").evaluate("image => image.naturalHeight") == 96
    assert (picture["x"], picture["width"]) == (ribbon["x"], ribbon["width"])
    assert picture["y"] > ribbon["y"]
    track.locator("summary").press("Enter")
    expect(track.locator(".passages")).to_contain_text("0:20", use_inner_text=True)


def test_explain_opens_with_a_sentence_and_then_the_steps_on_a_phone(visit, collection):
    page = visit("explain", viewport={"width": 360, "height": 740})
    track = page.locator("article").first
    sentence = track.locator(".verdict")
    expect(sentence).to_be_in_viewport(ratio=1)
    expect(sentence).to_contain_text("Nothing is stored yet; a run now would say")
    shown = collection("metalgenre", "explain", "--limit", 1, "genres:death").stdout
    assert sentence.inner_text() in " ".join(shown.split())
    expect(track.locator(".steps tbody th")).to_have_text(
        ["The track's sound", "The rest of your library", "The genre tag"]
    )
    for cell in track.locator(".steps td").all():
        box = cell.bounding_box()
        assert box["x"] + box["width"] <= 360
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

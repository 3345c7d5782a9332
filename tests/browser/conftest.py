"""Pages made by the real command, opened from disk in the Chromium on PATH."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.beet import Beet
from tests.browser.collection import fill

COMMANDS = {
    "map": ["map", "--size", "4x3"],
    "explain": ["explain", "--limit", "2", "genres:death"],
    "evaluate": ["evaluate"],
    "compare": ["compare", "--folds", "2", "-m", "knn:1", "-m", "zeror"],
}


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    beet = Beet(tmp_path_factory.mktemp("beets"))
    fill(beet)
    for name, words in COMMANDS.items():
        beet("metalgenre", *words, "--html", f"{name}.html")
    return beet


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "the browser tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, collection):
    """Open a page. The test fails if it logs anything or asks for another file."""
    pages, complaints, requests, opened = [], [], set(), set()

    def open_page(name, **options):
        page = browser.new_page(offline=True, **options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: requests.add(request.url))
        page.goto((collection.folder / f"{name}.html").as_uri())
        pages.append(page)
        opened.add(page.url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not complaints
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == opened

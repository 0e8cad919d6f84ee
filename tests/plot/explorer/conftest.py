import os
import shutil
import sys

import pytest
from explorer_page import PROJECTOR, Page


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        if "CI" in os.environ and sys.platform == "linux":
            pytest.fail("Chromium is not on PATH.")
        pytest.skip("Chromium is not on PATH.")
    from playwright.sync_api import sync_playwright

    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=path, args=[f"--disable-{feature}" for feature in quiet]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def tab(browser):
    """It must end with no script error, and having asked for nothing but its own file."""
    tab, faults, requests = browser.new_page(viewport=PROJECTOR, offline=True), [], []
    tab.set_default_timeout(15_000)
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("request", lambda request: requests.append(request.url))
    yield tab
    tab.close()
    assert not faults
    assert all(url.startswith(("file:", "blob:")) for url in requests)


@pytest.fixture
def page(tab, tmp_path):
    return Page(tab, tmp_path)

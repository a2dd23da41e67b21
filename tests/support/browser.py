"""A real browser: Playwright driving the Chromium on PATH."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from support.programs import program

DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 740}


@contextmanager
def chromium():
    """One start of the browser, to be shared by a module's tests. Only one may be open at a time."""
    playwright = pytest.importorskip("playwright.sync_api")
    path = program("chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@contextmanager
def visit(browser, path, viewport=DESKTOP, script=True):
    """Open a file. On leaving, it must have asked for nothing else and logged no error or warning."""
    address, faults = Path(path).resolve().as_uri(), []
    context = browser.new_context(viewport=viewport, java_script_enabled=script, offline=True)
    page = context.new_page()
    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request.url))
    try:
        page.goto(address)
        yield page
    finally:
        context.close()
    assert not faults, faults


def overflow(page):
    """How many pixels the page is wider than its window."""
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")

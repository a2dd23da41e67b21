"""The page as it is written, in Chromium: its equations, its fit on a phone, and its printing."""

import re

import pytest
from support.browser import PHONE, overflow, visit
from support.pages import READ_EQUATIONS, fitted, miss_in_last_places, monthly, saved

import etsbook
from etsbook.history.series import History

PAGES = {
    "default": lambda: fitted("MAdM", horizon=18),
    "tiny": lambda: fitted("AAdA", monthly(50, 1.2345e-8), holdout=6),
    "huge": lambda: fitted("MAM", monthly(50, 1.2345e10), holdout=6),
    "falling": lambda: fitted("AAN", History(tuple(40 - 3.7 * t + t % 3 for t in range(20)))),
    "growth": lambda: fitted("MMdM", monthly(36), convention="nahmias"),
    "jde": lambda: etsbook.fit(monthly(48), convention="jde", alpha=0.3, beta=0.4, windows=((3, 2),)),
    "drift": lambda: etsbook.fit(monthly(30), "drift"),
}


@pytest.mark.parametrize("name", PAGES)
def test_a_calculator_gives_each_printed_result_with_no_script_on_a_phone(browser, tmp_path, name):
    with visit(browser, saved(PAGES[name](), tmp_path), PHONE, script=False) as page:
        equations = page.evaluate(READ_EQUATIONS)
        misses = {one: miss for one in equations if (miss := miss_in_last_places(one)) is not None}
        assert len(misses) > 30
        assert {one: miss for one, miss in misses.items() if miss > 1} == {}
        assert overflow(page) == 0


def test_a_quarterly_page_shows_only_its_own_method_and_each_equation_whole(browser, tmp_path):
    fit = fitted("MNM", History(monthly(24, 20).values), season_length=4)
    with visit(browser, saved(fit, tmp_path), PHONE, script=False) as page:
        average = page.locator(".equation:visible", has_text="CMA").nth(1)
        assert average.evaluate("one => one.scrollWidth <= one.clientWidth")
        text = page.inner_text("body")
    assert "An error this small" not in text and "trend from a line" not in text


def test_the_calculator_notices_a_wrong_result():
    assert miss_in_last_places("x=(([1])/([3]))×[(−2×10³)]=[−666.67]") < 1
    assert miss_in_last_places("x=(([1])/([3]))×[(−2×10³)]=[−666.69]") > 2


def test_every_row_opens_without_a_script(browser, tmp_path):
    fit = fitted("AAN")
    with visit(browser, saved(fit, tmp_path), script=False) as page:
        row = page.locator(".overview tr:has(> th:text-is('1955-06'))")
        assert row.is_hidden() and page.is_hidden("#controls")
        page.click(".overview label")
        assert f"{fit.values.cell('level', 78):.2f}" in row.inner_text()


@pytest.mark.parametrize(("paper", "width"), [("A4", 210), ("Letter", 215.9)])
def test_printing_cuts_nothing_off(browser, tmp_path, paper, width):
    fit, text_width = PAGES["default"](), round((width - 30) * 96 / 25.4)
    with visit(browser, saved(fit, tmp_path), {"width": text_width, "height": 900}) as page:
        page.emulate_media(media="print")
        assert overflow(page) == 0
        words, printed = set(page.inner_text("body").split()), page.pdf(format=paper)
    assert 10 < len(re.findall(rb"/Type /Page\b", printed)) < 28
    assert {f"{value:.2f}" for value in fit.values["level"]} <= words
    assert "Reset" not in words


def test_users_text_stays_text(browser, tmp_path):
    text = "</script></title><script>document.body.remove()</script><img src=x> {{ 7 * 7 }} & 季"
    with visit(browser, saved(fitted("ANN", monthly(20, name=text, notes=(text,))), tmp_path)) as page:
        assert page.text_content("h1") == text
        assert text in page.locator("#summary li").all_text_contents()
        assert page.title().startswith(text)

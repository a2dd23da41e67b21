"""The pages in a real browser."""

from support.browser import PHONE, chromium, overflow, visit
from teach.papers import Sheet, answers

import etsbook


def test_a_practice_page_checks_each_answer_and_every_page_fits_a_phone(tmp_path):
    made = etsbook.exercise(None, tmp_path / "practice", model="hw-mul", practice=True, seed=1)
    exam = etsbook.exercise(None, tmp_path / "exam", model="hw-mul", seed=1).students[0]
    (files,), marks = made.students, etsbook.mark(made.folder, made.students[0].workbook)
    assert answers(files.key) != answers(exam.key)
    level = answers(files.key)[Sheet(files.key).at("Period by period", "Level", 7).coordinate]
    with chromium() as browser:
        with visit(browser, files.page) as page:
            box = page.get_by_label("Level, t = 7", exact=True)
            for typed, sign, right in ((level + 1, "✗", 0), (str(level).replace(".", ","), "✓", 1), ("", "", 0)):
                box.fill(str(typed))
                assert box.locator("+ output").inner_text() == sign
                assert page.locator("#score").inner_text() == f"{right} of {made.blanks} are right."
        for path in (exam.page, exam.key_page, marks.page, marks.students[0].feedback):
            with visit(browser, path, PHONE, script=False) as page:
                assert page.locator("table").count() and overflow(page) == 0

"""A few cases of each part of `python -m benchmarks.audit`."""

from itertools import islice

import pytest

from benchmarks.audit import layouts, own, seen, tables, unseen


def test_faults_in_our_workbooks_are_found_and_legitimate_edits_pass(tmp_path):
    planted, found, missed, alarms = own.measure(tmp_path, faults=11, sound=6, kinds=2)
    assert set(planted) == set(own.FAULTS)
    assert (found, missed, alarms) == (planted, [], [])


def _failures(folder, cases):
    outcomes = list(tables.measure(folder, cases))
    assert outcomes
    return [
        (case.group, case.code, decimals)
        for case, decimals, audit in outcomes
        if not (case.is_recovered(audit) and case.is_judged(audit) and (case.is_named(audit) or not case.convention))
    ]


def test_tables_of_every_convention_are_recovered(tmp_path):
    cases = list(tables.by_convention(4))
    assert not _failures(tmp_path, cases[::4] + cases[3::12])


def test_tables_printed_by_statsmodels_are_recovered(tmp_path):
    pytest.importorskip("statsmodels")
    assert not _failures(tmp_path, tables.from_statsmodels(6))


def test_paths_from_r_are_recovered(tmp_path):
    cases = list(islice((case for case in tables.from_r() if "given" in case.group), 0, None, 6))
    if not cases:
        pytest.skip("../shared/reference is absent")
    assert not _failures(tmp_path, cases)


def test_other_peoples_layouts_pass_when_sound(tmp_path):
    outcomes = layouts.measure(tmp_path, seen.LAYOUTS + unseen.LAYOUTS, sound_seeds=1, faulty_seeds=0)
    assert [(one.drawing.layout.name, one.extra) for one in outcomes if one.extra or not one.audit.methods] == []


def test_each_mistake_is_found_and_named(tmp_path):
    outcomes = layouts.measure(tmp_path, [seen.LAYOUTS[at] for at in (0, 2, 3, 4, 5, 6, 7)], 0, faulty_seeds=1)
    assert len({one.drawing.mistake.name for one in outcomes}) > 20
    wrong = [(one.drawing.layout.name, one.drawing.mistake) for one in outcomes if one.extra or not one.named]
    assert not wrong
    assert all(one.hits[0].cell in one.audit.page() for one in outcomes[::5])

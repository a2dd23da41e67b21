"""Tables of numbers, as people print them."""

import csv

import pytest
from support.reference import example

import etsbook

CEMENT = example("aus_cement")[120:152]
CONSTANTS = {"alpha": 0.4, "beta": 0.15, "gamma": 0.2}


def rows_of(fit, roles=("actual", "level", "trend", "season", "fitted"), decimals=2):
    steps = fit.steps()[list(roles)].round(decimals)
    return [[t, *("" if one != one else one for one in row)] for t, row in enumerate(steps.to_numpy().tolist(), 1)]


def audit(folder, rows, headings=("Period", "Sales", "Level", "Trend", "Index", "Forecast"), delimiter=",", **options):
    with (folder / "table.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([headings, *rows] if headings else rows)
    return etsbook.audit_file(folder / "table.csv", **options)


@pytest.fixture(scope="module")
def winters():
    return etsbook.fit(CEMENT, "MAM", season_length=4, convention="makridakis", **CONSTANTS)


def assert_recovered(result):
    assert (result.verdict, result.model, result.convention) == ("sound", "MAM", "makridakis")
    assert result.constants == pytest.approx(CONSTANTS, abs=0.002)


def test_columns_are_found_without_headings(winters, tmp_path):
    assert_recovered(audit(tmp_path, rows_of(winters), headings=None))


def test_periods_may_run_across(winters, tmp_path):
    rows = [("t", "Sales", "Level", "Trend", "Index", "Forecast"), *rows_of(winters)]
    assert_recovered(audit(tmp_path, list(zip(*rows, strict=True)), headings=None))


def test_the_newest_period_may_come_first(winters, tmp_path):
    assert_recovered(audit(tmp_path, rows_of(winters)[::-1]))


def test_decimal_commas_and_a_total_row_change_nothing(winters, tmp_path):
    rows = [[str(cell).replace(".", ",") for cell in row] for row in rows_of(winters)]
    assert_recovered(audit(tmp_path, [*rows, ["Total", sum(CEMENT), "", "", "", 99999]], delimiter=";"))


def test_columns_can_be_named(winters, tmp_path):
    rows = [[*row, row[1] * 1.1] for row in rows_of(winters, ("actual", "fitted"))]
    headings = "Period", "Forecast input", "Sales", "Demand"
    assert_recovered(audit(tmp_path, rows, headings, actual="forecast input", fitted="C"))
    with pytest.raises(etsbook.OptionError, match="'Forecast input', 'Sales'"):
        audit(tmp_path, rows, headings, actual="Revenue")


def test_each_item_of_a_long_table_has_its_own_constants(tmp_path):
    fits = {item: etsbook.fit(CEMENT[at:], "ses", alpha=alpha) for item, at, alpha in (("a1", 0, 0.2), ("b2", 9, 0.6))}
    rows = [[item, *row] for item, fit in fits.items() for row in rows_of(fit, ("actual", "fitted"))]
    result = audit(tmp_path, rows, ("Item", "Period", "Sales", "Forecast"))
    assert result.verdict == "sound"
    assert [one.constants["alpha"] for one in result.methods] == pytest.approx([0.2, 0.6], abs=0.001)


def test_forecasts_alone_give_the_constants_under_a_convention(winters, tmp_path):
    rows = [[t, actual, ""] for t, actual in enumerate(CEMENT, 1)]
    rows += [[33 + at, "", round(value, 2)] for at, value in enumerate(winters.values["forecast"])]
    assert_recovered(audit(tmp_path, rows, ("Period", "Sales", "Forecast")))


def test_a_flat_forecast_alone_proves_nothing_until_alpha_is_stated(tmp_path):
    flat = etsbook.fit(CEMENT, "ses", alpha=0.1, convention="hanke").values["forecast"]
    rows = [[t, actual, ""] for t, actual in enumerate(CEMENT, 1)] + [[33 + at, "", one] for at, one in enumerate(flat)]
    headings = "Period", "Sales", "Forecast"
    assert audit(tmp_path, rows, headings).verdict == "unverified"
    assert audit(tmp_path, rows, headings, alpha=0.1).verdict == "sound"


@pytest.mark.parametrize("shown", [("actual", "level", "trend", "fitted"), ("actual", "fitted")])
def test_a_slip_that_is_carried_on_is_reported_once_with_its_cost(shown, tmp_path):
    constants = {"alpha": 0.4, "beta": 0.15}
    right = etsbook.fit(CEMENT, "holt", **constants)
    # A wrong actual in the sums, and the right one in print, is a slip in that period's level.
    slipped = etsbook.fit([*CEMENT[:25], CEMENT[25] + 300, *CEMENT[26:]], "holt", start=right.start, **constants)
    rows = rows_of(slipped, shown)
    rows[25][1] = CEMENT[25]
    result = audit(tmp_path, rows, ("Period", *shown))
    (finding,) = result.findings
    assert finding.cell == ("Table!C27" if "level" in shown else "Table!C28")
    assert finding.effect == pytest.approx(slipped.values["forecast"][0] - right.values["forecast"][0], abs=0.05)
    assert result.corrected.values["forecast"] == pytest.approx(right.values["forecast"], abs=0.05)


def test_stated_constants_and_conventions_are_checked(winters, tmp_path):
    rows = rows_of(winters)
    assert_recovered(audit(tmp_path, rows, convention="makridakis", **CONSTANTS))
    kinds = {
        "swapped_weights": {"alpha": 0.6},
        "stated_constant": {"gamma": 0.5},
        "other_update": {"convention": "fpp"},
    }
    for kind, options in kinds.items():
        assert [finding.kind for finding in audit(tmp_path, rows, **options).findings] == [kind]


def test_both_updates_explain_an_additive_season(tmp_path):
    rows = rows_of(etsbook.fit(CEMENT, "AAA", season_length=4, **CONSTANTS))
    result = audit(tmp_path, rows)
    gammas = {one.update: one.constants["gamma"] for one in (result.methods[0], *result.methods[0].alternatives)}
    assert gammas == pytest.approx({"previous": 0.2, "new": 0.2 / 0.6}, abs=0.002)
    assert "several_explanations" in [remark.kind for remark in result.remarks]


def test_rounding_each_row_by_hand_is_no_fault(tmp_path):
    level, trend, rows = CEMENT[0], 0.0, [[1, CEMENT[0], CEMENT[0], 0, ""]]
    for t, actual in enumerate(CEMENT[1:], 2):
        forecast = round(level + trend, 1)
        new = round(0.3 * actual + 0.7 * forecast, 1)
        level, trend = new, round(0.2 * (new - level) + 0.8 * trend, 1)
        rows.append([t, actual, level, trend, forecast])
    result = audit(tmp_path, rows, ("Period", "Sales", "Level", "Trend", "Forecast"))
    assert (result.verdict, result.convention) == ("sound", "hanke")
    assert result.constants == pytest.approx({"alpha": 0.3, "beta": 0.2}, abs=0.005)


def test_forecasts_by_judgement_are_not_called_sound_or_faulty(tmp_path):
    rows = [[t, actual, round(CEMENT[t - 2] * (1 + t * 7 % 11 / 90))] for t, actual in enumerate(CEMENT, 1)]
    result = audit(tmp_path, rows, ("Period", "Sales", "Forecast"))
    assert (result.verdict, result.methods, result.corrected) == ("unverified", [], None)

"""Outside numbers: the shared folder where it is present, and the small copy in tests/data otherwise."""

import csv
import json
from pathlib import Path

import pytest

import etsbook

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared" / "reference"
REFERENCE = SHARED if SHARED.exists() else ROOT / "tests" / "data" / "reference"
ABSENT = pytest.mark.skip(reason="../shared/reference is absent")


def read_series(path):
    with path.open(encoding="utf-8") as file:
        return {row["period"]: float(row["value"]) for row in csv.DictReader(file)}


def example(name):
    return list(read_series(EXAMPLES / f"{name}.csv").values())


def cases(file, keep=lambda case: True):
    path = REFERENCE / "cases" / f"{file}.json"
    found = json.loads(path.read_text(encoding="utf-8"))["cases"]
    kept = [pytest.param(case, id=case["id"]) for case in found if keep(case)]
    return kept + [pytest.param(None, id="the rest", marks=ABSENT)] * (REFERENCE != SHARED)


def worked(name):
    path = REFERENCE / "worked" / f"{name}.json"
    if not path.exists():
        pytest.skip("../shared/reference is absent")
    return json.loads(path.read_text(encoding="utf-8"))


def case_data(case):
    """The training values, and those after them."""
    series = read_series(SHARED / case["series"] if REFERENCE == SHARED else EXAMPLES / Path(case["series"]).name)
    periods, values = list(series), list(series.values())
    first, last = periods.index(case["first"]), periods.index(case["last"])
    return values[first : last + 1], values[last + 1 :]


def case_code(case):
    return "".join(case["model"][part] or "A" for part in ("error", "trend", "season"))


def case_constants(case):
    constants = {name: value for name, value in case["params"].items() if value is not None}
    if case["method"] == "ets" and "beta" in constants:
        constants["beta"] = min(1, constants["beta"] / constants["alpha"])
    return constants


def fit_as_stored(case, values, **options):
    return etsbook.fit(
        values,
        case_code(case),
        season_length=case["m"],
        start=case["initial"],
        **case_constants(case),
        **options,
    )


def close(expected, tolerance=1e-9):
    return pytest.approx(expected, rel=tolerance, abs=tolerance)

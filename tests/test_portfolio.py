"""Many series at once."""

import csv
import multiprocessing
import os
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from urllib.parse import unquote

import openpyxl
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from support.programs import assert_valid_ooxml
from support.samples import AIR

import etsbook
from etsbook.files import safe_stems

NAMES = ["=1+1", "<script>alert(1)</script>", "../x", "CON", "Bolt", "BOLT", "007"]
FIXED = {"model": "ses", "alpha": 0.3}


def export(path, series):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["item", "month", "sales"])
        for name, values in series.items():
            writer.writerows((name, AIR.calendar.label(period), value) for period, value in enumerate(values, 1))
    return path


def ordinary(count):
    return {f"item {at}": [value + at for value in AIR.values[:30]] for at in range(count)}


def test_names_stay_text_and_get_safe_distinct_linked_files(tmp_path):
    source = export(tmp_path / "sales.csv", dict.fromkeys(NAMES, AIR.values[:8]))
    out = tmp_path / "out"
    result = etsbook.forecast_many(source, out, spare_rows=0, **FIXED)
    assert [item.name for item in result.items] == NAMES
    assert {item.workbook.parent for item in result.items} == {out / "sales-items"}
    assert len({item.workbook.stem.lower() for item in result.items} - {"con"}) == len(NAMES)
    rows = list(openpyxl.load_workbook(result.files["workbook"])["Overview"].iter_rows(min_row=5))
    assert sorted((row[0].value, row[0].data_type) for row in rows) == sorted((name, "s") for name in NAMES)
    for row in rows:
        assert etsbook.load(out / row[-2].value.split('"')[1]).history.name == row[0].value
    page = BeautifulSoup(result.files["page"].read_text(encoding="utf-8"), "html.parser")
    assert not page.find("script") and {cell.text for cell in page.select("tbody th")} == set(NAMES)
    assert [(out / unquote(link["href"])).exists() for link in page.select("a")] == [True] * (2 + 2 * len(NAMES))
    assert result.files["csv"].read_text(encoding="utf-8-sig").splitlines()[1].startswith("'=1+1,1949-09,")
    assert_valid_ooxml(result.files["workbook"])


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.one_of(st.text(max_size=80), st.sampled_from(["a", "A", "a-2", "nul", "NUL.txt", "é", "É", ".."]))))
def test_any_names_give_distinct_plain_stems(names):
    stems = safe_stems(names)
    assert len({stem.casefold() for stem in stems}) == len(names)
    assert not [
        stem for stem in stems if set(stem) & set('./\\:*?"<>|\0 ') or stem.upper() == "NUL" or len(stem.encode()) > 230
    ]


def test_a_bad_item_is_listed_and_odd_ones_come_first(tmp_path):
    series = ordinary(3) | {"new": [""] * 28 + [5, 5], "typo": [1, 2, "x", 4], "lumpy": [0, 0, 9] * 10}
    result = etsbook.forecast_many(export(tmp_path / "sales.csv", series), tmp_path, details=["item 1"])
    assert {one.name for one in result.failed} == {"typo"}
    assert [item.name for item in result.by_attention()[:2]] == ["new", "lumpy"]
    assert [path.name for path in sorted((tmp_path / "sales-items").iterdir())] == ["item_1.html", "item_1.xlsx"]
    frame = result.forecasts().set_index("item")
    assert list(frame.loc["item 2", "forecast"]) == etsbook.fit(series["item 2"], season_length=12).values["forecast"]


def test_an_item_too_new_to_estimate_gets_its_mean_unless_a_model_is_named(tmp_path):
    source = export(tmp_path / "sales.csv", ordinary(1) | {"one": [""] * 29 + [5], "two": [""] * 28 + [4, 8]})
    result = etsbook.forecast_many(source, tmp_path, details=["one", "two"], horizon=2)
    (one,), (_, two) = result.failed, result.items
    assert (one.name, two.columns["forecast"]) == ("one", [6, 6])
    assert "only 2 periods of history" in two.concerns and two.workbook.exists()
    assert [item.name for item in etsbook.forecast_many(source, model="ses").failed] == ["one", "two"]


@pytest.mark.parametrize(
    ("values", "concern"),
    [
        ([*AIR.values[:16], *[0] * 14], "nothing was sold in the last 14 periods"),
        ([*[0] * 20, *AIR.values[:10]], "sales began after 20 periods of zeros, which the fit counts as history"),
        ([0, 0, 0, 7, 0, 0] * 5, "demand is intermittent (83% zeros)"),
    ],
)
def test_zeros_are_told_apart(values, concern, tmp_path):
    source = export(tmp_path / "sales.csv", ordinary(1) | {"odd": values})
    assert etsbook.forecast_many(source, **FIXED).items[1].concerns == (concern,)


def test_the_overview_describes_items_fits_its_text_and_is_no_history(tmp_path):
    source = tmp_path / "sales.csv"
    table = "SKU,Description,2024-01,2024-02,2024-03,2024-04\n007,=Bolt,1,2,3,4\n008,<b>Nut,1,,3,4\n"
    source.write_text(table, encoding="utf-8")
    files = etsbook.forecast_many(source, tmp_path, details=False, **FIXED).files
    book = openpyxl.load_workbook(files["workbook"])
    described = [("008", "<b>Nut"), ("007", "=Bolt")]
    assert list(book["Overview"].iter_rows(min_row=5, max_col=2, values_only=True)) == described
    assert book["Overview"].row_dimensions[5].height >= 30
    assert [cell.value for cell in book["Forecasts"][4][:3]] == ["Item", "Description", "2024-05"]
    page = BeautifulSoup(files["page"].read_text(encoding="utf-8"), "html.parser")
    assert [(row.th.text, row.td.text) for row in page.select("tbody tr")] == described
    with pytest.raises(etsbook.DataError, match="is an overview"):
        etsbook.load(files["workbook"])


def test_spawned_workers_give_the_same_forecasts(tmp_path):
    source = export(tmp_path / "sales.csv", ordinary(210))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        spawned = etsbook.forecast_many(source, tmp_path, details=["item 7"], executor=executor)
    assert list(spawned.tidy_rows()) == list(etsbook.forecast_many(source).tidy_rows())
    assert len(spawned.items) == 210


def test_a_dask_cluster_serves_unchanged(tmp_path):
    distributed = pytest.importorskip("distributed")
    source = export(tmp_path / "sales.csv", ordinary(4))
    cluster = distributed.LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as client:
        result = etsbook.forecast_many(source, tmp_path, executor=client.get_executor())
    assert list(result.tidy_rows()) == list(etsbook.forecast_many(source).tidy_rows())
    assert all(item.workbook.exists() for item in result.items)


@pytest.mark.skipif(os.name == "nt", reason="signals a process group")
def test_ctrl_c_leaves_only_whole_files(tmp_path):
    source, out = export(tmp_path / "sales.csv", ordinary(600)), tmp_path / "out"
    command = [sys.executable, "-m", "etsbook", "forecast", source, "-o", out, "--model", "ses", "--alpha", "0.3"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while process.poll() is None and len(list(out.glob("*/*.html"))) < 8:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 130 and "Traceback" not in errors
    for path in out.glob("*/*"):
        assert zipfile.is_zipfile(path) if path.suffix == ".xlsx" else path.read_bytes().rstrip().endswith(b"</html>")
    assert not list(out.rglob(".*"))

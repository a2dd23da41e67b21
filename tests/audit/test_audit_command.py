"""`etsbook audit`, as a user runs it."""

import hashlib
import json
import subprocess
import sys

import pytest
from support.command import run
from support.reference import example

import etsbook


def table(path, heading="Forecast", slip=0):
    steps = etsbook.fit(example("oil")[-20:], "ses", alpha=0.3).steps().round(2)
    lines = [f"{t},{row.actual},{row.fitted + slip * (t == 9):.2f}" for t, row in enumerate(steps.itertuples(), 1)]
    path.write_text("\n".join([f"Year,Actual,{heading}", *lines]), encoding="utf-8")
    return path


def test_a_fault_gives_status_1_a_report_and_a_corrected_workbook(tmp_path):
    content = table(tmp_path / "plan.csv", slip=25).read_bytes()
    result = run("audit", "plan.csv", "--json", "-o", "out", cwd=tmp_path)
    said = json.loads(result.stdout)
    assert (result.returncode, said["verdict"], said["model"], said["convention"]) == (1, "faulty", "ANN", "fpp")
    assert said["constants"] == pytest.approx({"alpha": 0.3}, abs=0.001)
    (finding,) = said["findings"]
    assert (finding["cell"], finding["kind"], finding["effect"]) == ("Table!C10", "wrong_value", 0)
    assert finding["found"] - finding["expected"] == pytest.approx(25, abs=0.02)
    page = (tmp_path / said["report"]).read_text(encoding="utf-8")
    assert hashlib.sha256(content).hexdigest() in page and "<math" in page
    assert etsbook.audit_file(tmp_path / said["workbook"]).verdict == "sound"
    assert (tmp_path / "plan.csv").read_bytes() == content


def test_sound_work_gives_status_0_and_replaces_nothing(tmp_path):
    table(tmp_path / "plan.csv")
    (tmp_path / "plan-audit.html").write_text("mine", encoding="utf-8")
    result = run("audit", "plan.csv", cwd=tmp_path)
    assert result.returncode == 0
    assert all(words in result.stdout for words in ("Sound", "alpha = 0.3", "Checked", "plan-2-audit.html"))
    assert (tmp_path / "plan-audit.html").read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize("content", [None, b"", b"PK\x03\x04 cut short"])
def test_an_unusable_file_is_named(content, tmp_path):
    if content is not None:
        (tmp_path / "plan.xlsx").write_bytes(content)
    with pytest.raises(etsbook.DataError, match=r"plan\.xlsx"):
        etsbook.audit_file(tmp_path / "plan.xlsx")


def test_users_text_stays_text_in_the_report(tmp_path):
    path = tmp_path / "plan.csv"
    rows = (f"{t},{100 + t * 37 % 23},{100 + t * 11 % 17}" for t in range(1, 15))
    path.write_text("\n".join(["t,Actual,Forecast <script>", *rows]), encoding="utf-8")
    page = etsbook.audit_file(path).page()
    assert "Forecast &lt;script&gt;" in page and "<script" not in page


def test_an_audit_needs_neither_numba_nor_pandas(tmp_path):
    code = "import sys, etsbook; etsbook.audit_file(sys.argv[1]).save(sys.argv[2]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, table(tmp_path / "plan.csv"), tmp_path], text=True)
    assert {"numba", "pandas"} & set(loaded.split()) == set()

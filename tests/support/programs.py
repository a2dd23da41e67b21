"""Other people's programs: spreadsheet engines, the OOXML validator and a browser."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import openpyxl
import pytest

# Without this, LibreOffice trusts the stored results.
_ALWAYS_RECALCULATE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item>
</oor:items>"""


def program(name):
    """Its path. A missing program skips the test on a user's machine, and fails it in CI."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def libreoffice_command(profile, folder, to):
    """Recalculates the files that follow it, and saves them in `folder`."""
    settings = Path(profile, "user", "registrymodifications.xcu")
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(_ALWAYS_RECALCULATE, encoding="utf-8")
    installation = f"-env:UserInstallation={Path(profile).as_uri()}"
    return [program("soffice"), installation, "--headless", "--convert-to", to, "--outdir", folder]


def libreoffice(paths, folder, to="xlsx"):
    """Recalculate and save each file, all in one start of the program."""
    with tempfile.TemporaryDirectory() as profile:
        command = libreoffice_command(profile, folder, to)
        # It stops without a word after about 250 files.
        for first in range(0, len(paths), 200):
            subprocess.run([*command, *paths[first : first + 200]], check=True, capture_output=True)
    saved = [Path(folder, f"{Path(path).stem}.{to.partition(':')[0]}") for path in paths]
    assert all(path.exists() for path in saved)
    return saved


def gnumeric(paths, folder):
    Path(folder).mkdir(exist_ok=True)
    saved = [Path(folder, Path(path).name) for path in paths]
    for path, output in zip(paths, saved, strict=True):
        command = [program("ssconvert"), "--recalc", "-T", "Gnumeric_Excel:xlsx2", path, output]
        subprocess.run(command, check=True, capture_output=True)
    return saved


def formualizer(paths, folder):
    import formualizer as engine

    Path(folder).mkdir(exist_ok=True)
    saved = [Path(folder, Path(path).name) for path in paths]
    for path, output in zip(paths, saved, strict=True):
        engine.recalculate_xlsx_file(str(path), output=str(output))
    return saved


ENGINES = {"libreoffice": libreoffice, "gnumeric": gnumeric, "formualizer": formualizer}


def assert_valid_ooxml(*paths):
    for path in paths:
        result = subprocess.run([program("ooxml-validator"), path], capture_output=True, text=True)
        assert result.returncode == 0, (result.stdout + result.stderr)[:3000]


def named_cells(workbook, name):
    ((sheet, cells),) = workbook.defined_names[name].destinations
    found = workbook[sheet][cells.replace("$", "")]
    return [row[0] for row in found] if isinstance(found, tuple) else [found]


def edit(path, output, cells=None, **named):
    """Type into a workbook as a user would. A list replaces a whole named range, and may run past its end."""
    workbook = openpyxl.load_workbook(path)
    for name, value in named.items():
        targets, values = named_cells(workbook, name), value if isinstance(value, list) else [value]
        for at in range(max(len(targets), len(values))):
            targets[0].offset(row=at).value = values[at] if at < len(values) else None
    for address, value in (cells or {}).items():
        sheet, cell = address.rsplit("!", 1)
        workbook[sheet.strip("'")][cell] = value
    for sheet in workbook:
        sheet._charts = []  # Drawing them is most of what LibreOffice would spend.
    workbook.save(output)
    return output

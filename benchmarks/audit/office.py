"""Edits workbooks in LibreOffice itself, so that it is the one to adjust references and to save."""

import subprocess
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

from tests.support.programs import program

_MACRO = """Sub Main(script)
  Dim hidden(0) As New com.sun.star.beans.PropertyValue, filter(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden" : hidden(0).Value = True
  filter(0).Name = "FilterName" : filter(0).Value = "Calc MS Excel 2007 XML"
  Open script For Input As #1
  Do While Not EOF(1)
    Line Input #1, text
    w = Split(text, "|")
    If w(0) <> "open" And w(0) <> "save" And w(0) <> "add sheet" Then sheet = book.Sheets.getByName(w(1))
    Select Case w(0)
      Case "open" : book = StarDesktop.loadComponentFromURL(w(1), "_blank", 0, hidden())
      Case "save" : book.calculateAll() : book.storeToURL(w(1), filter()) : book.close(True)
      Case "add sheet" : book.Sheets.insertNewByName(w(1), CInt(w(2)))
      Case "rename" : sheet.Name = w(2)
      Case "type" : sheet.getCellByPosition(CLng(w(3)) - 1, CLng(w(2)) - 1).Formula = w(4)
      Case "insert row" : sheet.Rows.insertByIndex(CLng(w(2)) - 1, 1)
      Case "delete row" : sheet.Rows.removeByIndex(CLng(w(2)) - 1, 1)
      Case "insert column" : sheet.Columns.insertByIndex(CLng(w(2)) - 1, 1)
    End Select
  Loop
  Close #1
End Sub"""
_MODULE = (
    '<?xml version="1.0" encoding="UTF-8"?><script:module xmlns:script="http://openoffice.org/2000/script" '
    'script:name="Module1" script:language="StarBasic">{}</script:module>'
)


def edit_all(jobs):
    """Each job is (source, steps, target); a step is a tuple such as ("type", sheet, row, column, content)."""
    with tempfile.TemporaryDirectory() as profile:
        command = [program("soffice"), f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
        subprocess.run([*command, "--terminate_after_init"], check=True, capture_output=True)
        Path(profile, "user/basic/Standard/Module1.xba").write_text(_MODULE.format(escape(_MACRO)), encoding="utf-8")
        script = Path(profile, "steps.txt")
        for first in range(0, len(jobs), 100):
            lines = [
                "|".join(map(str, step))
                for source, steps, target in jobs[first : first + 100]
                for step in (("open", source.as_uri()), *steps, ("save", target.as_uri()))
            ]
            script.write_text("\n".join(lines) + "\n", encoding="utf-8")
            macro = f'macro:///Standard.Module1.Main("{script.as_uri()}")'
            subprocess.run([*command, macro], check=True, capture_output=True, timeout=1800)
    assert all(target.exists() for _, _, target in jobs)

"""Edits workbooks in LibreOffice itself, so that it is the one to adjust references and to save."""

import subprocess
import tempfile
from contextlib import contextmanager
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
    If InStr("open save close add sheet", w(0)) = 0 Then sheet = book.Sheets.getByName(w(1))
    Select Case w(0)
      Case "open" : book = StarDesktop.loadComponentFromURL(w(1), "_blank", 0, hidden()) : book.calculateAll()
      Case "save" : book.calculateAll() : book.storeToURL(w(1), filter())
      Case "close" : book.close(True)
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


@contextmanager
def office():
    """Yields a function that runs steps, such as ("type", sheet, row, column, content), in one start of the program."""
    with tempfile.TemporaryDirectory() as profile:
        command = [program("soffice"), f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
        subprocess.run([*command, "--terminate_after_init"], check=True, capture_output=True)
        Path(profile, "user/basic/Standard/Module1.xba").write_text(_MODULE.format(escape(_MACRO)), encoding="utf-8")
        script = Path(profile, "steps.txt")

        def run(steps):
            script.write_text("".join("|".join(map(str, step)) + "\n" for step in steps), encoding="utf-8")
            macro = f'macro:///Standard.Module1.Main("{script.as_uri()}")'
            subprocess.run([*command, macro], check=True, capture_output=True, timeout=1800)

        yield run


def edit_all(jobs):
    """Each job is a source, its steps, and a target to save to."""
    with office() as run:
        for first in range(0, len(jobs), 100):
            run(
                step
                for source, steps, target in jobs[first : first + 100]
                for step in (("open", source.as_uri()), *steps, ("save", target.as_uri()), ("close", ""))
            )
    assert all(target.exists() for _, _, target in jobs)

"""Reads an xlsx file's formulas and stored results in one pass; openpyxl needs two, each several times slower."""

import io
import posixpath
import zipfile
from xml.etree.ElementTree import Element, fromstring

from etsbook.audit.sheets.book import Book, Table, Value, column_number
from etsbook.audit.sheets.formula import Formula, parse

_DIGITS = "0123456789"


def _related(archive: zipfile.ZipFile, part: str) -> list[tuple[str, str, str]]:
    """The id, kind and path of each part that `part` points to inside the file."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", name + ".rels")
    links = [link.attrib for link in fromstring(archive.read(listing))] if listing in archive.NameToInfo else []
    return [
        (link["Id"], link["Type"].rsplit("/")[-1], posixpath.normpath(posixpath.join("/", folder, link["Target"]))[1:])
        for link in links
        if link.get("TargetMode") != "External"
    ]


def _string(item: Element) -> str:
    return "".join(run.text or "" for run in (*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t")))


def read_xlsx(content: bytes) -> Book:
    archive, book = zipfile.ZipFile(io.BytesIO(content)), Book(content=content)
    main = {kind: path for _, kind, path in _related(archive, "")}["officeDocument"]
    root, parts = fromstring(archive.read(main)), _related(archive, main)
    shared = (path for _, kind, path in parts if kind == "sharedStrings")
    strings = [_string(item) for path in shared for item in fromstring(archive.read(path))]
    worksheets = {key: path for key, kind, path in parts if kind == "worksheet"}
    listed = root.findall("{*}sheets/{*}sheet")
    for entry in listed:
        path = worksheets.get(next((value for key, value in entry.items() if key.endswith("}id")), ""))
        if path:
            book.sheets.append(entry.attrib["name"])
            _read_sheet(book, fromstring(archive.read(path)), strings)
            for table in (path for _, kind, path in _related(archive, path) if kind == "table"):
                _read_table(book, fromstring(archive.read(table)))
    for name in root.iterfind("{*}definedNames/{*}definedName"):
        scope = listed[int(name.attrib["localSheetId"])].attrib["name"] if "localSheetId" in name.attrib else ""
        book.names[scope, name.attrib["name"].lower()] = name.text or ""
    book.manual = root.find("{*}calcPr[@calcMode='manual']") is not None
    return book


def _read_table(book: Book, table: Element) -> None:
    sheet = book.sheets[-1]
    (ref,) = parse(table.attrib["ref"], (sheet, 1, 1)).refs
    headings = (column.attrib["name"].lower() for column in table.iterfind("{*}tableColumns/{*}tableColumn"))
    top, bottom = ref.top + int(table.get("headerRowCount", 1)), ref.bottom - int(table.get("totalsRowCount", 0))
    columns = {heading: column for column, heading in enumerate(headings, ref.left)}
    book.tables[table.attrib["displayName"].lower()] = Table(sheet, top, bottom, columns)


def _read_sheet(book: Book, root: Element, strings: list[str]) -> None:
    sheet, space = book.sheets[-1], root.tag.removesuffix("worksheet")
    value_tag, formula_tag, row = space + "v", space + "f", 0
    values, formulas = book.values, book.formulas
    filled: dict[str | None, Formula] = {}  # Excel stores a filled formula once, in its first cell
    for cells in root.iterfind(f"{space}sheetData/{space}row"):
        row, column = int(cells.get("r", row + 1)), 0
        for element in cells:
            place, kind = element.get("r"), element.get("t")
            column = column_number(place.rstrip(_DIGITS)) if place else column + 1
            cell = sheet, row, column
            for child in element:
                text = child.text
                if child.tag == value_tag:
                    if text or kind == "str":
                        values[cell] = float(text or 0) if kind in (None, "n") else _typed(kind, text or "", strings)
                elif child.tag == formula_tag:
                    if child.get("t") == "shared":
                        if text:
                            filled[child.get("si")] = parse(text, cell).pattern(cell)
                        else:
                            text = filled[child.get("si")].moved(row, column).text(sheet)
                    if text:
                        formulas[cell] = text
                elif kind == "inlineStr":
                    values[cell] = _string(child)


def _typed(kind: str | None, text: str, strings: list[str]) -> Value:
    if kind == "s":
        return strings[int(text)]
    return ("TRUE" if text == "1" else "FALSE") if kind == "b" else text

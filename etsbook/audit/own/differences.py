"""How a used workbook differs from its fresh copy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from etsbook.audit.own.alignment import Alignment
from etsbook.audit.own.reference import Reference
from etsbook.audit.sheets.book import Address, Book, Patch
from etsbook.audit.sheets.formula import Ref, named, parse
from etsbook.excel.formulas import ACTUALS

_BY_POSITION = re.compile(r"INDEX\(|MATCH\(|SUMPRODUCT\(")  # a blank row in a range misleads these


@dataclass
class Difference:
    """Cells one under another that are wrong in the same way."""

    kind: str
    cell: Address  # the first, where it stands now
    original: Address | None = None  # and in the fresh copy
    repair: Patch = field(default_factory=dict)
    subject: str = ""  # the rows, sheet or name, where no cell was changed


def cell_differences(reference: Reference, book: Book, alignment: Alignment) -> list[Difference]:
    wrong: list[tuple[str, Address, str | float]] = []
    moved, formulas = bool(alignment.changed), book.formulas
    for original, text in reference.book.formulas.items():
        cell = alignment.place(original) if moved else original
        found = formulas.get(cell)
        if found == text and not (moved and _may_have_moved(original, text, alignment)):
            continue
        expected = alignment.followed(parse(text, original))
        if alignment.is_deleted(original) or not all(ref.sheet for ref in expected.refs):
            continue  # The deletion is the cause, and is reported once.
        if found is None:
            kind = "overwritten" if cell in book.values else "cleared"
        else:
            theirs = parse(found, cell)
            if reference.comparable(original, theirs.skeleton) != reference.comparable(original, expected.skeleton):
                kind = "altered_formula"
            elif not theirs.reads_as(expected._replace(skeleton=theirs.skeleton)):
                kind = "shifted_reference"
            else:
                continue
        wrong.append((kind, original, expected.text(cell[0]) if moved else text))
    for original, number in reference.numbers.items():
        if book.values.get(alignment.place(original)) != number and not alignment.is_deleted(original):
            wrong.append(("changed_number", original, number))
    runs: list[Difference] = []
    for kind, original, content in sorted(wrong, key=lambda entry: (entry[1][0], entry[1][2], entry[1][1])):
        sheet, row, column = cell = alignment.place(original)
        if not (runs and runs[-1].kind == kind and (sheet, row - 1, column) in runs[-1].repair):
            runs.append(Difference(kind, cell, original))
        runs[-1].repair[cell] = content
    return runs


def _may_have_moved(original: Address, text: str, alignment: Alignment) -> bool:
    return original[0] in alignment.changed or ("!" in text and any(sheet in text for sheet in alignment.changed))


def name_differences(reference: Reference, book: Book, alignment: Alignment) -> Iterator[Difference]:
    for scope, name in reference.book.names:
        original = None if scope else named(reference.book, name)
        if original is None or not (expected := alignment.ref(original)).sheet:
            continue
        # A name that a sheet defines for itself wins over the workbook's on that sheet.
        if (
            any(
                named(book, name, sheet) != expected
                for sheet in alignment.sheets.values()
                if (sheet, name) in book.names
            )
            or named(book, name) != expected
        ):
            yield Difference("changed_name", expected.first, subject=name)


def structure_differences(reference: Reference, book: Book, alignment: Alignment) -> Iterator[Difference]:
    fresh = reference.book
    for sheet in (sheet for sheet in fresh.sheets if sheet in alignment.changed):
        cells = sorted(cell for cell in (*fresh.formulas, *reference.numbers, *reference.inputs) if cell[0] == sheet)
        if sheet not in alignment.sheets:
            needed = any(ref.sheet == sheet for cell, ref in _references(fresh, None) if cell[0] in alignment.sheets)
            yield Difference("deleted_sheet" if needed else "dropped_sheet", (sheet, 1, 1), subject=sheet)
            continue
        for axis, kind, shifts in ((1, "deleted_row", alignment.rows), (2, "deleted_column", alignment.columns)):
            # Neighbours that were deleted together now share one place.
            lost = {shifts[sheet](cell[axis]): cell for cell in reversed(cells) if cell[axis] in shifts[sheet].deleted}  # type: ignore[arg-type]
            yield from (Difference(kind, alignment.place(cell)) for cell in lost.values())
        for before, rows in alignment.rows[sheet].inserted:
            if cell := _broken_by_insertion(fresh, book, alignment, sheet, before, rows):
                yield Difference("inserted_row", cell)


def _references(fresh: Book, only: re.Pattern[str] | None) -> Iterator[tuple[Address, Ref]]:
    for cell, text in fresh.formulas.items():
        if only is None or only.search(text):
            yield from ((cell, ref) for ref in parse(text, cell, fresh).refs)


def _broken_by_insertion(
    fresh: Book, book: Book, alignment: Alignment, sheet: str, before: int, rows: range
) -> Address | None:
    """A cell of the new rows that lies in a range: one that is counted along, or any if the cell holds a number."""
    for _, ref in _references(fresh, re.compile(f":|{ACTUALS}")):
        if ref.sheet == sheet and ref.top < before <= ref.bottom:
            now, _, column = alignment.place(ref.first)
            if any(book.number((now, row, column)) is not None for row in rows):
                return now, rows.start, column
    for _, ref in _references(fresh, _BY_POSITION):
        if ref.sheet == sheet and ref.top < before <= ref.bottom:
            now, _, column = alignment.place(ref.first)
            return now, rows.start, column
    return None

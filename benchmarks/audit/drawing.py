"""Draws other people's layouts with openpyxl, sound or with one mistake. Nothing here uses etsbook.

In a formula, {y} is this period's cell of the column with the key y, {y-1} the one before, {y@3} period 3's cell
with $ signs, {y@1:12} a range with them, and {y-3:-1} a moving one. N stands for the last period with an actual.
"""

import re
from dataclasses import dataclass, field

import openpyxl
from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from benchmarks.audit.series import sales

DATA, COUNT = "the actuals", "the period numbers"
_PLACE = re.compile(r"\{([a-z]\w*)(@?)([-+N\d]*)(?::([-+N\d]+))?\}")


@dataclass(frozen=True)
class Column:
    key: str
    heading: object
    parts: object  # DATA, COUNT, or contents by period or span of periods, such as {0: 5, "1:N": "={y}"}
    at: tuple | None = None  # its sheet, the row of period 1 and its column; by default beside the one before


@dataclass(frozen=True)
class Mistake:
    name: str
    target: str  # a column's key, or a cell
    old: str | None  # what to replace in its formulas; None for all
    new: object
    period: int | None = None  # only in this one
    shows_in: str | None = None  # where it should be reported, if not in its target


@dataclass(frozen=True)
class Layout:
    name: str
    periods: int
    season_length: int
    columns: list
    cells: dict  # by address; "Sheet!A1" off the first sheet. Text is filled in with the constants.
    mistakes: list
    recursion: str  # the key of a column that reads its own last cell
    anchor: str | None = None  # a reference in that column that needs its $ signs
    across: bool = False
    names: dict = field(default_factory=dict)
    table: str | None = None
    trend: bool = True
    heading_gap: int = 1
    smoothed: int | None = None  # the last period smoothed, where filling further down would do no harm

    def all_mistakes(self, rng):
        """Its own, and those that any layout can have."""
        key, period = self.recursion, (self.smoothed or self.periods) - rng.randint(2, 4)
        found = [
            Mistake("overwritten", key, None, "a number", period),
            Mistake("shifted_reference", key, f"{{{key}-1}}", f"{{{key}-2}}", period - 1),
            Mistake("altered_formula", key, None, "{}*1.02", period),
            Mistake("rounding", key, None, "ROUND({},0)"),
        ]
        if self.anchor:
            found.append(Mistake("sliding_reference", key, self.anchor, "slides"))
        if not (self.table or self.smoothed):
            found.append(Mistake("past_data", key, None, "filled"))
        return found + self.mistakes


class Drawing:
    def __init__(self, layout, rng, mistake=None):
        self.layout, self.mistake, self.places = layout, mistake, {}
        self.history = sales(rng, layout.periods, layout.season_length, trend=layout.trend)
        alpha = rng.choice([0.15, 0.2, 0.3, 0.35, 0.4, 0.7])
        self.words = {"ALPHA": alpha, "BETA": rng.choice([0.1, 0.25]), "GAMMA": rng.choice([0.05, 0.45]), "PHI": 0.9}
        self.words |= {
            "DAMPING": round(1 - alpha, 2),
            "FIRST": self.history[0],
            "MEAN": round(sum(self.history) / layout.periods, 1),
        }
        self.words |= {
            "STALE": round(1.12 * self.words["MEAN"], 1),
            "FAR": 10 * self.history[0],
            "PERCENT": round(100 * alpha),
        }
        place = None
        for column in layout.columns:
            place = self.places[column.key] = column.at or (place[0], place[1], place[2] + 1)
        self.first_sheet, self.marked = layout.columns[0].at[0], []

    def _period(self, text):
        return sum(int(part) for part in re.findall(r"[-+]?\d+", str(text).replace("N", str(self.layout.periods))))

    def address(self, key, period, fixed=""):
        _, top, lane = self.places[key]
        row, column = (lane, top + period - 1) if self.layout.across else (top + period - 1, lane)
        return f"{fixed}{get_column_letter(column)}{fixed}{row}"

    def _filled(self, content, sheet, period=0):
        if not isinstance(content, str):
            return content
        if content in self.words:
            return self.words[content]

        def reference(found):
            key, fixed, *ends = found.groups()
            cells = [
                self.address(key, self._period(end) + period * (not fixed), "$" * bool(fixed))
                for end in ends
                if end is not None
            ]
            return ("" if self.places[key][0] == sheet else f"'{self.places[key][0]}'!") + ":".join(cells)

        return re.sub(
            rf"\b({'|'.join(self.words)})\b", lambda found: str(self.words[found[0]]), _PLACE.sub(reference, content)
        )

    def _contents(self, column):
        if column.parts in (DATA, COUNT):
            return dict(enumerate(self.history if column.parts == DATA else range(1, self.layout.periods + 1), 1))
        contents = {}
        for span, content in column.parts.items():
            first, _, last = str(span).partition(":")
            periods = range(self._period(first), self._period(last or first) + 1)
            contents |= {period: content(period) if callable(content) else content for period in periods}
        return contents

    def _spoilt(self, key, contents):
        mistake, last = self.mistake, self.layout.smoothed or self.layout.periods
        usual = contents.get(last - 1)
        if mistake.new == "filled":
            end = max(period for period, content in contents.items() if content == usual)
            self.marked = [(key, end + 1), (key, end + 2)]  # in forecast form, the first is the next forecast
            return contents | dict.fromkeys(range(end + 1, end + 4), usual)
        periods = (
            [mistake.period]
            if mistake.period is not None
            else [
                t
                for t, content in contents.items()
                if (mistake.old in str(content) if mistake.old else content == usual)
            ]
        )
        self.marked = [(key, period) for period in periods]
        for moved, period in enumerate(periods):
            new = mistake.new
            if new == "slides":
                new = Translator("=" + mistake.old.replace("$", ""), "A1").translate_formula(
                    row_delta=moved * (not self.layout.across), col_delta=moved * self.layout.across
                )[1:]
            if new == "a number":
                contents[period] = round(self.history[period - 1] * 0.97 + 0.5, 1)
            elif mistake.old:
                assert mistake.old in contents[period], (self.layout.name, mistake)
                contents[period] = contents[period].replace(mistake.old, new)
            else:
                contents[period] = "=" + new.replace("{}", f"({contents[period][1:]})") if "{}" in str(new) else new
        assert periods, (self.layout.name, mistake)
        return contents

    def save(self, path):
        layout, mistake, book = self.layout, self.mistake, openpyxl.Workbook()
        book.active.title = self.first_sheet

        def sheet_named(name):
            return book[name] if name in book else book.create_sheet(name)

        for column in layout.columns:
            name, contents = self.places[column.key][0], self._contents(column)
            if mistake and mistake.target == column.key:
                contents = self._spoilt(column.key, contents)
            sheet_named(name)[self.address(column.key, 1 - layout.heading_gap)] = self._filled(column.heading, name)
            for period, content in contents.items():
                book[name][self.address(column.key, period)] = self._filled(content, name, period)
        for address, content in layout.cells.items():
            name, _, cell = address.rpartition("!")
            if mistake and mistake.target == address:
                assert mistake.old is None or mistake.old in content, (layout.name, mistake)
                content = content.replace(mistake.old, mistake.new) if mistake.old else mistake.new
            sheet_named(name or self.first_sheet)[cell] = self._filled(content, name or self.first_sheet)
        for name, cells in layout.names.items():
            book.defined_names[name] = DefinedName(name, attr_text=cells)
        if layout.table:
            corners = self.address(layout.columns[0].key, 0), self.address(layout.columns[-1].key, layout.periods)
            book.active.add_table(Table(displayName=layout.table, ref=":".join(corners)))
        book.save(path)
        return path

    def right_cells(self):
        """Where the mistake may fairly be reported: its cell, or any cell of the column that it spoils."""
        mistake, cells = self.mistake, set()
        for target in (mistake.shows_in or mistake.target).split():
            if target not in self.places:
                cells.add(target if "!" in target else f"{self.first_sheet}!{target}")
                continue
            periods = (
                [period for _, period in self.marked]
                if target == mistake.target
                else range(-12, self.layout.periods + 13)
            )
            cells |= {f"{self.places[target][0]}!{self.address(target, period)}" for period in periods}
        return cells

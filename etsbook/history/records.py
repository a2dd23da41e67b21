"""What every layout comes to: one record for each value, with its item and its period."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from etsbook.history.stamps import CYCLES, Position, Stamp, in_year, position_of, year_of
from etsbook.history.words import text_of


@dataclass(frozen=True)
class Records:
    values: Sequence[Any]
    periods: Sequence[Any] | None  # None if the values simply follow each other
    items: Sequence[str] | None  # None for a single series with no name
    place: Callable[[int], str]  # where the user will find a record
    notes: tuple[str, ...] = ()
    period_heading: str = ""
    cycle: int = 1  # see Calendar
    separator: str | None = None


def filled_down(cells: list[Any]) -> list[Any]:
    """A pivot table, or a merged cell, gives a label once for the rows below it. Other columns stay as they are."""
    if "" not in cells or any(cell == below != "" for cell, below in pairwise(cells)):
        return cells
    return list(accumulate(cells, lambda above, cell: above if cell == "" else cell))


def within_years(years: Iterable[Any], parts: Iterable[Any], unit: str | None) -> tuple[list[Any], int]:
    """Periods from a year and a month, quarter or week, and their cycle. A pair that is none stays as its text."""
    pairs = list(zip(years, parts, strict=True))
    periods: dict[tuple[Any, Any], Stamp | str] = {}
    cycle = 1
    for year, part in set(pairs):
        number, position = year_of(year), position_of(part, unit)
        stamp = in_year(number, position) if number is not None and position else None
        periods[year, part] = stamp or f"{text_of(year)} {text_of(part)}".strip()
        if position and stamp and stamp.unit == "count":
            cycle = CYCLES[position.unit]
    return list(map(periods.__getitem__, pairs)), cycle


def unwound(cells: Sequence[Any], items: Sequence[str] | None, unit: str | None) -> tuple[list[Any], int]:
    """Jan ... Dec, Jan with no year, as the counts 1 ... 12, 13, and their cycle. Each item starts afresh."""
    positions = {cell: position_of(cell, unit) for cell in set(cells)}
    known = [position for position in map(positions.get, cells) if position]
    days = sorted({number for found, number in known if found == "day"})
    cycle = len(days) if 1 < len(days) < len(known) else CYCLES[known[0].unit]
    moves = [(later.number - earlier.number) % CYCLES[later.unit] for earlier, later in pairwise(known)]
    direction = -1 if moves.count(CYCLES[known[0].unit] - 1) > moves.count(1) else 1
    counts: list[Any] = list(cells)
    latest: dict[str, tuple[Position, int]] = {}
    for at in range(len(cells))[::direction]:
        if position := positions[cells[at]]:
            number = days.index(position.number) + 1 if position.unit == "day" else position.number
            item = items[at] if items else ""
            before, passed = latest.get(item, (position, 0))
            passed += max(cycle, before.number * (position.unit == "week")) * (position.number < before.number)
            latest[item], counts[at] = (position, passed), Stamp("count", passed + number)
    return counts, cycle

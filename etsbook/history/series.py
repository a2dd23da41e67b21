"""One item's history, clean and evenly spaced."""

from dataclasses import dataclass, field

from etsbook.history.calendar import Calendar


@dataclass(frozen=True)
class History:
    values: tuple[float, ...]
    calendar: Calendar = field(default_factory=Calendar)
    name: str = "series"
    filled: frozenset[int] = frozenset()  # periods, from 1, whose value stands in for a gap
    notes: tuple[str, ...] = ()  # how the input was read, and anything left out

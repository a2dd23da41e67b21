"""What a chart shows, by column name. Each view draws it in its own way."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Line:
    """One column. Its role gives it the same look in every chart; "other" lines take colours in turn."""

    column: str
    label: str
    role: Literal["actual", "fitted", "forecast", "limit", "other"] = "other"


@dataclass(frozen=True)
class Band:
    """The shaded area between two columns."""

    lower: str
    upper: str
    label: str


@dataclass(frozen=True)
class Chart:
    """Columns on time axes may be mixed, since each row stands at its period; others share one axis."""

    title: str
    kind: Literal["line", "bar", "radar"]
    lines: tuple[Line, ...]
    bands: tuple[Band, ...] = ()  # widest first

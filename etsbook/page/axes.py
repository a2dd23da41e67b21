"""Where a chart's ticks go, and what they say."""

import math
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

from etsbook.history.calendar import Calendar
from etsbook.page.figures import Format, figure, power_for

Ticks: TypeAlias = list[tuple[float, str]]

_MOST_TICKS = 7
_STEPS = 5


@dataclass(frozen=True)
class Scale:
    """A value axis that starts and ends on a tick. `static/charts.js` makes the same."""

    low: float
    high: float
    ticks: Ticks

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


def value_scale(low: float, high: float) -> Scale:
    size = max(abs(low), abs(high)) or 1.0
    if high - low <= 1e-9 * size:
        low, high = low - size / 10, high + size / 10
    rough = (high - low) / _STEPS
    exponent = math.floor(math.log10(rough))
    multiple = next((one for one in (1, 2, 5) if one * 10.0**exponent >= rough * 0.8), 10)
    step, power = multiple * 10.0**exponent, power_for(size)
    form = Format(max(0, power - exponent - (multiple == 10)), power)
    marks = [at * step for at in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]
    return Scale(marks[0], marks[-1], [(mark, figure(mark, form).text) for mark in marks])


def _stride(length: float, most: int = _MOST_TICKS) -> int:
    strides = (int(one * 10**power) for power in count() for one in (1, 2, 5))
    return next(stride for stride in strides if stride * most >= length)


def count_ticks(first: int, last: int) -> Ticks:
    stride = _stride(last - first, 13)
    return [(at, str(at)) for at in range(first, last + 1) if at % stride == 0]


def period_ticks(calendar: Calendar, first: int, last: int) -> Ticks:
    """On round years or numbers where there are enough of them, else evenly from the first period."""
    periods, length = range(max(first, 1), last + 1), last - first + 1
    origin, per_year = calendar.first, calendar.season_length
    if isinstance(origin, int):
        stride = _stride(length)
        shift = origin - 1 if calendar.step == 1 else -1
        return [(period, calendar.label(period)) for period in periods if (period + shift) % stride == 0]
    if calendar.unit in ("month", "quarter") and per_year > 1 and length >= 3 * per_year:
        stride, shift = _stride(length / per_year), (origin.month - 1) // calendar.months_per_period - 1
        years = ((period, *divmod(period + shift, per_year)) for period in periods)
        return [
            (period, str(origin.year + passed))
            for period, passed, into_year in years
            if into_year == 0 and (origin.year + passed) % stride == 0
        ]
    stride = -(-length // _STEPS)
    return [(period, calendar.label(period)) for period in periods[stride // 2 :: stride]]

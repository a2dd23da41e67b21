"""Lists, arrays and pandas objects in; pandas indexes out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from etsbook.history.series import History

if TYPE_CHECKING:
    import pandas as pd


def as_history(data: Any) -> History:
    if isinstance(data, History):
        return data
    return History(tuple(map(float, data)))


def period_index(history: History, first: int, count: int) -> pd.Index:
    """The index of `count` periods from period `first`."""
    import pandas as pd

    return pd.Index([history.calendar.label(period) for period in range(first, first + count)], name="period")

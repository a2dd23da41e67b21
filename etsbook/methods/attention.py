"""Why a planner should look at an item before trusting its forecast."""

from collections.abc import Iterator
from statistics import fmean

from etsbook.algebra.values import Values
from etsbook.methods.findings import turns_negative
from etsbook.methods.method import Method

_RUN = 8  # errors on one side in a row; chance gives this less than once in a hundred


def concerns(method: Method, values: Values) -> Iterator[str]:
    """The gravest first."""
    actuals, forecast, errors = values["actual"], values["forecast"], values["error"]
    if turns_negative(values):
        yield "the forecast falls below zero"
    # Whole seasons on both sides, so that the season cancels out.
    span = method.season_length if method.season_length > 1 else min(len(forecast), len(actuals))
    if span <= min(len(forecast), len(actuals)) and (before := fmean(actuals[-span:])) > 0:
        change = fmean(forecast[:span]) / before - 1
        if abs(change) > 0.5:
            yield f"the next {span} periods are {abs(change):.0%} {'above' if change > 0 else 'below'} the last {span}"
    if values.number("tracking_signal") is not None:
        latest = actuals[-1] - values["fitted"][-1]
        if abs(latest) > 3 * values["rmse"]:
            yield "the latest actual is far from its forecast"
        elif max(map(abs, errors)) > 8 * values["mae"]:
            yield "one period is far out of line"
        if len(errors) >= _RUN and len({error > 0 for error in errors[-_RUN:]}) == 1:
            yield f"the last {_RUN} forecasts were all too {'low' if errors[-1] > 0 else 'high'}"
    if (values.number("holdout_mase" if method.holdout else "mase") or 0) > (2 if method.holdout else 1.2):
        yield "it misses by more than a naive forecast"
    if not any(actuals):
        yield "every actual is zero"
    elif actuals.count(0) > 0.3 * len(actuals):
        yield f"demand is intermittent ({actuals.count(0) / len(actuals):.0%} zeros)"
    if len(actuals) < max(2 * method.season_length, 8):
        yield f"only {len(actuals)} periods of history"

"""The options that several commands share."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from etsbook.errors import OptionError
from etsbook.methods.conventions import CONVENTIONS


def _in(panel: str, text: str, *names: str, metavar: str | None = None) -> Any:
    flag = bool(names) and metavar is None  # which takes no value to name
    metavar = " " if flag else metavar
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel, show_default=False)


def method_option(text: str, *names: str, metavar: str | None = None) -> Any:
    return _in("Method", text, *names, metavar=metavar)


def input_option(text: str, *names: str, metavar: str | None = None) -> Any:
    return _in("Reading the file", text, *names, metavar=metavar)


def output_option(text: str, *names: str, metavar: str | None = None) -> Any:
    return _in("Output", text, *names, metavar=metavar)


Data = Annotated[str, typer.Argument(help="A CSV, TSV, xlsx, xls or ods file, or - for standard input.")]

Output = Annotated[
    Path, output_option("The folder to write to; by default, this one.", "-o", "--output", metavar="DIR")
]
Json = Annotated[bool, output_option("Print one JSON object and nothing else.", "--json")]
Force = Annotated[bool, output_option("Replace files that exist, instead of taking the next free name.", "--force")]
SpareRows = Annotated[int | None, output_option("Empty rows for new actuals; by default two seasons, at least 24.")]

ModelName = Annotated[
    str | None,
    method_option(
        "auto (the default); ses, holt, damped, hw-add, hw-mul; a code such as MAdM or AZN (Z = choose); "
        "naive, snaive, mean, drift, moving-average; comb, blend.",
        metavar="NAME",
    ),
]
ConventionName = Annotated[
    str | None, method_option(f"Whose hand calculation to follow: {', '.join(CONVENTIONS)}.", metavar="NAME")
]
Start = Annotated[
    str | None,
    method_option(
        "decomposition, first-season, ratio-of-sums, regression, two-seasons, optimal, "
        "or typed values such as 'level=100, trend=2, season=0.9,1.1,1.2,0.8'.",
        metavar="RULE",
    ),
]
Alpha = Annotated[float | None, method_option("Fix the level's constant, from 0 to 1.")]
Beta = Annotated[float | None, method_option("Fix the trend's constant (the textbook's, not R's).")]
Gamma = Annotated[float | None, method_option("Fix the season's constant.")]
Phi = Annotated[float | None, method_option("Fix the damping of the trend.")]
SeasonLength = Annotated[int | None, method_option("Periods in a season; by default, from the dates.")]
Horizon = Annotated[int | None, method_option("Periods to forecast.")]
Holdout = Annotated[int | None, method_option("Keep the last N periods out of the fit, and test on them.", metavar="N")]
Levels = Annotated[str | None, method_option("Interval levels, such as 80,95 (the default), or none.", metavar="LIST")]
Objective = Annotated[str | None, method_option("What to fit by: likelihood, mse, mad or mape.", metavar="NAME")]
IndexYears = Annotated[int | None, method_option("With jde: years that feed the indices (default 2).")]
SmoothYears = Annotated[int | None, method_option("With jde: years that are smoothed (default 1).")]
Windows = Annotated[
    str | None, method_option("With jde: other index:smooth years to show side by side, as 3:1,3:2.", metavar="LIST")
]
Recent = Annotated[int | None, method_option("Also show MAD and POA over the last N periods (jde: 5).", metavar="N")]
Window = Annotated[int | None, method_option("Periods in a moving average; by default a season, or 3.")]

Sheet = Annotated[str | None, input_option("The sheet that holds the history.", metavar="NAME")]
PeriodColumn = Annotated[str | None, input_option("The column of periods or dates.", metavar="NAME")]
ValueColumn = Annotated[str | None, input_option("The column to forecast.", metavar="NAME")]
ItemColumn = Annotated[str | None, input_option("The column, or columns, that name the items.", metavar="NAME")]
Per = Annotated[str | None, input_option("Total the rows by day, week, month, quarter or year.", metavar="UNIT")]
Gaps = Annotated[str | None, input_option("Fill missing periods: zero or interpolate.", metavar="HOW")]
DateOrder = Annotated[str | None, input_option("dmy, mdy or ymd, where the dates could be either.", metavar="ORDER")]
Decimal = Annotated[str | None, input_option("point or comma, where the numbers could be either.", metavar="MARK")]

_FITTING = (
    "model", "convention", "start", "alpha", "beta", "gamma", "phi", "season_length", "horizon", "holdout", "levels",
    "objective", "criterion", "multiplicative_trend", "index_years", "smooth_years", "windows", "recent", "window",
)  # fmt: skip
_READING = ("sheet", "period_column", "value_column", "item_column", "per", "gaps", "date_order", "decimal")


def reading_options(context: typer.Context) -> dict[str, Any]:
    """The keywords of `etsbook.read` that the user gave."""
    return {name: context.params[name] for name in _READING if context.params.get(name) is not None}


def fitting_options(context: typer.Context) -> dict[str, Any]:
    """The keywords of `etsbook.fit` that the user gave."""
    found = {name: context.params.get(name) for name in _FITTING}
    given = {name: value for name, value in found.items() if value is not None and value is not False}
    if "levels" in given:
        given["levels"] = [] if given["levels"].lower() == "none" else _numbers(given["levels"], "--levels", "80,95")
    if "windows" in given:
        pairs = (_numbers(pair.replace(":", ","), "--windows", "2:1,3:2") for pair in given["windows"].split(","))
        given["windows"] = [[int(years) if years.is_integer() else years for years in pair] for pair in pairs]
    if "=" in given.get("start", ""):
        given["start"] = _typed_start(given["start"])
    return given


def _numbers(text: str, option: str, example: str) -> list[float]:
    try:
        return [float(part.rstrip("%")) for part in text.replace(",", " ").replace(";", " ").split()]
    except ValueError:
        raise OptionError(f"{option} has {text!r}, which is not a list of numbers. Write it as {example}.") from None


def _typed_start(text: str) -> dict[str, Any]:
    _, *parts = re.split(r"([a-z]+)\s*=", text.lower())
    example = "level=100,trend=2,season=0.9,1.1"
    lists = {name: _numbers(values, "--start", example) for name, values in zip(parts[::2], parts[1::2], strict=True)}
    return {name: values[0] if name != "season" and len(values) == 1 else values for name, values in lists.items()}

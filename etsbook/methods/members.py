"""Whole methods as parts of a larger calculation, each on a sheet of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from etsbook.algebra.calculation import Calculation, Stage
from etsbook.algebra.embedding import embedded
from etsbook.algebra.expression import Cell, Name
from etsbook.methods.forecaster import Forecaster
from etsbook.methods.method import Method

SHARED = {name: name for name in ("actual", "periods", "training")}
_SHORT_TITLES = {"snaive": "Seasonal naive", "moving-average": "Moving average"}


def prefix_of(position: int) -> str:
    return f"m{position + 1}_"


def member_inputs(inputs: list[Mapping[str, Any]]) -> dict[str, Any]:
    return {prefix_of(at) + name: value for at, own in enumerate(inputs) for name, value in own.items()}


def short_title(method: Method) -> str:
    """Fit for a sheet's name and a chart's legend."""
    if method.ets is None:
        return _SHORT_TITLES.get(method.model, method.model.capitalize())
    return f"{'ETS' if method.convention == 'fpp' else method.convention} {method.model}"


@dataclass(frozen=True)
class Member:
    forecaster: Forecaster
    calculation: Calculation
    prefix: str

    @property
    def title(self) -> str:
        return short_title(self.forecaster.method)

    def cell(self, name: str) -> Cell:
        return Cell(self.prefix + name)

    def scalar(self, name: str) -> Name:
        return Name(self.prefix + name)

    def stage(self, shared: Mapping[str, str] = SHARED, title: str | None = None) -> Stage:
        about = f"{self.forecaster.title}, worked in full on one sheet."
        return embedded(self.calculation, self.prefix, shared, title or self.title, about)

"""The overview as tables, which the workbook and the page both show."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from etsbook.algebra.calculation import Style
from etsbook.algebra.decimals import with_unit
from etsbook.portfolio.items import Item
from etsbook.portfolio.result import Portfolio

_MOST_PERIODS = 400  # columns, beyond which items that end on different dates are aligned by steps ahead


@dataclass(frozen=True)
class Overview:
    portfolio: Portfolio

    @cached_property
    def items(self) -> list[Item]:
        return self.portfolio.by_attention()

    @property
    def headline(self) -> str:
        flagged, failed = sum(bool(item.concerns) for item in self.items), len(self.portfolio.failed)
        return f"Items forecast: {len(self.items):,}. To look at first: {flagged:,}. With no forecast: {failed:,}."

    @cached_property
    def figures(self) -> list[tuple[str, Style]]:
        """The heading and style of each of `numbers`."""
        horizon = len(self.items[0].periods)
        scope = ", holdout" if "holdout_mae" in self.items[0].accuracy else ""
        return [
            ("Periods", "count"),
            ("Next period", "amount"),
            (f"Next {horizon}, total", "amount"),
            (f"MAD{scope}", "amount"),
            (f"MAPE{scope}", "percent"),
            (f"MASE{scope}", "score"),
            (f"POA{scope}", "percent"),
        ]

    def numbers(self, item: Item) -> list[float | None]:
        prefix, forecast = "holdout_" * ("holdout_mae" in item.accuracy), item.columns["forecast"]
        measures = [item.accuracy[prefix + name] for name in ("mae", "mape", "mase", "poa")]
        return [item.history_length, forecast[0], item.total, *measures]

    def texts(self, item: Item) -> list[str]:
        styled = zip(self.numbers(item), self.figures, strict=True)
        return ["n/a" if value is None else with_unit(value, style, 10 * item.size) for value, (_, style) in styled]

    def concerns(self, item: Item) -> str:
        text = "; ".join(item.concerns)
        return text[:1].upper() + text[1:]

    def described(self, name: str) -> list[str]:
        """The item's description as a cell, or no cell if the file has none."""
        descriptions = self.portfolio.descriptions
        return [descriptions.get(name, "")] if descriptions else []

    def links(self, item: Item) -> dict[str, str]:
        """Relative to the overview, so that the folder can be moved or sent on."""
        files: dict[str, Path | None] = {"workbook": item.workbook, "page": item.page}
        return {kind: f"{path.parent.name}/{path.name}" for kind, path in files.items() if path}

    @cached_property
    def periods(self) -> list[str] | None:
        """Every period that some item forecasts, in order; None if there are too many to list across."""
        found = {period for item in self.items for period in item.periods}
        return (
            sorted(found, key=lambda label: (len(label), label))
            if len(found) <= max(_MOST_PERIODS, len(self.items[0].periods))
            else None
        )

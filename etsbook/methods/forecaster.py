"""What every way of forecasting supplies, so that one assembly serves them all."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from etsbook.algebra.calculation import Block, Quantity, Stage, Unless
from etsbook.algebra.expression import Cell, Expr, Name, call
from etsbook.methods.method import Method
from etsbook.methods.timeline import timeline

FITTED, ERROR, FORECAST = Cell("fitted"), Cell("error"), Cell("forecast")


@dataclass(frozen=True)
class Outlook:
    """A forecast from one origin. Its quantities' names begin with `prefix`."""

    origin: Name  # the last period whose actual it may use
    prefix: str
    states: Block  # scalars at the origin
    table: Block  # one row for each period ahead


@dataclass(frozen=True)
class Spread:
    variance: Expr | None  # None where there is no formula and the bounds are simulated
    about: str
    unless: Unless | None = None


class Forecaster(ABC):
    positive = False  # whether every actual must be above 0
    states: tuple[str, ...] = ()  # the columns that the side-by-side table shows
    equations: tuple[str, ...] = ()  # those of them that are smoothed

    def __init__(self, method: Method) -> None:
        self.method = method
        self.line = timeline(method)

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def first_fitted(self) -> int:
        """The first row of the timeline that has a one-step forecast."""

    @property
    def least_training(self) -> int:
        return self.first_fitted

    def constants(self) -> list[Quantity]:
        return []

    def workings(self) -> list[Stage]:
        """The stages between the data and the forecast."""
        return []

    @abstractmethod
    def one_step(self, table: Block) -> Expr:
        """A row's forecast from the rows before it. Any working goes into `table`."""

    @abstractmethod
    def ahead(self, outlook: Outlook) -> tuple[Expr, str]:
        """The forecast of each row of the outlook, and a sentence on it."""

    @abstractmethod
    def spread(self, scalars: Block, table: Block) -> Spread:
        """The variance of each forecast."""

    def multiplier(self, level: float) -> Expr:
        """How many standard errors hold `level` per cent of outcomes."""
        return call("normal_quantile", (100 + level) / 200)

    def statistics(self) -> list[Stage]:
        """Stages that follow the error measures."""
        return []

"""Fits a named method, or every candidate of a choice, and ranks them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from etsbook.errors import DataError
from etsbook.fitted import Fit
from etsbook.history.series import History
from etsbook.methods.likelihood import CRITERIA
from etsbook.methods.method import Method
from etsbook.options import Options
from etsbook.planning import obstacle, plan, typed_start
from etsbook.search.estimation import estimate, estimate_on, is_searched
from etsbook.search.training import Estimate, Training, look_ahead

# What a candidate is ranked on, strongest first. A history too short for a criterion leaves only simplicity.
Ground = Literal["exact", "criterion", "simplicity"]
_GROUNDS = ("exact", "criterion", "simplicity")


@dataclass(frozen=True)
class Candidate:
    """One with no `reason` is fit for use. It has a `score` too, unless it is the only one."""

    method: Method
    reason: str | None = None  # why it was passed over
    found: Estimate | None = None  # None if it could not be fitted
    ground: Ground = "simplicity"
    score: float | None = None
    negative: bool = False  # its forecast turns negative, which the history never does

    @property
    def inputs(self) -> dict[str, Any]:
        return self.found.inputs if self.found else {}

    def fit(self, history: History) -> Fit:
        assert self.found is not None
        return Fit(history, self.method, self.found.inputs, self.found.on_bounds)


def fit_method(history: History, method: Method, options: Options) -> Fit:
    if reason := obstacle(method, history):
        raise DataError(reason)
    given = _given(method, options)
    if not is_searched(method):
        return Fit(history, method, given).checked()
    found = estimate(method, history.values, given)
    return Fit(history, method, found.inputs, found.on_bounds).checked()


def ranked(history: History, options: Options) -> list[Candidate]:
    """Every candidate, best first. If none can be fitted, that is an error."""
    return rank(history, plan(options, history), options)


def rank(history: History, methods: list[Method], options: Options) -> list[Candidate]:
    obstacles = [obstacle(method, history) for method in methods]
    if all(obstacles):
        raise DataError(obstacles[0])
    training = Training(history.values, options.holdout)
    first = first_compared(training, [method for method, why in zip(methods, obstacles, strict=True) if not why])
    candidates = [
        Candidate(method, why) if why else _tried(training, method, options, first)
        for method, why in zip(methods, obstacles, strict=True)
    ]
    best, *others = sorted(candidates, key=_standing)
    if best.found is None:
        raise DataError(best.reason)
    return [best, *(replace(other, reason=why) if (why := _loses(other, best)) else other for other in others)]


def first_compared(training: Training, methods: list[Method]) -> int:
    """How many early periods no score counts. Some conventions start later with a season, and scores of
    different periods cannot be compared."""
    starts = [(training.unsmoothed(method), method) for method in methods]
    return max((first for first, method in starts if _scorable(method, len(training.actuals) - first)), default=0)


def _scorable(method: Method, periods: int) -> bool:
    return periods > method.parameters + 1


def _given(method: Method, options: Options) -> dict[str, Any]:
    given: dict[str, Any] = {name: float(value) for name, value in options.constants.items()}
    return given | typed_start(method, options.start) if isinstance(options.start, Mapping) else given


def _tried(training: Training, method: Method, options: Options, first: int) -> Candidate:
    own = training.unsmoothed(method)
    periods = len(training.actuals) - max(first, own)
    try:
        found = estimate_on(training, method, _given(method, options), max(0, first - own))
    except DataError as error:
        return Candidate(method, str(error))
    negative = found.lowest < -training.negligible and training.smallest >= 0
    # Without errors the smoothing constants do nothing, so only start values and phi could fit by sheer number.
    if found.loglik >= training.exact_loglik(periods) and periods > method.start_values + ("phi" in method.constants):
        return Candidate(method, None, found, "exact", None, negative)
    if not _scorable(method, periods):
        return Candidate(method, None, found, "simplicity", None, negative)
    score = CRITERIA[options.criterion or "aicc"](found.loglik, method.parameters, periods, math.log(periods))
    return Candidate(method, None, found, "criterion", score, negative)


def _standing(candidate: Candidate) -> tuple[bool, bool, int, float]:
    merit = candidate.method.parameters if candidate.score is None else candidate.score
    return candidate.found is None, candidate.negative, _GROUNDS.index(candidate.ground), merit


def _loses(candidate: Candidate, best: Candidate) -> str | None:
    """Why a fitted candidate is out of the running, rather than just behind."""
    if candidate.found is None:
        return None
    if candidate.negative and not best.negative:
        return f"Its forecast turns negative within {look_ahead(best.method)} periods, which the history never does."
    if best.ground == "exact":
        return f"{best.method.model} fits exactly" + (" too, and is simpler." if candidate.ground == "exact" else ".")
    if candidate.ground == "simplicity":
        return f"The history has too few periods to score its {candidate.method.parameters} parameters."
    return None

"""Puts a method's problem to the compiled search, and reads the answer."""

import math
from array import array
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from etsbook.errors import DataError
from etsbook.methods.equations import ADDITIVE
from etsbook.methods.likelihood import log_likelihood
from etsbook.methods.method import Method
from etsbook.methods.model import CONSTANTS
from etsbook.search import kernel
from etsbook.search.bounds import box, shares_gamma
from etsbook.search.problem import (
    FIRST_INDEX,
    LEVEL,
    LOG_FITTED,
    LOSS,
    LOWEST,
    OBJECTIVES,
    OUTCOME_SIZE,
    SQUARES,
    TREND,
    Problem,
    working_space,
)
from etsbook.search.seeds import seeds_for
from etsbook.search.training import Estimate, Training, look_ahead, start_names

_ON_BOUND = 1e-6


def optimum(training: Training, method: Method, given: Mapping[str, Any], unscored: int) -> Estimate:
    start = training.start_values(method, given)
    units = _units(method, training.scale)
    point = [0.0] * LEVEL + [start["start_level"], start.get("start_trend", 0.0), *start.get("start_index", [0.0])]
    point = [value / unit for value, unit in zip(point, units, strict=True)]
    if method.preset.update == "never":  # Fixed indices are listed from period 1, not from the first one smoothed.
        turn = FIRST_INDEX + training.unsmoothed(method) % method.cycle
        point[FIRST_INDEX:] = point[turn:] + point[FIRST_INDEX:turn]
    limited = "beta" in method.constants and "gamma" in method.constants and given.get("gamma") != 0
    best, outcome = _search(training, method, given, point, unscored, admissible=limited)
    if outcome[LOSS] == math.inf and limited:  # The constants given leave no admissible choice.
        best, outcome = _search(training, method, given, point, unscored, admissible=False)
    if outcome[LOSS] == math.inf:
        raise DataError(
            f"{method.model} breaks down on this history whatever its constants: it divides by zero or overflows. "
            "Choose an additive model or other start values."
        )
    inputs = {name: given.get(name, outcome[CONSTANTS.index(name)]) for name in method.constants}
    if method.start == "optimal":
        level, trend, *indices = (value * unit for value, unit in zip(best[LEVEL:], units[LEVEL:], strict=True))
        found = {"start_level": level, "start_trend": trend, "start_index": indices}
        inputs |= {name: found[name] for name in start_names(method)}
    elif method.start == "typed":
        inputs |= start
    shares = {name: best[CONSTANTS.index(name)] for name in method.estimated}
    on_bounds = {
        name: "lower" if share < 0.5 else "upper" for name, share in shares.items() if min(share, 1 - share) < _ON_BOUND
    }
    scored = len(training.actuals) - training.unsmoothed(method) - unscored
    log_squares = math.log(outcome[SQUARES]) if outcome[SQUARES] else -math.inf
    loglik = log_likelihood(scored, log_squares, outcome[LOG_FITTED]) - scored * math.log(training.scale)
    return Estimate(inputs, on_bounds, loglik, outcome[LOWEST] * training.scale)


def _units(method: Method, scale: float) -> list[float]:
    """What each place of a point is measured in. The search sees data of size 1, so their unit cannot matter."""
    assert method.ets is not None
    trend, index = (scale if form == ADDITIVE else 1.0 for form in (method.ets.trend, method.ets.season))
    return [1.0] * LEVEL + [scale, trend] + [index] * method.cycle


def _search(
    training: Training, method: Method, given: Mapping[str, Any], start: list[float], unscored: int, *, admissible: bool
) -> tuple[Sequence[float], Sequence[float]]:
    """The best point and its outcome."""
    model = method.ets
    assert model is not None
    free = [CONSTANTS.index(name) for name in method.estimated]
    if method.start == "optimal":
        free += [LEVEL, *[TREND] * bool(model.trend), *range(FIRST_INDEX, FIRST_INDEX + method.cycle - 1)]
    actual = training.scaled[training.unsmoothed(method) :]
    lower, upper = zip(*box(method, given), strict=True)
    groups, seeds = seeds_for(method)
    best, outcome = array("d", start), array("d", [0.0] * OUTCOME_SIZE)
    filled = [actual, array("d", lower), array("d", upper), array("d", free), seeds, array("d", start), best, outcome]
    *offsets, size = accumulate(working_space(len(actual), method.cycle, len(free)), initial=0)
    space = array("d", [0.0]) * size
    origin = space.buffer_info()[0]
    problem = Problem(
        model.error,
        model.trend,
        model.damped,
        model.season,
        method.preset.update == "new",
        method.cycle,
        OBJECTIVES[method.objective],
        len(actual),
        unscored,
        look_ahead(method),
        training.negligible / training.scale / 100,
        shares_gamma(method),
        admissible,
        len(method.estimated),
        len(free),
        groups,
        *[buffer.buffer_info()[0] for buffer in filled],
        *[origin + space.itemsize * offset for offset in offsets],
    )
    kernel.run(problem)
    return best, outcome

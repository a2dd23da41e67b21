"""`etsbook.fit`: from a history and options to a Fit."""

from collections.abc import Mapping
from typing import Any

from etsbook.errors import DataError
from etsbook.fitted import Fit
from etsbook.history.frames import as_history
from etsbook.history.series import History
from etsbook.methods.method import Method
from etsbook.options import Options
from etsbook.planning import obstacle, plan, typed_start


def fit(y: Any, model: str = "auto", **options: Any) -> Fit:
    """Fit a Series, array, list or History. The keywords are the fields of `Options`."""
    return fit_history(as_history(y), Options(model, **options))


def fit_history(history: History, options: Options) -> Fit:
    (method,) = plan(options, history)
    return fit_method(history, method, options)


def fit_method(history: History, method: Method, options: Options) -> Fit:
    if reason := obstacle(method, history):
        raise DataError(reason)
    given: dict[str, Any] = {name: float(value) for name, value in options.constants.items()}
    if isinstance(options.start, Mapping):
        given |= typed_start(method, options.start)
    if not method.estimated and method.start != "optimal":
        return Fit(history, method, given).checked()
    from etsbook.search.estimation import estimate

    found = estimate(method, history.values, given)
    return Fit(history, method, found.inputs, found.on_bounds).checked()

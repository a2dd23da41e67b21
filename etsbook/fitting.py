"""`etsbook.fit`: from a history and options to a Fit."""

from dataclasses import replace
from typing import Any

from etsbook.choice_report import choice_listing, choice_remarks
from etsbook.choosing import fit_method, rank
from etsbook.fitted import Fit
from etsbook.history.frames import as_history
from etsbook.history.series import History
from etsbook.methods.model import COMBINATIONS
from etsbook.options import Options
from etsbook.planning import plan


def fit(y: Any, model: str = "auto", **options: Any) -> Fit:
    """Fit a Series, array, list or History. The keywords are the fields of `Options`."""
    return fit_history(as_history(y), Options(model, **options))


def fit_history(history: History, options: Options) -> Fit:
    if options.model in COMBINATIONS:
        from etsbook.combining import fit_combination

        return fit_combination(history, options)
    methods = plan(options, history)
    if len(methods) == 1:
        return fit_method(history, methods[0], options)
    candidates, criterion = rank(history, methods, options), options.criterion or "aicc"
    return replace(
        candidates[0].fit(history),
        listings=(choice_listing(candidates, criterion),),
        remarks=tuple(choice_remarks(candidates, criterion)),
    ).checked()

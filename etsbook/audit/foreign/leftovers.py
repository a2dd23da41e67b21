"""What the checks of each method leave over, and the account of what was checked."""

import re
from collections.abc import Callable, Iterator

from etsbook.audit.numbers.baselines import Baseline
from etsbook.audit.numbers.outlook import Outlook
from etsbook.audit.numbers.wording import NOUNS, baseline_explanation
from etsbook.audit.result import Finding, Grade
from etsbook.audit.sheets.book import Address, is_error, where
from etsbook.audit.sheets.lines import Line
from etsbook.audit.sheets.survey import Survey

_ETS = re.compile(r"FORECAST\.ETS", re.IGNORECASE)


def typed_over(survey: Survey, outlook: Outlook) -> Iterator[Finding]:
    """A typed number at the end of a run of formulas has no neighbour beyond it to show the pattern."""
    working = outlook.working
    wrong = {(slip.role, slip.period) for slip in (*working.slips, *(slip for _, slip in outlook.slips))}
    for role, track in working.tracks.items():
        if role != "actual" and track.line.formula and (role, working.form.update) != ("season", "never"):
            periods = range(working.start.period + 2, min(working.last + 1, track.periods.stop))
            cells = [track.cell(t) for t in periods if (role, t) not in wrong]
            if typed := [cell for cell in cells if cell not in survey.formulas]:
                message, value = "A typed value stands in a run of formulas.", survey.book.values.get(typed[0])
                cause = "It was typed or pasted over. It is right for now, but will not follow new data."
                yield Finding("fault", "overwritten", where(typed[0]), message, cause, value, value, 0.0, len(typed))


def error_values(survey: Survey) -> Iterator[tuple[Address, Finding]]:
    """Each line's first error value that no other one causes. #N/A is how people leave a gap in a chart."""
    book, told = survey.book, set()
    errors = {cell for cell, value in book.values.items() if is_error(value) and value != "#N/A"}
    for cell in sorted(errors & survey.formulas.keys()):
        line, value, refs = survey.at.get(cell, (None,))[0], book.values[cell], survey.formulas[cell].refs
        if line in told or any(read in errors for ref in refs for read in survey.cells_in(ref)):
            continue
        told.add(line)
        # A percentage filled into rows that have no actual yet divides by a blank, and harms nothing.
        waiting = value == "#DIV/0!" and line and any(ref.first not in book.values for ref in refs)
        if not waiting and not _ETS.search(book.formulas[cell]):
            grade: Grade = "unverified" if value == "#NAME?" else "fault"
            message, formula = f"The formula gives {value}.", book.shown_formula(cell)
            yield cell, Finding(grade, "error_value", where(cell), message, found=value, formula=formula)


def unexplained(
    survey: Survey, explained: set[Line], actuals: set[Line], scored: set[Line], role_of: Callable[[Line], str | None]
) -> Iterator[Finding]:
    """Lines that are headed or scored as forecasts, but follow no method that was found."""
    working = {track.line for line in explained for track in survey.reads(line)}
    known = explained | actuals
    for line in (line for line in survey.chosen if line not in known):
        role, source = role_of(line), survey.source(line.cells[len(line.cells) // 2])
        copied = line.formula and line.formula.copied and survey.at.get(source, (None,))[0] in explained
        forecasts = role in ("fitted", "level") or (line in scored and role != "actual" and line.formula)
        if any(_ETS.search(survey.book.formulas.get(cell, "")) for cell in line.cells):
            message = "FORECAST.ETS does not publish its start values or constants, so it cannot be worked again."
            yield Finding("unverified", "forecast_ets", line.place, message)
        elif forecasts and len(line.numbers) > 2 and not (copied or line.counts or line in working):
            subject = f"“{line.heading}” follows" if line.heading else "These follow"
            yield Finding("unverified", "unknown_method", line.place, f"{subject} no method that the audit knows.")


def checked(
    survey: Survey, outlooks: list[Outlook], baselines: list[Baseline], stated: int, measures: int
) -> list[str]:
    sentences = []
    for outlook in outlooks:
        working = outlook.working
        roles = [role for role in working.form.states if role in working.tracks and role not in working.unexplained]
        names = ", ".join(NOUNS[role] for role in (*roles, *["fitted"] * bool(outlook.fitted)))
        ahead = f"; the forecast up to {outlook.horizon} ahead" if outlook.ahead else ""
        if names:
            sentences.append(
                f"{working.form.model.title} of {working.tracks['actual'].line.place}: the {names} "
                f"in periods {working.start.period + 1} to {working.last}{ahead}."
            )
    sentences += [
        f"{baseline_explanation(one).title}: the one-step forecasts in {one.fitted.line.place}." for one in baselines
    ]
    if survey.formulas:
        sentences.append(f"The pattern of {len(survey.formulas):,} formulas.")
    if stated:
        sentences.append("The constants that are stated, against those that the numbers follow.")
    if measures:
        sentences.append(f"{measures} error measure{'s' * (measures > 1)}, worked again from actuals and forecasts.")
    return sentences

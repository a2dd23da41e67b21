"""The audit of a table, or of someone else's workbook."""

import re
from collections.abc import Iterator
from dataclasses import replace

from etsbook.audit.foreign.beginnings import Beginnings
from etsbook.audit.foreign.labels import Labels
from etsbook.audit.foreign.measures import Measures
from etsbook.audit.foreign.mending import Mending
from etsbook.audit.foreign.patterns import Flaw, flaws
from etsbook.audit.numbers import wording
from etsbook.audit.numbers.baselines import Baseline, baseline_in
from etsbook.audit.numbers.correction import corrected_fit
from etsbook.audit.numbers.outlook import Outlook
from etsbook.audit.numbers.recovery import Hints, Recovery
from etsbook.audit.numbers.starts import name_conventions
from etsbook.audit.numbers.working import Working
from etsbook.audit.request import Request
from etsbook.audit.result import Audit, Finding, Grade, Step
from etsbook.audit.sheets.book import Address, Book, is_error, where
from etsbook.audit.sheets.formula import SLOT
from etsbook.audit.sheets.lines import Line
from etsbook.audit.sheets.survey import Reading, Survey

_OPAQUE = re.compile(r"FORECAST\.ETS|\[\d+\]")
_MOST_LISTED = 12


class Inspection:
    """One reading of a book. Flaws in the pattern are mended first, and the numbers of the mended book checked."""

    def __init__(
        self, book: Book, request: Request, reading: Reading, passed_over: frozenset[Address] = frozenset()
    ) -> None:
        self._request, self._original = request, Survey(book, reading, request.sheet_in(book))
        self.mending = Mending(book, [flaw for flaw in flaws(self._original) if flaw.cell not in passed_over])
        mended = self.mending.mended or book
        self._survey = survey = self._original if mended is book else Survey(mended, reading, self._original.only)
        self._recovery = Recovery(survey, Hints(request.season_length, request.constants, request.lines_in(survey)))
        self._measures = Measures(survey)
        self.outlooks: list[Outlook] = []
        self.baselines: list[Baseline] = []
        self._add(self._recovery.shown_in_full())
        compared = self._measures.lines_compared()
        for line in survey.long:
            states = (one for one in survey.neighbours(line)[:3] if one.role == "level" and one not in self._explained)
            if line in self._explained or (line.formula is None and any(states)):
                continue
            if self._recovery.role(line) == "fitted" or (line.formula and line in compared):
                self.baselines += filter(None, [baseline_in(survey, line, self._recovery.role, self._explained)])
        for working in self._recovery.shown_in_part(lambda: self._explained):
            self._add([working])

    def _add(self, workings: list[Working]) -> None:
        added = []
        for working in workings:
            # A column of one-step forecasts can pass for a level of its own.
            if not any(track.line in self._explained for role, track in working.tracks.items() if role != "actual"):
                if not working.conventions:
                    name_conventions(working, self._request.season_length, self._request.gamma)
                added.append(Outlook(self._survey, working, self._recovery.role))
                self.outlooks.append(added[-1])
                added[-1].find(self._explained - added[-1].lines, mistakes=False)
        for outlook in added:
            outlook.find(self._explained - outlook.lines, mistakes=True)

    @property
    def _explained(self) -> set[Line]:
        baselines = {baseline.fitted.line for baseline in self.baselines}
        return baselines.union(*(outlook.lines for outlook in self.outlooks))

    @property
    def recognised(self) -> bool:
        return bool(self.outlooks or self.baselines)

    def _served(self, cell: Address) -> Outlook | None:
        """The method that a cell is part of, or feeds."""
        survey = self._survey
        line = survey.at[cell][0] if cell in survey.at else None
        own = (outlook for outlook in self.outlooks if line in outlook.lines)
        fed = (outlook for outlook in self.outlooks if cell in survey.precedents([outlook.final_cell]))
        return next(own, None) or next(fed, None)

    def stray_roundings(self) -> frozenset[Address]:
        """Rounding in a recursion that is no smoothing, such as a stock balance, is none of our business."""
        survey, stray = self._survey, set()
        states = [one.working.tracks["level"].line for one in self.outlooks if "level" in one.working.tracks]
        states += [
            track.line for one in self.outlooks for role, track in one.working.tracks.items() if role != "actual"
        ]
        for flaw in (flaw for flaw in self.mending.flaws if flaw.kind == "rounding"):
            line = survey.at[flaw.cell][0]
            if not any(survey.rests_on(line, state) and survey.rests_on(state, line) for state in states):
                stray.add(flaw.cell)
        return frozenset(stray)

    def relevant(self, cells: list[Address]) -> list[Address]:
        """Those of the cells that belong to a method or a recursion."""
        survey, explained = self._survey, self._explained
        lines = ((cell, survey.at[cell][0]) for cell in cells if cell in survey.at)
        return [cell for cell, line in lines if line in explained or (survey.rests_on(line, line) and not line.counts)]

    def _matters(self, cell: Address) -> bool:
        survey = self._survey
        line = survey.at[cell][0] if cell in survey.at else None
        if line and (line.role in ("fitted", "level", "trend", "season") or line in self._explained):
            return True
        if line and any(survey.rests_on(line, other) for other in self._explained) and line.role == "other":
            return True
        return self._served(cell) is not None or cell in survey.precedents(
            score.cell for score in self._measures.scores
        )

    def _flaw_finding(self, flaw: Flaw) -> Finding:
        outlook, step = self._served(flaw.cell), None
        grade: Grade = "fault" if self._matters(flaw.cell) else "remark"
        if outlook:
            line, position = self._survey.at[flaw.cell]
            for role, track in (*outlook.working.tracks.items(), *(("fitted", one) for one in outlook.fitted)):
                if (
                    track.line is line
                    and outlook.working.start.period < position - track.offset <= outlook.working.last
                ):
                    step = step or Step(outlook.working.values(outlook.shown), role, position - track.offset)
        finding = self.mending.finding(flaw, grade, outlook.final_cell if outlook else None, step)
        feeds_a_measure_only = outlook is None and self.outlooks and self._survey.at[flaw.cell][0].role == "other"
        return replace(finding, effect=0.0) if feeds_a_measure_only else finding

    def _typed_over(self, outlook: Outlook) -> Iterator[Finding]:
        """A typed number at the end of a run of formulas has no neighbour beyond it to show the pattern."""
        working = outlook.working
        wrong = {(slip.role, slip.period) for slip in (*working.slips, *(slip for _, slip in outlook.slips))}
        for role, track in working.tracks.items():
            periods = (
                range(working.start.period + 2, min(working.last + 1, track.periods.stop)) if track.line.formula else ()
            )
            typed = [t for t in periods if track.cell(t) not in self._survey.formulas and (role, t) not in wrong]
            if typed and role != "actual" and working.form.update != "never":
                cell, cause = track.cell(typed[0]), "It is right for now, but will not follow new data or constants."
                value = self._survey.book.values.get(cell)
                yield Finding(
                    "fault",
                    "overwritten",
                    where(cell),
                    "A typed value stands in a run of formulas.",
                    cause,
                    value,
                    value,
                    0.0,
                    len(typed),
                )

    def _errors(self) -> Iterator[Finding]:
        """Each error value that no other one causes. #N/A is how people leave a gap in a chart."""
        survey, told = self._survey, set()
        errors = {cell for cell, value in survey.book.values.items() if is_error(value) and value != "#N/A"}
        for cell in sorted(errors & survey.formulas.keys()):
            line, value = survey.at.get(cell, (None,))[0], survey.book.values[cell]
            refs = survey.formulas[cell].refs
            if line in told or any(read in errors for ref in refs for read in survey.cells_in(ref)):
                continue
            told.add(line)
            # An error before a line's first number, or after its last, is a formula with nothing to work on yet.
            spare = (
                line
                and len(line.numbers) > 3
                and not any(
                    ref.first in survey.book.values
                    for ref in refs
                    if ref.size == 1 and not ref.locks[0] and survey.at.get(ref.first, (line,))[0].role == "actual"
                )
                and value == "#DIV/0!"
            )
            if self._matters(cell) and not spare and not _OPAQUE.search(survey.book.formulas[cell]):
                grade: Grade = "unverified" if value == "#NAME?" else "fault"
                yield Finding(
                    grade,
                    "error_value",
                    where(cell),
                    f"The formula gives {value}.",
                    found=value,
                    formula=survey.book.shown_formula(cell),
                )

    def _unexplained(self) -> Iterator[Finding]:
        survey, explained, compared = self._survey, self._explained, self._measures.lines_compared()
        feeding = survey.precedents(outlook.final_cell for outlook in self.outlooks)
        actuals = {one.working.tracks["actual"].line for one in self.outlooks} | {
            one.actual.line for one in self.baselines
        }
        for line in (line for line in survey.chosen if line not in explained | actuals):
            cell = next((cell for cell in line.cells if _OPAQUE.search(survey.book.formulas.get(cell, ""))), None)
            if cell and "ETS" in survey.book.formulas[cell].upper():
                message = "FORECAST.ETS does not publish its start values or constants, so it cannot be worked again."
                yield Finding("unverified", "forecast_ets", line.place, message)
                continue
            role, middle = self._recovery.role(line), line.cells[len(line.cells) // 2]
            copied = (
                line.formula
                and line.formula.skeleton == SLOT
                and survey.at.get(survey.source(middle), (None,))[0] in explained
            )
            forecasts = role in ("fitted", "level") or (line in compared and role != "actual" and line.formula)
            if forecasts and len(line.numbers) > 2 and not (copied or line.counts or middle in feeding):
                message = (
                    f"“{line.heading}” follows no method that the audit knows."
                    if line.heading
                    else "These follow no method that the audit knows."
                )
                yield Finding("unverified", "unknown_method", line.place, message)

    def report(self, audit: Audit) -> None:
        survey, request = self._survey, self._request
        self.outlooks.sort(
            key=lambda one: (
                -len(one.working.form.states),
                survey.lines.index(next(iter(one.working.tracks.values())).line),
            )
        )
        audit.methods = [*map(wording.explanation, self.outlooks), *map(wording.baseline_explanation, self.baselines)]
        notes = [self._flaw_finding(flaw) for flaw in self.mending.flaws]
        labels = Labels(survey, self.outlooks, request.constants)
        beginnings = [Beginnings(survey, outlook) for outlook in self.outlooks]
        for outlook, beginning in zip(self.outlooks, beginnings, strict=True):
            notes += [*wording.findings(survey, outlook), *self._typed_over(outlook)]
            notes += beginning.findings(request.convention if outlook is self.outlooks[0] else None)
        forecasts = {track.line: (track, one.working.tracks["actual"]) for one in self.outlooks for track in one.fitted}
        forecasts |= {one.fitted.line: (one.fitted, one.actual) for one in self.baselines}
        notes += [finding for baseline in self.baselines for finding in wording.baseline_findings(baseline)]
        measured = list(self._measures.findings(forecasts))
        kinds = {note.kind for note in notes}
        notes += [note for note in measured if not (note.kind in ("past_data", "peeking") and note.kind in kinds)]
        notes += [*labels.findings(), *self._errors(), *list(self._unexplained())[:_MOST_LISTED]]
        told: set[tuple[str, str]] = set()
        for note in notes:  # Without a mended book, the numbers show again what the pattern has shown.
            if not note.cell or (note.cell, note.grade) not in told or note.grade != "fault":
                told.add((note.cell, note.grade))
                audit.notes += [note] * (note not in audit.notes)
        audit.checked += self._checked(labels.compared)
        if self.outlooks:
            main = self.outlooks[0]
            audit.corrected = corrected_fit(survey, main, labels.meant[main], beginnings[0].start, audit.path.stem)

    def _checked(self, stated: int) -> Iterator[str]:
        for outlook in self.outlooks:
            working = outlook.working
            roles = [role for role in working.tracks if role not in ("actual", "fitted", *working.unexplained)]
            names = [wording.NOUNS[role] for role in (*roles, *["fitted"] * bool(outlook.fitted))]
            periods = f"periods {working.start.period + 1} to {working.last}"
            ahead = f", and {outlook.horizon} ahead" if outlook.ahead else ""
            yield f"{working.form.model.title}: the {', '.join(names)} of {periods}{ahead}, against {working.tracks['actual'].line.place}."
        for baseline in self.baselines:
            yield f"{wording.baseline_explanation(baseline).title}: the one-step forecasts in {baseline.fitted.line.place}."
        if self._survey.formulas:
            yield f"The pattern of {len(self._survey.formulas):,} formulas."
        if stated:
            yield "The constants that are stated, against those that the numbers follow."
        if count := self._measures.checked:
            yield f"{count} error measure{'s' * (count > 1)}, worked again from the actuals and forecasts."


def inspected(book: Book, request: Request) -> Inspection:
    """By the first way of reading the book that finds a method."""
    readings: tuple[Reading, ...] = ("usual", "backwards", "turned")
    first = None
    for reading in readings:
        inspection = Inspection(book, request, reading)
        if stray := inspection.stray_roundings():
            inspection = Inspection(book, request, reading, stray)
        if inspection.recognised:
            return inspection
        first = first or inspection
        if first.mending.flaws or (request.columns and reading == "backwards"):
            break
    assert first is not None
    return first

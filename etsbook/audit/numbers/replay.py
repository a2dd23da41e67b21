"""Where a file hides some states, or rounds them: finds the constants and start values that replay its columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from etsbook.audit.numbers.solver import Misfit, bounded, slopes, solve
from etsbook.audit.numbers.working import STATES, Form, Slip, Start, Working, actuals_of, slack_of_actuals, smoothed
from etsbook.audit.sheets.lines import Array, Track
from etsbook.methods.equations import ADDITIVE, MULTIPLICATIVE, NONE, take_out

_GUESSES = (
    {"alpha": 0.3, "beta": 0.1, "gamma": 0.1, "phi": 0.9},
    {"alpha": 0.8, "beta": 0.02, "gamma": 0.02, "phi": 0.95},
)
_WORST, _TYPICAL = 1.8, 0.8  # of a clean fit, in tolerances; rounding alone gives 1 and 0.58
_LOOSE = 4
_SPARE = 3  # numbers beyond the unknowns, without which anything would fit
_MOST_SLIPS = 2
_SLIP_WINDOW = 160


@dataclass(frozen=True)
class Trial:
    form: Form
    point: Array  # the constants, the start values unless they are given, then the size of each slip
    misfit: Array
    slips: tuple[tuple[str, int, bool], ...] = ()  # role, period, and whether later rows build on it

    @property
    def constants(self) -> dict[str, float]:
        return dict(zip(self.form.constants, self.point.tolist(), strict=False))

    def within(self, tolerances: float = 1) -> bool:
        off = np.abs(self.misfit) / tolerances
        return bool(off.max() <= _WORST and (off**2).mean() <= _TYPICAL**2)

    @property
    def cost(self) -> float:
        """Like BIC. Once the misfit is far below the rounding, only simplicity counts."""
        rows, unknowns = len(self.misfit), len(self.point) + 2 * len(self.slips)
        return float(rows * np.log(max((self.misfit**2).mean(), 0.01)) + (3 + np.log(rows)) * unknowns)


class Replay:
    def __init__(self, tracks: Mapping[str, Track], last: int | None = None, start: Start | None = None) -> None:
        """With `start`, only the constants are unknown."""
        self.tracks, self._start, self._actuals = dict(tracks), start, actuals_of(tracks["actual"])
        shown = {role: track.periods for role, track in tracks.items() if role != "actual"}
        self.last = last or min(len(self._actuals), max(periods.stop for periods in shown.values()) - 1)
        firsts = {role: periods.start - (role == "fitted") for role, periods in shown.items() if role != "season"}
        early = firsts.get("fitted", self.last) + 1 >= max(firsts.values(), default=0)
        self._first = min(firsts.values()) if early and firsts else max(firsts.values(), default=None)
        self._size = float(np.abs(self._actuals).mean()) or 1.0

    def _origin(self, form: Form) -> int:
        if self._start:
            return self._start.period
        return max(0, self.tracks["season"].periods.start + form.cycle - 1 if self._first is None else self._first)

    def _shown(self, form: Form, last: int) -> list[tuple[str, list[int], Array, Array]]:
        """For each column: its periods, their values and their tolerances."""
        found, origin, carried = [], self._origin(form), slack_of_actuals(self.tracks)
        for role, lead in (("fitted", -1), ("level", 0), ("trend", 0), ("season", form.cycle - 1)):
            if role in self.tracks:
                periods = range(origin - lead, last + 1)
                values = self.tracks[role].take(periods)
                known = np.isfinite(values)
                factor = form.is_factor(role)
                slack = self.tracks[role].line.slack(values[known]) + 0.5 * carried / (self._size if factor else 1)
                found.append(
                    (
                        role,
                        np.array(periods)[known].tolist(),
                        values[known],
                        np.maximum(slack, 1e-8 * (1 if factor else self._size)),
                    )
                )
        return found

    def _unpacked(self, form: Form, trials: Array) -> tuple[dict[str, Array], Start]:
        rest = iter(trials)
        constants = {name: next(rest) for name in form.constants}
        if self._start:
            return constants, self._start
        level, trend = next(rest), next(rest) if form.trend else 0.0
        return constants, Start(
            self._origin(form), level, trend, [next(rest) for _ in range(form.cycle if form.season else 0)]
        )

    def _misfit(self, trial: Trial, last: int) -> Misfit:
        form, shown = trial.form, self._shown(trial.form, last)

        def misfit(trials: Array) -> Array:
            sizes = list(zip(trial.slips, trials[len(trials) - len(trial.slips) :], strict=True))
            shocks = {(role, t): size for (role, t, carried), size in sizes if carried}
            columns = smoothed(form, *self._unpacked(form, trials), self._actuals[:last], shocks)
            for (role, t, carried), size in sizes:
                columns[role][t] = columns[role][t] + (0 if carried else size)
            zero = np.zeros(trials.shape[1])
            stacks = (
                [
                    columns[role][t] + zero if t <= self._origin(form) + 1 or self._start else columns[role][t]
                    for t in periods
                ]
                for role, periods, _, _ in shown
            )
            return np.vstack(
                [
                    (np.array(stack).reshape(-1, len(zero)) - values[:, None]) / slack[:, None]
                    for stack, (_, _, values, slack) in zip(stacks, shown, strict=True)
                ]
            )

        return misfit

    def _scale(self, form: Form, role: str) -> float:
        return 1.0 if form.is_factor(role) else self._size

    def _scales(self, trial: Trial) -> Array:
        form = trial.form
        starts = (
            [] if self._start else [role for role in form.states for _ in range(form.cycle if role == "season" else 1)]
        )
        roles = [*starts, *(role for role, _, _ in trial.slips)]
        return np.array([1.0] * len(form.constants) + [self._scale(form, role) for role in roles])

    def _guess(self, form: Form, constants: Mapping[str, float]) -> Array:
        """Start values near the early data, or as shown."""
        origin, starts = self._origin(form), list[float]()
        if not self._start:
            early = np.resize(self._actuals[origin:][: form.cycle], form.cycle)
            level = self._near("level", origin, float(early.mean()))
            starts = [level, *[self._near("trend", origin, float(form.trend == MULTIPLICATIVE))] * bool(form.trend)]
            for t, actual in enumerate(early if form.season else (), origin + 1):
                starts.append(self._near("season", t, take_out(form.season, actual, level)))
        return np.nan_to_num([*(constants.get(name, _GUESSES[0][name]) for name in form.constants), *starts])

    def _near(self, role: str, period: int, otherwise: float) -> float:
        shown = self.tracks[role].take(range(period, period + 2)) if role in self.tracks else ()
        return next((float(value) for value in shown if value == value), otherwise)

    def _solved(self, trial: Trial, last: int) -> Trial:
        free = np.arange(len(trial.point)) >= len(trial.form.constants)
        limits = np.where(free, -np.inf, 0.0), np.where(free, np.inf, 1.0)
        point, misfit = solve(self._misfit(trial, last), trial.point, self._scales(trial), *limits)
        return replace(trial, point=point, misfit=misfit)

    def _window(self, form: Form) -> int:
        return min(self.last, self._origin(form) + max(5 * form.cycle, 72))

    def trial(self, form: Form, constants: Mapping[str, float], *slips: tuple[str, int, bool]) -> Trial | None:
        """The best fit to the early rows; None if there are too few to tell."""
        if any(role in self.tracks and role not in form.states for role in STATES) or self._origin(form) >= self.last:
            return None
        trial = Trial(form, np.append(self._guess(form, constants), np.zeros(len(slips))), np.empty(0), slips)
        window = self._window(form)
        cells = [(role, t) for role, periods, _, _ in self._shown(form, window) for t in periods]
        if len(cells) < len(trial.point) + _SPARE * (1 + len(slips)) or any(slip[:2] not in cells for slip in slips):
            return None
        return self._solved(trial, window)

    def _with_slip(self, trial: Trial, last: int) -> Trial | None:
        """The one further wrong cell that explains most, by the slopes of the misfit to every such cell at once."""
        form, shown = trial.form, self._shown(trial.form, last)
        cells = [(role, t) for role, periods, _, _ in shown for t in periods]
        periods = range(self._origin(form) + 1, last + 1)
        if len(periods) > _SLIP_WINDOW:
            first = min(
                t
                for (_, t), off in zip(cells, np.abs(trial.misfit), strict=True)
                if off >= 0.5 * np.abs(trial.misfit).max()
            )
            periods = range(max(periods.start, first - 2 * form.cycle - 2), min(last, first + 2) + 1)
        shocks = [(role, t, True) for t in periods for role in form.states if (role, t, True) not in trial.slips]
        every = replace(trial, point=np.append(trial.point, np.zeros(len(shocks))), slips=(*trial.slips, *shocks))
        misfit, jacobian = slopes(self._misfit(every, last), every.point, self._scales(every))
        known, sizes, _ = np.linalg.svd(jacobian[:, : len(trial.point)], full_matrices=False)
        known = known[:, sizes > 1e-7 * sizes[0]]
        effects, misfit = jacobian[:, len(trial.point) :], misfit - known @ (known.T @ misfit)
        apart = effects - known @ (known.T @ effects)
        gains = (misfit @ apart) ** 2 / ((apart**2).sum(axis=0) + 1e-9 * (effects**2).sum(axis=0) + 1e-30)
        typos = misfit**2 / np.maximum(1 - (known**2).sum(axis=1), 1e-6)
        options = [(*cells[int(typos.argmax())], False), *(shocks[at] for at in np.argsort(-gains)[:2])]
        grown = (Trial(form, np.append(trial.point, 0.0), misfit, (*trial.slips, slip)) for slip in options)
        solved = [self._solved(one, last) for one in grown]
        best = next((one for one in solved if one.within()), min(solved, key=lambda one: one.cost))
        spare = len(misfit) - len(best.point) - len(best.slips)
        return (
            best
            if spare >= _SPARE + 2
            and (best.within() or best.misfit @ best.misfit < 0.6 * (trial.misfit @ trial.misfit))
            else None
        )

    def _cleaned(self, trial: Trial, last: int) -> Trial | None:
        found: Trial | None = trial
        while found and not found.within():
            found = self._with_slip(found, last) if len(found.slips) < _MOST_SLIPS else None
        return found

    def _rivals(self, best: Trial) -> Iterator[Form]:
        form = best.form
        trends = [(form.trend or ADDITIVE, False), (form.trend or ADDITIVE, True), (NONE, False)]
        trends += [(ADDITIVE + MULTIPLICATIVE - form.trend, form.damped)] * bool(
            form.trend and "trend" not in self.tracks
        )
        updates = ("new", "previous", "never") if form.season else (form.update,)
        for (trend, damped), update in product(trends, updates):
            other = form._replace(trend=trend, damped=damped, update=update)
            if other != form:
                yield other
        if form.season:
            yield Form(form.trend, form.damped)

    def explain(self, forms: list[Form], constants: Mapping[str, float] | None = None) -> Working | None:
        """The simplest of the forms, or of their near relatives, that gives the columns with the fewest slips."""
        tried: list[Trial] = []
        for guess in (constants,) if constants else _GUESSES:
            for form in forms if not tried else [one.form for one in sorted(tried, key=lambda one: one.cost)[:5]]:
                if trial := self.trial(form, guess):
                    tried.append(trial)
                    if trial.within():
                        return self._finished(trial)
        ranked = list({one.form: one for one in sorted(tried, key=lambda one: -one.cost)}.values())
        ranked.sort(key=lambda one: one.cost)
        for trial in ranked[:6]:
            if cleaned := self._cleaned(trial, self._window(trial.form)):
                return self._finished(cleaned)
        # One wild cell puts the forms in the wrong order, so try each again with that cell set aside.
        if ranked and constants is None:
            shown = self._shown(ranked[0].form, self._window(ranked[0].form))
            wild = [(role, t, False) for role, periods, _, _ in shown for t in periods][
                int(np.abs(ranked[0].misfit).argmax())
            ]
            for form in forms:
                if (trial := self.trial(form, _GUESSES[0], wild)) and trial.within():
                    return self._finished(trial)
        if ranked and ranked[0].within(_LOOSE) and constants is None:
            whole = self._solved(ranked[0], self.last)
            return replace(self._working(whole), loose=True) if whole.within(_LOOSE) else None
        return None

    def _finished(self, trial: Trial) -> Working | None:
        found = trial if self._window(trial.form) == self.last else self._cleaned(self._extended(trial), self.last)
        if found is None:
            return None
        fitting = [found]
        for form in self._rivals(found) if not self._start else ():
            if rival := self.trial(form, found.constants):
                sizes = found.point[len(found.point) - len(found.slips) :]
                slips = found.slips if all(role in (*form.states, "fitted") for role, _, _ in found.slips) else ()
                plain = rival.within() and self._window(form) == self.last
                rival = (
                    rival if plain else Trial(form, np.append(rival.point, sizes[: len(slips)]), rival.misfit, slips)
                )
                fitting.append(rival if plain else self._solved(rival, self.last))
        if found.form.damped:  # A search that had to free phi on its way may have ended with no damping at all.
            point = np.delete(found.point, len(found.constants) - 1)
            fitting.append(self._solved(replace(found, form=found.form._replace(damped=False), point=point), self.last))
        best, *others = sorted((one for one in fitting if one.within()), key=lambda one: one.cost)
        working = self._working(best)
        working.rivals = list(
            {one.form: one.constants for one in others if one.cost < best.cost + 6 and one.form != best.form}.items()
        )
        return working

    def _extended(self, trial: Trial) -> Trial:
        """To all rows. A refit is kept only if it is clean, since a later slip would drag it."""
        whole = replace(trial, misfit=bounded(self._misfit(trial, self.last), trial.point[:, None])[:, 0])
        refitted = self._solved(whole, self.last)
        return refitted if refitted.within() else whole

    def _doubts(self, trial: Trial) -> dict[str, float]:
        """Twice each constant's standard error, with rounding as the noise."""
        _, jacobian = slopes(self._misfit(trial, self._window(trial.form)), trial.point, self._scales(trial))
        norms = np.maximum(np.linalg.norm(jacobian, axis=0), 1e-9)
        spread = np.linalg.norm(np.linalg.pinv(jacobian / norms, 1e-6), axis=1)
        doubts = np.minimum(1, 2 * 0.58 * np.maximum(spread, 1) / norms)
        return dict(zip(trial.form.constants, doubts.tolist(), strict=False))

    def _working(self, trial: Trial) -> Working:
        form = trial.form
        working = Working(self.tracks, form, trial.constants, self._unpacked(form, trial.point)[1], self.last)
        working.doubts = self._doubts(trial)
        sizes = zip(trial.slips, trial.point[len(trial.point) - len(trial.slips) :].tolist(), strict=True)
        shown = self._shown(form, self.last)
        for (role, t, carried), size in sorted(sizes, key=lambda entry: entry[0][1]):
            before = working.path(working.slips)
            slip = Slip(role, t, 0.0, 0.0, shocks={(role, t): size} if carried else {})
            after = working.path([*working.slips, slip])
            # A slip in a state that is not shown is reported where it first shows.
            moved = [
                (period, ("fitted", *STATES).index(name), name, value)
                for name, periods, values, slack in shown
                for period, value, room in zip(periods, values.tolist(), slack.tolist(), strict=True)
                if (name, period) == (role, t) or abs(after[name][period] - before[name][period]) > room
            ]
            if moved:
                slip.period, _, slip.role, slip.found = min(moved)
                slip.expected = float(before[slip.role][slip.period])
                working.slips.append(slip)
        return working


def likely_forms(tracks: Mapping[str, Track], cycle: int | None) -> list[Form]:
    """Simplest first, with the season lengths at which the numbers repeat themselves most."""
    actuals = actuals_of(tracks["actual"])
    shown = next((tracks[role] for role in ("season", "fitted") if role in tracks), tracks["actual"])
    changes = np.diff((shown.line.numbers if 2 * len(shown.periods) > len(actuals) else actuals)[:400])
    largest = 3 * np.median(np.abs(changes))  # so that one wild cell does not drown the season
    changes = np.clip(changes, -largest, largest)
    changes -= changes.mean()
    likeness = {
        lag: float(changes[lag:] @ changes[:-lag] / (changes @ changes))
        for lag in range(2, min(len(changes) * 2 // 3, 61))
    }
    strongest = max(likeness, key=likeness.__getitem__, default=0)
    options = {lag for lag in likeness if strongest % lag == 0 or lag in (4, 7, 12)}
    cycles = (
        [cycle]
        if cycle
        else sorted((lag for lag in options if likeness[lag] > 0.1), key=lambda lag: -likeness[lag])[:2]
    )
    if not cycle and "season" in tracks:
        cycles = list(dict.fromkeys([*cycles[:1], 12, 4]))
    shapes = (ADDITIVE, MULTIPLICATIVE) if actuals.min() > 0 else (ADDITIVE,)
    seasons = [(NONE, 1, "new")] + [
        (shape, length, update)
        for length in sorted(cycles, key=lambda length: -likeness.get(length, 0))
        if length > 1
        for shape, update in ((ADDITIVE, "previous"), (MULTIPLICATIVE, "new"), (MULTIPLICATIVE, "previous"))
        if shape in shapes
    ]
    trends = [(NONE, False), *((shape, damped) for shape in shapes for damped in (False, True))]
    forms = [Form(*trend, *season) for season in seasons for trend in trends]
    return sorted(forms, key=lambda form: form.trend == MULTIPLICATIVE)

"""Layouts that were written only after the audit was finished, to measure it on work that it was not fitted to.

Their first run is the fair measure, and stands in docs/benchmarks.md; the faults that it showed were then mended.
"""

from benchmarks.audit.drawing import COUNT, DATA, Column, Layout, Mistake

# fmt: off
LAYOUTS = [
    Layout("German single smoothing with a percentage, and the next forecast apart", 12, 1, [
        Column("t", "Monat", {"1:N": lambda t: f"M{t:02}"}, ("Tabelle1", 8, 2)),
        Column("y", "Bedarf", DATA),
        Column("g", "Glättungswert", {1: "={y}", "2:N": "={y}*$D$3/100+{g-1}*(100-$D$3)/100"}),
        Column("f", "Vorhersage", {"2:N": "={g-1}"}),
        Column("d", "Abweichung", {"2:N": "=ABS({f}-{y})"}),
    ], {
        "B1": "Exponentielle Glättung 1. Ordnung", "C3": "Faktor in %", "D3": "PERCENT", "C4": "Nächster Monat",
        "D4": "={g@N}", "C5": "MAD", "D5": "=SUM({d@2:N})/COUNT({d@2:N})",
    }, [
        Mistake("peeking", "f", "{g-1}", "{g}", shows_in="f g"),
        Mistake("sum_for_mean", "D5", "/COUNT({d@2:N})", ""),
        Mistake("start_value", "g", None, "FAR", 1),
    ], "g", "$D$3", trend=False),
    Layout("monthly Holt-Winters with short names, constants above the columns", 48, 12, [
        Column("t", "Date", {"1:N+6": lambda t: f"=DATE(2019,{t},1)"}, ("Housing", 5, 1)),
        Column("y", "Starts", DATA),
        Column("l", "Base", {12: "={y}/{s}", "13:N": "=alp*({y}/{s-12})+(1-alp)*({l-1}*{b-1})"}),
        Column("b", "Trend", {12: 1, "13:N": "=bet*({l}/{l-1})+(1-bet)*{b-1}"}),
        Column("f", "Forecast", {
            "13:N": "={l-1}*{b-1}*{s-12}", "N+1:N+6": lambda t: f"={{l@N}}*{{b@N}}^{t - 48}*{{s-12}}",
        }),
        Column("p", "APE", {"13:N": "=ABS({y}-{f})/{y}"}),
        Column("s", "Seasonal", {"1:12": "={y}/AVERAGE({y@1:12})", "13:N": "=gam*({y}/{l})+(1-gam)*{s-12}"}),
    ], {
        "C1": "alpha", "D1": "beta", "E1": "gamma", "C2": "ALPHA", "D2": "BETA", "E2": "GAMMA", "F1": "MAPE",
        "F2": "=AVERAGE({p@13:N})",
    }, [
        Mistake("wrong_index", "l", "{s-12}", "{s-11}"),
        Mistake("divided_by_forecast", "p", "/{y}", "/{f}", shows_in="F2"),
        Mistake("trend_left_out", "f", "{l-1}*{b-1}*", "{l-1}*"),
        Mistake("swapped_weights", "s", "gam*({y}/{l})+(1-gam)*", "(1-gam)*({y}/{l})+gam*"),
        Mistake("sliding_reference", "s", "{y@1:12}", "{y+0:11}"),
        Mistake("h_left_out", "f", "{b@N}^", "{b@N}*1^"),
    ], "l", names={"alp": "Housing!$C$2", "bet": "Housing!$D$2", "gam": "Housing!$E$2"}),
    Layout("forecast including trend, corrected by its own error", 15, 1, [
        Column("t", "Period", COUNT, ("Ex 18.1", 9, 3)),
        Column("y", "A", DATA),
        Column("f", "F", {1: "FIRST", "2:N+1": "={g-1}+$D$4*({y-1}-{g-1})"}),
        Column("b", "T", {1: 1, "2:N+1": "={b-1}+$D$5*({f}-{g-1})"}),
        Column("g", "FIT", {"1:N+1": "={f}+{b}"}),
        Column("e", "Deviation", {"2:N": "={y}-{g}"}),
        Column("r", "RSFE", {2: "={e}", "3:N": "={r-1}+{e}"}),
        Column("c", "Sum of abs. dev.", {2: "=ABS({e})", "3:N": "={c-1}+ABS({e})"}),
        Column("m", "MAD", {"2:N": "={c}/({t}-1)"}),
        Column("s", "TS", {"3:N": "={r}/{m}"}),
    ], {"C4": "α =", "D4": "ALPHA", "C5": "δ =", "D5": "BETA", "G4": "Overall MAD", "H4": "={m@N}"}, [
        Mistake("running_average", "H4", "{m@N}", "AVERAGE({m@2:N})"),
        Mistake("stated_constant", "b", "$D$5", "$D$4"),
    ], "b", "$D$5"),
    Layout("additive Holt-Winters with a sheet for each state, at different rows", 28, 4, [
        Column("t", "Qtr", COUNT, ("Raw", 2, 1)),
        Column("y", "kWh", DATA),
        Column("l", "a(t)", {
            4: "=AVERAGE({y@1:4})", "5:N": "=Par!$B$2*({y}-{s-4})+(1-Par!$B$2)*({l-1}+{b-1})",
        }, ("A", 4, 2)),
        Column("b", "b(t)", {
            4: "=(AVERAGE({y@5:8})-AVERAGE({y@1:4}))/4", "5:N": "=Par!$B$3*({l}-{l-1})+(1-Par!$B$3)*{b-1}",
        }, ("B", 7, 3)),
        Column("s", "c(t)", {"1:4": "={y}-{l@4}", "5:N": "=Par!$B$4*({y}-{l})+(1-Par!$B$4)*{s-4}"}, ("C", 3, 1)),
        Column("f", "Prediction", {
            "5:N": "={l-1}+{b-1}+{s-4}", "N+1:N+4": lambda t: f"={{l@N}}+{t - 28}*{{b@N}}+{{s-4}}",
        }, ("Out", 5, 2)),
    ], {
        "Par!A2": "alpha (level)", "Par!B2": "ALPHA", "Par!A3": "beta (trend)", "Par!B3": "BETA",
        "Par!A4": "gamma (season)", "Par!B4": "GAMMA", "Out!D2": "RMSE",
        "Out!E2": "=SQRT(SUMXMY2({y@5:N},{f@5:N})/ROWS({f@5:N}))",
    }, [
        Mistake("multiplicative_for_additive", "s", "({y}-{l})", "({y}/{l})"),
        Mistake("season_left_out", "l", "({y}-{s-4})", "{y}"),
        Mistake("h_added", "f", "*{b@N}", "+{b@N}"),
        Mistake("sum_for_mean", "Out!E2", "/ROWS({f@5:N})", ""),
        Mistake("trend_left_out", "l", "({l-1}+{b-1})", "{l-1}"),
    ], "l", "$B$2"),
    Layout("a planner's sheet running across, with two alphas", 18, 1, [
        Column("t", "Wk", {"1:N+1": lambda t: 20 + t}, ("SKU 1182", 3, 3)),
        Column("y", "Ship qty", DATA),
        Column("f", "Slow", {1: "=AVERAGE({y@1:3})", "2:N+1": "=(1-$A$5)*{f-1}+$A$5*{y-1}"}, ("SKU 1182", 3, 5)),
        Column("g", "Fast", {1: "=AVERAGE({y@1:3})", "2:N+1": "=(1-$A$6)*{g-1}+$A$6*{y-1}"}),
        Column("p", "Slow sq err", {"1:N": "=({y}-{f})^2"}, ("SKU 1182", 3, 8)),
        Column("q", "Fast sq err", {"1:N": "=POWER({y}-{g},2)"}),
    ], {
        "A4": "alpha", "A5": 0.1, "A6": "ALPHA", "B11": "MSE slow", "C11": "=AVERAGE({p@4:N})", "B12": "MSE fast",
        "C12": "=AVERAGE({q@4:N})",
    }, [
        Mistake("different_periods", "C12", "@4", "@1"),
        Mistake("sum_for_mean", "C11", "AVERAGE", "SUM"),
        Mistake("peeking", "g", "{y-1}", "{y}"),
    ], "g", "$A$6", across=True, trend=False),
    Layout("Holt with a column that marks training and test", 30, 1, [
        Column("k", "Set", {"1:24": "Train", "25:N": "Test"}, ("holt", 6, 1)),
        Column("t", "Obs", COUNT),
        Column("y", "Visitors", DATA),
        Column("l", "L", {1: "={y}", "2:N": "=$C$1*{y}+(1-$C$1)*({l-1}+{b-1})"}),
        Column("b", "B", {1: "=({y@24}-{y@1})/23", "2:N": "=(1-$C$2)*{b-1}+$C$2*({l}-{l-1})"}),
        Column("f", "Y-hat", {"2:N+1": "=SUM({l-1},{b-1})"}),
        Column("e", "Resid", {"2:N": "={y}-{f}"}),
    ], {
        "B1": "alpha", "C1": "ALPHA", "B2": "beta", "C2": "BETA", "E1": "RMSE train", "E2": "RMSE test",
        "F1": "=SQRT(SUMSQ({e@2:24})/23)", "F2": "=(SUMPRODUCT({e@25:N},{e@25:N})/6)^0.5",
    }, [
        Mistake("holdout_leak", "b", "({y@24}-{y@1})/23", "({y@N}-{y@1})/29"),
        Mistake("sum_for_mean", "F2", "/6", ""),
        Mistake("wrong_divisor", "F1", "/23", "/30"),
        Mistake("trend_left_out", "l", "({l-1}+{b-1})", "{l-1}"),
    ], "l", "$C$1"),
    Layout("two tables, one under the other, with the data copied down", 10, 1, [
        Column("t", "Day", COUNT, ("Answers", 4, 1)),
        Column("y", "Calls", DATA),
        Column("f", "Exp. smoothing (a = 0.1)", {1: "FIRST", "2:N+1": "={f-1}+0.1*({y-1}-{f-1})"}),
        Column("a", "Abs dev", {"2:N": "=ABS({y}-{f})"}),
        Column("u", "Day", COUNT, ("Answers", 21, 1)),
        Column("z", "Calls", {"1:N": "={y}"}),
        Column("g", "Exp. smoothing, alpha ALPHA", {1: "FIRST", "2:N+1": "={g-1}+ALPHA*({z-1}-{g-1})"}),
        Column("c", "Abs dev", {"2:N": "=ABS({z}-{g})"}),
    ], {
        "A1": "Problem 4", "C16": "MAD", "D16": "=AVERAGE({a@2:N})", "A18": "Part b", "C33": "MAD",
        "D33": "=AVERAGE({c@2:N})",
    }, [
        Mistake("stated_constant", "g", "+ALPHA*", "+0.1*"),
        Mistake("swapped_weights", "g", "+ALPHA*", "+DAMPING*"),
        Mistake("different_periods", "D33", "@2", "@5", shows_in="D16 D33"),
    ], "g", trend=False, smoothed=10),
    Layout("damped Holt-Winters with helper columns and a table of horizons", 32, 4, [
        Column("t", "n", COUNT, ("Calc", 12, 1)),
        Column("y", "Revenue", DATA),
        Column("i", "Index used", {"5:N": "={s-4}"}),
        Column("d", "Deseasonalised", {"5:N": "={y}/{i}"}),
        Column("x", "Prior", {"5:N": "={l-1}+$B$4*{b-1}"}),
        Column("l", "Posterior", {4: "=AVERAGE({y@1:4})", "5:N": "=$B$1*{d}+(1-$B$1)*{x}"}),
        Column("b", "Drift", {4: 0, "5:N": "=$B$2*({l}-{l-1})+(1-$B$2)*$B$4*{b-1}"}),
        Column("s", "New index", {"1:4": "={y}/{l@4}", "5:N": "=$B$3*{y}/{x}+(1-$B$3)*{i}"}),
        Column("f", "Fit", {"5:N": "={x}*{i}"}),
        Column("h", "Steps ahead", {"1:4": lambda t: t}, ("Calc", 3, 12)),
        Column("w", "Damping sum", {1: "=$B$4", "2:4": "={w-1}+$B$4^{h}"}),
        Column("o", "Outlook", {"1:4": lambda t: f"=({{l@N}}+{{w}}*{{b@N}})*{{s@{28 + t}}}"}),
    ], {
        "A1": "Alpha", "B1": "ALPHA", "A2": "Beta", "B2": "BETA", "A3": "Gamma", "B3": "GAMMA", "A4": "Damping",
        "B4": "PHI",
    }, [
        Mistake("damping_from_one", "o", "{w}*", "{w}/$B$4*"),
        Mistake("wrong_index", "i", "{s-4}", "{s-3}", shows_in="i l s f"),
        Mistake("additive_for_multiplicative", "f", "{x}*{i}", "{x}+{i}"),
        Mistake("indices_sum", "s", "={y}/{l@4}", "={y}/{l@4}+0.08"),
    ], "b", "$B$2", smoothed=32),
]
# fmt: on

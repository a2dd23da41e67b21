"""The layouts that the audit was developed against."""

from benchmarks.audit.drawing import COUNT, DATA, Column, Layout, Mistake

# fmt: off
LAYOUTS = [
    Layout("single smoothing in forecast form", 18, 1, [
        Column("t", "Week", COUNT, ("Sheet1", 5, 1)),
        Column("y", "Demand", DATA),
        Column("f", "Forecast", {1: "={y}", "2:N+1": "=$B$1*{y-1}+(1-$B$1)*{f-1}"}),
        Column("e", "Error", {"2:N": "={y}-{f}"}),
        Column("a", "Abs error", {"2:N": "=ABS({e})"}),
        Column("q", "Error^2", {"2:N": "={e}^2"}),
        Column("p", "% error", {"2:N": "={a}/{y}"}),
    ], {
        "A1": "Alpha", "B1": "ALPHA", "I2": "MAD", "J2": "=AVERAGE({a@2:N})", "I3": "RMSE",
        "J3": "=SQRT(AVERAGE({q@2:N}))", "I4": "MAPE", "J4": "=AVERAGE({p@2:N})",
    }, [
        Mistake("swapped_weights", "f", "$B$1*{y-1}+(1-$B$1)*", "(1-$B$1)*{y-1}+$B$1*"),
        Mistake("sum_for_mean", "J3", "AVERAGE", "SUM"),
        Mistake("divided_by_forecast", "p", "{y}", "{f}", shows_in="J4"),
        Mistake("peeking", "f", "{y-1}", "{y}"),
        Mistake("start_value", "f", None, "FAR", 1),
        Mistake("signed_errors", "J2", "{a@", "{e@"),
    ], "f", "$B$1", trend=False),
    Layout("Analysis ToolPak output", 15, 1, [
        Column("t", "Month", COUNT, ("Sheet1", 3, 1)),
        Column("y", "Sales", DATA),
        Column("f", "alpha = ALPHA", {1: "#N/A", 2: "={y-1}", "3:N": "=ALPHA*{y-1}+DAMPING*{f-1}"}),
        Column("s", "Standard error", {"1:4": "#N/A", "5:N": "=SQRT(SUMXMY2({y-3:-1},{f-3:-1})/3)"}),
    ], {}, [
        Mistake("swapped_weights", "f", "ALPHA*{y-1}+DAMPING*", "DAMPING*{y-1}+ALPHA*"),
        Mistake("stated_constant", "f", "ALPHA*{y-1}+DAMPING*", "0.55*{y-1}+0.45*"),
    ], "f", trend=False),
    Layout("three alphas side by side, and a moving average", 20, 1, [
        Column("t", "Period", COUNT, ("Compare", 4, 1)),
        Column("y", "Units", DATA),
        Column("f", 0.1, {1: "={y}", "2:N+1": "={f-1}+C$3*({y-1}-{f-1})"}),
        Column("g", 0.3, {1: "={y}", "2:N+1": "={g-1}+D$3*({y-1}-{g-1})"}),
        Column("h", 0.6, {1: "={y}", "2:N+1": "={h-1}+E$3*({y-1}-{h-1})"}),
        Column("m", "3-period MA", {"4:N+1": "=AVERAGE({y-3:-1})"}),
    ], {
        "C2": "alpha", "B27": "MSE", "C27": "=SUMXMY2({y@4:N},{f@4:N})/COUNT({f@4:N})",
        "D27": "=SUMXMY2({y@4:N},{g@4:N})/COUNT({g@4:N})", "E27": "=SUMXMY2({y@4:N},{h@4:N})/COUNT({h@4:N})",
        "F27": "=SUMXMY2({y@4:N},{m@4:N})/COUNT({m@4:N})",
    }, [
        Mistake("different_periods", "D27", "@4", "@2"),
        Mistake("sum_for_mean", "C27", "/COUNT({f@4:N})", ""),
        Mistake("peeking", "m", "{y-3:-1}", "{y-2:0}"),
    ], "g", "D$3", trend=False),
    Layout("Holt as in Chopra and Meindl, with running measures", 12, 1, [
        Column("t", "Period t", COUNT, ("holt", 3, 1)),
        Column("y", "Demand Dt", DATA),
        Column("l", "Level Lt", {0: "=INTERCEPT({y@1:N},{t@1:N})", "1:N": "=$M$1*{y}+(1-$M$1)*({l-1}+{b-1})"}),
        Column("b", "Trend Tt", {0: "=SLOPE({y@1:N},{t@1:N})", "1:N": "=$M$2*({l}-{l-1})+(1-$M$2)*{b-1}"}),
        Column("f", "Forecast Ft", {"1:N": "={l-1}+{b-1}", "N+1:N+4": lambda t: f"={{l@N}}+{t - 12}*{{b@N}}"}),
        Column("e", "Error Et", {"1:N": "={f}-{y}"}),
        Column("a", "Absolute Error At", {"1:N": "=ABS({e})"}),
        Column("q", "MSEt", {"1:N": "=SUMSQ({e@1}:{e})/{t}"}),
        Column("d", "MADt", {"1:N": "=SUM({a@1}:{a})/{t}"}),
        Column("s", "TSt", {"1:N": "=SUM({e@1}:{e})/{d}"}),
    ], {"L1": "alpha", "M1": "ALPHA", "L2": "beta", "M2": "BETA", "L4": "MAD", "M4": "={d@N}"}, [
        Mistake("running_average", "M4", "{d@N}", "AVERAGE({d@1:N})"),
        Mistake("trend_left_out", "l", "({l-1}+{b-1})", "{l-1}"),
        Mistake("trend_left_out", "f", "{l-1}+{b-1}", "{l-1}*1"),
        Mistake("h_added", "f", "*{b@N}", "+{b@N}"),
        Mistake("swapped_weights", "b", "$M$2*({l}-{l-1})+(1-$M$2)*", "(1-$M$2)*({l}-{l-1})+$M$2*"),
        Mistake("stated_constant", "b", "$M$2", "$M$1"),
        Mistake("r_beta", "b", "$M$2", "$M$1*$M$2"),
    ], "l", "$M$1", heading_gap=2),
    Layout("Holt-Winters as in Real Statistics", 20, 4, [
        Column("t", "t", COUNT, ("HW", 4, 2)),
        Column("y", "y", DATA),
        Column("u", "u", {4: "=AVERAGE({y@1:4})", "5:N": "=$J$3*{y}/{s-4}+(1-$J$3)*({u-1}+{v-1})"}),
        Column("v", "v", {4: 0, "5:N": "=$J$4*({u}-{u-1})+(1-$J$4)*{v-1}"}),
        Column("s", "s", {"1:4": "={y}/AVERAGE($C$4:$C$7)", "5:N": "=$J$5*{y}/{u}+(1-$J$5)*{s-4}"}),
        Column("f", "pred", {"5:N": "=({u-1}+{v-1})*{s-4}", "N+1:N+4": "=({u@N}+({t}-{t@N})*{v@N})*{s-4}"}),
    ], {
        "I3": "α", "J3": "ALPHA", "I4": "β", "J4": "BETA", "I5": "γ", "J5": "GAMMA", "B24": 21, "B25": 22, "B26": 23,
        "B27": 24, "I7": "MAE", "J7": "=SUMPRODUCT(ABS({y@5:N}-{f@5:N}))/16",
    }, [
        Mistake("sliding_reference", "s", "$C$4:$C$7", "slides"),
        Mistake("wrong_index", "u", "{s-4}", "{s-1}"),
        Mistake("wrong_index", "f", "{v-1})*{s-4}", "{v-1})*{s}"),
        Mistake("additive_for_multiplicative", "u", "{y}/{s-4}", "({y}-{s-4})"),
        Mistake("additive_for_multiplicative", "f", ")*{s-4}", ")+{s-4}"),
        Mistake("season_left_out", "u", "{y}/{s-4}", "{y}"),
        Mistake("h_left_out", "f", "({t}-{t@N})*", ""),
        Mistake("indices_sum", "s", "AVERAGE($C$4:$C$7)", "MIN($C$4:$C$7)"),
        Mistake("wrong_divisor", "J7", "/16", "/20"),
    ], "u", "$J$3"),
    Layout("damped trend running across, with named constants", 16, 1, [
        Column("t", "Quarter", COUNT, ("Plan", 3, 6)),
        Column("y", "Shipments", DATA),
        Column("l", "Base", {1: "={y}", "2:N": "=a_level*{y}+(1-a_level)*({l-1}+damp*{b-1})"}),
        Column("b", "Growth", {1: "={y+1}-{y}", "2:N": "=b_trend*({l}-{l-1})+(1-b_trend)*damp*{b-1}"}),
        Column("f", "Fcst", {
            "2:N": "={l-1}+damp*{b-1}",
            "N+1:N+4": lambda t: f"={{l@N}}+damp*(1-damp^{t - 16})/(1-damp)*{{b@N}}",
        }),
    ], {"A1": "Alpha", "B1": "ALPHA", "A2": "Beta", "B2": "BETA", "A3": "Phi", "B3": "PHI"}, [
        Mistake("damping_from_one", "f", "+damp*(1-damp^", "+(1-damp^"),
        Mistake("damping_left_out", "l", "damp*", ""),
    ], "l", across=True, heading_gap=2,
        names={"a_level": "Plan!$B$1", "b_trend": "Plan!$B$2", "damp": "Plan!$B$3"}),
    Layout("error-correction form over three sheets, with a holdout", 40, 4, [
        Column("t", "No.", COUNT, ("Input", 6, 1)),
        Column("y", "Orders", DATA),
        Column("f", "Expected", {
            "1:32": "={l-1}+{b-1}+{s-4}",
            "33:N": lambda t: f"={{l@32}}+{t - 32}*{{b@32}}+{{s@{29 + (t - 33) % 4}}}",
        }, ("Model", 9, 2)),
        Column("e", "Miss", {"1:N": "={y}-{f}"}),
        Column("l", "Lvl", {0: "=AVERAGE({y@1:4})", "1:32": "={l-1}+{b-1}+Setup!$B$1*{e}"}),
        Column("b", "Slope", {0: "=SLOPE({y@1:32},{t@1:32})", "1:32": "={b-1}+Setup!$B$1*Setup!$B$2*{e}"}),
        Column("s", "Seas", {"-3:0": "={y+4}-{l@0}", "1:32": "={s-4}+Setup!$B$3*{e}"}),
    ], {
        "Setup!A1": "alpha", "Setup!B1": "ALPHA", "Setup!A2": "beta", "Setup!B2": "BETA", "Setup!A3": "gamma",
        "Setup!B3": 0.15, "Setup!A5": "Test RMSE", "Setup!B5": "=SQRT(SUMSQ({e@33:N})/8)", "Setup!D1": "Chosen by eye",
    }, [
        Mistake("holdout_leak", "b", "{y@1:32},{t@1:32}", "{y@1:N},{t@1:N}"),
        Mistake("sum_for_mean", "Setup!B5", "/8", ""),
        Mistake("wrong_index", "f", "{s-4}", "{s-3}", shows_in="f l"),
    ], "l", "Setup!$B$1", heading_gap=5, smoothed=32),
    Layout("an Excel table in Spanish, with constants from elsewhere", 24, 1, [
        Column("t", "Mes", COUNT, ("Hoja1", 7, 1)),
        Column("y", "Ventas", DATA),
        Column("l", "Nivel", {1: "=$B$3", "2:N": "=$B$1*Datos[[#This Row],[Ventas]]+(1-$B$1)*({l-1}+{b-1})"}),
        Column("b", "Tendencia", {1: 0, "2:N": "=$B$2*(Datos[[#This Row],[Nivel]]-{l-1})+(1-$B$2)*{b-1}"}),
        Column("f", "Pronóstico", {"2:N": "={l-1}+{b-1}"}),
    ], {
        "A1": "alfa", "B1": "ALPHA", "A2": "beta", "B2": "BETA", "A3": "Average demand", "B3": "MEAN",
        "D1": "Ajustado a mano", "H6": "h", "I6": "Pronóstico", "H7": 1, "H8": 2, "H9": 3,
        "I7": "={l@N}+H7*{b@N}", "I8": "={l@N}+H8*{b@N}", "I9": "={l@N}+H9*{b@N}",
    }, [
        Mistake("start_value", "B3", None, "STALE"),
        Mistake("r_beta", "D1", None, "Constants from R: ets(y)", shows_in="b"),
        Mistake("wrong_value", "I9", "H9", "H8"),
    ], "l", "$B$1", table="Datos"),
    Layout("trend-adjusted smoothing in forecast form", 14, 1, [
        Column("t", "Month", COUNT, ("Sheet1", 6, 1)),
        Column("y", "Actual demand", DATA),
        Column("f", "Smoothed forecast, Ft", {1: "FIRST", "2:N+1": "=$B$2*{y-1}+(1-$B$2)*({f-1}+{b-1})"}),
        Column("b", "Smoothed trend, Tt", {1: 2, "2:N+1": "=$B$3*({f}-{f-1})+(1-$B$3)*{b-1}"}),
        Column("g", "Forecast including trend", {"1:N+1": "={f}+{b}"}),
        Column("a", "|Error|", {"1:N": "=ABS({y}-{g})"}),
    ], {
        "A2": "Alpha", "B2": "ALPHA", "A3": "Delta", "B3": "BETA", "E21": "Total", "F21": "=SUM({a@1:N})",
        "E22": "MAD", "F22": "=F21/14",
    }, [
        Mistake("sum_for_mean", "F22", "/14", ""),
        Mistake("swapped_weights", "f", "$B$2*{y-1}+(1-$B$2)*", "(1-$B$2)*{y-1}+$B$2*"),
    ], "f", "$B$2"),
    Layout("Winters as in Chopra and Meindl, with typed constants", 24, 4, [
        Column("t", "Period", COUNT, ("winter", 4, 1)),
        Column("y", "Demand", DATA),
        Column("l", "Level", {0: "=AVERAGE({y@1:4})", "1:N": "=ALPHA*({y}/{s})+(1-ALPHA)*({l-1}+{b-1})"}),
        Column("b", "Trend", {0: "=({y@5}-{y@1})/4", "1:N": "=BETA*({l}-{l-1})+(1-BETA)*{b-1}"}),
        Column("s", "Seasonal Factor", {"1:4": "={y}/{l@0}", "5:N+4": "=GAMMA*({y-4}/{l-4})+(1-GAMMA)*{s-4}"}),
        Column("f", "Forecast", {"1:N": "=({l-1}+{b-1})*{s}", "N+1:N+4": lambda t: f"=({{l@N}}+{t - 24}*{{b@N}})*{{s}}"}),
    ], {"A1": "Winter's model with α=ALPHA, β=BETA, γ=GAMMA"}, [
        Mistake("stated_constant", "s", "GAMMA", "0.33"),
        Mistake("additive_for_multiplicative", "s", "{y-4}/{l-4}", "{y-4}-{l-4}"),
        Mistake("season_left_out", "f", "{b-1})*{s}", "{b-1})"),
        Mistake("indices_sum", "s", "={y}/{l@0}", "=1.1*{y}/{l@0}"),
    ], "l", heading_gap=2),
]
# fmt: on

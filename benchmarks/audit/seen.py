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
        Column("f", "Forecast", {
            "1:N": "=({l-1}+{b-1})*{s}", "N+1:N+4": lambda t: f"=({{l@N}}+{t - 24}*{{b@N}})*{{s}}",
        }),
    ], {"A1": "Winter's model with α=ALPHA, β=BETA, γ=GAMMA"}, [
        Mistake("stated_constant", "s", "GAMMA", "0.33"),
        Mistake("additive_for_multiplicative", "s", "{y-4}/{l-4}", "{y-4}-{l-4}"),
        Mistake("season_left_out", "f", "{b-1})*{s}", "{b-1})"),
        Mistake("indices_sum", "s", "={y}/{l@0}", "=1.1*{y}/{l@0}"),
    ], "l", heading_gap=2),
    Layout("smoothing of deseasonalised sales, with indices looked up", 24, 4, [
        Column("t", "t", COUNT, ("Model", 8, 1)),
        Column("k", "Qtr", {"1:N+1": lambda t: (t - 1) % 4 + 1}),
        Column("y", "Sales", DATA),
        Column("c", "Centered MA", {"3:N-2": "=(AVERAGE({y-2:1})+AVERAGE({y-1:2}))/2"}),
        Column("r", "Ratio", {"3:N-2": "={y}/{c}"}),
        Column("i", "Seasonal index", {"1:N+1": "=VLOOKUP({k},$M$2:$O$5,3,FALSE)"}),
        Column("z", "Adjusted", {"1:N": "={y}/{i}"}),
        Column("l", "SES", {1: "={z}", "2:N+1": "=$B$2*{z-1}+$B$3*{l-1}"}),
        Column("f", "Reseasonalized forecast", {"1:N+1": "={l}*{i}"}),
        Column("e", "Error", {"2:N": "={y}-{f}"}),
    ], {
        "A2": "alpha", "B2": "ALPHA", "A3": "1-alpha", "B3": "=1-B2", "D2": "RMSE", "M1": "Qtr", "N1": "Raw",
        "E2": "=SQRT(SUMSQ({e@2:N})/COUNT({e@2:N}))", "O1": "Index", "M6": "Sum", "N6": "=SUM(N2:N5)",
        **{f"M{row}": row - 1 for row in range(2, 6)},
        **{f"N{row}": f"=AVERAGEIF({{k@3:N-2}},M{row},{{r@3:N-2}})" for row in range(2, 6)},
        **{f"O{row}": f"=N{row}*4/$N$6" for row in range(2, 6)},
    }, [
        Mistake("sum_for_mean", "E2", "/COUNT({e@2:N})", ""),
        Mistake("indices_sum", "N6", "SUM(N2:N5)", "SUM(N2:N4)", shows_in="O2 i"),
    ], "l", "$B$2", trend=False),
    Layout("a template with guards and room for more rows", 14, 1, [
        Column("t", "Period", {"1:30": lambda t: t}, ("Template", 6, 2)),
        Column("y", "Enter demand", DATA),
        Column("l", "Level", {1: "={y}", "2:30": '=IF({y}="","",$C$2*{y}+(1-$C$2)*({l-1}+{b-1}))'}),
        Column("b", "Trend", {1: 0, "2:30": '=IF({y}="","",$C$3*({l}-{l-1})+(1-$C$3)*{b-1})'}),
        Column("f", "Forecast", {"2:30": '=IF({l-1}="","",ROUND({l-1}+{b-1},0))'}),
        Column("p", "APE", {"2:30": '=IF({y}="","",ABS({y}-{f})/{y}*100)'}),
    ], {"B2": "Alpha:", "C2": "ALPHA", "B3": "Beta:", "C3": "BETA", "F2": "MAPE", "F3": "=AVERAGE({p@2:30})"}, [
        Mistake("past_data", "l", 'IF({y}="",""', 'IF({t}="",""'),
    ], "l", "$C$2", smoothed=14),
    Layout("multiplicative error-correction form, with gamma and delta", 36, 12, [
        Column("t", "t", {"-11:N+12": lambda t: t}, ("HoltWinters", 17, 1)),
        Column("y", "Demand", DATA),
        Column("l", "Level", {0: "FIRST", "1:N": "={l-1}+{b-1}+A$2*{e}/{s-12}"}),
        Column("b", "Trend", {0: 1.5, "1:N": "={b-1}+B$2*A$2*{e}/{s-12}"}),
        Column("s", "Seasonal Adjustment", {
            "-11:0": "={y+12}/AVERAGE({y@1:12})", "1:N": "={s-12}+C$2*(1-A$2)*{e}/({l-1}+{b-1})",
        }),
        Column("f", "One-step Forecast", {
            "1:N": "=({l-1}+{b-1})*{s-12}", "N+1:N+12": "=({l@N}+({t}-{t@N})*{b@N})*{s-12}",
        }),
        Column("e", "Forecast Error", {"1:N": "={y}-{f}"}),
        Column("q", "Squared Error", {"1:N": "={e}^2"}),
    ], {
        "A1": "Level smoothing (alpha)", "B1": "Trend smoothing (gamma)", "C1": "Seasonal smoothing (delta)",
        "A2": "ALPHA", "B2": "BETA", "C2": "GAMMA", "G1": "SSE", "G2": "=SUM({q@1:N})", "H1": "Standard Error",
        "H2": "=SQRT(G2/(36-3))",
    }, [
        Mistake("wrong_index", "f", "{b@N})*{s-12}", "{b@N})*{s-13}"),
    ], "l", "A$2", heading_gap=13, smoothed=36),
    Layout("a homework sheet with five methods", 16, 1, [
        Column("t", "Year", {"1:N+1": lambda t: 2004 + t}, ("Q3", 4, 1)),
        Column("y", "Enrolment", DATA),
        Column("n", "Naive", {"2:N+1": "={y-1}"}),
        Column("w", "Weighted MA", {"4:N+1": "=SUMPRODUCT({y-3:-1},$L$4:$L$6)"}),
        Column("r", "Linear trend forecast", {"1:N+1": "=FORECAST({t},{y@1:N},{t@1:N})"}),
        Column("f", "ES (ALPHA)", {2: "={y-1}", "3:N+1": "=ALPHA*{y-1}+(1-ALPHA)*{f-1}"}),
        Column("b", "T", {2: 0, "3:N+1": "=0.33*({f}-{f-1})+0.67*{b-1}"}),
        Column("g", "Adjusted forecast", {"2:N+1": "={f}+{b}"}),
        Column("a", "|D-F|", {"4:N": "=ABS({y}-{f})"}),
        Column("c", "|D-W|", {"4:N": "=ABS({y}-{w})"}),
    ], {
        "A1": "3. Forecast enrolment by each method, with weights of 0.2, 0.3 and 0.5, and compare them by MAD.",
        "L3": "Weights", "L4": 0.2, "L5": 0.3, "L6": 0.5, "H22": "MAD=", "I22": "=AVERAGE({a@4:N})",
        "J22": "=AVERAGE({c@4:N})",
    }, [
        Mistake("sliding_reference", "w", "$L$4:$L$6", "slides"),
        Mistake("different_periods", "J22", "@4", "@7", shows_in="I22 J22"),
    ], "f"),
    Layout("JD Edwards method 12, across", 24, 12, [
        Column("t", "Month", COUNT, ("Item 4411", 2, 4)),
        Column("y", "History", DATA),
        Column("s", "Seasonal index", {"13:N": "=({y}+{y-12})/SUM({y@1:N})*12"}),
        Column("l", "Smoothed average", {13: "={y}/{s}", "14:N": "=$B$1*{y}/{s}+(1-$B$1)*({l-1}+{b-1})"}),
        Column("b", "Smoothed trend", {13: 0, "14:N": "=$B$2*({l}-{l-1})+(1-$B$2)*{b-1}"}),
        Column("f", "Forecast", {"N+1:N+6": lambda t: f"=({{l@N}}+{t - 24}*{{b@N}})*{{s-12}}"}),
    ], {"A1": "alpha", "B1": "ALPHA", "A2": "beta", "B2": "BETA"}, [
        Mistake("sliding_reference", "s", "{y@1:N}", "{y-12:11}"),
        Mistake("h_added", "f", "*{b@N}", "+{b@N}"),
    ], "l", "$B$1", across=True, smoothed=24),
    Layout("Brown's double smoothing", 18, 1, [
        Column("t", "Periode", COUNT, ("DES", 4, 1)),
        Column("y", "Xt", DATA),
        Column("s", "S't", {1: "={y}", "2:N": "=$B$1*{y}+(1-$B$1)*{s-1}"}),
        Column("d", "S''t", {1: "={y}", "2:N": "=$B$1*{s}+(1-$B$1)*{d-1}"}),
        Column("a", "at", {"1:N": "=2*{s}-{d}"}),
        Column("b", "bt", {"1:N": "=$B$1/(1-$B$1)*({s}-{d})"}),
        Column("f", "Ramalan", {"2:N+1": "={a-1}+{b-1}"}),
        Column("p", "PE", {"2:N": "=ABS(({y}-{f})/{y})*100"}),
    ], {"A1": "α", "B1": "ALPHA", "G24": "MAPE", "H24": "=SUM({p@2:N})/17"}, [
        Mistake("wrong_divisor", "H24", "/17", "/18"),
    ], "s", "$B$1"),
]
# fmt: on

"""Reports to make pages of, and a calculator that reads printed MathML back."""

import math
import re
import unicodedata
from datetime import datetime
from statistics import NormalDist

import etsbook
from etsbook.history.calendar import Calendar
from etsbook.history.series import History
from support.reference import example

CONSTANTS = {"alpha": 0.4137291, "beta": 0.1093417, "gamma": 0.2046839, "phi": 0.9481273}


def monthly(periods=144, scale=1.0, name="air", **more):
    values = tuple(value * scale for value in example("air_passengers")[:periods])
    return History(values, Calendar("month", datetime(1949, 1, 1)), name, **more)


def constants_of(model):
    used = {"alpha": True, "beta": model[1] != "N", "gamma": model[-1] != "N", "phi": "d" in model}
    return {name: value for name, value in CONSTANTS.items() if used[name]}


def fitted(model, history=None, **options):
    return etsbook.fit(history or monthly(), model, **constants_of(model) | options)


def saved(result, folder, name="page"):
    path = folder / f"{name}.html"
    path.write_text(result.page(), encoding="utf-8")
    return path


# What a reader sees in each worked equation, on one line. It knows MathML, and nothing of how the page makes it.
READ_EQUATIONS = """() => {
  const read = (node) => {
    if (getComputedStyle(node).display === "none") return "";
    const parts = [...node.children].map(read);
    if (!parts.length) return node.localName === "mn" ? `[${node.textContent}]` : node.textContent;
    if (node.localName === "mfrac") return `((${parts[0]})/(${parts[1]}))`;
    if (node.localName === "msup") return `${parts[0]}**(${parts[1]})`;
    if (node.localName === "msqrt") return `sqrt(${parts.join("")})`;
    return parts.join("");
  };
  return [...document.querySelectorAll(".worked .equation")].map(read);
}"""
_KEYS = {
    "sqrt": math.sqrt,
    "ln": math.log,
    "exp": math.exp,
    "mod": lambda value, divisor: value % divisor,
    "floor": math.floor,
    "round": lambda value: math.copysign(math.floor(abs(value) + 0.5), value),
    "normalquantile": NormalDist().inv_cdf,
}


def _keyed_in(printed):
    powers = re.sub("×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", r"e\1", printed)
    return unicodedata.normalize("NFKC", powers).replace("−", "-").replace(",", "")


def miss_in_last_places(equation):
    """How far a calculator's answer lies from the printed result. None where there is nothing to work out."""
    sides = equation.split("=")
    if len(sides) != 3 or "critical" in equation:
        return None
    keys = re.sub(r"\[(.*?)\]", lambda number: _keyed_in(number[1]), sides[1])
    keys = re.sub(r"\|(.*?)\|", r"abs(\1)", keys).replace("⌊", "floor(").replace("⌋", ")")
    answer = eval(keys.replace("×", "*").replace("−", "-").replace("\xa0", ""), dict(_KEYS))
    result = _keyed_in(sides[2].strip("[]"))
    digits, _, power = result.partition("e")
    return abs(answer - float(result)) / 10 ** (int(power or 0) - len(digits.partition(".")[2]))

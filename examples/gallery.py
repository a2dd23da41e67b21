"""Builds every kind of output into ./gallery, with an index that links them."""

from html import escape
from pathlib import Path

import openpyxl

import etsbook

EXAMPLES, GALLERY = Path(__file__).parent, Path("gallery")


def history(name):
    return etsbook.read(EXAMPLES / f"{name}.csv").histories[0]


def main():
    air = history("air_passengers")
    results = {
        "forecast": etsbook.fit(air),
        "jde": etsbook.fit(air, convention="jde", windows=[(3, 1), (3, 2)]),
        "damped-with-holdout": etsbook.fit(history("ausair"), "damped", holdout=6),
        "blend": etsbook.fit(history("austourists"), "blend"),
        "comparison": etsbook.compare(history("austourists"), origins=3),
    }
    for name, result in results.items():
        result.to_excel(GALLERY / f"{name}.xlsx", force=True)
        result.to_html(GALLERY / f"{name}.html", force=True)
    etsbook.template(per="quarter").to_excel(GALLERY / "template.xlsx", force=True)
    etsbook.forecast_many(EXAMPLES / "australia.csv", GALLERY / "portfolio", force=True)

    made = etsbook.exercise(history("austourists"), GALLERY / "class", model="hw-mul", seed=1, force=True)
    etsbook.mark(made.folder, [made.students[0].key], force=True)

    # Something for the audit to find: a number typed over a formula.
    overwritten = openpyxl.load_workbook(GALLERY / "forecast.xlsx")
    overwritten["Level"]["I150"] = 450
    overwritten.save(GALLERY / "overwritten.xlsx")
    etsbook.audit_file(GALLERY / "overwritten.xlsx").save(GALLERY / "audit", force=True)

    files = sorted(path.relative_to(GALLERY).as_posix() for path in GALLERY.rglob("*.*"))
    links = "".join(f'<li><a href="{escape(name)}">{escape(name)}</a>\n' for name in files if name != "index.html")
    index = GALLERY / "index.html"
    index.write_text(f'<!DOCTYPE html><meta charset="utf-8"><title>etsbook gallery</title><ul>\n{links}</ul>', "utf-8")
    print(f"Wrote {index}")


if __name__ == "__main__":
    main()

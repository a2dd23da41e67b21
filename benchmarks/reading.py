"""Time and memory to read files of growing size, and to refuse input past the limits.

python benchmarks/reading.py
"""

import sys
import tempfile
import timeit
import zipfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import xlsxwriter
from measuring import cost_of, sales

from etsbook import limits
from etsbook.history.frames import as_history

MONTHS = [f"{2015 + at // 12}-{at % 12 + 1:02}" for at in range(120)]
READ = """
import sys, etsbook
try:
    print(len(etsbook.read(sys.argv[1], gaps=sys.argv[2] or None).histories), "series")
except etsbook.DataError as error:
    print("refused:", str(error)[:70])
"""


def long_csv(path, items, months=MONTHS):
    shapes = [sales(len(months), 12, seed) for seed in range(50)]
    with path.open("w", encoding="utf-8") as file:
        file.write("item,month,qty\n")
        for item in range(items):
            rows = zip(months, shapes[item % 50], strict=True)
            file.writelines(f"s{item:06},{month},{value * (1 + item / 997):.2f}\n" for month, value in rows)


def daily_csv(path, days, last=""):
    rows = (f"{date(1880, 1, 1) + timedelta(at)},{at % 97}\n" for at in range(days))
    path.write_text("date,qty\n" + "".join(rows) + last, encoding="utf-8")


def far_cell(path, cell):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", 1)
        sheet.write(cell, 2)


def two_gigabytes(path):
    archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("xl/worksheets/sheet1.xml", "w") as part:
        for _ in range(2_000):
            part.write(b" " * 1_000_000)


CASES = {
    "1 x 120 months": lambda path: long_csv(path, 1),
    "1,000 x 120": lambda path: long_csv(path, 1_000),
    "10,000 x 120": lambda path: long_csv(path, 10_000),
    "100,000 x 120": lambda path: long_csv(path, limits.MAX_SERIES),
    "100,001 x 24": lambda path: long_csv(path, limits.MAX_SERIES + 1, MONTHS[:24]),
    "100,001 x 120": lambda path: long_csv(path, limits.MAX_SERIES + 1),
    "50,000 days": lambda path: daily_csv(path, limits.MAX_PERIODS),
    "50,001 days": lambda path: daily_csv(path, limits.MAX_PERIODS + 1),
    "1,000 days and a typo": lambda path: daily_csv(path, 1_000, "2382-09-27,1\n"),
    "a cell at XFD1048576": lambda path: far_cell(path, "XFD1048576"),
    "a cell at CA1048576": lambda path: far_cell(path, "CA1048576"),
    "unpacks to 2 GB": two_gigabytes,
}


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sales")
        for name, write in CASES.items():
            write(path)
            cost = cost_of(sys.executable, "-c", READ, path, "zero" if "typo" in name else "")
            print(f"{name:24}{cost.seconds:7.2f} s{cost.megabytes:7.0f} MB  {cost.output.strip()}", flush=True)
    array = np.array(sales(120, 12))
    seconds = min(timeit.repeat(lambda: as_history(array), number=1_000)) / 1_000
    print(f"as_history on an array of 120: {seconds * 1e6:.0f} microseconds")


if __name__ == "__main__":
    main()

"""Makes the ready templates in this folder. Run it after any change to the workbook; a test compares the two."""

from pathlib import Path

import etsbook

PERIODS = {"monthly": "month", "quarterly": "quarter", "weekly": "week", "daily": "day"}
TEMPLATES = {
    **{f"{name}-additive": {"model": "hw-add", "per": per} for name, per in PERIODS.items()},
    **{f"{name}-multiplicative": {"model": "hw-mul", "per": per} for name, per in PERIODS.items()},
    "non-seasonal": {"model": "damped", "per": "count"},
    "jde-method-12": {"convention": "jde", "per": "month"},
}

if __name__ == "__main__":
    for name, options in TEMPLATES.items():
        print(etsbook.template(**options).to_excel(Path(__file__).with_name(f"{name}.xlsx"), force=True))

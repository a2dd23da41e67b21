"""Checks forecast arithmetic: in our own workbooks, in tables of numbers, and in other people's formulas."""

"""Recovers a method from how columns of numbers relate, with or without formulas behind them."""

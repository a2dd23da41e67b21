"""A file as cells and formulas. Knows nothing of forecasting."""

"""Expression trees, the Calculation and its evaluator. Nothing here knows of forecasting."""

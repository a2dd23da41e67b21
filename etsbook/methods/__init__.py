"""All forecasting arithmetic: equations, start rules, conventions, intervals and error measures."""

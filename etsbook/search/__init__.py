"""Estimation: a compiled search for the constants, imported only when something must be estimated."""

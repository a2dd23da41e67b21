"""The stated limits. Input past one of them is refused before any work starts."""

MAX_PERIODS = 50_000
MAX_SEASON_LENGTH = 366
MAX_HORIZON = 1_000
MAX_SPARE_ROWS = 10_000
MAX_UNPACKED_BYTES = 500_000_000
# Squared errors, and variances built on them, must stay within a float.
MAX_MAGNITUDE = 1e30

"""Seeded sales histories."""

import math


def sales(rng, periods, season_length=1, *, trend=True):
    """Whole units around a wandering level."""
    level = rng.choice([120, 450, 2300, 18000]) * rng.uniform(0.8, 1.3)
    slope = level * rng.uniform(0.004, 0.02) * trend
    phase, swing = rng.uniform(0, 6.3), rng.uniform(0.15, 0.35) * (season_length > 1)
    shape = [
        1 + swing * (math.sin(phase + 6.283 * at / season_length) + rng.gauss(0, 0.2)) for at in range(season_length)
    ]
    values = []
    for period in range(periods):
        level += slope + rng.gauss(0, 0.015 * level)
        values.append(float(round(level * shape[period % season_length] * (1 + rng.gauss(0, 0.05)))))
    return values

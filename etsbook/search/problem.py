"""What Python and the compiled search agree on: one record of numbers and addresses."""

from typing import Any, NamedTuple, TypeAlias

Buffer: TypeAlias = Any  # an address in Python; a pointer to floats in compiled code

LANES = 8  # trial points that go through the history side by side

# A point holds each constant as a share of the way from its lower bound to its upper, then the start values.
ALPHA, BETA, GAMMA, PHI, LEVEL, TREND, FIRST_INDEX = range(7)
# The outcome holds the four constants themselves, then these.
LOSS, SQUARES, LOG_FITTED, LOWEST, OUTCOME_SIZE = range(4, 9)

LIKELIHOOD, MSE, MAD, MAPE = range(4)
OBJECTIVES = {"likelihood": LIKELIHOOD, "mse": MSE, "mad": MAD, "mape": MAPE}


class Problem(NamedTuple):
    """Every field is 8 bytes wide, so the packed record has the same layout on both sides."""

    error_form: int
    trend_form: int
    damped: int
    season_form: int
    from_new_level: int
    cycle: int
    objective: int
    ahead: int  # periods over which the lowest forecast is taken
    shared_gamma: int  # whether gamma stays within 1 - alpha
    free_constants: int
    free_count: int  # those constants, and the start values that are searched for
    seed_groups: int
    lower: Buffer  # by constant; one that is given has equal bounds
    upper: Buffer
    free: Buffer  # places in a point, constants first
    seeds: Buffer  # by group, constant and lane
    # What depends on the history.
    periods: int
    unscored: int  # leading periods that the outcome's sums leave out
    negligible: float  # an error that is only rounding
    admissible: int  # whether beta stays within `bounds.beta_limit`
    actual: Buffer
    start: Buffer  # the point whose start values each descent sets out from
    best: Buffer  # the point found
    outcome: Buffer
    # Working space, since compiled code allocates nothing.
    point: Buffer
    trial: Buffer  # by place and lane
    constants: Buffer  # by constant and lane
    indices: Buffer  # by season and lane
    losses: Buffer  # by lane
    errors: Buffer  # by batch, period and lane
    factors: Buffer  # by column of the Jacobian
    gram: Buffer
    move: Buffer


def working_space(periods: int, cycle: int, free_count: int) -> list[int]:
    """How many floats each of a Problem's last fields needs."""
    places, columns = FIRST_INDEX + cycle, (free_count // LANES + 1) * LANES
    return [
        places,
        places * LANES,
        LEVEL * LANES,
        cycle * LANES,
        LANES,
        periods * columns,
        columns,
        columns**2,
        columns,
    ]

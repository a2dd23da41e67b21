"""Where descents set out from. A loss often has several valleys, so each group of seeds covers one region."""

from array import array
from functools import cache
from itertools import product

from etsbook.methods.method import Method

# In each group: the shares of alpha, beta, gamma and phi to combine, one combination for each lane.
_GROUPS = (
    ((0.3, 0.6), (0.02, 0.3), (0.02, 0.4), (0.8,)),
    ((0.0, 0.03), (0.0, 0.5), (0.0,), (0.5, 1.0)),
    ((0.85, 0.99), (0.0, 0.8), (0.02,), (0.1, 0.9)),
    ((0.05, 0.15), (0.95,), (0.0, 0.3), (0.3, 0.9)),
)


@cache
def _packed(groups: tuple[tuple[tuple[float, ...], ...], ...]) -> "array[float]":
    return array("d", [share for group in groups for lanes in zip(*product(*group), strict=True) for share in lanes])


def seeds_for(method: Method) -> tuple[int, "array[float]"]:
    """The number of groups, and their shares by group, constant and lane."""
    return len(_GROUPS), _packed(_GROUPS)

"""Where a test or a sign changes along segments, in floating point."""

from collections.abc import Callable
from typing import Any

import numpy as np

from uaproof.numeric.floats import Floats


def bisected(passing: Floats, failing: Floats, test: Callable[[Floats], Any], steps: int) -> Floats:
    """On each segment, a point that passes the test and is next to one that does not.

    The ends are arrays of numbers, or of points by rows, and the test takes such an array.
    """
    for _ in range(steps if len(passing) else 0):
        middle = (passing + failing) / 2
        passes = test(middle).reshape(-1, *[1] * (middle.ndim - 1))
        passing, failing = np.where(passes, middle, passing), np.where(passes, failing, middle)
    return passing


def first_sign_change(
    f: Callable[[Floats], Floats], grid: Floats, points: int, rounds: int
) -> float | None:
    """A place just before f first changes sign on a grid. Each finer grid has so many points."""
    for _ in range(rounds):
        signs = np.sign(f(grid))
        if not len(changes := np.flatnonzero(signs * signs[0] < 0)):
            return None
        before = np.flatnonzero(signs[: changes[0]] == signs[0])[-1]
        grid = np.linspace(grid[before], grid[changes[0]], points)
    return float(grid[0])

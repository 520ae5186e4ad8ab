"""Boxes in floating point: the one around a state, its finite part, and grids."""

from collections.abc import Iterable, Sequence

import numpy as np

from uaproof.kernel.core.state import State
from uaproof.numeric.floats import Floats


def float_box(state: State, names: Sequence[str]) -> tuple[Floats, Floats]:
    """The low and the high ends of these variables, which may be infinite."""
    sides = [state.box(name) for name in names]
    low = np.array([-np.inf if side.low is None else float(side.low) for side in sides])
    return low, np.array([np.inf if side.high is None else float(side.high) for side in sides])


def finite_box(low: Floats | float, high: Floats | float, reach: float) -> tuple[Floats, Floats]:
    """As `samples.finite_ends`."""
    low = np.where(np.isfinite(low), low, np.minimum(high, 0) - reach)
    return low, np.where(np.isfinite(high), high, np.maximum(low, 0) + reach)


def mesh(axes: Iterable[Floats]) -> Floats:
    """A row for each choice of one value from each axis."""
    return np.stack([m.ravel() for m in np.meshgrid(*axes, indexing="ij")], axis=-1)

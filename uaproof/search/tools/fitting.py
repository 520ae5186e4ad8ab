"""Least squares in floating point: linear with signs, and nonlinear from many starts at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uaproof.numeric.floats import Floats

_DECREASE, _INCREASE = 1 / 3, 4
"""Marquardt's factors on the damping, after a step that helps and one that does not."""


def least_squares(design: Floats, targets: Floats, positive: Sequence[int] = ()) -> Floats:
    """Weights for the columns. One in `positive` that comes out negative is left out."""
    kept = np.ones(design.shape[1], bool)
    while True:
        weights = np.linalg.lstsq(design * kept, targets)[0] * kept
        worst = min(positive, key=weights.__getitem__, default=None)
        if worst is None or weights[worst] >= 0:
            return np.asarray(weights)
        kept[worst] = False


def damped_steps(jacobians: Floats, residuals: Floats, damping: Floats) -> Floats:
    """The Levenberg-Marquardt step of each start, to be subtracted from its unknowns."""
    _, equations, unknowns = jacobians.shape
    ridge = damping[:, None, None] * np.eye(min(equations, unknowns))
    errors = residuals[..., None]
    if equations < unknowns:  # the same step, from the smaller system
        steps = jacobians.mT @ np.linalg.solve(jacobians @ jacobians.mT + ridge, errors)
    else:
        steps = np.linalg.solve(jacobians.mT @ jacobians + ridge, jacobians.mT @ errors)
    return np.asarray(steps[..., 0])


def next_damping(damping: Floats, has_helped: NDArray[Any]) -> Floats:
    return damping * np.where(has_helped, _DECREASE, _INCREASE)


def identity_weights(columns: Floats, wanted: Floats, error: float) -> Floats | None:
    """Weights under which the columns add up to `wanted`, if some do within about this error."""
    if not (np.isfinite(columns).all() and np.isfinite(wanted).all()):
        return None
    weights = least_squares(columns, wanted)
    return weights if np.allclose(columns @ weights, wanted, error, error) else None

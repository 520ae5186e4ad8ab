"""Where a curve runs through a polygon, judged in floating point."""

from collections.abc import Sequence

import numpy as np
from flint import fmpq

from uaproof.kernel.analysis.germs import RATIONAL
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import Term, compare
from uaproof.kernel.geometry.polyhedra import Plane, Polyhedron, integral
from uaproof.numeric.floats import Floats
from uaproof.search.budget import Budget
from uaproof.search.formulas.cases import refutation_of
from uaproof.search.tools.data import value_at
from uaproof.search.tools.planes import corners, formula
from uaproof.search.tools.rounding import ceil_log2
from uaproof.search.tools.samples import cell_points

_FAR = 2**20
"""No cut is made farther out than this."""


def side_of_curve(
    curve: Term, inputs: Sequence[str], cell: Polyhedron, budget: Budget
) -> tuple[str | None, Plane | None]:
    """The relation of the formula to 0 on the polygon, or else a line to cut the polygon by.

    The line is a side of a strip around the curve, if that takes off much; else it halves.
    """
    if cell.lines or not all(ray[2] for ray, _ in cell.rays):
        return _unbounded(curve, inputs, cell, budget)
    vertices = np.array(corners(cell), float)
    points = _spread(vertices)
    values = value_at(curve, inputs, points)
    span = np.ptp(vertices, axis=0)
    if np.isfinite(values).all():
        middle = points.mean(axis=0)
        design = np.column_stack([points - middle, np.ones(len(points))])
        fit = np.linalg.lstsq(design, values, rcond=None)[0]
        straight = design @ fit
        room = np.ptp(values - straight) / 16
        if not curve.ops <= RATIONAL:  # Boxes will have to fit between the curve and the polygon.
            room = max(4 * room, np.ptp(values) / 24)
        if values.min() > room or values.max() < -room:
            return (">" if values[0] > 0 else "<"), None
        ends = [straight[values < 2 * room].max(), straight[values > -2 * room].min()]
        shares = [straight.max() - ends[0] - 2 * room, ends[1] - straight.min() - 2 * room]
        if max(shares) > np.ptp(straight) / 5:
            level = ends[0] + 2 * room if shares[0] > shares[1] else ends[1] - 2 * room
            if line := _rounded(fit[:2], middle, fit[2] - level, span.max(), room, cell):
                return None, line
    axis = int(span[1] > span[0])
    scale = 2 ** max(0, ceil_log2(4 / span[axis]))
    at = round((vertices[:, axis].min() + span[axis] / 2) * scale)
    return None, (scale * (1 - axis), scale * axis, -at)


def _spread(vertices: Floats) -> Floats:
    """Points along the sides of a convex polygon, and on smaller copies of them."""
    centre = vertices.mean(axis=0)
    ring = vertices[np.argsort(np.arctan2(*(vertices - centre).T))] - centre
    steps = np.linspace(0, 1, 24, endpoint=False)[:, None, None]
    sides = (ring + steps * (np.roll(ring, 1, axis=0) - ring)).reshape(-1, 2)
    return np.concatenate([centre + share * sides for share in (1, 0.8, 0.6, 0.4, 0.2, 0.05)])


def _rounded(
    slope: Floats, middle: Floats, height: float, span: float, room: float, cell: Polyhedron
) -> Plane | None:
    """The line slope * (x - middle) + height = 0 in short numbers, if it crosses the polygon."""
    scale = 2.0 ** ceil_log2(4 * max(span, 1) / max(room, 1e-12))
    whole = np.round(slope * scale)
    line = integral([fmpq(int(v)) for v in (*whole, np.round(height * scale - whole @ middle))])
    return line if len(cell.halves(line)) == 2 else None


def _unbounded(
    curve: Term, inputs: Sequence[str], cell: Polyhedron, budget: Budget
) -> tuple[str | None, Plane | None]:
    """Samples cannot judge such a polygon: prove the sign, or cut farther out."""
    state = State.of(compare(formula(wall, inputs), ">", 0) for wall in cell.walls)
    points = np.array([[float(v) for v in p] for p in cell_points(cell, False, False)])
    values = value_at(curve, inputs, points)
    for side, other, seems in (">", "<=", values > 0), ("<", ">=", values < 0):
        if seems.all() and refutation_of(state.assume(compare(curve, other, 0)), budget):
            return side, None
    reach = 1
    while reach <= _FAR:
        for line in (1, 0, -reach), (1, 0, reach), (0, 1, -reach), (0, 1, reach):
            if len(cell.halves(line)) == 2:
                return None, line
        reach *= 2
    return None, None

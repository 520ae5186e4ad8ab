"""Points at which to look at a task."""

from collections.abc import Sequence
from itertools import product
from random import Random

from flint import fmpq

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import Term, num, var
from uaproof.kernel.geometry.polyhedra import Polyhedron
from uaproof.search.tools.planes import generators


def cell_points(cell: Polyhedron, just_one: bool, closed: bool) -> list[Point]:
    """A point inside a cell; and points near its corners and far out, and at them if `closed`."""
    centre = cell.inside()
    points = [centre]
    for *direction, weight in () if just_one else generators(cell):
        if weight:
            way = [fmpq(d, weight) - c for d, c in zip(direction, centre, strict=True)]
            shares = [fmpq(1, 2), fmpq(15, 16), 1 - fmpq(1, 2**12), *[fmpq(1)] * closed]
        else:
            way = [fmpq(d, max(map(abs, direction))) for d in direction]
            shares = [fmpq(1), fmpq(16), fmpq(2**12)]
        points += [tuple(c + s * w for c, w in zip(centre, way, strict=True)) for s in shares]
    return points


def grid_points(inputs: Sequence[str], domain: Term, *, generic: bool) -> list[Point]:
    """A few hundred round points that fill the domain's box; some may be outside the domain.

    `generic` moves each a little, so that no three are on a line.
    """
    state, random = State.of([domain]), Random(0)
    free = [name for name in inputs if name not in state.solved]
    steps = {1: 64, 2: 12, 3: 4}.get(len(free), 2)
    axes = [_axis(state.box(name), steps) for name in free]
    if len(free) <= 5:
        points = list(product(*axes))
    else:
        points = [tuple(map(random.choice, axes)) for _ in range(200 + 4 * len(free))]
    found = []
    for point in points:
        shifts = [fmpq(random.randint(-8, 8) * generic, 64 * steps) for _ in point]
        moved = zip(free, point, shifts, axes, strict=True)
        at = {
            name: num(v + shift * min(axis[-1] - axis[0], fmpq(8)))
            for name, v, shift, axis in moved
        }
        values = [normal(state.normal(var(name)), at) for name in inputs]
        if all(v.op == "num" for v in values):
            found.append(tuple(v.data for v in values))
    return found


def finite_ends(extent: Range, reach: int) -> tuple[fmpq, fmpq]:
    """The ends of a range. One that it lacks is taken `reach` beyond both 0 and the other end."""
    low = extent.low if extent.low is not None else min(extent.high or fmpq(), fmpq()) - reach
    return low, extent.high if extent.high is not None else max(low, fmpq()) + reach


def _axis(extent: Range, steps: int) -> list[fmpq]:
    low, high = finite_ends(extent, 3)
    inner = [low + (high - low) * k / steps for k in range(steps + 1)]
    far = [4**k for k in range(1, 1 + min(steps // 4, 6))]
    below = [low - d for d in reversed(far)] if extent.low is None else []
    return [*below, *inner, *([high + d for d in far] if extent.high is None else [])]

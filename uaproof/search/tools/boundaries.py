"""The cells of a piecewise-affine task, and points on the facets where its target changes."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from random import Random
from typing import Any

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.geometry.pieces import affine_cells
from uaproof.kernel.geometry.polyhedra import Plane, Polyhedron, reverse
from uaproof.kernel.geometry.rules.edges import factored
from uaproof.search.tools.planes import height
from uaproof.search.tools.rounding import multiple_below
from uaproof.search.tools.samples import cell_points

_MOST_CELLS = 400


@dataclass(frozen=True)
class Boundary:
    """A piecewise-affine task: its cells, and where the target changes from one to the next."""

    cells: list[Polyhedron]
    crossings: dict[Plane, list[tuple[Point, Point]]]
    """For each hyperplane, points on it, each with a step that leads into the cell on each side."""

    def straddles(self, each: int, bits: int) -> list[tuple[Point, Point, Point]]:
        """Points on each hyperplane, between two that are near it; nearer with more `bits`."""
        return [
            (moved(on, step, -fmpq(1, 2**bits)), on, moved(on, step, fmpq(1, 2**bits)))
            for crossings in self.crossings.values()
            for on, step in crossings[:each]
        ]


def moved(point: Point, step: Point, times: fmpq | int) -> Point:
    return tuple(p + times * s for p, s in zip(point, step, strict=True))


@lru_cache(maxsize=4)
def boundary_of(task: Task) -> Boundary | None:
    """None unless the domain and the target are piecewise affine, with few cells."""
    roots = [factored(normal(f)) for f in task.formulas]
    found: list[tuple[Polyhedron, list[Any]]] = []
    with suppress(Rejected):
        cells = affine_cells(task.inputs, normal(surely(task.domain)), roots)
        found = list(islice(cells, _MOST_CELLS + 1))
    if not 0 < len(found) <= _MOST_CELLS:
        return None
    sides: dict[Plane, list[tuple[Polyhedron, list[Any]]]] = {}
    for cell, values in found:
        for wall in cell.walls[1:]:
            sides.setdefault(wall, []).append((cell, values))
    crossings, random = {}, Random(0)
    for wall in (w for w in sides if w > reverse(w)):
        unions = [
            [w for w in (*a.walls[1:], *b.walls[1:]) if w not in (wall, reverse(wall))]
            for a, ours in sides[wall]
            for b, theirs in sides.get(reverse(wall), ())
            if ours != theirs
        ]
        around = (Polyhedron.within(len(task.inputs), walls) for walls in unions)
        halves = [both for union in around if union and len(both := union.halves(wall)) == 2]
        if halves:
            found_here: dict[Point, Point] = {}
            while len(found_here) < (1 if len(task.inputs) == 1 else len(task.inputs) + 2):
                below, above = halves[len(found_here) % len(halves)]
                found_here.setdefault(*_crossing(wall, below, above, random))
            crossings[wall] = list(found_here.items())
    return Boundary([cell for cell, _ in found], crossings)


def _crossing(
    wall: Plane, below: Polyhedron, above: Polyhedron, random: Random
) -> tuple[Point, Point]:
    """A round point of the facet between two cells, by chance, and a step along an axis."""
    a, b = _inner(above, random), _inner(below, random)
    share = height(wall, a) / (height(wall, a) - height(wall, b))
    exact = tuple(p + share * (q - p) for p, q in zip(a, b, strict=True))
    k = min((k for k, w in enumerate(wall[:-1]) if w), key=lambda k: abs(wall[k]))
    axis = tuple(fmpq((i == k) * (1 if wall[k] > 0 else -1)) for i in range(len(a)))
    bits = random.randint(4, 6)
    while True:
        near = tuple(multiple_below(v, fmpq(1, 2**bits)) for v in exact)
        on = moved(near, axis, -height(wall, near) / abs(wall[k]))
        step = tuple(v / 2 ** (bits - 3) for v in axis)
        ends = ((moved(on, step, 1), above), (moved(on, step, -1), below))
        if all(height(w, end) > 0 for end, cell in ends for w in cell.walls):
            return on, step
        bits += 1


def _inner(cell: Polyhedron, random: Random) -> Point:
    """A point of the cell, by chance."""
    corners = cell_points(cell, just_one=False, closed=False)
    near = [p for p in corners if max(map(abs, p)) <= 64 * (1 + max(map(abs, corners[0])))]
    picks = [corners[0], *random.choices(near, k=3)]
    shares = [random.randint(1, 30) for _ in picks]
    return tuple(
        sum((s * v for s, v in zip(shares, column, strict=True)), fmpq()) / sum(shares)
        for column in zip(*picks, strict=True)
    )

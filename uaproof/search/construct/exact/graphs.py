"""A piecewise-affine target as hyperplanes, and an affine map on each of their cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice

from flint import fmpq

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import TRUE, Term, num, subterms
from uaproof.kernel.geometry.pieces import Affine, affine_cells
from uaproof.kernel.geometry.polyhedra import Plane, Polyhedron, dot, plane_of, reverse
from uaproof.search.tools.flats import Chart
from uaproof.search.tools.planes import arrangement, corners, distinct, face, generators, height

_MOST_CELLS = 3000


def towards(point: Point, ray: Plane) -> Point:
    """Halfway from a point to a corner, or one step in an endless direction."""
    scale = ray[-1] or max(map(abs, ray))
    moved = (x + fmpq(v, scale) for x, v in zip(point, ray, strict=False))
    return tuple(x / 2 if ray[-1] else x for x in moved)


def middle_of_side(cell: Polyhedron, plane: Plane) -> Point | None:
    """A point amid the part of the cell's boundary that lies in the hyperplane."""
    side = face(cell, plane)
    return side.inside() if any(ray[-1] for ray, _ in side.rays) else None


def is_listable(chart: Chart, target: Term) -> bool:
    """Whether the cells are few. Past five inputs, even a simplex or a box has too many."""
    tests = {t.args[0] for t in subterms(target) if t.op in ("cmp", "relu")}
    is_low = len(frozenset().union(*(t.free for t in tests))) <= 5
    return (is_low or len(tests) <= 9) and chart.is_small(target)


@dataclass(frozen=True)
class Graph:
    chart: Chart
    output: int
    planes: list[Plane]
    cells: dict[int, tuple[Polyhedron, Affine]]
    """By the bits of the hyperplanes that are positive there."""

    @staticmethod
    def of(chart: Chart, output: int) -> "Graph | None":
        """None unless the target is affine on not too many polyhedra."""
        target = chart.target(output)
        if not is_listable(chart, target):
            return None
        try:
            parts = list(
                islice(affine_cells(chart.inputs, chart.polyhedral, [target]), _MOST_CELLS)
            )
            tests = (t.args[0] for t in subterms(chart.domain) if t.op == "cmp")
            borders = filter(None, (plane_of(t, chart.inputs) for t in tests))
            planes = distinct([*(wall for cell, _ in parts for wall in cell.walls), *borders])
            cells: dict[int, tuple[Polyhedron, Affine]] = {}
            for part, (affine,) in parts:
                cells |= {mask: (cell, affine) for mask, cell in arrangement(part, planes)}
                if len(cells) >= _MOST_CELLS:
                    return None
        except (Rejected, GaveUp):
            return None
        return Graph(chart, output, planes, cells)

    def value(self, point: Point) -> fmpq | None:
        """The target, if the point is in the domain."""
        values = dict(zip(self.chart.inputs, map(num, point), strict=True))
        if normal(self.chart.domain, values) is not TRUE:
            return None
        found = normal(self.chart.target(self.output), values)
        return found.data if found.op == "num" else None

    @cached_property
    def breaks(self) -> list[Plane]:
        """The hyperplanes across which the affine map changes."""
        return [
            plane
            for i, plane in enumerate(self.planes)
            if any(self.cells.get(m ^ 1 << i, c)[1] != c[1] for m, c in self.cells.items())
        ]

    def sides(self) -> Iterator[tuple[int, int, Point]]:
        """Each cell's bits, the place of a hyperplane that it touches, and a point of both."""
        places = {p: i for i, plane in enumerate(self.planes) for p in (plane, reverse(plane))}
        for mask, (cell, _) in self.cells.items():
            for wall in cell.walls:
                if wall in places and (point := middle_of_side(cell, wall)) is not None:
                    yield mask, places[wall], point
                    for ray, _ in (
                        cell.rays if self.chart.domain is not self.chart.polyhedral else ()
                    ):
                        if not dot(wall, ray):  # The middle may be outside a curved domain.
                            yield mask, places[wall], reduce(towards, [ray] * 5, point)

    def inner_samples(self) -> dict[Point, fmpq]:
        """Values at enough points of each cell to fix an affine map."""
        found = {}
        for cell, affine in self.cells.values():
            inside = cell.inside()
            for point in (inside, *(towards(inside, ray) for ray in generators(cell))):
                found[point] = height(affine, point)
        return found

    def edge_samples(self) -> dict[Point, fmpq]:
        """Values on the sides and at the corners of the cells; on a line, at lone points too."""
        points = [corner for cell, _ in self.cells.values() for corner in corners(cell)]
        points += [point for *_, point in self.sides()]
        points += [(fmpq(-plane[1], plane[0]),) for plane in self.planes if len(plane) == 2]
        values = {point: self.value(point) for point in dict.fromkeys(points)}
        return {point: value for point, value in values.items() if value is not None}

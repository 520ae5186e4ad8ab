"""Hyperplanes, as terms and as tuples of integers, and the polyhedra that they bound."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice
from operator import mul

from flint import fmpq, fmpq_mat

from uaproof.errors import GaveUp
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.terms import (
    ONE,
    POS,
    Term,
    combination,
    var,
)
from uaproof.kernel.geometry.polyhedra import (
    Plane,
    Polyhedron,
    cells,
    dot,
    primitive,
    reverse,
    walls_of,
)
from uaproof.search.tools.elimination import null_space

MOST_CELLS = 12_000

Cell = tuple[int, Polyhedron]
"""A bit for each hyperplane that is positive on it, and its shape."""


def arrangement(space: Polyhedron, planes: Sequence[Plane]) -> list[Cell]:
    """Raises GaveUp if there are too many cells."""
    found = [
        (sum(1 << i for i, sign in enumerate(signs) if sign == POS), cell)
        for signs, cell in islice(cells(space, planes), MOST_CELLS)
    ]
    if len(found) == MOST_CELLS:
        raise GaveUp(f"The hyperplanes make more than {MOST_CELLS:,} cells.")
    return found


def formula(plane: Sequence[int | fmpq], inputs: Sequence[str]) -> Term:
    """The affine function with these weights, and the last entry as its constant."""
    pairs = zip([*map(var, inputs), ONE], plane, strict=True)
    return combination((t, c) for t, c in pairs if c)


def distinct(planes: Iterable[Plane]) -> list[Plane]:
    """Each hyperplane once, with a positive first weight, in the order of first appearance."""
    return list(dict.fromkeys(max(p, reverse(p)) for p in planes if any(p[:-1])))


def height(affine: Sequence[fmpq | int], point: Sequence[fmpq | int]) -> fmpq:
    """An affine function, as weights and then a constant, at a point."""
    return fmpq(sum(map(mul, point, affine), fmpq()) + affine[-1])


def gradient(p: Term, inputs: Sequence[str]) -> list[Term]:
    return [normal(derivative(p, name)) for name in inputs]


def centre_of(quadric: Term, inputs: Sequence[str]) -> tuple[fmpq, ...] | None:
    """The one point at which its gradient is 0, if that is affine."""
    rows = [row for slope in gradient(quadric, inputs) if (row := affine_parts(slope, inputs))]
    if len(rows) < len(inputs) or not (matrix := fmpq_mat([row[0] for row in rows])).det():
        return None
    return tuple(matrix.solve(fmpq_mat([[-row[1]] for row in rows])).entries())


def joins(points: Sequence[Plane], size: int, most: int) -> Iterator[Plane]:
    """Hyperplanes through as many of the points as fix one."""
    for group in islice(combinations(points, size), most):
        if len(basis := null_space(group)) == 1:
            yield primitive(basis[0])


def axes(size: int) -> list[Plane]:
    return [tuple(int(i == k) for i in range(size)) for k in range(size)]


def generators(cell: Polyhedron) -> list[Plane]:
    """Corners, and directions in which the cell has no end, as (t*x, t)."""
    return [*(ray for ray, _ in cell.rays), *cell.lines, *map(reverse, cell.lines)]


def least_value(weights: Sequence[fmpq | int], cells: Iterable[Polyhedron]) -> fmpq | None:
    """Of a linear form on some cells; None if it falls without end."""
    values: list[fmpq] = []
    for *direction, scale in (ray for cell in cells for ray in generators(cell)):
        value = fmpq(sum(w * v for w, v in zip(weights, direction, strict=True)))
        if scale:
            values.append(value / scale)
        elif value < 0:
            return None
    return min(values, default=fmpq())


def corners(cell: Polyhedron) -> list[tuple[fmpq, ...]]:
    return [tuple(fmpq(v, ray[-1]) for v in ray[:-1]) for ray, _ in cell.rays if ray[-1]]


def face(cell: Polyhedron, plane: Plane) -> Polyhedron:
    """The part of a cell's boundary that lies in a hyperplane, by its generators alone."""
    return Polyhedron((), cell.lines, tuple(pair for pair in cell.rays if not dot(plane, pair[0])))


def clearance(cell: Polyhedron, point: Sequence[fmpq]) -> fmpq | None:
    """The radius of the largest cube around a point that fits in the cell; None if all do."""
    walls = (wall for wall in cell.walls if any(wall[:-1]))
    return min((height(wall, point) / sum(map(abs, wall[:-1])) for wall in walls), default=None)


def enclosing(condition: Term, inputs: Sequence[str]) -> Polyhedron | None:
    """The polyhedron of a normal condition's affine conjuncts; None if it has no interior."""
    return Polyhedron.within(len(inputs), walls_of(condition, inputs)[0])

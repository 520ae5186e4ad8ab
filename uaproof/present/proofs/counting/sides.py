"""On which side of a hyperplane a rational point lies."""

from collections.abc import Iterable, Sequence

from flint import fmpq

from uaproof.kernel.geometry.polyhedra import Plane


def value_at(plane: Plane, point: Sequence[fmpq]) -> fmpq:
    return sum(map(fmpq.__mul__, (*point, fmpq(1)), plane), fmpq())


def is_inside(point: Sequence[fmpq], walls: Iterable[Plane]) -> bool:
    return all(value_at(wall, point) > 0 for wall in walls)

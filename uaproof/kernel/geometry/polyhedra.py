"""Open convex polyhedra and arrangements of hyperplanes, in exact integers.

A plane (a, b) is the function a*x + b. A polyhedron is kept as the cone of (t*x, t), t > 0, by
its generators (the double description), so that every question about it is a dot product.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import gcd, lcm
from operator import mul

from flint import fmpq

from uaproof.errors import TooLarge
from uaproof.kernel.core import limits
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.terms import NEG, NIL, POS, Term

Plane = tuple[int, ...]


def primitive(vector: Sequence[int]) -> Plane:
    common = gcd(*vector)
    return tuple([v // common for v in vector]) if common > 1 else tuple(vector)


def integral(vector: Sequence[fmpq]) -> Plane:
    """The positive multiple that has whole entries with no common factor."""
    scale = lcm(*[int(v.q) for v in vector])
    return primitive([int((v * scale).p) for v in vector])


def plane_of(p: Term, inputs: Sequence[str]) -> Plane | None:
    """The plane of a normal form, up to a positive factor, if it is affine in the inputs."""
    parts = affine_parts(p, inputs)
    return None if parts is None else integral([*parts[0], parts[1]])


def reverse(plane: Plane) -> Plane:
    return tuple([-v for v in plane])


def unoriented(plane: Plane) -> Plane:
    """The primitive multiple whose first entry other than 0 is positive. There must be one."""
    common = gcd(*plane) if next(filter(None, plane)) > 0 else -gcd(*plane)
    return tuple([v // common for v in plane])


def dot(a: Sequence[int], b: Sequence[int]) -> int:
    return sum(map(mul, a, b))


def _mix(s: int, a: Plane, t: int, b: Plane) -> Plane:
    return primitive([s * u + t * v for u, v in zip(a, b, strict=True)])


@dataclass(frozen=True)
class Polyhedron:
    """The points at which every wall is positive; there are some.

    The closed cone is the span of `lines` plus the nonnegative sums of `rays`. Each ray is
    extreme, and comes with a bit for each wall on which it lies. The first wall is t > 0.
    """

    walls: tuple[Plane, ...]
    lines: tuple[Plane, ...]
    rays: tuple[tuple[Plane, int], ...]

    @staticmethod
    def within(dimension: int, walls: Iterable[Plane] = ()) -> "Polyhedron | None":
        *lines, up = (
            tuple(int(i == k) for i in range(dimension + 1)) for k in range(dimension + 1)
        )
        found: Polyhedron | None = Polyhedron((up,), tuple(lines), ((up, 0),))
        for wall in walls:
            found = found and found.cut(wall)
        return found

    def signs(self, plane: Plane) -> int:
        """POS or NEG if the plane has that sign throughout, both if it crosses, NIL if it is 0."""
        if any(dot(plane, line) for line in self.lines):
            return NEG | POS
        values = [dot(plane, ray) for ray, _ in self.rays]
        return POS * (max(values) > 0) | NEG * (min(values) < 0) or NIL

    def cut(self, plane: Plane) -> "Polyhedron | None":
        """The part where the plane is positive."""
        bit, walls = 1 << len(self.walls), (*self.walls, plane)
        for line in self.lines:
            if slope := dot(plane, line):
                # Slide the other generators along this line onto the plane, and keep half of it.
                half, size = line if slope > 0 else reverse(line), abs(slope)
                lines = [_mix(size, v, -dot(plane, v), half) for v in self.lines if v is not line]
                rays = [(_mix(size, v, -dot(plane, v), half), on | bit) for v, on in self.rays]
                return Polyhedron(walls, tuple(lines), (*rays, (half, bit - 1)))
        valued = [(dot(plane, ray), ray, on) for ray, on in self.rays]
        above, below = [v for v in valued if v[0] > 0], [v for v in valued if v[0] < 0]
        if not above or not below:
            return self if above else None
        rays = [(ray, on if value else on | bit) for value, ray, on in valued if value >= 0]
        if len(above) * len(below) > limits.POINTS:
            raise TooLarge("a cell has too many corners")
        for up, a, on_a in above:
            for down, b, on_b in below:
                # Two rays span an edge when no third lies on all the walls that both do.
                shared = on_a & on_b
                if sum([on & shared == shared for _, on in self.rays]) == 2:
                    rays.append((_mix(up, b, -down, a), shared | bit))
        return Polyhedron(walls, self.lines, tuple(rays))

    def halves(self, plane: Plane) -> list["Polyhedron"]:
        return [part for part in (self.cut(reverse(plane)), self.cut(plane)) if part]

    def inside(self) -> tuple[fmpq, ...]:
        """One of its points: the mean of its corners, moved along each unbounded direction."""
        corners = sum(1 for ray, _ in self.rays if ray[-1])
        scales = [fmpq(1, ray[-1] * corners or max(map(abs, ray))) for ray, _ in self.rays]
        columns = zip(*(ray[:-1] for ray, _ in self.rays), strict=True)
        return tuple(sum(map(mul, scales, column), fmpq()) for column in columns)

    def adjoins(self, other: "Polyhedron", wall: Plane) -> bool:
        """Whether they share part of a facet in this wall, whose reverse is the other's wall."""
        rest = [w for w in (*self.walls, *other.walls) if w not in (wall, reverse(wall))]
        both = Polyhedron.within(len(wall) - 1, rest)
        return both is not None and both.signs(wall) == NEG | POS


def cells(
    space: Polyhedron, planes: Sequence[Plane]
) -> Iterator[tuple[tuple[int, ...], Polyhedron]]:
    """The cells that planes cut a polyhedron into, each with the sign of every plane on it."""
    stack = [(space, [0] * len(planes), list(range(len(planes))))]
    for _ in range(2 * limits.POINTS):
        if not stack:
            return
        cell, signs, undecided = stack.pop()
        for i in undecided:
            signs[i] = cell.signs(planes[i])
        if crossing := [i for i in undecided if signs[i] == NEG | POS]:
            halves = cell.halves(planes[crossing[len(crossing) // 2]])
            stack += [(half, signs.copy(), crossing) for half in halves]
        else:
            yield tuple(signs), cell
    raise TooLarge(f"there are more than {limits.POINTS:,} cells")


def count_cells(planes: Iterable[Plane], most: int = 10 * limits.POINTS) -> int:
    """The number of cells in all of space, by deletion and restriction.

    A new plane adds one cell for each part into which the earlier ones cut that plane.
    """
    distinct = list({unoriented(p) for p in planes if any(p[:-1])})
    if len(distinct) < 2 or len(distinct[0]) == 2:
        return len(distinct) + 1
    found = 1
    for i, plane in enumerate(distinct):
        k, pivot = next((k, v) for k, v in enumerate(plane) if v)
        others = [(j, v) for j, v in enumerate(plane) if j != k]
        traces = [tuple([pivot * p[j] - p[k] * v for j, v in others]) for p in distinct[:i]]
        found += count_cells(traces, most - found)
        if found > most:
            raise TooLarge(f"there are more than {10 * limits.POINTS:,} cells")
    return found


def walls_of(condition: Term, inputs: Sequence[str]) -> tuple[list[Plane], bool]:
    """The affine inequalities among the parts of a normal `and`, and whether that is all of it."""
    walls, parts = [], {"and": condition.args, "true": ()}.get(condition.op, (condition,))
    for part in parts:
        one_sided = part.op == "cmp" and part.data & ~NIL in (NEG, POS)
        if one_sided and (plane := plane_of(part.args[0], inputs)):
            walls.append(plane if part.data & POS else reverse(plane))
    return walls, len(walls) == len(parts)

"""Probes that rule a region out: knots that are too odd, broken monotony, and curved edges."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, product
from math import frexp

from flint import fmpq, fmpq_poly

from uaproof.errors import Rejected
from uaproof.kernel.analysis.germs import EPSILON, is_eventually, series
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    POS,
    TRUE,
    ZERO,
    Term,
    call,
    compare,
    num,
    substitute,
    subterms,
    term,
    total,
)
from uaproof.kernel.geometry.polyhedra import Polyhedron, dot, plane_of
from uaproof.kernel.networks.probes import is_piecewise_constant, locate
from uaproof.search.budget import Answer, Budget
from uaproof.search.construct.exact.obstacles import across
from uaproof.search.construct.regions import flags
from uaproof.search.construct.regions.partitions import Partition
from uaproof.search.tools.flats import Chart, flats
from uaproof.search.tools.planes import axes, centre_of, face
from uaproof.search.tools.rounding import dyadic, whole
from uaproof.search.tools.samples import cell_points, grid_points
from uaproof.search.tools.simplex import Constraint, Farkas, feasible
from uaproof.search.tools.stencils import Stencil, Weighted, first_step


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    """A proof that no number of units draws the region."""
    step = first_step(_stencils(goal, budget), goal, budget) if goal.task.within is ZERO else None
    return None if step is None else Answer(False, step)


def _stencils(goal: Possible, budget: Budget) -> Iterator[Stencil]:
    family = goal.family
    for chart in flats(goal.task, budget):
        for output in range(goal.task.outputs):
            found: list[Iterator[Weighted]] = []
            partition = Partition.of(chart, output)
            if partition is None:
                found.append(curved_edges(chart, output, budget))
            elif len(family.widths) == 1:
                found += [rays(partition)] * (not family.bias)
                found += [descents(partition)] * family.nonnegative
                if is_piecewise_constant(family.activation):
                    found.append(flags.obstructions(partition, budget, skip=family.skip))
                    is_curved = chart.domain is not chart.polyhedral
                    found += [two_way_edges(partition, chart)] * is_curved
                else:
                    found.append(odd_vertices(partition))
            for source in found:
                yield from (Stencil(chart, output, parts) for parts in islice(source, 3))


def odd_vertices(partition: Partition) -> Iterator[Weighted]:
    """For one layer with kinks. Near a point v, the output at v + d less that at v - d is linear.

    So the directions d that have class 1, while -d has class 0, must lie in a half-space.
    """
    size = partition.dimension
    for ray, entries in partition.corners.items():
        if not ray[-1]:
            continue
        vertex = [fmpq(v, ray[-1]) for v in ray[:-1]]
        through = sum(1 << i for i, plane in enumerate(partition.planes) if not dot(plane, ray))
        ways = [
            whole([a - b for a, b in zip(_near(cell, corner), vertex, strict=True)])
            for mask, cell, wanted in entries
            if wanted and partition.classes.get(mask ^ through) is False
            for corner in [None, *(r for r, _ in cell.rays)]
        ]
        found = feasible([Constraint(way, fmpq(), POS) for way in ways], size)
        if isinstance(found, Farkas):
            sizes = whole(list(found.multipliers.values()))
            yield [
                (side * weight, _turned(vertex, [side * d for d in ways[i]]))
                for i, weight in zip(found.multipliers, sizes, strict=True)
                for side in (1, -1)
            ]


def _near(cell: Polyhedron, ray: Sequence[int] | None) -> list[fmpq]:
    """A point of the cell: well inside, or close to a corner, or far along an endless direction."""
    inside = cell.inside()
    if ray is None:
        return list(inside)
    return [(x + 64 * v) / (1 + 64 * ray[-1]) for x, v in zip(inside, ray, strict=False)]


def _turned(vertex: Sequence[fmpq], way: Sequence[fmpq]) -> list[Term]:
    """vertex + ε * way, bent off every fixed hyperplane by a map that is linear in `way`."""
    size = len(way)
    height = sum((d * 97**i for i, d in enumerate(way)), fmpq())
    bends = [height * EPSILON ** (i + 2) for i in range(size)]
    return [v + d * EPSILON + bend for v, d, bend in zip(vertex, way, bends, strict=True)]


def two_way_edges(partition: Partition, chart: Chart) -> Iterator[Weighted]:
    """For step units on a curved domain: a hyperplane with class 1 on either side of it."""
    for i in partition.outline:
        plane, found = partition.planes[i], dict[bool, Point]()
        for mask, cell, wanted in partition.cells:
            if mask >> i & 1 and partition.classes.get(mask ^ 1 << i, wanted) != wanted:
                for point in cell_points(face(cell, plane), False, False):
                    probes = (
                        dict(zip(chart.inputs, map(term, p), strict=True))
                        for _, p in across(point, plane, (1, 0, 1))
                    )
                    if all(is_eventually(substitute(chart.domain, p)) for p in probes):
                        found[wanted] = point
                        break
        if len(found) == 2:
            yield [
                *across(found[True], plane, (-1, 0, 1)),
                *across(found[False], plane, (1, 0, -1)),
            ]


def descents(partition: Partition) -> Iterator[Weighted]:
    """For nonnegative weights: a point of class 1 that is below one of class 0 in every input."""
    size = partition.dimension
    blank = (0,) * size
    rising = [(*(-v for v in axis), *axis, 0) for axis in axes(size)]
    sides = [[cell for _, cell, c in partition.cells if c == wanted] for wanted in (True, False)]
    for low, high in islice(product(*sides), 2000):
        walls = [(*w[:-1], *blank, w[-1]) for w in low.walls] + [(*blank, *w) for w in high.walls]
        if both := Polyhedron.within(2 * size, [*walls, *rising]):
            yield [(1, both.inside()[:size]), (-1, both.inside()[size:])]


def rays(partition: Partition) -> Iterator[Weighted]:
    """With no biases the class is the same all along a ray from the origin."""
    size, sides = partition.dimension, dict[bool, list[Polyhedron]]()
    for _, cell, wanted in partition.cells:
        sides.setdefault(wanted, []).append(cell)
    for scale in (fmpq(2), fmpq(1, 2), fmpq(65, 64), fmpq(64, 65), fmpq(16), fmpq(1, 16)):
        top, bottom = int(scale.p), int(scale.q)
        for one, other in islice(product(sides.get(True, ()), sides.get(False, ())), 500):
            scaled = [(*(top * v for v in w[:-1]), bottom * w[-1]) for w in other.walls]
            if (both := Polyhedron.within(size, [*one.walls, *scaled])) and any(both.inside()):
                point = both.inside()
                for weight in (fmpq(1), scale):
                    yield [(weight, point), (-1, [scale * x for x in point])]
                return


def curved_edges(chart: Chart, output: int, budget: Budget) -> Iterator[Weighted]:
    """For piecewise-linear units: a short chord of a curved edge, with the other class midway."""
    target = chart.target(output)
    tests = (t.args[0] for t in subterms(target) if t.op == "cmp")
    curves = [t for t in tests if t.ops <= RIGID and plane_of(t, chart.inputs) is None]
    for curve in dict.fromkeys(curves):
        if State.of([chart.domain, compare(curve, "==", 0)]).absurd:
            continue
        for point in islice(_points_on(curve, chart), 60):
            budget.tick()
            with suppress(Rejected):
                for chord in _chords(curve, chart.inputs, point):
                    classes = [locate(chart.task, chart.probe(p)).wanted[output] for p in chord]
                    if classes[0] is classes[2] is not classes[1]:
                        way = 1 if classes[0] is TRUE else -1
                        yield list(zip((way, -2 * way, way), chord, strict=True))


def _points_on(curve: Term, chart: Chart) -> Iterator[dict[str, Term]]:
    """Zeros in the domain: round in all inputs but one, which may have a square root."""
    grid = grid_points(chart.inputs, chart.domain, generic=False)
    grid += [
        tuple(fmpq(v) for v in p)
        for p in islice(product((0, 1, -1, 2), repeat=len(chart.inputs)), 64)
    ]
    grid = sorted(set(grid), key=lambda p: (sum(abs(v.p) + v.q for v in p), p))
    for point in filter(None, [centre_of(curve, chart.inputs), *grid]):
        for name in reversed(chart.inputs):
            values = dict(zip(chart.inputs, map(num, point), strict=True)) | {name: EPSILON}
            for root in _roots(series(normal(substitute(curve, values))) or {}):
                found = values | {name: root}
                if is_eventually(substitute(chart.domain, found)):
                    yield found


def _roots(coefficients: dict[int, Term]) -> Iterator[Term]:
    if max(coefficients, default=0) == 1 and min(coefficients) >= 0 and coefficients[1].op == "num":
        yield normal(-coefficients.get(0, ZERO) / coefficients[1])
    elif (
        coefficients
        and min(coefficients) >= 0
        and all(c.op == "num" for c in coefficients.values())
    ):
        dense = [coefficients.get(k, ZERO).data for k in range(max(coefficients) + 1)]
        for factor, _ in fmpq_poly(dense).factor()[1]:
            c = factor.coeffs()
            if len(c) == 2:
                yield num(-c[0] / c[1])
            elif len(c) == 3 and (square := c[1] ** 2 - 4 * c[0] * c[2]) > 0:
                yield from (
                    normal((way * call("sqrt", square) - c[1]) / (2 * c[2])) for way in (1, -1)
                )


def _chords(
    curve: Term, inputs: Sequence[str], point: dict[str, Term]
) -> Iterator[list[list[Term]]]:
    """Three evenly spaced probes, where the curve leaves a rational tangent like c * s^order."""
    slopes = {name: normal(substitute(derivative(curve, name), point)) for name in inputs}
    steep = next((n for n in reversed(inputs) if is_true(slopes[n], "!=", ZERO)), None)
    if steep is None:
        return
    others = [name for name in inputs if name != steep]
    for group in islice([*combinations(others, 1), *combinations(others, 2)], 10):
        rise = normal(-total(slopes[name] for name in group) / slopes[steep])
        if rise.op != "num":
            continue
        tangent = {name: num(name in group) for name in inputs} | {steep: rise}
        along = substitute(curve, {n: point[n] + tangent[n] * EPSILON for n in inputs})
        for order in range(1, 7):
            along = normal(derivative(along, EPSILON.data) / order)
            if (lead := normal(along, {EPSILON.data: ZERO})) is not ZERO:
                break
        bend = _short(normal(-lead / slopes[steep]))
        heights = [fmpq(1), fmpq(1 + 3**order, 2), fmpq(3**order)]
        aside = {n: EPSILON ** (order + 1 + k) for k, n in enumerate(others) if n != group[0]}
        yield [
            [
                point[n]
                + step * tangent[n] * EPSILON
                + aside.get(n, ZERO)
                + (n == steep) * bend * (height - fmpq(1, 2)) * EPSILON**order
                for n in inputs
            ]
            for step, height in enumerate(heights, 1)
        ]


def _short(constant: Term) -> Term:
    """A rational within a part in a few hundred."""
    if constant.op == "num":
        return constant
    from uaproof.numeric.floats import evaluate  # it needs numpy

    value = float(evaluate(constant, {}))
    return num(dyadic(value, 10 - frexp(value)[1]))

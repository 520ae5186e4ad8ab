"""Differences of the target that vanish for every network of piecewise-linear units."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from random import Random

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.analysis.germs import EPSILON, is_eventually
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.terms import Like, Term, compare, substitute, term, total
from uaproof.kernel.geometry.polyhedra import Plane
from uaproof.kernel.networks.probes import is_piecewise_constant
from uaproof.search.budget import Budget
from uaproof.search.construct.circuits import shape_of
from uaproof.search.construct.exact.graphs import Graph
from uaproof.search.tools.flats import Chart
from uaproof.search.tools.planes import axes, height
from uaproof.search.tools.samples import grid_points
from uaproof.search.tools.stencils import Weighted

_STENCILS = ((1, -2, 1), (-1, 0, 1), (0, -1, 1), (-1, 1, 0))
"""Weights below, on and above a hyperplane: its kink, and its jumps."""


def find(family: Family, chart: Chart, output: int, budget: Budget) -> Iterator[Weighted]:
    """Weights on probes whose sum over the target is positive."""
    target, graph = chart.target(output), Graph.of(chart, output)
    is_flat = is_piecewise_constant(family.activation)
    sources = [_bends(chart, graph, (-1, 1) if is_flat and not family.skip else (1, -2, 1))]
    if graph is not None and len(family.widths) == 1:
        sources.append(_uneven_breaks(graph, _STENCILS[1:] if is_flat else _STENCILS[:1]))
        if is_flat:
            sources.append(_uneven_slopes(graph))
        shape = shape_of(family.activation)
        if shape and shape.is_even:
            sources.append(_odd_growth(graph))
        if shape and 2 * shape.middle == 1:
            sources.append(_asymmetric_jumps(graph))
    for source in sources:
        signed = (_signed(parts, target, chart, budget) for parts in islice(source, 300))
        yield from islice(filter(None, signed), 3)


def _signed(parts: Weighted, target: Term, chart: Chart, budget: Budget) -> Weighted | None:
    """The weights or their negatives, if the probes are in the domain and the sum is not 0."""
    budget.tick()
    points = [dict(zip(chart.inputs, map(term, p), strict=True)) for _, p in parts]
    gap = total(w * substitute(target, p) for (w, _), p in zip(parts, points, strict=True))
    with suppress(Rejected):
        for way in (1, -1):
            if is_eventually(compare(way * gap, ">", 0)):
                inside = all(is_eventually(substitute(chart.domain, p)) for p in points)
                return [(way * weight, point) for weight, point in parts] if inside else None
    return None


def _line(
    point: Sequence[Like], way: Sequence[Like], weights: Sequence[int], first: int
) -> Weighted:
    """Weights at point + k * ε * way, from k = first on."""
    return [
        (weight, [term(x) + k * EPSILON * d for x, d in zip(point, way, strict=True)])
        for k, weight in enumerate(weights, first)
        if weight
    ]


def _bends(chart: Chart, graph: Graph | None, weights: Sequence[int]) -> Iterator[Weighted]:
    """Along a short enough ray every network is affine; with step units, constant."""
    size, random = len(chart.inputs), Random(0)
    if graph is not None:
        sloped = [cell.inside() for cell, affine in graph.cells.values() if any(affine[:-1])]
        points = sloped[:3] if len(weights) == 2 else []
    else:
        grid = grid_points(chart.inputs, chart.domain, generic=False)
        points = sorted(
            random.sample(grid, min(len(grid), 40)), key=lambda p: sum(abs(x.p) + x.q for x in p)
        )
    for point in points:
        for way in [*axes(size)[:3], [random.randint(1, 9) for _ in range(size)]]:
            yield _line(point, way, weights, 1)


def _uneven_breaks(graph: Graph, stencils: Sequence[Sequence[int]]) -> Iterator[Weighted]:
    """With one layer, only the units on a hyperplane break there, and they do so all along it."""
    first: dict[tuple[int, Sequence[int]], tuple[fmpq, Point]] = {}
    for mask, place, point in graph.sides():
        plane = graph.planes[place]
        below, above = (graph.cells.get(m) for m in (mask & ~(1 << place), mask | 1 << place))
        values = [
            side and height(side[1], tuple(x + way * v for x, v in zip(point, plane, strict=False)))
            for side, way in ((below, -1), (above, 1))
        ]
        values.insert(1, graph.value(point))
        if values[1] is None and graph.chart.domain is not graph.chart.polyhedral:
            continue
        for stencil in stencils:
            used = [w * v for w, v in zip(stencil, values, strict=True) if w and v is not None]
            if len(used) == sum(map(bool, stencil)):
                size = sum(used, fmpq())
                other, there = first.setdefault((place, stencil), (size, point))
                if other != size:
                    turned = [-w for w in stencil]
                    yield [*across(point, plane, stencil), *across(there, plane, turned)]


def _asymmetric_jumps(graph: Graph) -> Iterator[Weighted]:
    """Units such as sign put the output on a hyperplane halfway between those beside it."""
    for _, place, point in graph.sides():
        yield across(point, graph.planes[place], _STENCILS[0])


def across(point: Point, plane: Plane, stencil: Sequence[int]) -> Weighted:
    """Probes at and beside a point that has slid off every other hyperplane."""
    size = len(point)
    pivot = next(i for i, v in enumerate(plane) if v)
    slid = list(map(term, point))
    for power, i in enumerate((i for i in range(size) if i != pivot), 1):
        slid[i] += plane[pivot] * EPSILON**power
        slid[pivot] -= plane[i] * EPSILON**power
    return _line(slid, [EPSILON ** (size - 1) * (i == pivot) for i in range(size)], stencil, -1)


def _uneven_slopes(graph: Graph) -> Iterator[Weighted]:
    """Step units and a skip connection have the same slope in every cell."""
    by_slope = {affine[:-1]: cell.inside() for cell, affine in graph.cells.values()}
    points = list(by_slope.values())
    for way in axes(len(graph.chart.inputs)) if len(points) > 1 else ():
        yield [*_line(points[0], way, (-1, 1), 1), *_line(points[1], way, (1, -1), 1)]


def _odd_growth(graph: Graph) -> Iterator[Weighted]:
    """Even units grow equally fast in opposite directions."""
    for way in axes(len(graph.chart.inputs)):
        far = [d / EPSILON**2 for d in way]
        yield [*_line([0] * len(way), far, (-1, 1), 1), *_line([0] * len(way), far, (-1, 1), -2)]
